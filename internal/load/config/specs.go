package config

import (
	"reflect"
	"slices"
	"sync"

	v30 "github.com/coreos/ignition/v2/config/v3_0/types"
	v31 "github.com/coreos/ignition/v2/config/v3_1/types"
	v32 "github.com/coreos/ignition/v2/config/v3_2/types"
	v33 "github.com/coreos/ignition/v2/config/v3_3/types"
	v34 "github.com/coreos/ignition/v2/config/v3_4/types"
	v35 "github.com/coreos/ignition/v2/config/v3_5/types"
	v36 "github.com/coreos/ignition/v2/config/v3_6_experimental/types"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// NewestSpec is the newest spec that bootvet reads.
const NewestSpec target.Spec = 36

const newestSpec2 target.Spec = 24

// specs gives the Go type that defines each spec.
var specs = []specType{
	define[spec2Config](20),
	define[spec2Config](21),
	define[spec2Config](22),
	define[spec2Config](23),
	define[spec2Config](24),
	define[v30.Config](30),
	define[v31.Config](31),
	define[v32.Config](32),
	define[v33.Config](33),
	define[v34.Config](34),
	define[v35.Config](35),
	define[v36.Config](36),
}

type specType struct {
	spec   target.Spec
	goType reflect.Type
	// keys is worked out from the Go type on first use.
	keys func() *schema.Type
}

func define[T any](spec target.Spec) specType {
	goType := reflect.TypeFor[T]()
	keys := sync.OnceValue(func() *schema.Type {
		return schema.FromGo(goType, func(in reflect.Type, keys []schema.Key) []schema.Key { return keysOf(spec, in, keys) })
	})
	return specType{spec, goType, keys}
}

// keysOf drops the keys that came after a spec, which the one Go type of spec 2 tells by a tag.
func keysOf(spec target.Spec, in reflect.Type, keys []schema.Key) []schema.Key {
	for i := range keys {
		if keys[i].Name == "mode" {
			keys[i].Type = schema.FileMode
		}
	}
	if spec.Major() > 2 {
		return keys
	}
	return slices.DeleteFunc(keys, func(key schema.Key) bool {
		since := in.FieldByIndex(key.Index).Tag.Get("since")
		return since != "" && table.Must(target.ParseSpec(since)) > spec
	})
}

// Specs returns every spec that bootvet reads, oldest first.
func Specs() []target.Spec {
	all := make([]target.Spec, len(specs))
	for i, row := range specs {
		all[i] = row.spec
	}
	return all
}

func isSpec(spec target.Spec) bool { return slices.Contains(Specs(), spec) }

func definitionOf(spec target.Spec) specType {
	return specs[slices.IndexFunc(specs, func(row specType) bool { return row.spec == spec })]
}

func typeOf(spec target.Spec) *schema.Type { return definitionOf(spec).keys() }

// GoType returns Ignition's own type for a config of the spec.
func GoType(spec target.Spec) reflect.Type { return definitionOf(spec).goType }

// FirstSpecWith returns the oldest spec that has the key at a path, or 0.
func FirstSpecWith(path ...string) target.Spec {
	for _, row := range specs {
		if row.keys().Field(path...) != nil {
			return row.spec
		}
	}
	return 0
}
