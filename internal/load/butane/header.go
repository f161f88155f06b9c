package butane

import (
	"slices"

	"github.com/coreos/go-semver/semver"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/text/source"
)

// ExtraDocument is a YAML document after the first, which Butane does not read.
const ExtraDocument fault.Code = "butane-extra-document"

// IsVariant reports whether Butane has a variant of the name.
func IsVariant(name string) bool { return len(versionsOf(name)) > 0 }

// LacksVariant reports whether a document is a source but for its variant, whose key is misspelt or left out.
// Named says that the file's name is a source's.
func LacksVariant(document *source.Node, named bool) bool {
	if document.Get("variant") != nil || document.Get("kind") != nil || document.Get("ignition", "version") != nil {
		return false
	}
	if misspelt := schema.Misspelt(document, "variant"); misspelt.Key != nil {
		return named || IsVariant(misspelt.Value.Str())
	}
	if named {
		return document.Get("version") != nil
	}
	_, err := semver.NewVersion(document.Get("version").Str())
	return err == nil && IsFragment(withoutVersion(document), false)
}

func withoutVersion(document *source.Node) *source.Node {
	rest := *document
	rest.Fields = slices.DeleteFunc(slices.Clone(rest.Fields), func(f source.Field) bool { return f.Key.Value == "version" })
	return &rest
}

// RefuseWithoutVariant stands in for Translate where LacksVariant holds.
func RefuseWithoutVariant(root *source.Node, _ []Folder) *Result {
	misspelt := schema.Misspelt(root, "variant")
	if misspelt.Key == nil {
		hint := "add variant: fcos, flatcar or openshift beside the version"
		return &Result{Faults: []fault.Fault{refusal(root.Field("version").Key.Span(), "", "the source has no variant", hint)}}
	}
	f := refusal(misspelt.Key.Span(), misspelt.Key.Value, "is not read as variant, so the source has none", "write variant")
	f.Fix = misspelt.Rename("variant")
	return &Result{Faults: []fault.Fault{f}}
}

// CheckRest returns the fault of a file that has more than its first document, given where its parser stopped, if it did.
func CheckRest(documents []*source.Node, err *source.Error) []fault.Fault {
	f := fault.Fault{
		Code:    ExtraDocument,
		Outcome: fault.Unintended,
		Message: "this is in a second YAML document",
		Effect:  "Butane reads only the first, and leaves the rest out without a word",
		Hint:    "remove the --- above it, or give each source a file of its own",
	}
	switch i := slices.IndexFunc(documents[1:], (*source.Node).IsSet); {
	case i >= 0:
		f.At = documents[1+i].Span()
		if entries := documents[1+i].Entries(); len(entries) > 0 {
			f.At = entries[0].Key.Span()
		}
	case err != nil:
		f.At = err.At
	default:
		return nil
	}
	return []fault.Fault{f}
}
