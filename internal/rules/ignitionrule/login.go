package ignitionrule

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

var sshKey = &rule.Rule{
	ID:       "ignition/ssh-key",
	Severity: fault.Warning,
	Summary:  "An SSH key does not parse",
	Explanation: `Ignition copies sshAuthorizedKeys to the node unread, and sshd silently skips a line that
is cut short, wrapped, a file's name or a private key. It is an error where that leaves a
machine with no way to log in, unless it is plainly a sample for the reader to replace.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "passwd": {"users": [{"name": "core", "sshAuthorizedKeys": [
  "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0O..."]}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "passwd": {"users": [{"name": "core", "sshAuthorizedKeys": [
  "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g"]}]}}`,
	OfCredentials: true,
	Check: func(p *rule.Pass) {
		for _, n := range p.Nodes {
			var findings []fault.Fault
			var empty *source.Node
			canLogIn := false
			for _, user := range n.Config.Tree.Get("passwd", "users").List() {
				canLogIn = canLogIn || user.Get("passwordHash").Str() != ""
				empty = cmp.Or(empty, emptyKey(user.Get("sshAuthorizedKeys")))
				for _, key := range user.Get("sshAuthorizedKeys").List() {
					usable, broken := judgeKeys(key, user.Get("name").Str())
					canLogIn = canLogIn || usable
					if broken != nil {
						findings = append(findings, *broken)
					}
				}
			}
			if empty != nil && len(findings) == 0 && !canLogIn && !hasOtherWayIn(n) {
				p.Report(fault.Fault{
					At:      empty.Span(),
					Outcome: fault.Unintended,
					Doubt:   doubtOfBlankKey(p, empty),
					Message: "an item of sshAuthorizedKeys is empty",
					Effect:  "the config gives no other way to log in",
					Hint:    "paste the whole line of the .pub file",
				})
			}
			lockedOut := len(findings) > 0 && !canLogIn && !hasOtherWayIn(n)
			for _, finding := range findings {
				if isSampleKey(finding.At.String()) {
					finding.Doubted(p.DoubtOfStandIn(finding.At))
				} else if lockedOut {
					finding.Outcome = fault.Fails
					finding.Effect = "sshd skips it, and the config gives no other way to log in"
				}
				p.Report(finding)
			}
		}
	},
}

// emptyKey returns an item with no text, or the list if Butane has dropped its only items, which were bare dashes.
func emptyKey(keys *source.Node) *source.Node {
	for _, key := range keys.List() {
		if !key.Unknown && strings.TrimSpace(key.Str()) == "" {
			return key
		}
	}
	if keys != nil && len(keys.List()) == 0 && !keys.Unknown && strings.HasPrefix(keys.Span().String(), "-") {
		return keys
	}
	return nil
}

// doubtOfBlankKey takes an empty string in a repository for a blank to fill in. A bare dash is a slip of indentation.
func doubtOfBlankKey(p *rule.Pass, key *source.Node) fault.Doubt {
	if key.Is(source.String) && p.Cluster.IsPublished(key.Span().File()) {
		return fault.Unlikely
	}
	return fault.Sure
}

// isSampleKey reports whether a line is there to be replaced: it has a hole, or is neither a key's body nor a file's name.
func isSampleKey(line string) bool {
	return len(template.Scan(line)) > 0 || template.IsSampleKey(line) ||
		!strings.Contains(line, "AAAA") && !hasArmor(line) && !strings.HasSuffix(line, ".pub")
}

// hasArmor reports whether a line opens a key in PEM or in the format of RFC 4716.
func hasArmor(line string) bool {
	return strings.Contains(line, "-----BEGIN ") || strings.Contains(line, "---- BEGIN ")
}

func hasOtherWayIn(n *node.Node) bool {
	return !n.Complete || n.Target.OpenShift || n.IsManaged() ||
		slices.ContainsFunc(n.Config.Entries, func(e *config.Entry) bool { return namesAuthorizedKeys(e.Path) })
}

// namesAuthorizedKeys reports whether a path has those two words in a row, as authorized_keys.d/ops has.
func namesAuthorizedKeys(name string) bool {
	previous := ""
	for word := range spelling.Words(name) {
		if previous == "authorized" && word == "keys" {
			return true
		}
		previous = word
	}
	return false
}

