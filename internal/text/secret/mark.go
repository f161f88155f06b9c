package secret

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/text/source"
)

var (
	//go:embed fields.tsv
	fieldsTable string
	//go:embed files.tsv
	filesTable string
)

// fields gives the secret keys of each kind of document.
var fields = sync.OnceValue(func() map[string][]string {
	all := map[string][]string{}
	for row := range table.Rows(fieldsTable) {
		all[row.Get("in")] = append(all[row.Get("in")], row.List("keys")...)
	}
	return all
})

// MarkConfig marks the secret fields of an Ignition config.
func MarkConfig(tree *source.Node) { markConfig(tree, fields()["config"]) }

func markConfig(n *source.Node, keys []string) {
	for _, f := range n.Fields {
		if slices.Contains(keys, f.Key.Value) {
			f.Value.Span().Conceal()
		} else {
			markConfig(f.Value, keys)
		}
	}
	for _, item := range n.Items {
		markConfig(item, keys)
	}
}

// MarkObject marks the secret fields of a Kubernetes object or an install-config.yaml.
func MarkObject(root *source.Node) {
	if root.Get("kind").Str() == "Secret" {
		for _, key := range fields()["secret"] {
			// After a patch, the entries may lie in other files than their map.
			for value := range root.Get(key).Walk() {
				value.Span().Conceal()
			}
		}
	}
	markObject(root, root, fields()["object"])
}

func markObject(root, n *source.Node, keys []string) {
	for _, f := range n.Fields {
		switch key := f.Key.Value; {
		case f.Value.Kind == source.String:
			if slices.Contains(keys, key) {
				f.Value.Span().Conceal()
			}
		case n == root && key == "items", key == "config" && f.Value.Get("ignition") != nil:
			// These are marked when they are read for what they are.
		default:
			markObject(root, f.Value, keys)
		}
	}
	for _, item := range n.Items {
		markObject(root, item, keys)
	}
}

// MarkFile records that a text is the node's file at a path, and is given by the value at written.
// It marks both if the file is a secret as a whole.
func MarkFile(path string, text *source.Text, written source.Span) {
	text.Path = path
	// A local file has no parent to inherit a mark from.
	if rulesFor(path).isWhole(text.Data) || text.File != "" && written.IsSecret() {
		written.Conceal()
		text.All().Conceal()
	}
}

// fileRules is a row of files.tsv. The zero value is for any other text.
type fileRules struct {
	hides string
	names []string
}

type pathPattern struct {
	prefix, suffix string
	star, nameOnly bool
	rules          fileRules
}

var pathPatterns = sync.OnceValue(func() (all []pathPattern) {
	for row := range table.Rows(filesTable) {
		rules := fileRules{hides: row.Get("hides"), names: row.List("names")}
		for _, pattern := range row.List("paths") {
			prefix, suffix, star := strings.Cut(strings.ToLower(pattern), "*")
			all = append(all, pathPattern{prefix, suffix, star, !strings.Contains(pattern, "/"), rules})
		}
	}
	return all
})

func rulesFor(file string) fileRules {
	if file == "" {
		return fileRules{}
	}
	file = strings.ToLower(file)
	name := path.Base(file)
	for _, p := range pathPatterns() {
		subject := file
		if p.nameOnly {
			subject = name
		}
		if subject == p.prefix || p.star && strings.HasPrefix(subject, p.prefix) && strings.HasSuffix(subject, p.suffix) {
			return p.rules
		}
	}
	return fileRules{}
}

// sniffed is how much of a file is searched for signs that all of it is a secret.
const sniffed = 16 << 10

// isWhole reports whether a file is a secret as a whole, by its path or by its start.
func (r fileRules) isWhole(data string) bool {
	head := data[:min(len(data), sniffed)]
	switch {
	case r.hides == "all", r.hides == "unless-pem" && !strings.Contains(head, "BEGIN"):
		return true
	case r.hides == "code", strings.HasPrefix(head, "#!"):
		return false
	}
	// What is still compressed cannot be searched.
	return strings.Contains(head, "PRIVATE KEY-----") || strings.Contains(head, `"auths"`) || strings.HasPrefix(head, gzipMagic)
}

const gzipMagic = "\x1f\x8b\x08"
