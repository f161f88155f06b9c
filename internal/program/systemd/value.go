package systemd

import (
	"math"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// parseExpanded checks a value whose specifiers have been expanded.
func (l *loader) parseExpanded(s *Setting) bool {
	text := s.Value.Value
	ok := true
	switch l.grammar.Kind() {
	case "path", "root-path":
		ok = l.isAbsolute(text) || text == "" && s.group == s.Key && l.has(simplifiesPaths)
	case "search-path":
		isBad := func(folder string) bool { return folder != "" && !l.isAbsolute(folder) }
		ok = text != "" && !slices.ContainsFunc(strings.Split(text, ":"), isBad)
	case "env-file":
		ok = l.isAbsolute(strings.TrimPrefix(text, "-"))
	case "condition-path":
		ok = l.isAbsolute(withoutConditionPrefixes(text))
	case "workdir":
		return l.workingDirectory(s.Value)
	case "pid-file":
		ok = l.isAbsolute(text) || isNormal(text) && l.has(relativePIDFile)
		l.noteLegacyRun(s.Value, rewritesPIDFile)
	case "user":
		return l.userName(s.Value)
	case "unit":
		return l.trigger(s.Value)
	case "slice-unit":
		ok = Name(text).loadable() && Name(text).Type() == "slice" &&
			(l.unit.Name.Type() != "slice" || l.has(refusesForeignSlice))
	case "service-unit":
		ok = Name(text).Valid() && Name(text).Type() == "service" && !Name(text).IsTemplate()
	case "bus-name":
		ok = isBusName(text)
	case "listen":
		ok = l.listenAddress(s.Value)
	case "what":
		ok = l.unit.Name.Type() != "swap" || l.isAbsolute(text) || taggedDevice(text) != "" && l.has(swapByTag)
	case "calendar":
		ok = l.isCalendar(text)
	case "trigger-timespan":
		ok = l.isTimespan(text)
	case "output-enum":
		ok = l.stream(s.Value)
	case "fd-name":
		ok = isDescriptorName(text)
	case "log-namespace":
		ok = validFileName(text) && len(text) <= 222 && isAlphanumericOr(text, ":-_.@")
	case "credential":
		ok = isCredential(text, l.grammar.Parameter())
	case "device":
		ok = l.isDeviceSetting(text)
	}
	return ok || l.reject(BadValue, s.Value)
}

func withoutConditionPrefixes(text string) string {
	return strings.TrimPrefix(strings.TrimPrefix(text, "|"), "!")
}

func (l *loader) workingDirectory(value source.Word) bool {
	text, optional := strings.CutPrefix(value.Value, "-")
	switch {
	case (optional || text == "~") && !l.has(optionalWorkDir):
		return l.drop(BadValue, value)
	case text == "~":
		return true
	case !strings.HasPrefix(text, "/"):
		return l.reject(BadValue, value)
	case isNormal(text):
		return true
	case optional:
		return l.drop(BadValue, value)
	}
	return l.fatal(BadValue, value)
}

func (l *loader) noteLegacyRun(path source.Word, on Builds) {
	if strings.HasPrefix(path.Value, "/var/run/") && l.has(on) {
		l.report(LegacyRunPath, Logged, path)
	}
}

// userName checks the name or number of a user or group.
func (l *loader) userName(name source.Word) bool {
	text := name.Value
	numeric := text != "" && only(text, digits)
	portable := text != "" && len(text) < 32 && isAlphanumericOr(text, "_-") && !only(text[:1], digits+"-")
	switch {
	case text == "nobody" && l.grammar == "user" && l.has(warnsOfNobody):
	case portable || numeric && (text == "0" || text[0] != '0') && intIn(text, 0, math.MaxUint32-1) && text != "65535":
		return true
	case !l.has(badValueIsFatal):
		return true
	case isDottedUserName(text) && l.has(dottedUserNames):
	case !isRelaxedUserName(text) || !l.has(relaxedUserNames):
		return l.reject(BadValue, name)
	}
	l.report(OddUserName, Logged, name)
	return true
}

func isDottedUserName(text string) bool {
	return text != "" && len(text) < 32 && isAlphanumericOr(text, "_-.") && only(text[:1], letters+"_")
}

// isRelaxedUserName reports whether a name can be told from a number and a path, and fits in /etc/passwd.
func isRelaxedUserName(text string) bool {
	isNumber := text != "-" && only(strings.TrimPrefix(text, "-"), digits)
	isPath := text == "." || text == ".." || strings.Contains(text, "/")
	fits := text == strings.TrimSpace(text) && !strings.Contains(text, ":") && !strings.ContainsFunc(text, isControlRune)
	return !isNumber && !isPath && fits
}

// trigger checks the Unit= of a timer or path.
func (l *loader) trigger(name source.Word) bool {
	switch {
	case l.hasTrigger:
		return l.drop(SecondTrigger, name)
	case Name(name.Value) == l.unit.Name:
		return l.drop(SelfDependency, name)
	case !Name(name.Value).loadable():
		return l.drop(BadValue, name)
	}
	l.hasTrigger = true
	return true
}

// stream checks StandardInput=, StandardOutput= or StandardError=.
func (l *loader) stream(value source.Word) bool {
	kind, target, hasTarget := strings.Cut(value.Value, ":")
	switch {
	case !hasTarget:
		if (kind == "syslog" || kind == "syslog+console") && l.isChoice(l.grammar, kind) && l.has(deprecatesSyslog) {
			l.report(Deprecated, Logged, value)
		}
		return l.isChoice(l.grammar, kind)
	case !l.isChoice(l.grammar, kind+":"):
		return false
	case kind == "fd":
		return isDescriptorName(target)
	}
	return l.isAbsolute(target)
}

func isDescriptorName(name string) bool {
	return len(name) <= 255 && !strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r >= 0x7f || r == ':' })
}

