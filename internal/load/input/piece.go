package input

import (
	"hash/maphash"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// This file finds the configs that are pieces of a machine, which only the rest of the input can show.

// sketch is the little that is kept of an Ignition config to compare it with the others. Names are kept as hashes.
type sketch struct {
	file string
	// gives are the paths and units that it delivers, texts the same with each unit's contents, and names the words of its units.
	gives, texts, names []uint64
	// merges are the names, less their endings, of the configs that it merges.
	merges   []string
	hasUsers bool
}

var sketchSeed = maphash.MakeSeed()

func hashOf(text string) uint64 { return maphash.String(sketchSeed, text) }

func sketchOf(machine *Ignition) sketch {
	tree := machine.Config.Tree
	o := sketch{file: machine.Name, hasUsers: len(tree.Get("passwd", "users").List()) > 0}
	for _, file := range tree.Get("storage", "files").List() {
		o.gives = append(o.gives, hashOf(file.Get("path").Str()))
	}
	o.texts = slices.Clone(o.gives)
	for _, unit := range tree.Get("systemd", "units").List() {
		name, contents := unit.Get("name").Str(), unit.Get("contents").Str()
		o.texts = append(o.texts, hashOf(name)^hashOf(contents))
		if contents != "" {
			o.gives = append(o.gives, hashOf(name))
		}
		for word := range strings.FieldsFuncSeq(contents, func(r rune) bool { return r <= ' ' || r == '=' }) {
			o.names = append(o.names, hashOf(word))
		}
	}
	others := tree.Get("ignition", "config")
	for _, merged := range slices.Concat(others.Get("merge").List(), others.Get("append").List()) {
		if stem := remoteStem(merged.Get("source")); stem != "" {
			o.merges = append(o.merges, stem)
		}
	}
	for _, child := range machine.children {
		o.merges = append(o.merges, strings.Clone(Stem(child.Local.Value)))
	}
	slices.Sort(o.texts)
	return o
}

// remoteStem returns base for a URL that ends in /base.ign, or "".
func remoteStem(address *source.Node) string {
	text := address.Str()
	if strings.HasPrefix(text, "data:") {
		return ""
	}
	// The host is often a template's hole, so only the last step is parsed.
	last, err := url.Parse(text[strings.LastIndexByte(text, '/')+1:])
	if err != nil || path.Ext(last.Path) == "" {
		return ""
	}
	return strings.Clone(withoutExtension(last.Path))
}

func (o sketch) stem() string { return Stem(OutputName(o.file)) }

// mostCompared bounds the configs that one is compared with, which keeps a fleet of near copies linear.
const mostCompared = 16

// findPieces returns the files of the configs that another merges, that were joined into another, or that lean on a neighbour.
func findPieces(all []sketch) map[string]bool {
	if len(all) < 2 {
		return nil
	}
	merged, holders, givers := map[string]bool{}, map[uint64][]*sketch{}, map[uint64][]*sketch{}
	hasLogin := map[string]bool{}
	for i := range all {
		o := &all[i]
		for _, stem := range o.merges {
			merged[stem] = merged[stem] || stem != o.stem()
		}
		hasLogin[path.Dir(o.file)] = hasLogin[path.Dir(o.file)] || o.hasUsers
		for _, text := range o.texts {
			holders[text] = append(holders[text], o)
		}
		for _, name := range o.gives {
			key := name ^ hashOf(path.Dir(o.file))
			givers[key] = append(givers[key], o)
		}
	}
	pieces := map[string]bool{}
	for i := range all {
		o := &all[i]
		if merged[o.stem()] || !o.hasUsers && (o.isJoinedInto(holders) || o.leansOn(givers, hasLogin[path.Dir(o.file)])) {
			pieces[o.file] = true
		}
	}
	return pieces
}

// isJoinedInto reports whether another config has all that this one has, and more.
func (o *sketch) isJoinedInto(holders map[uint64][]*sketch) bool {
	if len(o.texts) == 0 {
		return false
	}
	rarest := holders[slices.MinFunc(o.texts, func(a, b uint64) int { return len(holders[a]) - len(holders[b]) })]
	return slices.ContainsFunc(rarest[:min(len(rarest), mostCompared)], func(whole *sketch) bool {
		lacks := func(text uint64) bool { _, found := slices.BinarySearch(whole.texts, text); return !found }
		return len(whole.texts) > len(o.texts) && !slices.ContainsFunc(o.texts, lacks)
	})
}

// leansOn reports whether a config leaves the users to a neighbour, or names what one delivers.
// Neighbours that deliver the same thing are machines of their own.
func (o *sketch) leansOn(givers map[uint64][]*sketch, neighbourHasUsers bool) bool {
	folder := hashOf(path.Dir(o.file))
	isShared := func(name uint64) bool { return len(givers[name^folder]) > 1 }
	isAnothers := func(name uint64) bool { return len(givers[name^folder]) > 0 && givers[name^folder][0] != o }
	return !slices.ContainsFunc(o.gives, isShared) && (neighbourHasUsers || slices.ContainsFunc(o.names, isAnothers))
}
