package schema

import (
	"cmp"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Find is the look-up by itself, for a format that is read line by line. The key lies in the
// sections named, which the root must have. It returns the key's type, or nil if the program
// does not know the key, and what is wrong with the key.
func Find(root *Type, sections []string, key source.Word, options Options) (*Type, []fault.Fault) {
	w := newWalker(root, options)
	in := root
	for _, name := range sections {
		w.enter(Step{Key: name, in: in})
		if section := in.KeyFold(name); section != nil {
			in = section.Type
		} else {
			in = in.elem
		}
	}
	_, want := w.lookUp(source.Field{Key: source.New(source.String, key.Value, key.Span())}, in)
	return want, w.faults
}

// lookUp returns the name and the type that a map's type gives to an entry, and reports
// what is wrong with its key. The type is nil if the program does not read the entry.
func (w *walker) lookUp(f source.Field, in *Type) (name string, want *Type) {
	written := f.Key.Value
	key := in.Key(written)
	if key == nil && in.elem != nil {
		return written, in.elem
	}
	if key == nil {
		key = in.KeyFold(written)
		if key == nil {
			w.unknownKey(f, in)
			return "", nil
		}
		w.keyCase(f, key)
		if !w.AnyCase {
			return "", nil
		}
	}
	if key.Versions != nil && w.Target != nil {
		w.versions(f, key)
	}
	return key.Name, key.Type
}

func (w *walker) keyCase(f source.Field, key *Key) {
	if w.skips(KeyCase) {
		return
	}
	found := w.keyFault(KeyCase, f)
	found.Meant = key.Name
	found.Message = found.Subject + " has the wrong letter case for the field " + key.Name
	if !w.AnyCase && w.UnknownKey != nil {
		found.Message = w.UnknownKey(f.Key.Value, w.place())
	}
	found.Hint = say.Correct(f.Key.Value, key.Name)
	found.Fix = f.Rename(key.Name)
	w.add(found)
}

// unknownKey reports a key that a map lacks, with the likeliest reason.
func (w *walker) unknownKey(f source.Field, in *Type) {
	found := w.keyFault(UnknownKey, f)
	found.Message = "unknown field " + found.Subject
	if w.UnknownKey != nil {
		found.Message = w.UnknownKey(f.Key.Value, w.place())
	}
	w.explain(&found, in)
	w.add(found)
}

func (w *walker) explain(found *fault.Fault, in *Type) {
	written := found.Field.Key.Value
	meant, isNear := in.nearestKey(written)
	isRespelled := isNear && spelling.Same(written, meant)
	if isRespelled {
		found.Fix = found.Field.Rename(meant)
	} else if hint := w.inNewerVersion(written); hint != "" {
		found.Age = fault.TooNew
		found.Hint = hint
		return
	}
	if isNear {
		found.Meant = meant
		found.Hint = say.Correct(written, meant)
		return
	}
	if homes := w.homes(written, in); len(homes) > 0 {
		found.Hint = w.moveHint(written, homes)
		return
	}
	found.Doubt = fault.Unsure
	found.Hint = w.removeHint(in)
}

// inNewerVersion returns the hint for a key that a later version of the document has in this place, or "".
func (w *walker) inNewerVersion(name string) string {
	if w.Newer == nil {
		return ""
	}
	var keys []string
	for _, step := range w.path {
		if !step.IsItem {
			keys = append(keys, step.Key)
		}
	}
	keys = append(keys, name)
	for root, hint := range w.Newer {
		if root.Field(keys...) != nil {
			return hint
		}
	}
	return ""
}

func (w *walker) removeHint(in *Type) string {
	var names []string
	for _, key := range in.fields[:min(len(in.fields), manyKeys)] {
		names = append(names, key.Name)
	}
	switch {
	case len(names) == 0:
		return "remove it"
	case w.Notation == BySection:
		return "correct the name, or remove it"
	case w.Notation == ByPath:
		return "remove it, or use " + say.Or(names)
	}
	return "remove it, or check its indentation; the fields here are " + say.List(names)
}

// place names the map that the walker is in.
func (w *walker) place() string { return cmp.Or(w.path.after(w.Path), "the top level") }
