package kernel

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var commonSysctls = check.LazyShape(tables, "sysctl")

func sysctl() check.Format {
	return check.Format{Program: "systemd-sysctl", Refusal: "the setting is not applied", Read: readSysctl}
}

const sysctlRoots table.Words = "abi crypto debug dev fs kernel net sunrpc user vm xen s390dbf appldata"

func readSysctl(r *check.Reading) {
	for line := range r.Lines("#;") {
		key, value, found := check.Cut(line, "=")
		switch {
		case !found && strings.HasPrefix(line.String(), "-"):
		case !found:
			r.Refuses(check.Syntax, line, "the line "+check.Show(line)+" is not an assignment", "write KEY = VALUE")
		case checkSysctlKey(r, key):
			checkSysctlValue(r, key, value)
		}
	}
}

func checkSysctlKey(r *check.Reading, key source.Span) bool {
	name := strings.ReplaceAll(strings.TrimLeft(key.String(), "-/"), "/", ".")
	root, _, _ := strings.Cut(name, ".")
	switch {
	case strings.ContainsAny(name, " \t\"'"):
		r.Refuses(check.Syntax, key, check.Show(key)+" is not the name of a sysctl", "write KEY = VALUE, with no command or quotes before it")
	case strings.HasPrefix(name, "proc.sys."):
		r.Refuses(check.UnknownKey, key, check.Show(key)+" is looked for below /proc/sys once more", "write "+check.Quote(strings.TrimPrefix(name, "proc.sys.")))
	case !sysctlRoots.Has(root) && !strings.ContainsAny(root, "*?["):
		r.Refuses(check.UnknownKey, key, "the kernel has no sysctl "+check.Show(key), "a sysctl starts with fs, kernel, net, user, vm or the like")
	case removedSysctls.Has(name):
		r.Refuses(check.Obsolete, key, "the sysctl "+check.Show(key)+" has been removed from the kernel", "remove the line")
	case commonSysctls().Get(name) != nil:
		return true
	default:
		return !isMisspeltSysctl(r, key, name)
	}
	return false
}

const removedSysctls table.Words = "net.ipv4.tcp_tw_recycle net.ipv4.ip_conntrack_max net.ipv4.netfilter.ip_conntrack_max kernel.exec-shield"

// isMisspeltSysctl reports a near miss of a common name. The kernel has
// thousands more, so a name that is merely unknown is let be.
func isMisspeltSysctl(r *check.Reading, key source.Span, name string) bool {
	nearest := ""
	for known := range commonSysctls().Keys {
		if spelling.IsTypo(name, known) {
			nearest = max(nearest, known)
		}
	}
	if nearest != "" {
		r.Refuses(check.UnknownKey, key, "the kernel has no sysctl "+check.Show(key), "did you mean "+check.Quote(nearest)+"?")
	}
	return nearest != ""
}

func checkSysctlValue(r *check.Reading, key, value source.Span) {
	text := value.String()
	if check.HasAnySuffix(key.String(), "core_pattern hostname domainname modprobe poweroff_cmd") && !check.IsQuoted(text) {
		return
	}
	number := strings.TrimRight(text, "KMGkmgiBb")
	switch {
	case check.IsQuoted(text):
		bare := text[1 : len(text)-1]
		r.Refuses(check.BadValue, value, "the quotes are a part of the value of "+key.String()+", which the kernel refuses", "write "+bare+" without quotes").
			Replace(value, bare)
	case table.Words("true false yes no on off").HasFold(text) && commonSysctls().Get(key.String()) != nil:
		r.Refuses(check.BadValue, value, key.String()+" takes a number and not "+check.Show(value), "write 1 or 0")
	case number != text && check.IsDigits(number), strings.HasSuffix(text, ";"), strings.HasPrefix(text, "="):
		r.Refuses(check.BadValue, value, "the kernel refuses "+check.Show(value)+" as the value of "+key.String(), "write a plain number")
	case strings.HasSuffix(key.String(), "ip_local_port_range") && strings.ContainsAny(text, "-,"):
		r.Refuses(check.BadValue, value, "the kernel refuses "+check.Show(value)+" as the value of "+key.String(), "write two numbers with a space between")
	}
}
