package login

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

// stockKeyDropIn is the start of the name of the drop-in by which sshd on Fedora CoreOS reads authorized_keys.d.
const stockKeyDropIn = "40-"

// checkLockout looks for a setting that makes the keys in passwd.users useless. The keywords are in lower case.
func checkLockout(r *check.Reading, values map[string]source.Span) {
	users := r.Node.UsersWithKeys()
	if len(users) == 0 {
		return
	}
	lost := "the SSH keys of " + say.List(users) + " let nobody in"
	if r.Path != sshdConfig && r.Name() < stockKeyDropIn {
		checkKeySource(r, values, lost)
	}
	if value := values["pubkeyauthentication"]; value.String() == "no" && !hasMatch(values) {
		r.MayFail(check.DropsStock, value, "PubkeyAuthentication is off", lost, "remove the line, or the keys")
	}
	if allowed, found := values["allowusers"]; found && !mayAllow(r.Text.Data, users) && r.Node.IsComplete() &&
		!r.Node.Sets("AllowUsers", r.Path) && !strings.Contains(allowed.String(), ",") {
		r.MayFail(check.DropsStock, allowed, "AllowUsers has none of the users who are given keys", lost, "add "+users[0])
	}
}

func hasMatch(values map[string]source.Span) bool { return !values["match"].IsZero() }

// checkKeySource looks at a drop-in that comes before the stock one, since sshd keeps the first value.
func checkKeySource(r *check.Reading, values map[string]source.Span, lost string) {
	files, command := values["authorizedkeysfile"], values["authorizedkeyscommand"]
	keepsHelper := strings.Contains(command.String(), "/ssh-key-dir")
	if r.OnlyOn("fcos").Extent == target.Nowhere || readsKeyFolder(files) || keepsHelper {
		return
	}
	const folder = "~/.ssh/authorized_keys.d, where Ignition writes keys"
	switch {
	case !files.IsZero() && !command.IsZero():
		r.MayFail(check.DropsStock, files, "AuthorizedKeysFile and AuthorizedKeysCommand both leave out "+folder, lost,
			"add .ssh/authorized_keys.d/ignition to AuthorizedKeysFile")
	case !files.IsZero():
		r.MayFail(check.DropsStock, files, "AuthorizedKeysFile takes the place of the stock one, and leaves out "+folder, lost,
			"add .ssh/authorized_keys.d/*, or remove the line").Reach = new(r.On(check.SSHDReadsKeyFolder))
	case !command.IsZero() && r.On(check.SSHDReadsKeyFolder).Extent == target.Nowhere:
		r.MayFail(check.DropsStock, command, "AuthorizedKeysCommand takes the place of ssh-key-dir, which reads "+folder, lost,
			"add AuthorizedKeysFile .ssh/authorized_keys .ssh/authorized_keys.d/ignition")
	}
}

// mayAllow reports whether a pattern on some AllowUsers line matches one of the users.
func mayAllow(config string, users []string) bool {
	for line := range strings.Lines(config) {
		words := strings.FieldsFunc(line, func(r rune) bool { return r <= ' ' || r == '=' || r == '"' })
		if len(words) == 0 || !strings.EqualFold(words[0], "AllowUsers") {
			continue
		}
		for _, word := range words[1:] {
			pattern, _, _ := strings.Cut(word, "@")
			if slices.ContainsFunc(users, func(user string) bool { matches, _ := path.Match(pattern, user); return matches }) {
				return true
			}
		}
	}
	return false
}
