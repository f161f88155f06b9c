package login

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

// lacksSSHDropIns reports a drop-in where the stock sshd_config includes none.
func lacksSSHDropIns(r *check.Reading) bool {
	reach := r.OnRHCOS(check.SSHDLacksInclude)
	if reach.Extent != target.Surely || r.Node.Uses(sshdConfig+".d", r.Path) || r.Node.Uses("sshd_config.d", r.Path) {
		return false
	}
	return r.NeverReadOn(reach, "the stock sshd_config has no Include for sshd_config.d", "put the settings in "+sshdConfig)
}

// checkStockOverride looks for a setting that loses to what the OS ships.
func checkStockOverride(r *check.Reading, key, value source.Span) {
	name := strings.ToLower(key.String())
	switch {
	case name == "passwordauthentication" && value.String() == "yes" && r.Path != sshdConfig:
		checkPasswordDropIn(r, key)
	case name == "port" && value.String() != "22" && !r.Node.Uses("sshd.socket", r.Path):
		f := r.Suspects(check.NoEffect, key, "sshd is started by sshd.socket, which chooses the Port",
			"it still listens on port 22", "set ListenStream= in a drop-in for sshd.socket")
		f.Reach = new(r.OnlyOn("flatcar"))
	}
}

// checkPasswordDropIn looks at a drop-in that allows passwords, which must sort before the stock one that forbids them.
func checkPasswordDropIn(r *check.Reading, key source.Span) {
	const stockPrefix = "40-"
	sortsLater := r.Name() > stockPrefix+"~"
	reach := r.OnlyOn("rhcos fcos")
	if !sortsLater || reach.Extent == target.Nowhere || replacesStockDropIn(r) {
		return
	}
	f := r.Suspects(check.NoEffect, key, "a stock drop-in that sorts earlier sets PasswordAuthentication no",
		"sshd keeps the first value, and refuses passwords",
		"give the file a name that sorts first, such as 20-enable-passwords.conf")
	f.Reach = &reach
}

// replacesStockDropIn reports whether the configs overwrite, or may remove, the drop-in that turns passwords off.
func replacesStockDropIn(r *check.Reading) bool {
	for name := range lists.Get("sshd.stock-drop-ins").All() {
		if r.Node.Delivers(name) || r.Node.Uses(name, r.Path) {
			return true
		}
	}
	return false
}

// readsKeyFolder reports whether one of the files of AuthorizedKeysFile is in authorized_keys.d.
func readsKeyFolder(files source.Span) bool {
	names, _, _ := strings.Cut(files.String(), "#")
	return slices.ContainsFunc(strings.Fields(names), func(name string) bool {
		return path.Base(path.Dir(name)) == "authorized_keys.d"
	})
}

// checkStockSSHD looks at an sshd_config that replaces the one of the OS. The keywords are in lower case.
func checkStockSSHD(r *check.Reading, values map[string]source.Span) {
	_, hasInclude := values["include"]
	_, hasCommand := values["authorizedkeyscommand"]
	if hasInclude || hasCommand || readsKeyFolder(values["authorizedkeysfile"]) {
		return
	}
	reach := r.OnlyOn("fcos")
	if r.Node.Target().OpenShift {
		reach = r.On(check.SSHKeysNeedInclude)
	}
	if reach.Extent == target.Nowhere {
		return
	}
	f := r.MayFail(check.DropsStock, r.End(), "the file replaces the stock one, and has no Include for sshd_config.d",
		"sshd does not look in ~/.ssh/authorized_keys.d, where the keys of core are, and key logins fail",
		"add Include /etc/ssh/sshd_config.d/*.conf as the first line, or deliver a drop-in there instead")
	f.Reach = &reach
}
