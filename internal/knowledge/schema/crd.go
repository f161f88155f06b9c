package schema

import (
	"math"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// FromCRD returns the type that a CustomResourceDefinition gives to one of its
// versions. Where it has no schema, only the metadata is known.
func FromCRD(crd *source.Node, version string) *Type {
	spec := crd.Get("spec")
	root, subresources := spec.Get("validation", "openAPIV3Schema"), spec.Get("subresources")
	for _, v := range spec.Get("versions").List() {
		if v.Get("name").Str() != version {
			continue
		}
		if own := v.Get("schema", "openAPIV3Schema"); own.IsSet() {
			root = own
		}
		if own := v.Get("subresources"); own.IsSet() {
			subresources = own
		}
	}
	prunes := strings.HasSuffix(crd.Get("apiVersion").Str(), "/v1") || spec.Get("preserveUnknownFields").IsFalse()
	t := openAPI{prunes}.convert(root)
	if t.Form != Struct {
		t = &Type{Form: Struct, elem: anything}
	}
	t.custom = true
	t.embed()
	if subresources.Get("status").IsSet() {
		// The API server drops the status of a new object before it validates.
		t.set("status", &Type{})
	}
	return t
}

// embed gives a struct the fields that every object has.
func (t *Type) embed() {
	t.set("apiVersion", &Type{Form: String})
	t.set("kind", &Type{Form: String})
	t.set("metadata", mustFind("meta.k8s.io/v1.ObjectMeta"))
}

func (t *Type) set(name string, of *Type) {
	if key := t.Key(name); key != nil {
		*key = Key{Name: name, Type: of}
		return
	}
	t.fields = append(t.fields, Key{Name: name, Type: of})
	t.sortFields()
}

// openAPI converts the schemas of one CRD.
type openAPI struct {
	// prunes is set when the API server drops the fields that the schema lacks.
	prunes bool
}

func (o openAPI) convert(s *source.Node) *Type {
	t := &Type{}
	switch s.Get("type").Str() {
	case "boolean":
		t.Form = Bool
	case "integer":
		t.Form = Int
	case "number":
		t.Form = Number
	case "string":
		t.Form = String
	case "array":
		t.Form, t.elem = List, o.convert(s.Get("items"))
	case "object":
		o.object(t, s)
	default:
		if s.Get("x-kubernetes-int-or-string").IsTrue() {
			t.Form = IntOrString
		} else if s.Get("properties").IsSet() {
			o.object(t, s)
		}
	}
	t.constrain(s)
	return t
}

func (o openAPI) object(t *Type, s *source.Node) {
	extra := s.Get("additionalProperties")
	if extra.Is(source.Map) && !s.Get("properties").IsSet() {
		t.Form, t.elem = Map, o.convert(extra)
		return
	}
	t.Form = Struct
	if !o.prunes || extra.IsSet() || s.Get("x-kubernetes-preserve-unknown-fields").IsTrue() {
		t.elem = anything
	}
	required := map[string]bool{}
	for _, name := range s.Get("required").List() {
		required[name.Value] = true
	}
	for _, f := range s.Get("properties").Entries() {
		if f.Key.Unknown {
			t.elem = anything
		}
		t.fields = append(t.fields, Key{
			Name:     f.Key.Value,
			Type:     o.convert(f.Value),
			Required: required[f.Key.Value] && f.Value.Get("default") == nil,
		})
	}
	t.sortFields()
	if s.Get("x-kubernetes-embedded-resource").IsTrue() {
		t.embed()
	}
}

func (t *Type) constrain(s *source.Node) {
	for _, f := range s.Entries() {
		if f.Value.Unknown {
			continue
		}
		switch f.Key.Value {
		case "enum":
			for _, value := range f.Value.List() {
				t.enum = append(t.enum, value.Value)
			}
		case "minimum":
			t.min = bound(f.Value, t.Form == Int && s.Get("exclusiveMinimum").IsTrue(), math.Floor, 1)
		case "maximum":
			t.max = bound(f.Value, t.Form == Int && s.Get("exclusiveMaximum").IsTrue(), math.Ceil, -1)
		case "minLength", "minItems", "minProperties":
			t.shortest = number(f.Value)
		case "maxLength", "maxItems", "maxProperties":
			t.longest = number(f.Value)
		case "pattern":
			t.pattern = lazyPattern(f.Value.Str())
		case "format":
			t.setFormat(f.Value.Str())
		case "nullable":
			t.nullable = f.Value.IsTrue()
		case "x-kubernetes-list-type":
			t.unique = f.Value.Str() == "set" || f.Value.Str() == "map"
		case "x-kubernetes-list-map-keys":
			for _, key := range f.Value.List() {
				t.keys = append(t.keys, key.Value)
			}
		}
	}
}

func (t *Type) setFormat(format string) {
	switch {
	case t.Form == String && format == "byte":
		t.Form = Base64
	case t.Form == String && format != "ip":
		// The API server knows no format called ip.
		t.format = format
	}
}

func number(n *source.Node) *float64 {
	value, err := strconv.ParseFloat(n.Value, 64)
	if err != nil {
		return nil
	}
	return &value
}

// bound reads a minimum or maximum, and steps inward from one that an integer may not reach.
func bound(n *source.Node, exclusive bool, round func(float64) float64, inward float64) *float64 {
	value := number(n)
	if value != nil && exclusive {
		*value = round(*value) + inward
	}
	return value
}
