package config

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	v30 "github.com/coreos/ignition/v2/config/v3_0/types"
	v31 "github.com/coreos/ignition/v2/config/v3_1/types"
	v32 "github.com/coreos/ignition/v2/config/v3_2/types"
	v33 "github.com/coreos/ignition/v2/config/v3_3/types"
	v34 "github.com/coreos/ignition/v2/config/v3_4/types"
	v35 "github.com/coreos/ignition/v2/config/v3_5/types"
	v36 "github.com/coreos/ignition/v2/config/v3_6_experimental/types"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// NewestSpec is the newest spec that bootvet reads.
const NewestSpec target.Spec = 36

const newestSpec2 target.Spec = 24

// specs gives each spec's shape, worked out on first use from the Go types that define it.
var specs = []struct {
	spec  target.Spec
	shape func() *shape
}{
	{20, spec2Shape}, {21, spec2Shape}, {22, spec2Shape}, {23, spec2Shape}, {24, spec2Shape},
	{30, lazyShape[v30.Config]()},
	{31, lazyShape[v31.Config]()},
	{32, lazyShape[v32.Config]()},
	{33, lazyShape[v33.Config]()},
	{34, lazyShape[v34.Config]()},
	{35, lazyShape[v35.Config]()},
	{36, lazyShape[v36.Config]()},
}

var spec2Shape = lazyShape[spec2Config]()

// Specs returns every spec that bootvet reads, oldest first.
func Specs() []target.Spec {
	all := make([]target.Spec, len(specs))
	for i, row := range specs {
		all[i] = row.spec
	}
	return all
}

func isSpec(spec target.Spec) bool { return slices.Contains(Specs(), spec) }

func shapeOf(spec target.Spec) *shape { return specs[slices.Index(Specs(), spec)].shape() }

// shape is what a spec expects of a value.
type shape struct {
	kind    source.Kind
	goType  reflect.Type
	fields  []shapeField
	element *shape
	// validates is set when Ignition's type has a Validate method.
	validates bool
}

type shapeField struct {
	name  string
	index []int
	since target.Spec
	*shape
}

func lazyShape[T any]() func() *shape {
	return sync.OnceValue(func() *shape { return newShape(reflect.TypeFor[T]()) })
}

func newShape(t reflect.Type) *shape {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	s := &shape{goType: t, validates: t.Implements(reflect.TypeFor[validator]())}
	// This one compiles a regular expression on each call, only to warn of a
	// missing [Install], which the node rules judge with the whole node in view.
	if t.Name() == "Systemd" {
		s.validates = false
	}
	switch t.Kind() {
	case reflect.Bool:
		s.kind = source.Bool
	case reflect.Int:
		s.kind = source.Int
	case reflect.String:
		s.kind = source.String
	case reflect.Slice:
		s.kind, s.element = source.List, newShape(t.Elem())
	default:
		s.kind = source.Map
		for _, f := range reflect.VisibleFields(t) {
			if f.Anonymous {
				continue
			}
			field := shapeField{index: f.Index, shape: newShape(f.Type)}
			field.name, _, _ = strings.Cut(f.Tag.Get("json"), ",")
			if since := f.Tag.Get("since"); since != "" {
				field.since = table.Must(target.ParseSpec(since))
			}
			s.fields = append(s.fields, field)
		}
	}
	return s
}

// field finds a key as encoding/json does, in any letter case.
func (s *shape) field(key string, spec target.Spec) *shapeField {
	for i := range s.fields {
		if f := &s.fields[i]; f.since <= spec && strings.EqualFold(f.name, key) {
			return f
		}
	}
	return nil
}

func (s *shape) keys(spec target.Spec) []string {
	var keys []string
	for _, f := range s.fields {
		if f.since <= spec {
			keys = append(keys, f.name)
		}
	}
	return keys
}

// Places returns the paths at which a spec has the key, as in storage.files[].mode.
func Places(spec target.Spec, key string) []string {
	var places []string
	var visit func(s *shape, path string)
	visit = func(s *shape, path string) {
		if s.element != nil {
			visit(s.element, path+"[]")
		}
		for _, f := range s.fields {
			if f.since > spec {
				continue
			}
			below := strings.TrimPrefix(path+"."+f.name, ".")
			if f.name == key {
				places = append(places, below)
			}
			visit(f.shape, below)
		}
	}
	visit(shapeOf(spec), "")
	return places
}
