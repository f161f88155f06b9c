package manifestrule

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

const (
	installerRefuses = "openshift-install refuses the install config"
	installConfig    = "-- install-config.yaml --\napiVersion: v1\nbaseDomain: example.com\n"
)

// usersInstallConfigs leaves out the copy in cluster-config-v1, which the installer has accepted already.
func usersInstallConfigs(p *rule.Pass) []*source.Node {
	return slices.DeleteFunc(slices.Clone(p.Cluster.InstallConfigs), func(config *source.Node) bool { return config.Span().Text.File == "" })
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
			if finding.At = finding.At.Or(value.Span()); finding.Outcome == fault.Fails && finding.Effect == "" {
				finding.Effect = installerRefuses
			}
			// Secrets are blanked in the copy that is kept in git.
			if finding.Outcome == fault.Fails && (len(value.Value) < shortestReal || template.In(value) != template.None) {
				finding.Outcome, finding.Message = fault.Harmless, key+" is a stand-in, and not the real value"
				if p.Cluster.Install || strings.HasPrefix(value.Value, "/") || strings.HasPrefix(value.Value, "~") {
					finding.Outcome = fault.Unintended
				}
			} else if !p.Cluster.Install {
				finding.Outcome = min(finding.Outcome, fault.Unintended)
			}
			p.Report(finding)
		}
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
		if strings.Contains(value.Value, "PRIVATE KEY") {
			return fault.Fault{Outcome: fault.Fails, Message: "sshKey holds a private key", Hint: hint}
		}
		if _, _, _, _, err := ssh.ParseAuthorizedKey([]byte(value.Value)); err != nil {
			return fault.Fault{Outcome: fault.Fails, Message: "sshKey is not a valid SSH public key", Hint: hint}
		}
		for line := range value.Text().Lines() {
			text := line.Trim().String()
			if _, _, _, _, err := ssh.ParseAuthorizedKey([]byte(text)); err != nil && text != "" && text[0] != '#' {
				return fault.Fault{Outcome: fault.Unintended, At: line, Message: "this line of sshKey is not a valid SSH public key", Effect: "sshd ignores it", Hint: hint}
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
				return fault.Fault{Outcome: fault.Fails, Message: "pullSecret has no auth for " + say.Quote(registry.Key.Value), Hint: hint}
			}
			// Clusters that pull from no private registry are given a dummy, which does no harm.
			login, err := base64.StdEncoding.DecodeString(auth.Str())
			if strings.Contains(registry.Key.Value, ".") && (err != nil && strings.Contains(auth.Str(), ":") || strings.HasSuffix(string(login), "\n")) {
				return fault.Fault{Outcome: fault.Unintended, Effect: "nodes cannot log in to that registry", Hint: "make it with: printf %s USER:PASSWORD | base64 -w0",
					Message: fmt.Sprintf("the auth for %s in pullSecret is not base64, or ends in a newline", say.Quote(registry.Key.Value))}
			}
		}
		return fault.Fault{}
	}),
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
			if block, rest = pem.Decode(rest); block == nil {
				return fault.Fault{Outcome: fault.Fails, Message: "additionalTrustBundle has an invalid PEM block",
					Hint: "write additionalTrustBundle: |, and indent every line of each certificate alike"}
			}
			// Go has come to refuse negative serial numbers, which older installers take.
			if _, err := x509.ParseCertificate(block.Bytes); err != nil && !strings.Contains(err.Error(), "negative serial") {
				return fault.Fault{Outcome: fault.Fails, Message: "additionalTrustBundle has a block that is no certificate: " + err.Error(),
					Hint: "paste each CA certificate whole, and no key"}
			}
		}
		return fault.Fault{}
	}),
}

var installKey = &rule.Rule{
	ID:       "manifest/install-config-key",
	Severity: fault.Warning,
	Summary:  "A setting for the nodes in install-config.yaml is misspelt or misplaced",
	Explanation: `The installer at most warns of a key that it does not know, and the nodes come up without their SSH key,
trust bundle, proxy or mirrors.`,
	Bad:  installConfig + "sshKeys: " + publicKey,
	Good: installConfig + "sshKey: " + publicKey,
	Check: func(p *rule.Pass) {
		settings := []string{"sshKey", "pullSecret", "additionalTrustBundle", "proxy", "imageContentSources", "imageDigestSources"}
		for _, config := range usersInstallConfigs(p) {
			checkSpelling(p, config, settings)
			checkSpelling(p, config.Get("proxy"), []string{"httpProxy", "httpsProxy", "noProxy"})
			for _, parent := range config.Entries() {
				for _, f := range parent.Value.Entries() {
					if slices.Contains(settings, f.Key.Value) {
						p.Report(fault.Fault{Outcome: fault.Unintended, At: f.Key.Span(), Effect: "the installer ignores it", Hint: "move it to the top level",
							Message: fmt.Sprintf("%s is indented under %s", f.Key.Value, say.Quote(parent.Key.Value))})
					}
				}
				isString := slices.Contains(settings[:3], parent.Key.Value)
				if isString && parent.Value.Kind >= source.Map && template.In(parent.Value) == template.None {
					p.Report(fault.Fault{Outcome: fault.Fails, At: parent.Key.Span(), Effect: installerRefuses, Hint: "put it in single quotes, or begin a block with |",
						Message: fmt.Sprintf("%s must be a string, but is %s", parent.Key.Value, parent.Value.Kind)})
				}
			}
		}
	},
}

// checkSpelling reports the keys that are slips. The installer ignores letter case.
func checkSpelling(p *rule.Pass, settings *source.Node, names []string) {
	for _, f := range settings.Entries() {
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, f.Key.Value) }) {
			continue
		}
		if meant, near := spelling.Nearest(f.Key.Value, slices.Values(names)); near {
			p.Report(fault.Fault{Outcome: fault.Unintended, At: f.Key.Span(), Message: "unknown field " + say.Quote(f.Key.Value),
				Effect: "the installer ignores it", Hint: "write " + meant})
		}
	}
}
