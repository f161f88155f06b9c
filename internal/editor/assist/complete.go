package assist

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/editor/workspace"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/kubelet"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Offers are what may take the place of the bytes from Start up to End.
type Offers struct {
	Start, End int
	Items      []Offer
}

// Offer is one of them.
type Offer struct {
	Kind OfferKind
	// Label is its name, Text what is written for it, and Detail a few words on what it takes.
	Label, Text, Detail string
}

// OfferKind is what an offer names.
type OfferKind uint8

// The kinds.
const (
	Key OfferKind = iota
	Value
	Section
)

// cursor is a place among some lines: those of a file, or of a block scalar.
type cursor struct {
	lines      []line
	at, offset int
	target     *target.Set
}

// typed returns the cursor's line up to the cursor, without its indentation, and the rest of it.
func (c cursor) typed() (before, after string) {
	l := c.lines[c.at]
	cut := min(max(c.offset-l.start, 0), len(l.text))
	return strings.TrimLeft(l.text[:cut], " \t"), l.text[cut:]
}

// replacing returns no offers yet for the word at the cursor, of which a part is typed, and what follows that word.
func (c cursor) replacing(typed string) (offers Offers, rest string) {
	_, after := c.typed()
	rest = strings.TrimLeftFunc(after, isOfWord)
	here := c.lines[c.at].end() - len(after)
	return Offers{Start: here - len(typed), End: here + len(after) - len(rest)}, rest
}

func isOfWord(r rune) bool {
	return r == '-' || r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

func isWord(text string) bool { return strings.TrimLeftFunc(text, isOfWord) == "" }

// Complete returns the directives, keys or values that the target's versions take at a place in an open file.
func Complete(ctx context.Context, w *workspace.Workspace, name, text string, offset int) (Offers, error) {
	lines, at := linesOf(text, offset)
	// The rest of the file says what it is for, and may parse without the line that is being typed.
	v, err := w.View(ctx, name, text[:lines[at].start]+text[lines[at].end():])
	if err != nil {
		return Offers{}, err
	}
	defer v.Close()
	if lines[at].content() == "" {
		lines[at].text = lines[at].text[:min(max(offset-lines[at].start, 0), len(lines[at].text))]
	}
	c, file := cursor{lines, at, offset, v.Target}, cmp.Or(pathOnNode(v), input.OutputName(name))
	for range source.MaxConfigDepth {
		if unit, isUnit := unitAt(file, c); isUnit {
			return unit.complete(c), nil
		}
		spot := locate(c.lines, c.at)
		if spot.block == nil {
			return completeKubelet(c, spot.in), nil
		}
		c.lines, c.at, file = spot.block, spot.at, fileOf(spot.in)
	}
	return Offers{}, nil
}

// pathOnNode returns where a node gets the open file, if it gets it as it is.
func pathOnNode(v *workspace.View) string {
	for _, n := range v.Nodes {
		for _, entry := range n.Config.Entries {
			if entry.Text != nil && entry.Text.File != "" && v.Has(entry.Text.All()) {
				return entry.Path
			}
		}
	}
	return ""
}

// fileOf returns the name of the file whose content is a block scalar, or "".
func fileOf(block *entry) string {
	if path.Ext(block.key) != "" {
		// A ConfigMap has its files by name.
		return block.key
	}
	for e := block.parent; e != nil && e.parent != nil; e = e.parent {
		name := e.child("name")
		switch {
		case e.child("path") != "":
			return e.child("path")
		case name == "":
		case e.parent.key == "units":
			return path.Join(config.UnitFolder, name)
		case e.parent.key == "quadlets":
			return path.Join(input.QuadletFolder, name)
		case e.parent.key == "dropins" && e.parent.parent.parent != nil:
			return fileOf(e.parent) + ".d/" + name
		}
		if e.isItem && e.parent.key != "append" {
			break
		}
	}
	return ""
}

// kubeletKeys returns the keys from the top of the kubelet's settings down to an entry, if it lies in such.
func kubeletKeys(e *entry) (keys []string, isForOperator, found bool) {
	for ; e != nil; e = e.parent {
		isForOperator = e.key == "kubeletConfig" && e.parent.key == "spec" && e.parent.parent.child("kind") == "KubeletConfig"
		if isForOperator || e.child("kind") == kubelet.ConfigurationKind {
			slices.Reverse(keys)
			return keys, isForOperator, true
		}
		keys = append(keys, e.key)
	}
	return nil, false, false
}

func completeKubelet(c cursor, in *entry) Offers {
	keys, isForOperator, found := kubeletKeys(in)
	if !found {
		return Offers{}
	}
	fields := kubelet.FieldsIn(keys, c.target, isForOperator)
	typed, _ := c.typed()
	if key, value, hasValue := strings.Cut(typed, ": "); hasValue {
		i := slices.IndexFunc(fields, func(f kubelet.Field) bool { return f.Name == key })
		if i < 0 {
			return Offers{}
		}
		return c.values(strings.TrimLeft(value, ` "'`), fields[i].Choices)
	}
	if !isWord(typed) {
		return Offers{}
	}
	offers, rest := c.replacing(typed)
	for _, f := range fields {
		if slices.ContainsFunc(in.children, func(e *entry) bool { return e.key == f.Name && e.line != c.at }) {
			continue
		}
		offer := Offer{Kind: Key, Label: f.Name, Text: f.Name + ": ", Detail: f.Type}
		if strings.HasPrefix(rest, ":") {
			offer.Text = f.Name
		} else if f.Type == "struct" || f.Type == "map" || f.Type == "list" {
			offer.Text = f.Name + ":"
		}
		if f.Gate != "" {
			offer.Detail += ", with the feature gate " + f.Gate
		}
		offers.Items = append(offers.Items, offer)
	}
	return offers
}

func (c cursor) values(typed string, choices []string) Offers {
	if !isWord(typed) {
		return Offers{}
	}
	offers, _ := c.replacing(typed)
	for _, choice := range choices {
		offers.Items = append(offers.Items, Offer{Kind: Value, Label: choice, Text: choice})
	}
	return offers
}
