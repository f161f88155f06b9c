package mco

import (
	"slices"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Section returns what the operator does about a change to a section of the
// config, such as storage.disks, given the config that has the change.
func (r *Rendered) Section(c *input.Cluster, section, key string) Action {
	switch {
	case section == "ignition" || key == "luks" || waives(c, key, r.Release):
		return None
	case key == "links" && len(r.Config.Get(section, key).List()) == 0:
		return None
	}
	return Refused
}

// FIPSChange returns what the operator does about a change of fips.
func (r *Rendered) FIPSChange() Action {
	if refusesFIPSChange.In(r.Release) {
		return Refused
	}
	return Reboot
}

// UsersRefusal says why the operator refuses to change the users into the
// config's, if it does. Unless whole is set, core has its keys from elsewhere.
func (r *Rendered) UsersRefusal(whole bool) string {
	users := r.Config.Get("passwd", "users").List()
	if len(users) == 0 {
		if whole && keepsCore.In(r.Release) {
			return "user core may not be deleted"
		}
		return ""
	}
	if slices.ContainsFunc(users, func(user *source.Node) bool { return user.Get("name").Str() != "core" }) {
		return "users cannot be changed while there is one other than core"
	}
	core := users[len(users)-1]
	for _, f := range core.Fields {
		if !isManaged(f) && !isZero(f.Value) {
			return "users cannot be changed while core has the field " + f.Key.Value
		}
	}
	if whole && len(core.Get("sshAuthorizedKeys").List()) == 0 && core.Get("passwordHash") == nil {
		return "user core must keep an SSH key"
	}
	return ""
}
