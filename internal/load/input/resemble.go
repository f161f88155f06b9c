package input

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/load/butane"
	"github.com/bootvet/bootvet/internal/text/source"
)

// This file finds node config in what bootvet does not read as such, so that it becomes a gap.

// noteResemblance adds a gap if a document that is none of ours is, or holds, a node's config.
func (c *Cluster) noteResemblance(document *source.Node, m member) {
	switch key := nearIgnitionKey(document); {
	case m.partial:
	case butane.Is(document):
		c.noteGap(GapUnrecognised, document.Nearest("variant"), "this Butane source is not first in its file, or is in flow style")
	case key != nil && key.Value == "ignition":
		c.noteGap(GapUnrecognised, key.Span(), "this looks like an Ignition config, but is no JSON file with an ignition.version")
	case key != nil:
		c.noteGap(GapUnrecognised, key.Span(), "this looks like an Ignition config, but has "+say.Quote(key.Value)+` for "ignition"`)
	case document.JSON && hasNodeSection(document):
		c.noteGap(GapUnrecognised, document.Span(), `this looks like an Ignition config, but has no "ignition"`)
	case hasButaneExtension(m.kindName()) && (document.Is(source.Map) || document.Is(source.List)):
		c.noteGap(GapUnrecognised, document.Span(), "the file is named as a Butane source, but has none of its keys")
	default:
		for n := range document.Walk() {
			if isNodeObject(n) {
				c.noteGap(GapWrapper, n.Nearest("kind"), "a "+n.Get("kind").Str()+" lies inside a file that is no manifest")
			}
		}
	}
}

// nearIgnitionKey returns the key that stands for ignition in what is otherwise an Ignition config, or nil.
func nearIgnitionKey(document *source.Node) *source.Node {
	for _, f := range document.Entries() {
		_, isNear := spelling.Nearest(f.Key.Value, slices.Values([]string{"ignition"}))
		isSection := f.Value.Is(source.Map) && (hasNodeSection(document) || document.JSON && f.Value.Get("version") != nil)
		if isNear && isSection || f.Key.Value == "ignitionVersion" && document.JSON && hasNodeSection(document) {
			return f.Key
		}
	}
	return nil
}

// hasNodeSection reports whether a document lists files, units or users as Ignition does.
func hasNodeSection(document *source.Node) bool {
	lists := func(section, list, key string) bool {
		return slices.ContainsFunc(document.Get(section, list).List(), func(item *source.Node) bool { return item.Get(key) != nil })
	}
	return lists("storage", "files", "path") || lists("systemd", "units", "name") || lists("passwd", "users", "name")
}

func isNodeObject(n *source.Node) bool {
	return n.Is(source.Map) && lists.Get("node.kinds").Has(n.Get("kind").Str()) && n.Get("spec").Is(source.Map)
}

// writesNodeConfig matches, in any language, an entry that only a node's config has.
var writesNodeConfig = sync.OnceValue(func() *regexp.Regexp {
	const is = `\\?["']?\s*[:=]\s*\\?["']?`
	kinds := strings.Join(slices.Collect(lists.Get("node.kinds").All()), "|")
	kindOrVariant := `(kind` + is + `(` + kinds + `)|variant` + is + `(fcos|flatcar|openshift))`
	return regexp.MustCompile(`(^|[{,(])\s*\\?["']?` + kindOrVariant + `\\?["']?\s*($|[,;}])` +
		`|(^|[{,])\s*\\?["']?ignition` + is + `\{\s*($|\\?["']?(version|config)\b)`)
})

func isProgram(name string) bool {
	return lists.Get("generator.extensions").Has(strings.ToLower(path.Ext(name)))
}

// isGenerator reports whether a file's name says that it may be a program or a template that writes a config.
func isGenerator(name string) bool { return isProgram(name) || OutputName(name) != name }

// largestGenerator is how much of one is searched.
const largestGenerator = 1 << 20

// noteGenerator adds a gap if a program or a template plainly writes a node's config, and reports whether it does.
func (l *loader) noteGenerator(c *Cluster, name string) bool {
	text, err := readText(l.FS, name, largestGenerator)
	if err != nil {
		return false
	}
	start := 0
	for line := range strings.Lines(text.Data) {
		at := text.Span(start, start+len(line))
		start += len(line)
		line = strings.TrimSpace(line)
		mayMatch := strings.Contains(line, "kind") || strings.Contains(line, "variant") || strings.Contains(line, "ignition")
		isComment := strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "--")
		switch {
		case !mayMatch || isComment || !writesNodeConfig().MatchString(line):
			continue
		case OutputName(name) != name:
			c.gap(at, "the template is in a language that bootvet does not follow")
		default:
			c.noteGap(GapGenerator, at, "it writes a node's config, and is not run")
		}
		return true
	}
	return false
}
