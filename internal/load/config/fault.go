package config

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The codes of a config's faults. The Subject of each is the path of a field, as in
// storage.files[0].mode, or for a payload the name of its file.
const (
	// BadVersion is a missing or unsupported ignition.version.
	BadVersion fault.Code = "bad-version"
	// WrongType is a value that Ignition's JSON decoder refuses.
	WrongType fault.Code = "wrong-type"
	// UnusedKey is a key that Ignition ignores.
	UnusedKey fault.Code = "unused-key"
	// WrongCase is a key that takes effect although it should be spelled as Meant.
	WrongCase fault.Code = "wrong-case"
	// RepeatedKey is at the entry that loses.
	RepeatedKey fault.Code = "repeated-key"
	// Invalid is what Ignition's validation refuses.
	Invalid fault.Code = "invalid"
	// Doubtful is what it warns of.
	Doubtful fault.Code = "doubtful"
	// BadUnit is unit text that Ignition's own parser refuses.
	BadUnit fault.Code = "bad-unit"
	// BadDataURL is a data URL that does not decode.
	BadDataURL fault.Code = "bad-data-url"
	// BadCompression is a payload that does not decompress.
	BadCompression fault.Code = "bad-compression"
	// BadHash is a verification.hash that the payload does not have.
	BadHash fault.Code = "bad-hash"
	// BadChild is a merged config that does not parse.
	BadChild fault.Code = "bad-child"
	// PastLimit is input that is too large or too deep to check. The other loaders use it too.
	PastLimit fault.Code = "past-limit"
)

// Effects that faults in other packages share.
const (
	ButaneRefuses = "Butane refuses the source, and writes nothing"
	FailsToWrite  = "Ignition fails while it writes the file, and the node stops in the emergency shell"
)

// Limit returns the fault of input that is past the limit which the message names.
func Limit(at source.Span, message string) fault.Fault {
	return fault.Fault{
		Code:    PastLimit,
		At:      at,
		Outcome: fault.Fails,
		Message: message,
		Effect:  "it was not checked",
		Hint:    "make it smaller or flatter, or split it",
	}
}

// IsFatal reports whether a fault makes Ignition's parser refuse the config.
func IsFatal(f fault.Fault) bool {
	switch f.Code {
	case BadVersion, WrongType, Invalid, BadUnit, BadDataURL:
		return true
	}
	return false
}

// Refused reports whether Ignition's own parser refuses the config.
func (c *Config) Refused() bool { return slices.ContainsFunc(c.Faults, IsFatal) }

func (c *Config) add(f fault.Fault) { c.Faults = append(c.Faults, f) }

// refuse adds a fault for which Ignition's parser refuses the config.
func (c *Config) refuse(f fault.Fault) {
	f.Outcome = fault.Fails
	switch {
	case c.Transpiled:
		f.Effect = ButaneRefuses
	case c.Root.JSON:
		f.Effect = "Ignition refuses the whole config, and the node stops in the emergency shell"
	default:
		// It came in a manifest, so the operator meets it first.
		f.Effect = "Ignition's parser refuses the whole config, so nothing in it reaches a node"
	}
	c.add(f)
}
