package format

import (
	"github.com/bootvet/bootvet/internal/program/format/check"

	_ "embed"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

func lacksProgram(r *check.Reading, absent table.Words) bool {
	return absent != "" && r.NeverRead("the operating system does not ship "+r.Program,
		"use the OS's own means for this, or install "+r.Program, unlessInstalled(r, r.Program, r.OnlyOn(absent)))
}

// unlessInstalled withdraws a reach if something on the node may bring the program.
func unlessInstalled(r *check.Reading, program string, reach target.Reach) target.Reach {
	if reach.Extent == target.Nowhere || r.Node.MayBring(program, r.Path) {
		return target.Reach{}
	}
	return reach
}

// isMisplaced reports a path in /etc that is a slip away from a known one.
func isMisplaced(r *check.Reading, folder, name string) bool {
	if !strings.HasPrefix(folder, "/etc/") || isCommonFolder(folder) {
		return false
	}
	meant := ""
	for _, known := range placePaths() {
		if strings.HasSuffix(known, "/") && isSlip(folder, known) {
			meant = known + name
			break
		} else if isSlip(r.Path, known) {
			meant = known
			break
		}
	}
	if meant == "" || r.Node.Names(folder) || r.Node.Names(path.Clean(folder)) {
		return false
	}
	return r.NeverRead("no program looks for this path", "did you mean "+meant+"?", check.Everywhere)
}

var placePaths = sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(places())) })

// isCommonFolder picks out the busiest folders of /etc, to spare them the search for slips.
func isCommonFolder(folder string) bool {
	return check.HasAnyPrefix(folder, "/etc/systemd/system/ /etc/pki/ /etc/kubernetes/static-pod-resources/ /etc/ssl/")
}

// isSlip reports whether two paths differ in one part, by letter case,
// punctuation, a final ".d" or "s", or a letter.
func isSlip(written, known string) bool {
	if max(len(written)-len(known), len(known)-len(written)) > len(".conf.d") || strings.Count(written, "/") != strings.Count(known, "/") {
		return false
	}
	for {
		a, restOfWritten, more := strings.Cut(written, "/")
		b, restOfKnown, _ := strings.Cut(known, "/")
		if a != b {
			return restOfWritten == restOfKnown && isSlipOfName(a, b)
		}
		if !more {
			return false
		}
		written, known = restOfWritten, restOfKnown
	}
}

func isSlipOfName(written, known string) bool {
	if written == "" || known == "" || written[0]|' ' != known[0]|' ' || realNames.Has(written) {
		return false
	}
	stem := func(name string) string {
		name = strings.TrimSuffix(strings.TrimSuffix(name, ".d"), ".conf")
		return strings.TrimSuffix(strings.ReplaceAll(name, ".", "-"), "s")
	}
	return spelling.Same(stem(written), stem(known)) || spelling.IsTypo(written, known)
}

// realNames have a meaning of their own, though each is close to one in places.
const realNames table.Words = "ssh_config ssh_config.d system user systemd containerd containers container chrony multipath " +
	"kdump host.conf hosts.d issue profile environment ld.so.conf sudo.conf resolvconf networks audisp rsyslog.conf " +
	"sysconfig crio cron.d motd.d hostid system.conf.d user.conf.d sssd sshd environment.d subuid- subgid-"

// foreignPath is a path that another distribution reads, or that people guess.
type foreignPath struct {
	pattern, what, instead string
	unless                 []string
	systems                table.Words
}

//go:embed foreign.tsv
var foreignTable string

var foreignPaths = sync.OnceValue(func() []foreignPath {
	var paths []foreignPath
	for row := range table.Rows(foreignTable) {
		paths = append(paths, foreignPath{pattern: row.Get("path"), what: row.Get("what"), instead: row.Get("instead"),
			unless: row.List("unless"), systems: table.Words(row.Get("os"))})
	}
	return paths
})

// isForeign reports a path that the target's OS does not read.
func isForeign(r *check.Reading) bool {
	for _, f := range foreignPaths() {
		prefix, suffix, wild := strings.Cut(f.pattern, "*")
		if wild && (!strings.HasPrefix(r.Path, prefix) || !strings.HasSuffix(r.Path, suffix)) || !wild && r.Path != prefix {
			continue
		}
		isUsed := func(name string) bool { return r.Node.Uses(name, r.Path) }
		if strings.HasPrefix(r.Name(), ".") || slices.ContainsFunc(f.unless, isUsed) {
			return false
		}
		reach := check.Everywhere
		if f.systems != "" {
			reach = r.OnlyOn(f.systems)
		}
		if r.NeverRead(f.what, f.instead, reach) {
			return true
		}
	}
	return false
}
