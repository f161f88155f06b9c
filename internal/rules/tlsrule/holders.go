package tlsrule

import (
	"encoding/base64"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/armor"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// holder is a file, or a value in a manifest, that is there to hold certificates or keys.
type holder struct {
	// name is what a message calls it.
	name string
	// file is its path on the node, or its key in a Secret or ConfigMap. Any other value has none.
	file string
	// owner is the node or object in which a key and its certificate lie together.
	owner string
	// isBundle is set for a value that is a bundle of authorities.
	isBundle bool
	// forIgnition is set for what Ignition trusts when it fetches.
	forIgnition bool
	text        *source.Text
	blocks      []armor.Block
}

// isInstallers reports whether openshift-install made it for the bootstrap machine.
func (h holder) isInstallers() bool { return strings.HasPrefix(h.file, "/opt/openshift/tls/") }

// isTrustStore reports whether its certificates are ones to trust, and not one to present.
func (h holder) isTrustStore() bool {
	if h.isBundle || strings.HasPrefix(h.file, anchors) {
		return true
	}
	last := ""
	for word := range spelling.Words(stem(path.Base(h.file))) {
		if lists.Get("bundle-words").Has(word) {
			return true
		}
		last = word
	}
	return lists.Get("authority-words").Has(last)
}

var holders = rule.Shared(func(p *rule.Pass) []holder {
	var all []holder
	seen := map[*source.Text]bool{}
	add := func(h holder) {
		if h.text != nil && !seen[h.text] && !template.Holds(h.text.Data) {
			seen[h.text] = true
			h.blocks = armor.Blocks(h.text)
			all = append(all, h)
		}
	}
	for _, file := range p.Files() {
		if file.IsText() && holdsBlocks(file.Path, file.Text.Data) {
			add(holder{name: file.Path, file: file.Path, owner: file.On.Name, text: file.Text})
		}
	}
	for _, c := range p.Cluster.Configs.All {
		for _, authority := range c.Tree.Get("ignition", "security", "tls", "certificateAuthorities").List() {
			add(holder{
				name:        "ignition.security.tls.certificateAuthorities",
				forIgnition: true,
				text:        p.Cluster.Configs.Payload(authority).Text,
			})
		}
	}
	for _, object := range p.Cluster.Objects {
		for _, f := range certificateFields(object) {
			add(holder{
				name:  object.String() + ": " + f.Key.Value,
				file:  f.Key.Value,
				owner: object.String(),
				text:  contentOf(f.Value, object.Kind == "Secret"),
			})
		}
	}
	for _, installConfig := range p.Cluster.InstallConfigs {
		const key = "additionalTrustBundle"
		add(holder{name: key, isBundle: true, text: contentOf(installConfig.Get(key), false)})
	}
	return all
})

// holdsBlocks tells a file of certificates or keys from a script or manifest that has one inside.
func holdsBlocks(file, data string) bool {
	startsWithBlock := strings.HasPrefix(strings.TrimLeft(data, " \t\r\n\uFEFF"), "-----BEGIN ")
	return startsWithBlock || isCertificateFile(file) || path.Ext(file) == ".key"
}

func isCertificateFile(file string) bool {
	return lists.Get("certificate-suffixes").Has(path.Ext(file)) || strings.HasPrefix(file, anchors)
}

const anchors = "/etc/pki/ca-trust/source/anchors/"

// certificateFields returns the entries of a Secret or ConfigMap that are named as certificates or keys are.
func certificateFields(object *input.Object) []source.Field {
	if object.Group != "" || object.Kind != "Secret" && object.Kind != "ConfigMap" {
		return nil
	}
	var found []source.Field
	for _, f := range object.Root.Get("data").Entries() {
		if isCertificateFile(f.Key.Value) || f.Key.Value == "tls.key" {
			found = append(found, f)
		}
	}
	return found
}

// contentOf returns the text of a string, or nil if it has none. Bad base64 is the schema's to report.
func contentOf(value *source.Node, encoded bool) *source.Text {
	if value.Str() == "" {
		return nil
	}
	if !encoded {
		return value.Text()
	}
	data, err := base64.StdEncoding.DecodeString(value.Value)
	if err != nil {
		return nil
	}
	return value.Span().Decoded(source.Base64, string(data))
}
