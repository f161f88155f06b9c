package input

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/load/butane"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// This file tells what a text is meant as from its keys, without parsing it: it may be broken, a template, or huge.

// entry is a key's value as far as one line has it, without quotes.
type entry struct {
	value string
	// isTop is set at the margin of YAML, and anywhere in JSON.
	isTop bool
}

// entriesOf yields the entries with a key. In YAML a key counts only at the start of a line, and so not in a comment.
func entriesOf(text *source.Text, key string) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		data, isJSON := text.Data, text.LooksLikeJSON()
		for end := 0; ; {
			i := strings.Index(data[end:], key)
			if i < 0 {
				return
			}
			start := end + i
			end = start + len(key)
			rest, isKey := strings.CutPrefix(strings.TrimLeft(data[end:], `"' `), ":")
			if !isKey {
				continue
			}
			before := strings.TrimRight(data[:start], `"'`)
			margin := strings.TrimRight(before, " \t-")
			startsLine := margin == "" || strings.HasSuffix(margin, "\n")
			if isJSON && len(before) == start || !isJSON && !startsLine {
				continue
			}
			if !yield(entry{firstWord(rest, isJSON), isJSON || len(margin) == len(before)}) {
				return
			}
		}
	}
}

// longestWord bounds the search for the end of a value.
const longestWord = 256

func firstWord(value string, isJSON bool) string {
	value = value[:min(len(value), longestWord)]
	if isJSON {
		value = strings.TrimSpace(value)
	}
	value, _, _ = strings.Cut(strings.TrimLeft(value, " \t\"'"), "\n")
	value, _, _ = strings.Cut(value, " #")
	if end := strings.IndexAny(value, "\"',\r"); end >= 0 {
		value = value[:end]
	}
	return strings.TrimSpace(value)
}

func hasEntry(text *source.Text, key string, fits func(entry) bool) bool {
	for each := range entriesOf(text, key) {
		if fits(each) {
			return true
		}
	}
	return false
}

func hasTopKey(text *source.Text, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return hasEntry(text, key, func(e entry) bool { return e.isTop }) })
}

// looksMeantForNodes reports whether a text has the keys of a node's config, or of an object that carries one.
func looksMeantForNodes(text *source.Text) bool {
	return hasEntry(text, "apiVersion", func(e entry) bool { return strings.HasPrefix(e.value, MCOGroup+"/") }) ||
		hasEntry(text, "kind", func(e entry) bool { return e.value == "KubeletConfiguration" }) ||
		looksLikeButane(text) ||
		text.LooksLikeJSON() && hasEntry(text, "ignition", opensMap)
}

func opensMap(e entry) bool { return strings.HasPrefix(e.value, "{") || template.Holds(e.value) }

func looksLikeButane(text *source.Text) bool {
	isVariant := func(e entry) bool {
		return e.isTop && (butane.IsVariant(e.value) || strings.ContainsAny(e.value, "{$") || hasTopKey(text, nodeSections...))
	}
	return !text.LooksLikeJSON() && hasTopKey(text, "version") && hasEntry(text, "variant", isVariant)
}

// nodeSections are the keys under which Ignition and Butane have most of a config.
var nodeSections = []string{"storage", "systemd", "passwd"}

var apiVersionForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([a-z0-9.-]+/)?v\d\w*$`) })

// looksLikeManifest reports whether a text has the keys of a Kubernetes object, or of an install-config.
// One of the two may be the line whose indentation is wrong.
func looksLikeManifest(text *source.Text) bool {
	isVersion := func(e entry) bool { return apiVersionForm().MatchString(e.value) || template.Holds(e.value) }
	if !hasEntry(text, "apiVersion", isVersion) {
		return false
	}
	hasKind := hasEntry(text, "kind", func(entry) bool { return true })
	return hasKind && hasTopKey(text, "apiVersion", "kind") || hasTopKey(text, "baseDomain")
}

// startsAsOurs reports whether the start of a file has a key that one of ours may have at its top.
func startsAsOurs(head *source.Text) bool {
	for key := range lists.Get("top.keys").All() {
		if hasTopKey(head, key) {
			return !strings.HasPrefix(strings.TrimSpace(head.Data), "[")
		}
	}
	// Nothing shows what follows a long comment.
	return firstContent(head.Data) == ""
}

// firstContent returns the first line that is no comment and no start of a document, or "".
func firstContent(data string) string {
	for line := range strings.Lines(data) {
		line = strings.TrimSpace(line)
		if line != "" && line != "---" && (line[0] != '#' || strings.HasPrefix(line, "#!")) {
			return line
		}
	}
	return ""
}

// looksLikeFragment reports whether a text has a section of Butane's with its list, whether or not it has a variant.
func looksLikeFragment(text *source.Text) bool {
	has := func(section, list string) bool {
		return hasTopKey(text, section) && hasEntry(text, list, func(e entry) bool { return e.value == "" })
	}
	return has("storage", "files") || has("systemd", "units") || has("passwd", "users")
}
