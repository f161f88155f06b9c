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
	// hint is empty where a later version lifts the limit, which the version table then names.
	hint string
}

const (
	tmpfiles = "make it with a file in /etc/tmpfiles.d"
	inImage  = "set it in the blueprint of the image"
)

var limits = []limit{
	{"clevis", "storage.luks.clevis", nil, "use key_file"},
	{"cex", "storage.luks.cex", nil, "use clevis or key_file"},
	{"edge", "kernelArguments", nil, inImage},
	{"edge", "storage.disks", nil, inImage},
	{"edge", "storage.filesystems", nil, inImage},
	{"edge", "storage.luks", nil, inImage},
	{"edge", "storage.raid", nil, inImage},
	{"compression", "storage.files.contents.compression", nil, ""},
	{"password", "passwd.users.passwordHash", nil, ""},
	{"special-mode", "storage.files.mode", hasSpecialBits, "write the permission bits in octal with a leading zero, as in 0644"},
	{"operator", "kernelArguments", nil, "use openshift.kernel_arguments"},
	{"operator", "passwd.groups", nil, "make the group with a file in /etc/sysusers.d"},
	{"operator", "passwd.users.name", isNotCore, "use the user core"},
	{"operator", "storage.directories", nil, "leave it out if a file is written there, or else " + tmpfiles},
	{"operator", "storage.links", nil, tmpfiles},
	{"operator", "storage.files.append", nil, "write the whole file, or a file in a .d folder"},
	{"operator", "storage.files.contents.source", isRemote, "use inline, local or a data URL"},
	{"operator", "storage.files.contents.httpHeaders", nil, "use inline or local"},
	{"operator", "storage.filesystems.format", isUnsupportedFormat, "use xfs or ext4"},
	{"operator", "openshift.kernelType", isUnknownKernel, "write default or realtime"},
}

func isNotCore(n *source.Node) bool { return n.Value != "core" }

func isRemote(n *source.Node) bool { return n.Value != "" && !strings.HasPrefix(n.Value, "data:") }

func isUnsupportedFormat(n *source.Node) bool { return n.Value == "btrfs" || n.Value == "none" }

func isUnknownKernel(n *source.Node) bool {
	return n.Value != "" && n.Value != "default" && n.Value != "realtime"
}

func isEmpty(n *source.Node) bool { return len(n.Items)+len(n.Fields) == 0 && n.Value == "" }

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
			case l.applies == nil && !isEmpty(f.Value):
				t.unsupported(f, f.Key.Span(), "", config.ButaneSpelling(l.path), t.hintFor(l))
			case l.applies != nil && l.applies(f.Value) && !template.Holds(f.Value.Value):
				t.unsupported(f, f.Value.Span(), scalarText(f.Value), "as "+config.ButaneSpelling(l.path), t.hintFor(l))
			}
		}
	}
	if slices.Contains(t.refuses, "operator") {
		t.checkUserFields(tree)
		t.checkMetadata(tree)
	}
}

// checkCEXKey looks for the kernel argument by which the initramfs finds the key of a root volume under CEX.
func (t *translator) checkCEXKey(tree *source.Node) {
	const argument = "rd.luks.key=/etc/luks/cex.key"
	mayBeIt := func(n *source.Node) bool { return n.Value == argument || template.Holds(n.Value) }
	if !slices.Contains(t.refuses, "cex-key") || slices.ContainsFunc(tree.Get("openshift", "kernelArguments").List(), mayBeIt) {
		return
	}
	for _, volume := range tree.Get("storage", "luks").List() {
		if enabled := volume.Get("cex", "enabled"); enabled.IsTrue() && volume.Get("name").Str() == "root" {
			t.refuse(enabled.Span(), "", "cex on the root volume needs the kernel argument "+argument,
				"add it to openshift.kernel_arguments")
		}
	}
}

// hintFor says how to get round a limit of the dialect.
func (d dialect) hintFor(l limit) string {
	if l.hint != "" {
		return l.hint
	}
	for _, other := range versionsOf(d.variant) {
		if !slices.Contains(other.refuses, l.name) {
			return "use version " + other.version + " or later"
		}
	}
	return "remove it"
}

// checkUserFields looks for the fields of a user that the operator cannot change.
func (t *translator) checkUserFields(tree *source.Node) {
	for _, user := range tree.Get("passwd", "users").List() {
		for _, f := range user.Fields {
			switch f.Key.Value {
			case "name", "passwordHash", "sshAuthorizedKeys", "sshAuthorizedKeysLocal":
				continue
			}
			if !isEmpty(f.Value) {
				path := config.ButaneSpelling("passwd.users." + f.Key.Value)
				t.unsupported(f, f.Key.Span(), "", path, "give only name, ssh_authorized_keys and password_hash")
			}
		}
	}
}

func (t *translator) checkMetadata(tree *source.Node) {
	const role = "machineconfiguration.openshift.io/role"
	at := tree.Field("metadata").Key.Span().Or(tree.Nearest("variant"))
	if tree.Get("metadata", "name").Str() == "" {
		t.refuse(at, "", "metadata.name is missing", "name the MachineConfig, as in 99-worker-chrony")
	} else if tree.Get("metadata", "labels", role).Str() == "" {
		hint := "add it under metadata.labels, with the pool's name"
		t.refuse(tree.Get("metadata", "name").Span(), "", "the label "+role+" is missing", hint)
	}
}

func (t *translator) unsupported(f source.Field, at source.Span, subject, what, hint string) {
	refused := refusal(at, subject, what+" is not supported in Butane's "+t.String(), hint)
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
