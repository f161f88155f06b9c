package butane

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
)

// key is a key of a Butane source. Most are those of Ignition's types, in snake case.
type key struct {
	written, name string
	of            reflect.Type
	// since is the first spec that has it. If optional is set, the version table says.
	since    target.Spec
	optional bool
}

// opaque is a value that is not looked into.
type opaque struct{}

type metadata struct {
	Name   string            `json:"name"`
	Labels map[string]string `json:"labels"`
}

type openShift struct {
	KernelArguments []string `json:"kernelArguments"`
	Extensions      []string `json:"extensions"`
	FIPS            bool     `json:"fips"`
	KernelType      string   `json:"kernelType"`
}

type localTree struct {
	Local string `json:"local"`
	Path  string `json:"path"`
}

type owner struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

func added[T any](name string, since target.Spec) key {
	return key{written: config.ButaneSpelling(name), name: name, of: reflect.TypeFor[T](), since: since}
}

func optional[T any](name string) key {
	return key{written: config.ButaneSpelling(name), name: name, of: reflect.TypeFor[T](), optional: true}
}

// sugar returns the keys that Butane adds to a type.
func sugar(typeName string) []key {
	switch typeName {
	case "Config":
		return []key{added[string]("variant", 0), added[opaque]("version", 0), optional[opaque]("bootDevice"),
			optional[opaque]("grub"), optional[metadata]("metadata"), optional[openShift]("openshift")}
	case "Resource", "FileContents":
		return []key{added[string]("inline", 0), added[string]("local", 31)}
	case "Unit", "Dropin":
		return []key{added[string]("contentsLocal", 34)}
	case "PasswdUser":
		return []key{added[[]string]("sshAuthorizedKeysLocal", 34)}
	case "Filesystem":
		return []key{added[bool]("withMountUnit", 31)}
	case "Storage":
		return []key{added[[]localTree]("trees", 31)}
	case "localTree":
		return []key{added[owner]("user", 36), added[owner]("group", 36), added[int]("fileMode", 36), added[int]("dirMode", 36)}
	case "Systemd":
		return []key{optional[opaque]("quadlets")}
	}
	return nil
}

var keyCache sync.Map

// keysOf returns the keys that a type has in any dialect of its spec.
func keysOf(t reflect.Type) []key {
	if keys, found := keyCache.Load(t); found {
		return keys.([]key)
	}
	var keys []key
	for _, f := range reflect.VisibleFields(t) {
		// Butane writes ignition.version itself.
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); !f.Anonymous && name != "version" {
			keys = append(keys, key{written: config.ButaneSpelling(name), name: name, of: f.Type})
		}
	}
	keys = append(keys, sugar(t.Name())...)
	keyCache.Store(t, keys)
	return keys
}

func (d dialect) rootType() reflect.Type { return config.GoType(d.spec) }

func (d dialect) knows(k key) bool {
	return k.since <= d.spec && (!k.optional || slices.Contains(d.has, k.written))
}

// places returns the path of every key that the dialect has, as in storage.files[].mode.
func (d dialect) places() []string {
	var places []string
	var visit func(t reflect.Type, path string)
	visit = func(t reflect.Type, path string) {
		switch t.Kind() {
		case reflect.Pointer:
			visit(t.Elem(), path)
		case reflect.Slice:
			visit(t.Elem(), path+"[]")
		case reflect.Struct:
			for _, k := range keysOf(t) {
				if d.knows(k) {
					places = append(places, below(path, k.written))
					visit(k.of, below(path, k.written))
				}
			}
		}
	}
	visit(d.rootType(), "")
	return places
}

func below(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }
