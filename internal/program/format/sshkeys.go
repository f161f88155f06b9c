package format

import (
	"strings"

	"golang.org/x/crypto/ssh"
)

func authorizedKeys() format {
	return format{program: "sshd", refusal: "logins with the key are refused", access: authorizedKeysAccess, read: readAuthorizedKeys}
}

func sshPrivateKey() format {
	return format{program: "OpenSSH", refusal: "OpenSSH will not load the private key", keepsCR: true, access: sshKeyAccess, read: readSSHPrivateKey}
}

func authorizedKeysAccess(r *reading) {
	switch {
	case r.Mode&worldWrite != 0:
		r.badMode("StrictModes refuses as writable by others", 0o600)
	case r.User == "" && r.Group == "" && r.Mode&worldRead == 0 && strings.Contains(r.Path, "/home/") && !r.node.Mentions("chown", r.Path):
		r.refuses(Permissions, r.PathAt, "its owner is root and nobody else may read it, while sshd reads it as the user", "set user to the account's name")
	}
}

func readAuthorizedKeys(r *reading) {
	for line := range r.lines("#") {
		if strings.Contains(line.String(), "PRIVATE KEY") {
			r.Text.All().Conceal()
			r.refuses(BadValue, line, "this is a private key", "deliver the .pub file, and replace the key pair")
			return
		}
		_, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line.String()))
		if err != nil {
			r.refuses(Syntax, line, "the line is not an SSH public key", "paste the whole of the .pub file, on one line")
		}
	}
}

func isSSHKey(path, data string) bool {
	return (strings.Contains(path, "/.ssh/id_") || strings.HasPrefix(path, "/etc/ssh/ssh_host_")) && strings.Contains(data, "PRIVATE KEY-----")
}

func sshKeyAccess(r *reading) {
	// Red Hat's OpenSSH lets the group ssh_keys read a host key.
	if r.Mode&groupOrOther != 0 && (r.Group == "" || r.Mode&groupOrOther != groupRead) && !r.node.Mentions("chmod", r.Path) {
		r.badMode("is too open for a private key", 0o600)
	}
}

func readSSHPrivateKey(r *reading) {
	if data := r.Text.Data; strings.HasSuffix(data, "-----END OPENSSH PRIVATE KEY-----") {
		end := r.Text.Span(len(data), len(data))
		r.refuses(Syntax, r.Text.Line(r.Text.LineCount()), "the key lacks its final newline, which is an invalid format", "end the content with a newline").replace(end, "\n")
	}
}
