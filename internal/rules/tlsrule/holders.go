package tlsrule

import (
	"encoding/base64"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/format"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// holder is a file, or a value in a manifest, that is there to hold certificates or keys.
type holder struct {
	// name is a path on the node, or names the value.
	name string
	// owner is the node or object in which a key and its certificate lie together.
	owner  string
	text   *source.Text
	blocks []format.Block
}

// installers reports whether openshift-install made it for the bootstrap machine.
func (h holder) installers() bool { return strings.HasPrefix(h.name, "/opt/openshift/tls/") }

// isTrustStore reports whether its certificates are ones to trust, and not one to present.
func (h holder) isTrustStore() bool {
	name := strings.ToLower(path.Base(h.name))
	return strings.HasPrefix(h.name, anchors) || strings.Contains(name, "bundle") || strings.HasSuffix(stem(name), "ca")
}

var holders = rule.Shared(func(p *rule.Pass) []holder {
	var all []holder
	seen := map[*source.Text]bool{}
	add := func(name, owner string, text *source.Text) {
		if text != nil && !seen[text] && !template.Holds(text.Data) {
			seen[text] = true
			all = append(all, holder{name, owner, text, format.Blocks(text)})
		}
	}
	for _, file := range p.Files() {
		if file.IsText() && holdsBlocks(file.Path, file.Text.Data) {
			add(file.Path, file.On.Name, file.Text)
		}
	}
	for _, c := range p.Cluster.Configs.All {
		for _, authority := range c.Tree.Get("ignition", "security", "tls", "certificateAuthorities").List() {
			add(ignitionAuthorities, "", p.Cluster.Configs.Payload(authority).Text)
		}
	}
	for _, object := range p.Cluster.Objects {
		for _, f := range certificateFields(object) {
			add(object.String()+": "+f.Key.Value, object.String(), contentOf(f.Value, object.Kind == "Secret"))
		}
	}
	for _, installConfig := range p.Cluster.InstallConfigs {
		add("additionalTrustBundle", "", contentOf(installConfig.Get("additionalTrustBundle"), false))
	}
	return all
})

// holdsBlocks tells a file of certificates or keys from a script or manifest that has one inside.
func holdsBlocks(file, data string) bool {
	return isCertificateFile(file) || path.Ext(file) == ".key" || strings.HasPrefix(strings.TrimLeft(data, " \t\r\n\uFEFF"), "-----BEGIN ")
}

func isCertificateFile(file string) bool {
	suffix := path.Ext(file)
	return suffix == ".crt" || suffix == ".pem" || suffix == ".cert" || strings.HasPrefix(file, anchors)
}

const (
	anchors             = "/etc/pki/ca-trust/source/anchors/"
	ignitionAuthorities = "ignition.security.tls.certificateAuthorities"
)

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
