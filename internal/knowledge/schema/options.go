package schema

import (
	"iter"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Options say how a program reads a document. The zero value is the API server's way.
type Options struct {
	// Partial is for a patch: it is not asked for what it leaves out, and its $ directives pass.
	Partial bool
	// AnyCase is for a decoder that ignores the case of keys, as encoding/json
	// does. Such a key is still reported as KeyCase, and its value is checked too.
	AnyCase bool
	// AnyCaseValues is for a program that ignores the case of a value that has choices.
	AnyCaseValues bool
	// Strict is for a decoder that objects to a repeated key even if both values are the same.
	Strict bool
	// Merges is for encoding/json, which reads each value of a repeated key, and a second map into the first.
	Merges bool
	// Rendered is for a program that fills in no template, so that a placeholder is a fault.
	Rendered  bool
	NullItems NullItems
	// Convert is asked about a value of another type than is wanted. It returns what
	// takes its place in the decoded tree, if anything, and whether the value is no fault.
	Convert func(value *source.Node, want Form) (converted *source.Node, fits bool)

	// Target is what the versions of a key are held against. Without one, every listed key passes.
	Target *target.Set
	// Newer is for a document that names its own version. It yields the type of each
	// later version, oldest first, with the hint for a key that needs that version.
	Newer iter.Seq2[*Type, string]

	// Skip are the codes that are no fault to this program.
	Skip []fault.Code
	// Terse keeps a map that has another fault from being asked for what it lacks.
	Terse bool
	// Limit is the number of faults after which the rest is left unread, or zero for no limit.
	Limit int

	// Path names the value itself, and starts the path of every fault.
	Path     string
	Notation Notation
	// UnknownKey words a key that the map at a place lacks, as the program itself would.
	UnknownKey func(key, place string) string
}

// NullItems is what a decoder makes of a null in a list.
type NullItems uint8

// The fates of a null item.
const (
	NullDropped NullItems = iota
	NullRefused
	// NullIsZero is Go's zero value, which may be invalid in its turn.
	NullIsZero
)

// Notation is how a hint tells where a key belongs.
type Notation uint8

// The notations.
const (
	// ByIndent tells of the maps around the key and right below it. A Kubernetes
	// kind has most names in many places, so one further off would mean nothing.
	ByIndent Notation = iota
	// ByPath names the nearest place, as storage.files[].mode.
	ByPath
	// BySection names sections, as [crio.runtime].
	BySection
)
