package kernel

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var commonSysctls = check.LazyKeys(tables, "sysctl")

func sysctl() check.Format {
	return check.Format{Program: "systemd-sysctl", Refusal: "the setting is not applied", Read: readSysctl}
}

func readSysctl(r *check.Reading) {
	for line := range r.Lines("#;") {
		key, value, found := check.Cut(line, "=")
		switch {
		case !found && strings.HasPrefix(line.String(), "-"):
			// -KEY keeps a key out of the patterns that would match it.
		case !found:
			r.Refuses(check.Syntax, line, "the line "+check.Show(line)+" is not an assignment", "write KEY = VALUE")
		case checkSysctlKey(r, key):
			checkSysctlValue(r, key, value)
		}
	}
}

// checkSysctlKey reports whether the kernel may have the key, and records a fault if not.
func checkSysctlKey(r *check.Reading, key source.Span) bool {
	name := strings.ReplaceAll(strings.TrimLeft(key.String(), "-/"), "/", ".")
	root, _, _ := strings.Cut(name, ".")
	switch {
	case strings.ContainsAny(name, " \t\"'"):
		r.Refuses(check.Syntax, key, check.Show(key)+" is not the name of a sysctl",
			"write KEY = VALUE, with no command or quotes before it")
	case strings.HasPrefix(name, "proc.sys."):
		r.Refuses(check.UnknownKey, key, check.Show(key)+" is looked for below /proc/sys once more",
			"write "+say.Quote(strings.TrimPrefix(name, "proc.sys.")))
	case !lists.Get("sysctl.roots").Has(root) && !strings.ContainsAny(root, "*?["):
		r.Refuses(check.UnknownKey, key, "the kernel has no sysctl "+check.Show(key),
			"a sysctl starts with fs, kernel, net, user, vm or the like")
	case lists.Get("sysctl.removed").Has(name):
		r.Refuses(check.Obsolete, key, "the sysctl "+check.Show(key)+" has been removed from the kernel", "remove the line")
	case commonSysctls().Key(name) != nil:
		return true
	default:
		return !isMisspeltSysctl(r, key, name)
	}
	return false
}

// isMisspeltSysctl records a typo of a common name. The kernel has thousands
// more, so a name that is merely unknown is accepted.
func isMisspeltSysctl(r *check.Reading, key source.Span, name string) bool {
	meant := ""
	for known := range commonSysctls().Names() {
		if spelling.IsTypo(name, known) {
			meant = known
		}
	}
	if meant == "" {
		return false
	}
	r.Refuses(check.UnknownKey, key, "the kernel has no sysctl "+check.Show(key), say.Correct(name, meant))
	return true
}

func checkSysctlValue(r *check.Reading, key, value source.Span) {
	name := key.String()
	text := value.String()
	refuse := func(hint string) {
		r.Refuses(check.BadValue, value, "the kernel refuses "+check.Show(value)+" as the value of "+name, hint)
	}
	switch {
	case check.IsQuoted(text):
		bare := text[1 : len(text)-1]
		f := r.Refuses(check.BadValue, value, "the quotes are a part of the value of "+name+", which the kernel refuses",
			"write "+bare+" without quotes")
		f.Fix = check.Replace(value, bare)
	case check.HasAnySuffix(name, lists.Get("sysctl.free-text")):
	case lists.Get("sysctl.not-numbers").HasFold(text) && commonSysctls().Key(name) != nil:
		r.Refuses(check.BadValue, value, name+" takes a number and not "+check.Show(value), "write 1 or 0")
	case hasSizeUnit(text), strings.HasSuffix(text, ";"), strings.HasPrefix(text, "="):
		refuse("write a plain number")
	case strings.HasSuffix(name, "ip_local_port_range") && strings.ContainsAny(text, "-,"):
		refuse("write two numbers with a space between")
	}
}

// hasSizeUnit reports a number such as 16M or 2GiB.
func hasSizeUnit(text string) bool {
	number := strings.TrimRight(text, "KMGkmgiBb")
	return number != text && check.IsDigits(number)
}

// HasSysctlRoot reports whether a name starts as a sysctl's does.
func HasSysctlRoot(name string) bool {
	root, _, _ := strings.Cut(name, ".")
	return lists.Get("sysctl.roots").Has(root)
}

// CheckSysctl returns what the kernel refuses of a sysctl that some other program writes. The format says what comes of that.
func CheckSysctl(key, value source.Span, writer check.Format) []fault.Fault {
	r := check.Reading{Format: writer}
	if checkSysctlKey(&r, key) {
		checkSysctlValue(&r, key, value)
	}
	return r.Faults
}
