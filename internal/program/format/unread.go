package format

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// neverRead records that nothing reads the file, unless something names it.
func (r *reading) neverRead(what, instead string, reach target.Reach) bool {
	if reach.Extent == target.Nowhere || r.Text != nil && strings.TrimSpace(r.Text.Data) == "" || r.node.Names(r.Path) {
		return false
	}
	r.suspects(NeverRead, r.PathAt, what, "the file is never read and has no effect", instead).Reach = reach
	return true
}

var everywhere = target.Reach{Extent: target.Surely}

// onlyOn returns a reach that is nowhere unless every OS that is left is in the list.
func (r *reading) onlyOn(systems names) target.Reach {
	reach := r.node.Target().OnOS(func(os target.OS) bool { return systems.has(string(os)) })
	if reach.Extent != target.Surely {
		return target.Reach{}
	}
	return reach
}

// onRHEL8 returns how far the target is an RHCOS that is built from RHEL 8.
func (r *reading) onRHEL8() target.Reach {
	if set := r.node.Target(); set.OpenShift && slices.Contains(set.OS, target.RHCOS) {
		return set.OnRelease(func(release target.Release) bool { return release.Facts().RHEL < 9 })
	}
	return target.Reach{}
}

func (r *reading) lacksProgram(absent names) bool {
	return absent != "" && r.neverRead("the operating system does not ship "+r.program,
		"use the OS's own means for this, or install "+r.program, r.unlessInstalled(r.program, r.onlyOn(absent)))
}

// unlessInstalled withdraws a reach if something on the node may bring the program.
func (r *reading) unlessInstalled(program string, reach target.Reach) target.Reach {
	if reach.Extent == target.Nowhere || r.node.Mentions("bin/"+program, r.Path) || r.node.Mentions("rpm-ostree install", r.Path) {
		return target.Reach{}
	}
	return reach
}

func (r *reading) hasSuffix(suffixes names) bool {
	if suffixes == "" || hasAnySuffix(r.Path, suffixes) {
		return true
	}
	if suffix := path.Ext(r.Path); suffix != "" && r.node.Names(path.Dir(r.Path)+"/*"+suffix) {
		return false
	}
	wanted, _, _ := strings.Cut(string(suffixes), " ")
	stem := r.name()
	if suffix := path.Ext(stem); len(suffix) <= len(".networks") && !isDigits(strings.TrimPrefix(suffix, ".")) {
		stem = strings.TrimSuffix(stem, suffix)
	}
	instead := "rename it to " + quote(strings.TrimSuffix(stem, wanted)+wanted)
	if path.Dir(r.Path) == "/etc/containers/registries.d" && strings.HasSuffix(r.Path, ".conf") {
		instead = "move it to /etc/containers/registries.conf.d/; registries.d holds signature settings in YAML"
	}
	r.neverRead(r.program+" only reads names with the suffix "+wanted+" in this folder", instead, everywhere)
	return false
}

// isMisplaced reports a path in /etc that is a slip away from a known one.
func (r *reading) isMisplaced(folder, name string) bool {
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
	if meant == "" || r.node.Names(folder) || r.node.Names(path.Clean(folder)) {
		return false
	}
	return r.neverRead("no program looks for this path", "did you mean "+meant+"?", everywhere)
}

var placePaths = sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(places())) })

// isCommonFolder picks out the busiest folders of /etc, to spare them the search for slips.
func isCommonFolder(folder string) bool {
	return hasAnyPrefix(folder, "/etc/systemd/system/ /etc/pki/ /etc/kubernetes/static-pod-resources/ /etc/ssl/")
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
	if written == "" || known == "" || written[0]|' ' != known[0]|' ' || realNames.has(written) {
		return false
	}
	stem := func(name string) string {
		name = strings.TrimSuffix(strings.TrimSuffix(name, ".d"), ".conf")
		return strings.TrimSuffix(strings.ReplaceAll(name, ".", "-"), "s")
	}
	return spelling.Same(stem(written), stem(known)) || isOneSlip(written, known)
}

// realNames have a meaning of their own, though each is close to one in places.
const realNames names = "ssh_config ssh_config.d system user systemd containerd containers container chrony multipath " +
	"kdump host.conf hosts.d issue profile environment ld.so.conf sudo.conf resolvconf networks audisp rsyslog.conf " +
	"sysconfig crio cron.d motd.d hostid system.conf.d user.conf.d sssd sshd environment.d subuid- subgid-"

// foreignPath is a path that another distribution reads, or that people guess.
type foreignPath struct {
	pattern, program, what, instead string
	systems                         names
}

var foreignPaths = sync.OnceValue(func() []foreignPath {
	var paths []foreignPath
	for row := range table.Rows(tableText("foreign")) {
		paths = append(paths, foreignPath{row.Get("path"), row.Get("unless"), row.Get("what"), row.Get("instead"), names(row.Get("os"))})
	}
	return paths
})

// isForeign reports a path that the target's OS does not read.
func (r *reading) isForeign() bool {
	for _, f := range foreignPaths() {
		prefix, suffix, wild := strings.Cut(f.pattern, "*")
		if wild && (!strings.HasPrefix(r.Path, prefix) || !strings.HasSuffix(r.Path, suffix)) || !wild && r.Path != prefix {
			continue
		}
		if strings.HasPrefix(r.name(), ".") || f.program != "" && r.node.Mentions(f.program, r.Path) {
			return false
		}
		reach := everywhere
		if f.systems != "" {
			reach = r.onlyOn(f.systems)
		}
		if r.neverRead(f.what, f.instead, reach) {
			return true
		}
	}
	return false
}
