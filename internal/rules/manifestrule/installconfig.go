package manifestrule

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/armor"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

const (
	installerRefuses = "openshift-install refuses the install config"
	installConfig    = "-- install-config.yaml --\napiVersion: v1\nbaseDomain: example.com\n"
)

// usersInstallConfigs leaves out the copy in cluster-config-v1, which the installer has accepted already.
func usersInstallConfigs(p *rule.Pass) []*source.Node {
	isCopy := func(config *source.Node) bool { return config.Span().Text.File == "" }
	return slices.DeleteFunc(slices.Clone(p.Cluster.InstallConfigs), isCopy)
}

// eachSetting makes a rule's function out of one that judges a string of the install config.
func eachSetting(key string, judge func(value *source.Node) fault.Fault) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, config := range usersInstallConfigs(p) {
			value := config.Get(key)
			if known(value) == "" || template.Holds(value.Value) {
				continue
			}
			finding := judge(value)
			finding.At = finding.At.Or(value.Span())
			if finding.Outcome == fault.Fails {
				finding.Effect = installerRefuses
				doubtSetting(p, key, value, &finding)
			}
			p.Report(finding)
		}
	}
}

// doubtSetting allows for the secrets being blanked in the copy that is kept in git.
func doubtSetting(p *rule.Pass, key string, value *source.Node, finding *fault.Fault) {
	hasFiller := slices.ContainsFunc(armor.Blocks(value.Text()), func(b armor.Block) bool { return b.Filler })
	if len(value.Value) >= shortestReal && template.In(value) == template.None && !hasFiller {
		if !p.Cluster.Install {
			finding.Doubted(fault.Unsure)
		}
		return
	}
	finding.Message = key + " is a stand-in, and not the real value"
	// A path was likely meant to be read, which the installer does not do.
	isPath := strings.HasPrefix(value.Value, "/") || strings.HasPrefix(value.Value, "~")
	if p.Cluster.IsBeingInstalled() || isPath {
		finding.Doubted(fault.Unsure)
	} else {
		finding.Doubted(fault.Unlikely)
	}
}

// shortestReal is the length below which no key, pull secret or certificate can be.
const shortestReal = 32

const publicKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGJvb3R2ZXQgZXhhbXBsZSBrZXksIG5vdCBhIHJlYWwx"

var installSSHKey = &rule.Rule{
	ID:       "manifest/install-ssh-key",
	Severity: fault.Warning,
	Summary:  "The sshKey of install-config.yaml is not a public key",
	Explanation: `It must hold the lines of an authorized_keys file. The installer asks only that one line parses, so a
second key that is cut short goes unnoticed until its owner is locked out.`,
	Bad:  rule.Example(installConfig + "sshKey: " + publicKey[:60]),
	Good: installConfig + "sshKey: " + publicKey,
	Check: eachSetting("sshKey", func(value *source.Node) fault.Fault {
		const hint = "paste the whole of a .pub file, on one line for each key"
		if strings.Contains(value.Value, "PRIVATE KEY-----") {
			return fault.Fault{Outcome: fault.Fails, Message: "sshKey holds a private key", Hint: hint}
		}
		if _, _, _, _, err := ssh.ParseAuthorizedKey([]byte(value.Value)); err != nil {
			return fault.Fault{Outcome: fault.Fails, Message: "sshKey is not a valid SSH public key", Hint: hint}
		}
		for line := range value.Text().Lines() {
			text := line.Trim().String()
			if _, _, _, _, err := ssh.ParseAuthorizedKey([]byte(text)); err != nil && text != "" && text[0] != '#' {
				return fault.Fault{
					At:      line,
					Outcome: fault.Unintended,
					Message: "this line of sshKey is not a valid SSH public key",
					Effect:  "sshd ignores it",
					Hint:    hint,
				}
			}
		}
		return fault.Fault{}
	}),
}

