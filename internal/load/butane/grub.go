package butane

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// expandGrub adds the file in which GRUB finds its users, and the filesystem that holds it.
func (t *translator) expandGrub(tree *source.Node) {
	section := tree.Field("grub")
	users := section.Value.Get("users").List()
	if len(users) == 0 {
		return
	}
	if slices.Contains(t.refuses, "grub") {
		const hint = "deliver /boot/grub2/user.cfg whole, in storage.files"
		t.unsupported(section, section.Key.Span(), "", "grub, which appends to a file,", hint)
		return
	}
	for _, user := range users {
		for _, key := range [...]struct{ name, written string }{{"name", "name"}, {"passwordHash", "password_hash"}} {
			if user.Get(key.name).Str() == "" && !t.Incomplete {
				const hint = "give name, and password_hash from grub2-mkpasswd-pbkdf2"
				t.refuse(user.Nearest(key.name), "", "a user of grub needs "+key.written, hint)
			}
		}
	}
	with := builder{section.Key.Span()}
	resource := t.resource(nil, with.at.Decoded(source.Verbatim, grubUsers(users)), with.at)
	file := with.object("path", "/boot/grub2/user.cfg").With("append", with.list(resource))
	if t.variant == "openshift" {
		file = file.With("append", nil).With("contents", resource)
	}
	layUnder(tree, with.object().
		With("filesystems", with.list(with.object("device", "/dev/disk/by-label/boot", "format", "ext4", "path", "/boot"))).
		With("files", with.list(file)))
}

func grubUsers(users []*source.Node) string {
	var names []string
	var passwords strings.Builder
	for _, user := range users {
		names = append(names, user.Get("name").Str())
		passwords.WriteString("password_pbkdf2 " + user.Get("name").Str() + " " + user.Get("passwordHash").Str() + "\n")
	}
	return Header + "\n\nset superusers=\"" + strings.Join(names, " ") + "\"\n" + passwords.String()
}
