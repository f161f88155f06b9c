package butane

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/source"
)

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

type bootDeviceKeys struct {
	Layout string   `json:"layout"`
	Luks   bootLUKS `json:"luks"`
	Mirror struct {
		Devices []string `json:"devices"`
	} `json:"mirror"`
}

type bootLUKS struct {
	Tang      []bootTang `json:"tang"`
	Threshold int        `json:"threshold"`
	TPM2      bool       `json:"tpm2"`
}

type bootTang struct {
	Thumbprint string `json:"thumbprint"`
	URL        string `json:"url"`
}

type bootCEX struct {
	Enabled bool `json:"enabled"`
}

type grubKeys struct {
	Users []struct {
		Name         string `json:"name"`
		PasswordHash string `json:"passwordHash"`
	} `json:"users"`
}

type quadletDropIn struct {
	Name          string `json:"name"`
	Contents      string `json:"contents"`
	ContentsLocal string `json:"contentsLocal"`
}

type quadletKeys struct {
	Name          string          `json:"name"`
	Contents      string          `json:"contents"`
	ContentsLocal string          `json:"contentsLocal"`
	Rootful       bool            `json:"rootful"`
	Dropins       []quadletDropIn `json:"dropins"`
}

type localTree struct {
	Local string `json:"local"`
	Path  string `json:"path"`
}

type owner struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

// sugarKey is a key that Butane adds to one of Ignition's types.
type sugarKey struct {
	// name is in Ignition's spelling.
	name string
	of   reflect.Type
	// since is the first spec that has it. If optional is set, the version table says.
	since    target.Spec
	optional bool
}

func added[T any](name string, since target.Spec) sugarKey {
	return sugarKey{name: name, of: reflect.TypeFor[T](), since: since}
}

func optional[T any](name string) sugarKey {
	return sugarKey{name: name, of: reflect.TypeFor[T](), optional: true}
}

// sugar returns the keys that Butane adds to a type. One of type any is not looked into.
func sugar(typeName string) []sugarKey {
	switch typeName {
	case "Config":
		return []sugarKey{
			added[string]("variant", 0),
			added[any]("version", 0),
			optional[bootDeviceKeys]("bootDevice"),
			optional[grubKeys]("grub"),
			optional[metadata]("metadata"),
			optional[openShift]("openshift"),
		}
	case "Resource", "FileContents":
		return []sugarKey{added[string]("inline", 0), added[string]("local", 31)}
	case "Unit", "Dropin":
		return []sugarKey{added[string]("contentsLocal", 34)}
	case "PasswdUser":
		return []sugarKey{added[[]string]("sshAuthorizedKeysLocal", 34)}
	case "Filesystem":
		return []sugarKey{added[bool]("withMountUnit", 31)}
	case "Storage":
		return []sugarKey{added[[]localTree]("trees", 31)}
	case "localTree":
		return []sugarKey{
			added[owner]("user", 36),
			added[owner]("group", 36),
			added[int]("fileMode", 36),
			added[int]("dirMode", 36),
		}
	case "bootLUKS":
		return []sugarKey{added[bool]("discard", 34), added[string]("device", firstSpecOnZ), added[bootCEX]("cex", firstSpecOnZ)}
	case "bootTang":
		return []sugarKey{added[string]("advertisement", 34)}
	case "Systemd":
		return []sugarKey{optional[[]quadletKeys]("quadlets")}
	}
	return nil
}

// rootTypes holds the type of each dialect that was read, by its name.
var rootTypes sync.Map

// rootType returns the keys of a source: those of Ignition's types in snake case, and the sugar.
func (d dialect) rootType() *schema.Type {
	// A version that is newer than the table borrows the sugar of another.
	name := d.spec.String() + " " + strings.Join(d.has, " ")
	root, found := rootTypes.Load(name)
	if !found {
		root, _ = rootTypes.LoadOrStore(name, schema.FromGo(config.GoType(d.spec), d.keysOf))
	}
	return root.(*schema.Type)
}

func (d dialect) keysOf(in reflect.Type, keys []schema.Key) []schema.Key {
	// Butane writes ignition.version itself.
	keys = slices.DeleteFunc(keys, func(key schema.Key) bool { return key.Name == "version" })
	for _, key := range sugar(in.Name()) {
		isLeftOut := key.optional && !slices.Contains(d.has, config.ButaneSpelling(key.name))
		if key.since <= d.spec && !isLeftOut {
			keys = append(keys, schema.Key{Name: key.name, Type: schema.FromGo(key.of, d.keysOf)})
		}
	}
	for i := range keys {
		key := &keys[i]
		key.Name = config.ButaneSpelling(key.Name)
		if key.Name == "mode" || key.Name == "file_mode" || key.Name == "dir_mode" {
			key.Type = schema.FileMode
		}
	}
	return keys
}

// respell returns a copy of a decoded value with its keys in Ignition's spelling.
func respell(n *source.Node, t *schema.Type) *source.Node {
	switch t.Form {
	case schema.List:
		out := *n
		out.Items = make([]*source.Node, len(n.Items))
		for i, item := range n.Items {
			out.Items[i] = respell(item, t.Elem())
		}
		return &out
	case schema.Struct:
		out := n.Respelled()
		out.Fields = make([]source.Field, len(n.Fields))
		for i, f := range n.Fields {
			f.Value = respell(f.Value, t.Key(f.Key.Value).Type)
			if strings.Contains(f.Key.Value, "_") {
				f.Key = text(ignitionSpelling(f.Key.Value), f.Key.Span())
			}
			out.Fields[i] = f
		}
		return out
	case schema.Map:
		out := n.Respelled()
		out.Fields = n.Fields
		return out
	}
	return n
}

// ignitionSpelling undoes config.ButaneSpelling.
func ignitionSpelling(key string) string {
	words := strings.Split(key, "_")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Replace(strings.Join(words, ""), "Mib", "MiB", 1)
}
