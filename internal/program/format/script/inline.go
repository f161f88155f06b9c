package script

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// ReadInline returns the faults of the code of sh -c, if it parses.
func ReadInline(code shell.Script, node check.Node) []fault.Fault {
	statements, whole := code.Tree()
	if !whole {
		return nil
	}
	// The code is pieced together from a unit's lines, so it is read as a text of its own and each fault is led back.
	r := check.Reading{File: check.File{Text: source.NewFile("", code.Code.Value)}, Node: node}
	walkScript(&r, statements)
	for i := range r.Faults {
		f := &r.Faults[i]
		f.At, f.Cause = code.Code.Slice(f.At.Start, f.At.End).Span(), source.Span{}
	}
	return r.Faults
}

// isInline reports whether the code is that of sh -c, and so in no file.
func (w *scriptWalker) isInline() bool { return w.Path == "" }