func isCredential(text, form string) bool {
	id, value, found := strings.Cut(text, ":")
	if !validFileName(id) || !isDescriptorName(id) {
		return false
	}
	switch form {
	case "path":
		isID := validFileName(value) && isDescriptorName(value)
		return value == "" || isID || value[0] == '/' && isNormal(value) && simplify(value) == value
	case "base64":
		return found && isBase64(value)
	}
	return found
}

// isDeviceSetting checks a device's path followed by what the grammar's parameter names.
func (l *loader) isDeviceSetting(text string) bool {
	device, rest := text, ""
	if space := strings.IndexAny(text, whitespace); space >= 0 {
		device = text[:space]
		rest = strings.TrimLeft(text[space:], whitespace)
	}
	device = strings.Trim(device, `"'`)
	switch kind := l.grammar.Parameter(); kind {
	case "access":
		class := strings.HasPrefix(device, "block-") || strings.HasPrefix(device, "char-")
		isNode := strings.HasPrefix(device+"/", "/dev/") || strings.HasPrefix(device, "/run/systemd/inaccessible/")
		return only(rest, "rwm") && (class || isNode && isNormal(device))
	case "rate":
		rate, ok := parseSize(rest, 1000)
		return l.isDevicePath(device) && (rest == "infinity" || ok && rate >= 1)
	case "timespan":
		return l.isDevicePath(device) && l.isTimespan(rest)
	default:
		return l.isDevicePath(device) && isInRange(kind, rest)
	}
}

func (b *behaviour) isDevicePath(path string) bool {
	return isNormal(path) && (strings.HasPrefix(path, "/dev") || b.has(anyPathAsDevice))
}

// isSocketBind checks "any", or up to three of family, protocol and ports.
func isSocketBind(text string) bool {
	parts := strings.Split(text, ":")
	for _, words := range [][]string{{"ipv4", "ipv6"}, {"tcp", "udp"}} {
		if len(parts) > 0 && slices.Contains(words, parts[0]) {
			parts = parts[1:]
		}
	}
	if len(parts) != 1 {
		return len(parts) == 0
	}
	first, last, isRange := strings.Cut(parts[0], "-")
	low, _ := ParseInt(first)
	return parts[0] == "any" || intIn(first, 1, 65535) && (!isRange || intIn(last, low, 65535))
}
