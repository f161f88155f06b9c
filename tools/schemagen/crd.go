package main

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

type crd struct {
	Spec struct {
		Group    string
		Names    struct{ Kind string }
		Versions []struct {
			Name   string
			Schema struct{ OpenAPIV3Schema *openAPI }
		}
	}
}

type openAPI struct {
	Type, Format, Pattern        string
	Properties                   map[string]*openAPI
	AdditionalProperties, Items  *openAPI
	Required                     []string
	Default                      json.RawMessage
	Enum                         []json.RawMessage
	Nullable                     bool
	Minimum, Maximum             json.Number
	MinLength, MinItems          json.Number
	MaxLength, MaxItems          json.Number
	MinProperties, MaxProperties json.Number
	IntOrString                  bool                    `json:"x-kubernetes-int-or-string"`
	KeepsUnknown                 bool                    `json:"x-kubernetes-preserve-unknown-fields"`
	ListType                     string                  `json:"x-kubernetes-list-type"`
	ListKeys                     []string                `json:"x-kubernetes-list-map-keys"`
	Validations                  []struct{ Rule string } `json:"x-kubernetes-validations"`
}

// addCRDs adds the kinds of the files. Of the variants that a CRD has for each
// feature set, the one with the most fields is kept.
func (t *table) addCRDs(files []string) error {
	sizes := map[string]int{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		var c crd
		if err := yaml.Unmarshal(data, &c); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		if strings.Contains(file, "Hypershift") || strings.HasPrefix(c.Spec.Group, "example.") {
			continue
		}
		for _, version := range c.Spec.Versions {
			name := c.Spec.Group + "/" + version.Name + "." + c.Spec.Names.Kind
			if len(data) > sizes[name] {
				sizes[name] = len(data)
				t.types[name], t.kinds[name] = customKind(version.Schema.OpenAPIV3Schema), true
			}
		}
	}
	return nil
}

func customKind(schema *openAPI) *shape {
	s := schema.shape()
	s.fields["apiVersion"], s.fields["kind"] = &member{shape: named("string")}, &member{shape: named("string")}
	s.fields["metadata"] = &member{shape: named("meta.k8s.io/v1.ObjectMeta")}
	// A new object's status is dropped, or written by a program.
	s.fields["status"] = &member{shape: named("any")}
	s.limit("custom")
	return s
}

func (o *openAPI) shape() *shape {
	s := o.base()
	for _, bound := range [][2]string{
		{"min", string(o.Minimum)}, {"max", string(o.Maximum)},
		{"shortest", string(o.MinLength + o.MinItems + o.MinProperties)},
		{"longest", string(o.MaxLength + o.MaxItems + o.MaxProperties)},
	} {
		if bound[1] != "" {
			s.limit(bound[0], bound[1])
		}
	}
	if o.Enum != nil {
		values := make([]string, len(o.Enum))
		for i, value := range o.Enum {
			values[i] = strings.Trim(string(value), `"`)
		}
		s.limit("enum", values...)
	}
	switch o.ListType {
	case "set":
		s.limit("unique")
	case "map":
		s.limit("keys", o.ListKeys...)
	}
	if o.Nullable {
		s.limit("nullable")
	}
	o.syntax(s)
	return s
}

var matchesRule = regexp.MustCompile(`^self\.matches\('([^'\\]*)'\)$`)

// syntax adds the pattern or format of a string, from the simplest CEL rules too.
func (o *openAPI) syntax(s *shape) {
	switch {
	case o.IntOrString && strings.Contains(o.Pattern, "[KMGTPE]i"):
		s.limit("format", "quantity")
	case o.Pattern != "":
		s.limit("pattern", o.Pattern)
	case o.Format == "cidr" || o.Format == "ipv4" || o.Format == "ipv6":
		s.limit("format", o.Format)
	}
	for _, validation := range o.Validations {
		if match := matchesRule.FindStringSubmatch(validation.Rule); match != nil && o.Pattern == "" {
			s.limit("pattern", match[1])
		} else if validation.Rule == "isCIDR(self)" {
			s.limit("format", "cidr")
		} else if validation.Rule == "isIP(self)" {
			s.limit("format", "ip")
		}
	}
}

func (o *openAPI) base() *shape {
	switch {
	case o.IntOrString:
		return named("intOrString")
	case o.Type == "boolean":
		return named("bool")
	case o.Type == "integer" && o.Format == "int32":
		return named("int32")
	case o.Type == "integer":
		return named("int")
	case o.Type == "string" && o.Format == "byte":
		return named("base64")
	case o.Type == "string" || o.Type == "number":
		return named(o.Type)
	case o.Type == "array":
		return &shape{bracket: "[", elem: o.Items.shape()}
	case o.Type != "object":
		return named("any")
	case o.AdditionalProperties != nil:
		return &shape{bracket: "map[", elem: o.AdditionalProperties.shape()}
	}
	s := newStruct()
	s.open = o.KeepsUnknown || len(o.Properties) == 0
	for name, property := range o.Properties {
		s.fields[name] = &member{shape: property.shape(), required: slices.Contains(o.Required, name) && property.Default == nil}
	}
	return s
}
