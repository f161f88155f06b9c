package input

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/load/butane"
	"github.com/bootvet/bootvet/internal/load/jinja"
)

// This file tells, without parsing them, that a group's files are manifests which name no other file and of which no
// other cluster needs to know. In doubt the answer is no, and the group is loaded.

// isPlain reports whether that holds of a group. If URLs matter, a manifest that may have one is not plain.
func (g *Group) isPlain(fsys fs.FS, urlsMatter bool) bool {
	if !g.isLoose() || g.joined {
		return false
	}
	buffer := copyBuffers.Get().(*[64 << 10]byte)
	defer copyBuffers.Put(buffer)
	for _, m := range g.members {
		extension := path.Ext(m.name)
		if m.named || m.isLink || m.chart != nil || extension != ".yaml" && extension != ".yml" {
			return false
		}
		if len(g.index) > 0 && g.index.nearestSource(m.name) != "" {
			return false
		}
		data := readSmall(fsys, m.name, buffer[:])
		if !isPlainText(data) || urlsMatter && mayHaveURL(data) {
			return false
		}
	}
	return true
}

// readSmall returns a file that fits in the buffer, or nil.
func readSmall(fsys fs.FS, name string, buffer []byte) []byte {
	file, err := fsys.Open(name)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	size, err := io.ReadFull(file, buffer)
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return buffer[:size]
}

// isPlainText reports whether a text is no template, and each of its documents is a plain object in block style.
func isPlainText(data []byte) bool {
	var object plainObject
	hasAny := false
	for line := range bytes.Lines(data) {
		if line[0] == ' ' && object.isBegun {
			continue
		}
		switch text := string(bytes.TrimSpace(line)); {
		case strings.HasPrefix(text, butane.Header), strings.HasPrefix(text, jinja.Header):
			return false
		case text == "" || text[0] == '#':
		case line[0] != ' ' && text == "---" && object.isWhole() == object.isBegun:
			hasAny, object = hasAny || object.isBegun, plainObject{}
		case line[0] == ' ' || !object.add(text):
			return false
		}
	}
	return (object.isWhole() || hasAny && !object.isBegun) && !hasTags(data)
}

// plainObject is what the lines at the margin of one document have shown so far.
type plainObject struct{ isBegun, hasVersion, hasKind bool }

func (o *plainObject) isWhole() bool { return o.hasVersion && o.hasKind }

// add takes one more of those lines, and reports whether the object is still plain.
func (o *plainObject) add(line string) bool {
	if strings.HasPrefix(line, "- ") {
		return o.isBegun
	}
	o.isBegun = true
	key, value, _ := strings.Cut(line, ":")
	value = strings.Trim(value, ` "'`)
	switch key {
	case "apiVersion":
		o.hasVersion = true
		return isWord(value) && !strings.HasPrefix(value, argoGroup+"/")
	case "kind":
		o.hasKind = true
		return isWord(value) && !strings.HasSuffix(value, "List") && !carriers()[value]
	}
	return isWord(key) && !lists.Get("plain.other-keys").Has(key)
}

func isWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return (r|' ' < 'a' || r|' ' > 'z') && (r < '-' || r > '9')
	})
}

// carriers are the kinds that may hold other objects or configs, or that are no objects.
var carriers = sync.OnceValue(func() map[string]bool {
	kinds := map[string]bool{}
	for wrapper := range wrappings() {
		kinds[wrapper.kind] = true
	}
	for kind := range lists.Get("plain.other-kinds").All() {
		kinds[kind] = true
	}
	return kinds
})

// hasTags reports whether a text has {{, {% or %{.
func hasTags(data []byte) bool {
	for {
		before, after, found := bytes.Cut(data, []byte("{"))
		if !found {
			return false
		}
		if bytes.HasSuffix(before, []byte("%")) || len(after) > 0 && (after[0] == '{' || after[0] == '%') {
			return true
		}
		data = after
	}
}

// mayHaveURL reports whether a manifest has a URL, or another config in which an encoding may hide one.
func mayHaveURL(data []byte) bool {
	return slices.ContainsFunc([]string{"://", `:\/`, "merge", "replace", "append", "userData"}, func(sign string) bool {
		return bytes.Contains(data, []byte(sign))
	})
}
