package login

import (
	"path"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/shell"
)

func authorizedKeys() check.Format {
	return check.Format{
		Program: "sshd",
		Refusal: "logins with the key are refused",
		Access:  authorizedKeysAccess,
		Read:    readAuthorizedKeys,
	}
}

func sshPrivateKey() check.Format {
	return check.Format{
		Program: "OpenSSH",
		Refusal: "OpenSSH will not load the private key",
		KeepsCR: true,
		Access:  sshKeyAccess,
		Read:    readSSHPrivateKey,
	}
}

func authorizedKeysAccess(r *check.Reading) {
	onlyRootReads := r.User == "" && r.Group == "" && r.Mode&check.WorldRead == 0
	switch {
	case r.Mode&check.WorldWrite != 0:
		r.BadMode("StrictModes refuses as writable by others", 0o600)
	case onlyRootReads && isInUsersHome(r.Path) && !r.Node.May(shell.SetsOwner, r.Path):
		r.Refuses(check.Permissions, r.PathAt, "its owner is root and nobody else may read it, while sshd reads it as the user",
			"set user to the account's name")
	}
}

// isInUsersHome reports whether a file's .ssh folder is in home/NAME, and so is not root's.
func isInUsersHome(file string) bool {
	home, _, _ := strings.Cut(file, "/.ssh/")
	return path.Base(path.Dir(home)) == "home"
}

func readAuthorizedKeys(r *check.Reading) {
	for line := range r.Lines("#") {
		if strings.Contains(line.String(), "PRIVATE KEY-----") {
			r.Refuses(check.BadValue, line, "this is a private key", "deliver the .pub file, and replace the key pair")
			return
		}
		_, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line.String()))
		if err != nil {
			r.Refuses(check.Syntax, line, "the line is not an SSH public key",
				"paste the whole of the .pub file, on one line")
		}
	}
}

// IsSSHKey reports whether a file is a private key that OpenSSH will load.
func IsSSHKey(path, data string) bool {
	hasKeyName := strings.Contains(path, "/.ssh/id_") || strings.HasPrefix(path, "/etc/ssh/ssh_host_")
	return hasKeyName && strings.Contains(data, "PRIVATE KEY-----")
}

func sshKeyAccess(r *check.Reading) {
	shared := r.Mode & check.GroupOrOther
	// Red Hat's OpenSSH lets the group ssh_keys read a host key.
	onlyGroupReads := r.Group != "" && shared == check.GroupRead
	if shared != 0 && !onlyGroupReads && !r.Node.May(shell.SetsMode, r.Path) {
		r.BadMode("is too open for a private key", 0o600)
	}
}

func readSSHPrivateKey(r *check.Reading) {
	if !strings.HasSuffix(r.Text.Data, "-----END OPENSSH PRIVATE KEY-----") {
		return
	}
	last := r.Text.Line(r.Text.LineCount())
	f := r.Refuses(check.Syntax, last, "the key lacks its final newline, which is an invalid format",
		"end the content with a newline")
	f.Fix = check.Replace(r.Text.Span(last.End, last.End), "\n")
}
