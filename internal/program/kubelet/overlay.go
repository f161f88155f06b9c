package kubelet

import (
	"cmp"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Overlay is the settings of a KubeletConfig that the tuning operator generates: a user's, with its own over them.
type Overlay struct {
	// Base is what the user wrote, or nil. Incomplete is set if there is more than can be read.
	Base       *source.Node
	Incomplete bool

	changes []change
}

// change replaces a setting, or with a key supplies an entry that its map lacks.
type change struct {
	path, key, name, hint string
	value                 *source.Node
}

// Impose replaces a setting. The hint is for a user who gave it another value.
func (o *Overlay) Impose(path string, value *source.Node, hint string) {
	o.ImposeAs(path, path, value, hint)
}

// ImposeAs is Impose for a value that the user wrote under another name.
func (o *Overlay) ImposeAs(path, name string, value *source.Node, hint string) {
	o.changes = append(o.changes, change{path: path, name: name, value: value, hint: hint})
}

// Fill supplies an entry of a map, unless the user gave it.
func (o *Overlay) Fill(path, key, text string) {
	o.changes = append(o.changes, change{path: path, key: key, value: builtinString(text)})
}

// Tree returns the settings as the operator writes them.
func (o Overlay) Tree() *source.Node {
	tree := o.Base
	for _, c := range o.changes {
		if c.key == "" {
			tree = tree.With(c.path, c.value)
		} else {
			tree = with(tree, []string{c.path, c.key}, cmp.Or(tree.Get(c.path, c.key), c.value))
		}
	}
	return tree
}

// CheckOverlay returns the faults of the settings, laid over a pool's stock ones.
func (r DryRun) CheckOverlay(o Overlay, role Role) []fault.Fault {
	r.Target = r.Target.ForOpenShift()
	s := r.poolSettings(role)
	if o.Incomplete {
		s.input = incomplete
	}
	if o.Base != nil {
		s.decode(o.Base, profileDecoder)
	}
	for _, c := range o.changes {
		if c.key == "" {
			s.impose(c)
		} else {
			s.fill(c)
		}
	}
	s.checkAsOperator()
	return s.results(r.Target)
}

func (s *settings) impose(c change) {
	v := value{Node: c.value, name: c.name, on: everywhere, unknown: c.value.Unknown}
	if old := s.last(c.path); old.Node != nil && !old.unknown && !v.unknown && old.Value != v.text() {
		s.mislead(IgnoredValue, old, "is ignored: the tuning operator writes "+say.Name(v.text())+" over it", c.hint)
	}
	s.set(c.path, v)
}

func (s *settings) fill(c change) {
	v := s.last(c.path)
	if v.unknown || v.Get(c.key) != nil {
		return
	}
	v.Node = v.With(c.key, c.value)
	v.name = c.path
	v.on = everywhere
	s.set(c.path, v)
}
