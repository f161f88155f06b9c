package config

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// conceal marks the fields of a config that hold secrets.
func conceal(n *source.Node) {
	for _, f := range n.Fields {
		switch f.Key.Value {
		case "passwordHash", "keyFile", "httpHeaders":
			f.Value.Span().Conceal()
		case "systemd":
		default:
			conceal(f.Value)
		}
	}
	for _, item := range n.Items {
		conceal(item)
	}
}

func concealFile(name string, url *source.Node, text *source.Text) {
	if isSecretFile(name, text.Data) {
		url.Span().Conceal()
		text.All().Conceal()
	}
}

// sniffed is how much of a file is searched for signs of a secret.
const sniffed = 16 << 10

// isSecretFile reports whether a file on a node is a secret as a whole, by its name or its start.
func isSecretFile(name, data string) bool {
	base := strings.ToLower(path.Base(name))
	switch path.Ext(base) {
	case ".key", ".keyfile", ".keytab", ".p12", ".pfx", ".htpasswd", ".netrc", ".cred", ".secrets":
		return true
	case ".sh", ".service", ".timer", ".path", ".pub":
		return false
	}
	for _, word := range [...]string{"token", "secret", "password", "passphrase", "credentials", "shadow"} {
		if strings.HasSuffix(strings.TrimSuffix(base, ".txt"), word) {
			return true
		}
	}
	head := data[:min(len(data), sniffed)]
	return !strings.HasPrefix(head, "#!") && (strings.Contains(head, "PRIVATE KEY-----") || strings.Contains(head, `"auths"`))
}
