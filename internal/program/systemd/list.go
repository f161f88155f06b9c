package systemd

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// items reads a list. A bad item is dropped, and the others stay.
func (l *loader) items(s *Setting) bool {
	kind := strings.TrimSuffix(l.grammar.Kind(), "-list")
	text := s.Value
	switch kind {
	case "namespace", "delegate":
		if isBool(text.Value) {
			return true
		}
		if kind == "delegate" && !l.has(delegatesControllers) {
			return l.drop(BadValue, text)
		}
	case "affinity":
		if text.Value == "numa" && l.has(numaAffinity) {
			return true
		}
	case "family", "numa":
		if (text.Value == "none" && kind == "family" || text.Value == "all" && kind == "numa") && l.has(wholeListKeywords) {
			return true
		}
	}
	if strings.HasPrefix(text.Value, "~") && isInvertible(kind) {
		text = text.From(1)
	}
	words := split(l.behaviour, text, l.listSyntax(kind))
	for arg, ok := words.next(); ok && !l.stopped; arg, ok = words.next() {
		item := arg.Word
		if words.syntax == escaped && words.badEscape.Value != "" {
			l.drop(UnknownEscape, words.badEscape)
			break
		}
		if itemExpands(kind) && strings.Contains(item.Value, "%") && (kind != "path" || l.has(specifiersInMounts)) {
			item, ok = l.specifyIn(item, kind == "unit" || kind == "socket")
			if !ok {
				l.reject(UnknownSpecifier, item)
				continue
			}
		}
		if item.Unknown || l.item(kind, item) {
			s.Words = append(s.Words, item)
		}
	}
	if words.openQuote.Value != "" && kind == "capability" && l.has(overlooksBadCapability) {
		l.report(OpenQuote, Unnoticed, words.openQuote)
	} else if words.openQuote.Value != "" {
		l.reject(OpenQuote, words.openQuote)
	}
	return true
}

// isInvertible reports whether a "~" before a list makes it one of all the other items.
func isInvertible(kind string) bool {
	switch kind {
	case "capability", "syscall", "family", "namespace", "interface", "filesystem":
		return true
	}
	return false
}

func (l *loader) listSyntax(kind string) syntax {
	switch kind {
	case "unit":
		if strings.ContainsAny(l.line.Value.Value, `"'`) && l.has(quotedDependencies) {
			return retained
		}
		return bare
	case "socket", "status", "syscall", "user", "ip", "namespace":
		return bare
	case "install":
		return retained
	case "env-unset", "field":
		return escaped
	case "directory":
		if strings.Contains(l.line.Value.Value, `\`) && l.has(directorySymlinks) {
			return escaped
		}
	}
	return quoted
}

func itemExpands(kind string) bool {
	switch kind {
	case "unit", "install", "socket", "user", "url", "path", "access-path", "directory",
		"bind", "tmpfs", "env-name", "env-unset", "field", "cpu", "affinity":
		return true
	}
	return false
}

// item reports whether systemd takes one item of a list.
func (l *loader) item(kind string, item source.Word) bool {
	switch {
	case kind == "user":
		return l.userName(item)
	case kind == "unit" && Name(item.Value) == l.unit.Name:
		if isNamed("no-self-dependency", l.line.Key) {
			l.drop(SelfDependency, item)
		}
		return false
	case kind == "syscall" && strings.Contains(item.Value, ":") && !l.deniesCalls():
		// Only a call that is denied can have an error number.
	case l.line.Key == "ConfigurationDirectory" && asksForLink(item.Value) && l.has(refusesConfigurationLink):
	case l.isItem(kind, item.Value):
		return true
	case kind == "affinity" && isReversed(item.Value):
		return l.drop(BadValue, item)
	case (kind == "capability" || kind == "secure-bit") && l.has(overlooksBadCapability):
		l.report(BadValue, Unnoticed, item)
		return false
	}
	return l.reject(BadValue, item)
}

func (l *loader) deniesCalls() bool {
	return l.line.Key == "SystemCallFilter" && l.line.Value.Value[0] == '~'
}

func asksForLink(directory string) bool { return strings.Contains(strings.Trim(directory, ":"), ":") }

func (b *behaviour) isItem(kind, text string) bool {
	switch kind {
	case "unit":
		return Name(text).loadable()
	case "socket":
		return Name(text).Valid() && Name(text).Type() == "socket"
	case "url":
		return text == "" || isURL(text)
	case "path":
		return b.isAbsolute(text)
	case "access-path":
		text, rooted := strings.CutPrefix(strings.TrimPrefix(text, "-"), "+")
		return b.isAbsolute(text) && (!rooted || b.has(rootedPaths))
	case "directory":
		return b.isDirectory(text)
	case "bind":
		parts := strings.Split(strings.TrimPrefix(text, "-"), ":")
		return len(parts) <= 3 && b.isAbsolute(parts[0]) && (len(parts) < 2 || b.isAbsolute(parts[1])) &&
			(len(parts) < 3 || parts[2] == "" || parts[2] == "rbind" || parts[2] == "norbind")
	case "tmpfs":
		folder, _, _ := strings.Cut(text, ":")
		return b.isAbsolute(folder)
	case "env-name":
		return ValidVariableName(text)
	case "env-unset":
		return ValidVariableName(text) || b.validAssignment(text)
	case "field":
		name, _, found := strings.Cut(text, "=")
		return found && ValidVariableName(name) && name[0] != '_' && len(name) <= 64 && name == strings.ToUpper(name)
	case "status":
		return intIn(text, 0, 255) || isSignal(text) || isNamed("status", text) && b.has(namedExitStatuses)
	case "capability":
		return intIn(text, 0, 62) || isNamed(kind, strings.ToUpper(text))
	case "family":
		return isNamed(kind, strings.ToUpper(text))
	case "syscall":
		name, errno, hasErrno := strings.Cut(text, ":")
		isPlain := !strings.HasPrefix(name, "@") && !hasErrno
		errnoOK := !hasErrno || errno == "kill" || isErrno(errno)
		return isNamed(kind, name) && (isPlain || b.has(syscallGroups)) && errnoOK
	case "delegate":
		return isNamed("controller", text)
	case "namespace", "controller", "architecture", "secure-bit":
		return isNamed(kind, text)
	case "cpu", "affinity", "numa":
		isBad := func(cpus string) bool { return cpus != "" && !isCPURange(cpus) }
		return !slices.ContainsFunc(strings.Split(text, ","), isBad)
	case "ip":
		return isAddressPrefix(text)
	case "interface":
		return isInterface(text)
	}
	return true
}

// isDirectory checks an item of RuntimeDirectory= and its kin: a relative path, and perhaps a link to it.
func (b *behaviour) isDirectory(text string) bool {
	relative := func(path string) bool {
		return path != "" && path[0] != '/' && isNormal(path) && !strings.HasPrefix(simplify(path)+"/", "private/")
	}
	if !validFileName(text) && !b.has(nestedDirectories) {
		return false
	}
	if parts := strings.FieldsFunc(text, func(r rune) bool { return r == ':' }); len(parts) > 1 && b.has(directorySymlinks) {
		return relative(parts[0]) && relative(parts[1])
	}
	return relative(text)
}

func isAddressPrefix(text string) bool {
	addressText, bits, hasBits := strings.Cut(text, "/")
	address, err := netip.ParseAddr(addressText)
	return err == nil && address.Zone() == "" && (!hasBits || intIn(bits, 0, int64(address.BitLen()))) ||
		isNamed("address", text)
}
