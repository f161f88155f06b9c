package systemd

import (
	_ "embed"
	"iter"
	"math"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/linux"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Grammar is the form of a directive's value: a kind, such as "timespan", and
// for some kinds a parameter after a colon, as in "int:0..7" or "enum:a|b@252..".
type Grammar string

// Kind returns the grammar without its parameter.
func (g Grammar) Kind() string {
	kind, _, _ := strings.Cut(string(g), ":")
	return kind
}

// Parameter returns what follows the colon.
func (g Grammar) Parameter() string {
	_, parameter, _ := strings.Cut(string(g), ":")
	return parameter
}

// Choices yields the words that an enumeration takes, each with the builds that know it.
func (g Grammar) Choices() iter.Seq2[string, Builds] {
	return func(yield func(string, Builds) bool) {
		if !strings.HasSuffix(g.Kind(), "enum") {
			return
		}
		for choice := range strings.SplitSeq(g.Parameter(), "|") {
			if !yield(cutBuilds(choice)) {
				return
			}
		}
	}
}

func (b *behaviour) isChoice(g Grammar, text string) bool {
	for word, builds := range g.Choices() {
		if word == text {
			return b.has(builds)
		}
	}
	return false
}

//go:embed names.tsv
var namesTSV string

// knownNames is asked by kinds that come from directives.tsv too.
var knownNames = table.Lists{Table: namesTSV}

// Names yields the known names of a kind: "signal", "capability", "syscall" and the others in names.tsv.
func Names(kind string) iter.Seq[string] { return namesOf(kind).All() }

func isNamed(kind, name string) bool { return namesOf(kind).Has(name) }

func namesOf(kind string) table.Words {
	switch kind {
	case "capability":
		return linux.Capabilities()
	case "signal":
		return linux.Signals()
	}
	return knownNames.Get(kind)
}

// parse checks a setting's value and fills the setting in. It reports whether systemd takes it.
func (l *loader) parse(s *Setting) bool {
	kind := l.grammar.Kind()
	switch {
	case kind == "exec":
		return l.commands(s)
	case kind == "environment":
		return l.assignments(s)
	case strings.HasSuffix(kind, "-list"):
		return l.items(s)
	case len(s.Line.Actions) > 0:
		s.Value.Unknown = true
		return true
	case kind == "output-enum" && !strings.Contains(s.Value.Value, ":"):
		return l.parseExpanded(s)
	case expandsSpecifiers(kind):
		written := s.Value
		var ok bool
		s.Value, ok = l.specifyIn(written, strings.HasSuffix(kind, "unit"))
		if !ok {
			return l.reject(UnknownSpecifier, s.Value)
		}
		if s.Value.Unknown {
			return true
		}
		return l.parseExpanded(s)
	}
	if s.Key == "KillMode" && s.Value.Value == "none" && l.has(deprecatesKillNone) {
		l.report(Deprecated, Logged, s.Line.Text)
	}
	return l.isScalar(l.grammar, s.Value.Value) || l.reject(BadValue, s.Value)
}

func expandsSpecifiers(kind string) bool {
	switch kind {
	case "text", "path", "search-path", "root-path", "workdir", "env-file", "pid-file", "condition", "condition-path",
		"user", "label", "unit", "slice-unit", "service-unit", "bus-name", "listen", "what", "calendar",
		"trigger-timespan", "output-enum", "fd-name", "log-namespace", "credential", "device":
		return true
	}
	return false
}

// reject drops a value, or gives up on the file where going on would be unsafe.
func (l *loader) reject(kind ProblemKind, culprit source.Word) bool {
	value := l.line.Value.Value
	fatalOn := Builds(0)
	switch l.grammar.Kind() {
	case "install-list":
		// The loader passes over [Install], which only systemctl reads.
		return false
	case "user", "user-list", "root-path", "strict-bool":
		fatalOn = badValueIsFatal
	case "workdir", "label":
		if !strings.HasPrefix(value, "-") {
			fatalOn = badValueIsFatal
		}
	case "affinity-list":
		fatalOn = badCPUSetIsFatal
	case "service-unit":
		fatalOn = badSocketUnitIsFatal
	case "output-enum":
		if stream, _, found := strings.Cut(value, ":"); found && l.isChoice(l.grammar, stream+":") {
			fatalOn = badOutputFileIsFatal
		}
	}
	return l.fatalIf(fatalOn, kind, culprit)
}

// isScalar checks a value that takes no specifiers and has no effect on others.
func (b *behaviour) isScalar(g Grammar, text string) bool {
	switch g.Kind() {
	case "bool", "strict-bool":
		return isBool(text)
	case "condition-bool":
		return isBool(withoutConditionPrefixes(text))
	case "enum":
		return b.isChoice(g, text)
	case "bool-enum":
		return isBool(text) || b.isChoice(g, text)
	case "int-enum":
		bounds, _, _ := strings.Cut(g.Parameter(), "|")
		return isInRange(bounds, text) || !strings.Contains(text, "..") && b.isChoice(g, text)
	case "int":
		return isInRange(g.Parameter(), text)
	case "mode":
		return isMode(text)
	case "timespan":
		return b.isTimespan(text)
	case "nanoseconds":
		_, ok := parseTimespan(text, 1e-9, 1e-9)
		return ok
	case "size":
		_, ok := ParseSize(text)
		return ok
	case "memory":
		zeroOK := g.Parameter() == "swap" ||
			g.Parameter() == "protection" && (!strings.HasPrefix(text, "0") || b.has(zeroMemoryProtection))
		return b.isLimit(text, zeroOK, ParseSize) && (!strings.HasSuffix(text, "%") || b.has(percentLimits))
	case "tasks":
		return b.isLimit(text, false, parseCount) || text == "0%" && b.has(zeroTasksPercent)
	case "count":
		return text == "infinity" || intIn(text, 0, math.MaxUint32)
	case "quota":
		share, ok := b.percent(text, fractionalQuota)
		return share > 0 && (ok || b.has(quotaOfAnyPrecision))
	case "percent":
		share, ok := b.percent(text, fractionalPercent)
		return ok && share <= 100
	case "rlimit":
		return isResourceLimit(text, g.Parameter())
	case "signal":
		return isSignal(text)
	case "errno":
		return isErrno(text) && text != "0" || text == "kill" && b.has(killAsErrno)
	case "interface":
		return text == "*" || isInterface(text)
	case "base64":
		return isBase64(text)
	case "name":
		return isNamed(g.Parameter(), text)
	case "socket-bind":
		return isSocketBind(text)
	}
	return true
}

func isInRange(bounds, text string) bool {
	lowText, highText, _ := strings.Cut(bounds, "..")
	low, _ := ParseInt(lowText)
	high, _ := ParseInt(highText)
	return intIn(text, low, high)
}

func isErrno(text string) bool {
	return intIn(text, 0, 4095) || isNamed("errno", strings.ToUpper(text))
}
