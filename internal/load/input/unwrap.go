package input

import (
	"encoding/base64"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// unwrap reads what an object carries inside it.
func (l *loader) unwrap(c *Cluster, o *Object) {
	switch {
	case o.IsMCO("MachineConfig"):
		// The operator takes an absent, null or empty config for none.
		if root := o.Root.Get("spec", "config"); root.IsSet() && (root.Kind != source.Map || len(root.Fields) > 0) {
			o.Config = c.Configs.LoadFrom(root, l.originOf(o))
		}
	case isList(o):
		for _, item := range o.Root.Get("items").List() {
			l.addDocument(c, &Object{Root: withListKind(item, o), File: o.File, Document: o.Document, Wrapper: o, Origin: o.Origin})
		}
	case o.Kind == "Secret":
		l.unwrapUserData(c, o)
	case o.Kind == "ConfigMap" && o.Name == "cluster-config-v1":
		if value := o.Root.Get("data", "install-config"); value.Is(source.String) {
			value.Text().Label = "install-config"
			if documents, err := source.ParseYAML(value.Text()); err == nil && len(documents) > 0 {
				c.addInstallConfig(documents[0])
			}
		}
	default:
		l.openWrapper(c, o)
	}
}

// withListKind gives an item of a typed list the kind and apiVersion that the API server leaves out.
func withListKind(item *source.Node, list *Object) *source.Node {
	if list.Kind == "List" || !item.Is(source.Map) || item.Get("kind") != nil {
		return item
	}
	kind := source.New(source.String, strings.TrimSuffix(list.Kind, "List"), list.Root.Get("kind").Span())
	return item.With("kind", kind).With("apiVersion", list.Root.Get("apiVersion"))
}

// unwrapUserData reads the Ignition config that the Machine API gives to new machines.
func (l *loader) unwrapUserData(c *Cluster, o *Object) {
	var text *source.Text
	if plain := o.Root.Get("stringData", "userData"); plain.Is(source.String) {
		text = plain.Text()
	} else if encoded := o.Root.Get("data", "userData"); encoded.Is(source.String) {
		data, err := base64.StdEncoding.DecodeString(encoded.Value)
		if err != nil {
			return
		}
		text = encoded.Text().All().Decoded(source.Base64, string(data))
	}
	// Other platforms keep cloud-init or PowerShell under the same key.
	if text == nil || !text.LooksLikeJSON() || !strings.Contains(text.Data, "ignition") {
		return
	}
	text.Label = "userData"
	root, err := source.ParseJSON(text)
	if err == nil {
		c.Ignitions = append(c.Ignitions, &Ignition{Name: o.Name, Object: o, Config: c.Configs.Load(root, o.File.depth+1)})
	} else if !template.Explains(text, err) {
		c.add(badSyntax(err, jsonSyntax))
	}
}