var installPullSecret = &rule.Rule{
	ID:       "manifest/install-pull-secret",
	Severity: fault.Warning,
	Summary:  "The pullSecret of install-config.yaml is malformed",
	Explanation: `It must be a string of JSON with an auth for each registry. The installer does not look into an auth,
which must be the base64 of user:password with no newline, so a wrong one shows only when nodes cannot pull.`,
	Bad:  installConfig + `pullSecret: '{"auths": {"mirror.example.com:8443": {"auth": "robot:example"}}}'`,
	Good: installConfig + `pullSecret: '{"auths": {"mirror.example.com:8443": {"auth": "cm9ib3Q6ZXhhbXBsZQ=="}}}'`,
	Check: eachSetting("pullSecret", func(value *source.Node) fault.Fault {
		const hint = "paste the whole pull secret in single quotes: JSON whose auths has an entry for each registry"
		parsed, err := source.ParseJSON(value.Text())
		if err != nil {
			return fault.Fault{Outcome: fault.Fails, Message: "pullSecret is not valid JSON", Hint: hint}
		}
		if len(parsed.Get("auths").Entries()) == 0 {
			return fault.Fault{Outcome: fault.Fails, Message: "pullSecret has no auths", Hint: hint}
		}
		for _, registry := range parsed.Get("auths").Entries() {
			auth := registry.Value.Get("auth")
			if auth == nil && registry.Value.Get("credsStore") == nil {
				return fault.Fault{
					Outcome: fault.Fails,
					Message: "pullSecret has no auth for " + say.Quote(registry.Key.Value),
					Hint:    hint,
				}
			}
			// Clusters that pull from no private registry are given a dummy, which does no harm.
			if strings.Contains(registry.Key.Value, ".") && isBadlyEncoded(auth.Str()) {
				return fault.Fault{
					Outcome: fault.Unintended,
					Message: "the auth for " + say.Quote(registry.Key.Value) + " in pullSecret is not base64, or ends in a newline",
					Effect:  "nodes cannot log in to that registry",
					Hint:    "make it with: printf %s USER:PASSWORD | base64 -w0",
				}
			}
		}
		return fault.Fault{}
	}),
}

// isBadlyEncoded reports whether an auth is a login in plain text, or was encoded along with echo's newline.
func isBadlyEncoded(auth string) bool {
	login, err := base64.StdEncoding.DecodeString(auth)
	return err != nil && strings.Contains(auth, ":") || strings.HasSuffix(string(login), "\n")
}

var installTrustBundle = &rule.Rule{
	ID:       "manifest/install-trust-bundle",
	Severity: fault.Warning,
	Summary:  "The additionalTrustBundle of install-config.yaml is not a run of PEM certificates",
	Explanation: `The bundle is how nodes come to trust a mirror or a proxy. It holds the certificates themselves, in a
block that starts with |: not a file's name, and not their base64.`,
	Bad:  installConfig + "additionalTrustBundle: /etc/pki/ca-trust/source/anchors/mirror-registry-ca.pem",
	Good: installConfig,
	Check: eachSetting("additionalTrustBundle", func(value *source.Node) fault.Fault {
		for rest := []byte(value.Value); strings.TrimSpace(string(rest)) != ""; {
			var block *pem.Block
			block, rest = pem.Decode(rest)
			if block == nil {
				return fault.Fault{
					Outcome: fault.Fails,
					Message: "additionalTrustBundle has an invalid PEM block",
					Hint:    "write additionalTrustBundle: |, and indent every line of each certificate alike",
				}
			}
			// Go has come to refuse negative serial numbers, which older installers take.
			if _, err := x509.ParseCertificate(block.Bytes); err != nil && !strings.Contains(err.Error(), "negative serial") {
				return fault.Fault{
					Outcome: fault.Fails,
					Message: "additionalTrustBundle has a block that is no certificate: " + err.Error(),
					Hint:    "paste each CA certificate whole, and no key",
				}
			}
		}
		return fault.Fault{}
	}),
}
