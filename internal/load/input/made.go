package input

import "github.com/bootvet/bootvet/internal/text/source"

// inNoDocument is the Document of an object that an operator generates.
const inNoDocument = -1

// Make returns an object of the Machine Config Operator's that another operator generates from o.
// No file holds it, and it is not among the cluster's Objects.
func (o *Object) Make(root *source.Node) *Object {
	return &Object{
		Group:    MCOGroup,
		Version:  "v1",
		Kind:     root.Get("kind").Str(),
		Name:     root.Get("metadata", "name").Str(),
		Root:     root,
		File:     o.File,
		Document: inNoDocument,
		Wrapper:  o,
	}
}

// MadeFrom returns the object whose Make gave this one, or nil.
func (o *Object) MadeFrom() *Object {
	if o.Document != inNoDocument {
		return nil
	}
	return o.Wrapper
}
