package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Kind is what sort of thing differs.
type Kind string

// The kinds.
const (
	File Kind = "file"
	// Generated is a file that the operator makes from another object, shown as the settings that go into it.
	Generated Kind = "generated"
	Unit      Kind = "unit"
	Dropin    Kind = "drop-in"
	// Section is any other part of the Ignition config, and Field one of the MachineConfig's own.
	Section Kind = "section"
	Field   Kind = "field"
	// Object is another object that reaches the nodes, or one that the operator refuses.
	Object Kind = "object"
	// Tuning is what TuneD applies.
	Tuning Kind = "tuning"
)

type key struct {
	kind Kind
	name string
}

// item is one thing that a node gets.
type item struct {
	at source.Span
	// text is the decoded content, or nil. attributes are the other fields, such as the mode.
	text       *source.Text
	attributes *source.Node
	// written is what the operator compares. Unlike the rest, it differs by encoding and order.
	written *source.Node
	// object is set for an item of the kind Object.
	object *input.Object
}

// state is all that a node gets.
type state struct {
	items    map[key]item
	loader   *config.Loader
	rendered *mco.Rendered
}

func newState(loader *config.Loader) *state { return &state{items: map[key]item{}, loader: loader} }

func stateOf(loader *config.Loader, r *mco.Rendered) *state {
	s := newState(loader)
	s.rendered = r
	s.addConfig(r.Config)
	for name, value := range map[string]*source.Node{"kernelType": r.KernelType, "fips": r.FIPS, "osImageURL": r.Image} {
		if value != nil {
			s.items[key{Field, name}] = item{at: value.Span(), text: source.Builtin("", value.Value+"\n")}
		}
	}
	var arguments, extensions []string
	for _, argument := range r.KernelArguments {
		arguments = append(arguments, strings.Fields(argument.Value)...)
	}
	for _, extension := range r.Extensions {
		extensions = append(extensions, extension.Value)
	}
	s.addWords("kernelArguments", arguments, r.KernelArguments)
	s.addWords("extensions", slices.Compact(slices.Sorted(slices.Values(extensions))), r.Extensions)
	return s
}

func (s *state) addWords(name string, words []string, written []*source.Node) {
	if len(written) > 0 {
		s.items[key{Field, name}] = item{at: written[len(written)-1].Span(), text: source.Builtin("", strings.Join(words, "\n")+"\n"),
			written: &source.Node{Kind: source.List, Items: written}}
	}
}

func (s *state) addConfig(tree *source.Node) {
	for _, section := range tree.Entries() {
		for _, f := range section.Value.Entries() {
			switch name := section.Key.Value + "." + f.Key.Value; name {
			case "storage.files":
				for _, file := range f.Value.List() {
					s.addFile(file)
				}
			case "systemd.units":
				for _, unit := range f.Value.List() {
					s.addUnit(unit)
				}
			case "ignition.version", "ignition.config":
			default:
				s.addSection(name, f)
			}
		}
	}
}

func (s *state) addSection(name string, f source.Field) {
	if canonical(f.Value) != "" {
		s.items[key{Section, name}] = item{at: f.Key.Span(), attributes: unordered(f.Key.Value, f.Value), written: f.Value}
	}
}

// addReferences adds the configs that a machine merges and that cannot be read. The others are in its tree.
func (s *state) addReferences(c *config.Config) {
	if len(c.Unfollowed) > 0 {
		s.addSection("ignition.config", c.Tree.Get("ignition").Field("config"))
	}
}

// unordered sorts the lists whose order means nothing on the node.
func unordered(name string, n *source.Node) *source.Node {
	if !slices.Contains([]string{"directories", "links", "users", "groups"}, name) {
		return n
	}
	identity := func(n *source.Node) string { return n.Get("path").Str() + n.Get("name").Str() }
	return &source.Node{Kind: source.List, Items: slices.SortedStableFunc(slices.Values(n.Items), func(a, b *source.Node) int {
		return cmp.Compare(identity(a), identity(b))
	})}
}

const defaultMode = 0o644

func (s *state) addFile(file *source.Node) {
	mode, given := file.Get("mode").Int()
	if !given {
		mode = defaultMode
	}
	var attributes *source.Node
	attributes = attributes.With("mode", source.New(source.String, fmt.Sprintf("%04o", mode), source.Span{}))
	for _, owner := range [...]string{"user", "group"} {
		if n := file.Get(owner); n.Get("name").Str() != "root" && canonical(n.Get("id")) != "0" {
			attributes = attributes.With(owner, n)
		}
	}
	if s.rendered == nil && file.Get("overwrite").IsTrue() {
		attributes = attributes.With("overwrite", file.Get("overwrite"))
	}
	var parts []*source.Text
	for i, resource := range slices.Concat([]*source.Node{file.Get("contents")}, file.Get("append").List()) {
		if payload := s.loader.Payload(resource); payload.Text != nil {
			parts = append(parts, payload.Text)
		} else if resource.Get("source") != nil {
			attributes = attributes.With(fmt.Sprintf("source[%d]", i), resource)
		}
	}
	if file.Get("append").List() != nil && file.Get("contents", "source") == nil {
		attributes = attributes.With("appended", source.New(source.Bool, "true", source.Span{}))
	}
	name := file.Get("path")
	s.items[key{File, name.Str()}] = item{at: name.Span(), text: source.Join(parts...), attributes: attributes, written: file}
}

func (s *state) addUnit(unit *source.Node) {
	name := unit.Get("name")
	textOf := func(n *source.Node) *source.Text {
		if contents := n.Get("contents"); contents != nil {
			return contents.Text()
		}
		return nil
	}
	var attributes *source.Node
	attributes = attributes.With("enabled", unit.Get("enabled"))
	if unit.Get("mask").IsTrue() {
		attributes = attributes.With("mask", unit.Get("mask"))
	}
	s.items[key{Unit, name.Str()}] = item{at: name.Span(), text: textOf(unit), attributes: attributes, written: unit}
	for _, dropin := range unit.Get("dropins").List() {
		s.items[key{Dropin, name.Str() + ".d/" + dropin.Get("name").Str()}] = item{at: dropin.Get("name").Span(), text: textOf(dropin)}
	}
}

// addGenerated adds the files that the operator makes for the pool, and drops whichever of two for a path loses.
func (s *state) addGenerated(pool *mco.Pool, release target.Release) {
	for path, g := range pool.Generated(release) {
		// A dump's own copy of the generated file is kept beside it, since either may be the one that was edited.
		if writer := pool.WriterOf(path, release); writer != nil && !mco.IsGenerated(writer) {
			if mco.PlaceOf(writer).Compare(g.Place, release) > 0 {
				continue
			}
			delete(s.items, key{File, path})
		}
		it := item{at: g.From.At(), attributes: g.Settings}
		switch path {
		case mco.RegistriesFile:
			it.text = source.Builtin("", g.Text)
		case mco.KubeletFile:
			it.attributes = pool.KubeletSettingsWith(g.Settings, release).With("tlsSecurityProfile", g.Settings.Get("tlsSecurityProfile"))
		}
		s.items[key{Generated, path}] = it
	}
}

func (s *state) addSettings(settings map[*input.Object]*source.Node) {
	for o, tree := range settings {
		s.items[key{Object, o.String()}] = item{at: o.At(), attributes: tree, object: o}
	}
}
