package butane

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// limit is something that a variant refuses although its spec has it.
type limit struct {
	// name is how the version table refers to it.
	name, path string
	// applies picks the values that are refused. If it is nil, any that is not empty is.
	applies func(*source.Node) bool
	instead string
}

const tmpfiles = "make it with a file in /etc/tmpfiles.d"

var limits = []limit{
	{"clevis", "storage.luks.clevis", nil, "use key_file"},
	{"compression", "storage.files.contents.compression", nil, "use version 4.10.0 or later"},
	{"password", "passwd.users.passwordHash", nil, "use version 4.13.0 or later"},
	{"special-mode", "storage.files.mode", hasSpecialBits, "write the permission bits in octal with a leading zero, as in 0644"},
	{"operator", "kernelArguments", nil, "use openshift.kernel_arguments"},
	{"operator", "passwd.groups", nil, "make the group with a file in /etc/sysusers.d"},
	{"operator", "passwd.users.name", func(n *source.Node) bool { return n.Value != "core" }, "use the user core"},
	{"operator", "storage.directories", nil, "leave it out if a file is written there, or else " + tmpfiles},
	{"operator", "storage.links", nil, tmpfiles},
	{"operator", "storage.files.append", nil, "write the whole file, or a file in a .d folder"},
	{"operator", "storage.files.contents.source", func(n *source.Node) bool { return !strings.HasPrefix(n.Value, "data:") && n.Value != "" },
		"use inline, local or a data URL"},
	{"operator", "storage.filesystems.format", func(n *source.Node) bool { return n.Value == "btrfs" || n.Value == "none" }, "use xfs or ext4"},
	{"operator", "openshift.kernelType", func(n *source.Node) bool { return !slices.Contains([]string{"", "default", "realtime"}, n.Value) },
		"write default or realtime"},
}

func hasSpecialBits(n *source.Node) bool {
	mode, _ := n.Int()
	return mode&^0o777 != 0
}

func (t *translator) checkLimits(tree *source.Node) {
	for _, l := range limits {
		if !slices.Contains(t.refuses, l.name) {
			continue
		}
		for _, f := range fieldsAt(tree, l.path) {
			switch {
			case l.applies == nil && (len(f.Value.Items)+len(f.Value.Fields) > 0 || f.Value.Value != ""):
				t.unsupported(f, f.Key.Span(), "", config.ButaneSpelling(l.path), l.instead)
			case l.applies != nil && l.applies(f.Value) && !template.Holds(f.Value.Value):
				t.unsupported(f, f.Value.Span(), scalarText(f.Value), "as "+config.ButaneSpelling(l.path), l.instead)
			}
		}
	}
	if !slices.Contains(t.refuses, "operator") {
		return
	}
	for _, user := range tree.Get("passwd", "users").List() {
		for _, f := range user.Fields {
			if key := f.Key.Value; key != "name" && key != "passwordHash" && !strings.HasPrefix(key, "ssh") && len(f.Value.Value)+len(f.Value.Items) > 0 {
				t.unsupported(f, f.Key.Span(), "", "passwd.users."+config.ButaneSpelling(key), "give only name, ssh_authorized_keys and password_hash")
			}
		}
	}
	const role = "machineconfiguration.openshift.io/role"
	at := tree.Field("metadata").Key.Span().Or(tree.Nearest("variant"))
	if tree.Get("metadata", "name").Str() == "" {
		t.refuse(at, "", "metadata.name is missing", "name the MachineConfig, as in 99-worker-chrony")
	} else if tree.Get("metadata", "labels", role).Str() == "" {
		t.refuse(tree.Get("metadata", "name").Span(), "", "the label "+role+" is missing", "add it under metadata.labels, with the pool's name")
	}
}

func (t *translator) unsupported(f source.Field, at source.Span, subject, what, instead string) {
	refused := refusal(at, subject, what+" is not supported in Butane's "+t.String(), instead)
	refused.Field = f
	t.add(refused)
}

// fieldsAt returns the entries at a dotted path, through every item of the lists on the way.
func fieldsAt(n *source.Node, path string) []source.Field {
	key, rest, deeper := strings.Cut(path, ".")
	var found []source.Field
	for _, item := range n.List() {
		found = append(found, fieldsAt(item, path)...)
	}
	switch f := n.Field(key); {
	case f.Key == nil:
		return found
	case deeper:
		return fieldsAt(f.Value, rest)
	default:
		return []source.Field{f}
	}
}