// judgeKeys reads one item of sshAuthorizedKeys, which may hold several lines.
func judgeKeys(item *source.Node, user string) (usable bool, broken *fault.Fault) {
	if item.Unknown {
		return true, nil
	}
	for line := range item.Text().Lines() {
		line = line.Trim()
		text := line.String()
		if text == "" || text[0] == '#' {
			continue
		}
		key, _, options, _, err := ssh.ParseAuthorizedKey([]byte(text))
		// The parser takes any first word for an option, where sshd wants the key's own type.
		if err == nil && (len(options) > 0 || strings.HasPrefix(text, key.Type())) {
			usable = true
		} else if broken == nil {
			why, hint := whyNoKey(text)
			broken = &fault.Fault{
				At:      line,
				Outcome: fault.Unintended,
				Message: "an SSH key in sshAuthorizedKeys of " + say.Quote(user) + " is not a valid public key: " + why,
				Effect:  "sshd skips it",
				Hint:    hint,
			}
		}
	}
	return usable, broken
}

func whyNoKey(line string) (why, hint string) {
	hint = "paste the whole line of the .pub file"
	words := strings.Fields(line)
	switch {
	case strings.Contains(line, "PRIVATE KEY-----"):
		return "it is a private key", "paste the .pub file, and replace this key pair, which is now exposed"
	case hasArmor(line):
		return "it is not in OpenSSH's one-line format", "convert it with ssh-keygen -i -f FILE"
	case strings.HasSuffix(line, ".pub") && len(words) == 1:
		return say.Quote(line) + " is the name of a file", hint
	case strings.HasPrefix(line, "AAAA"):
		return "its type, such as ssh-ed25519, is missing in front", hint
	case len(words) > 1 && strings.HasPrefix(words[1], "AAAA"):
		return "it is cut short, broken over lines or mistyped", hint
	}
	return "it is not a key type followed by base64", hint
}

var passwordHash = &rule.Rule{
	ID:       "ignition/password-hash",
	Severity: fault.Warning,
	Summary:  "A passwordHash is not a hash",
	Explanation: `The value goes into /etc/shadow as it is. A plain password, or a hash whose $ parts a
shell has expanded away, matches no password. A colon or a line break makes useradd fail.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "passwd": {"users": [{"name": "core", "passwordHash": "changeme"}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "passwd": {"users": [{"name": "core", "passwordHash": "*"}]}}`,
	OfCredentials: true,
	Check: func(p *rule.Pass) {
		for _, c := range p.Cluster.Configs.All {
			for _, user := range c.Tree.Get("passwd", "users").List() {
				hash := user.Get("passwordHash")
				finding := fault.Fault{
					At:      hash.Span(),
					Outcome: fault.Unintended,
					Message: "the passwordHash of " + say.Quote(user.Get("name").Str()),
					Effect:  "no password will match it",
					Hint:    "paste the output of mkpasswd --method=yescrypt or openssl passwd -6, in single quotes",
				}
				switch value := hash.Str(); {
				case strings.ContainsAny(value, ":\n"):
					finding.Message += " holds a colon or a line break"
					finding.Outcome = fault.Fails
					finding.Effect = "useradd and usermod refuse it, so the config cannot be applied"
				case !isCrypt(value) && strings.HasPrefix(value, "$"):
					finding.Message += " is cut short, or is of no method that crypt(3) knows"
				case !isCrypt(value):
					finding.Message += " is not a crypt(3) hash, and may be a plain password"
				default:
					continue
				}
				if template.In(hash) != template.None || template.IsSampleHash(hash.Str()) {
					finding.Doubted(p.DoubtOfStandIn(finding.At))
				}
				p.Report(finding)
			}
		}
	},
}

func isCrypt(hash string) bool {
	const desLength = 13
	if hash == "" || hash == "x" || hash[0] == '!' || hash[0] == '*' {
		return true
	}
	parts := strings.Split(hash, "$")
	if len(parts) == 1 {
		return len(hash) == desLength && !strings.ContainsAny(hash, " -_!@#")
	}
	length, known := digestLengths()[parts[1]]
	return known && parts[0] == "" && len(parts) >= 4 && len(parts[len(parts)-1]) == length
}
