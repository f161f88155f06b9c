package check

import (
	"github.com/bootvet/bootvet/internal/text/source"
)

// ReadJSON returns the file's tree, or records why it has none.
func ReadJSON(r *Reading) *source.Node {
	root, err := source.ParseJSON(r.Text)
	r.SyntaxError("JSON", err)
	return root
}

// ReadYAML returns the file's first document, or records why it has none.
func ReadYAML(r *Reading) *source.Node {
	documents, err := source.Parse(r.Text)
	r.SyntaxError("YAML", err)
	if err != nil || len(documents) == 0 {
		return nil
	}
	return documents[0]
}

// ReadTOML returns the file's tree, or records why it has none.
func ReadTOML(r *Reading) *source.Node {
	root, err := parseTOML(r.Text)
	r.SyntaxError("TOML", err)
	return root
}

// SyntaxError records a parser's error, if there is one and it is not a limit of bootvet's own.
func (r *Reading) SyntaxError(language string, err *source.Error) {
	if err != nil && !err.Limit {
		r.Refuses(Syntax, err.At, "invalid "+language+" syntax: "+err.Reason, "correct the "+language+" here")
	}
}
