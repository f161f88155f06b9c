package format

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/text/source"
)

var commonSysctls = lazyShape("sysctl")

func sysctl() format {
	return format{program: "systemd-sysctl", refusal: "the setting is not applied", read: readSysctl}
}

const sysctlRoots names = "abi crypto debug dev fs kernel net sunrpc user vm xen s390dbf appldata"

func readSysctl(r *reading) {
	for line := range r.lines("#;") {
		key, value, found := cut(line, "=")
		switch {
		case !found && strings.HasPrefix(line.String(), "-"):
		case !found:
			r.refuses(Syntax, line, "the line "+show(line)+" is not an assignment", "write KEY = VALUE")
		case checkSysctlKey(r, key):
			checkSysctlValue(r, key, value)
		}
	}
}

func checkSysctlKey(r *reading, key source.Span) bool {
	name := strings.ReplaceAll(strings.TrimLeft(key.String(), "-/"), "/", ".")
	root, _, _ := strings.Cut(name, ".")
	switch {
	case strings.ContainsAny(name, " \t\"'"):
		r.refuses(Syntax, key, show(key)+" is not the name of a sysctl", "write KEY = VALUE, with no command or quotes before it")
	case strings.HasPrefix(name, "proc.sys."):
		r.refuses(UnknownKey, key, show(key)+" is looked for below /proc/sys once more", "write "+quote(strings.TrimPrefix(name, "proc.sys.")))
	case !sysctlRoots.has(root) && !strings.ContainsAny(root, "*?["):
		r.refuses(UnknownKey, key, "the kernel has no sysctl "+show(key), "a sysctl starts with fs, kernel, net, user, vm or the like")
	case removedSysctls.has(name):
		r.refuses(Obsolete, key, "the sysctl "+show(key)+" has been removed from the kernel", "remove the line")
	case commonSysctls().get(name) != nil:
		return true
	default:
		return !isMisspeltSysctl(r, key, name)
	}
	return false
}

const removedSysctls names = "net.ipv4.tcp_tw_recycle net.ipv4.ip_conntrack_max net.ipv4.netfilter.ip_conntrack_max kernel.exec-shield"

// isMisspeltSysctl reports a near miss of a common name. The kernel has
// thousands more, so a name that is merely unknown is let be.
func isMisspeltSysctl(r *reading, key source.Span, name string) bool {
	nearest := ""
	for known := range commonSysctls().keys {
		if isOneSlip(name, known) {
			nearest = max(nearest, known)
		}
	}
	if nearest != "" {
		r.refuses(UnknownKey, key, "the kernel has no sysctl "+show(key), "did you mean "+quote(nearest)+"?")
	}
	return nearest != ""
}

// isOneSlip reports whether two names differ in case or separators, or in one letter
// added, dropped or swapped. A changed letter often makes another real name.
func isOneSlip(a, b string) bool {
	if max(len(a)-len(b), len(b)-len(a)) > 1 {
		return false
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return spelling.Same(a, b) || len(a)+len(b) == 1 && !isDigits(a+b) || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}

func checkSysctlValue(r *reading, key, value source.Span) {
	text := value.String()
	if hasAnySuffix(key.String(), "core_pattern hostname domainname modprobe poweroff_cmd") && !isQuoted(text) {
		return
	}
	number := strings.TrimRight(text, "KMGkmgiBb")
	switch {
	case isQuoted(text):
		bare := text[1 : len(text)-1]
		r.refuses(BadValue, value, "the quotes are a part of the value of "+key.String()+", which the kernel refuses", "write "+bare+" without quotes").
			replace(value, bare)
	case names("true false yes no on off").hasFold(text) && commonSysctls().get(key.String()) != nil:
		r.refuses(BadValue, value, key.String()+" takes a number and not "+show(value), "write 1 or 0")
	case number != text && isDigits(number), strings.HasSuffix(text, ";"), strings.HasPrefix(text, "="):
		r.refuses(BadValue, value, "the kernel refuses "+show(value)+" as the value of "+key.String(), "write a plain number")
	case strings.HasSuffix(key.String(), "ip_local_port_range") && strings.ContainsAny(text, "-,"):
		r.refuses(BadValue, value, "the kernel refuses "+show(value)+" as the value of "+key.String(), "write two numbers with a space between")
	}
}
