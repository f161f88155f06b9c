package hostnet

import "github.com/bootvet/bootvet/internal/knowledge/fault"

// The codes of what a reader's program refuses or drops. They are those of any file on a node.
const (
	Syntax     fault.Code = "syntax"
	UnknownKey fault.Code = "unknown-key"
	BadValue   fault.Code = "bad-value"
	Missing    fault.Code = "missing"
	NoEffect   fault.Code = "no-effect"
)

// The codes of what does not fit together. A reader uses them too, where its program notices.
const (
	AbsentLink  fault.Code = "absent-link"
	BondOptions fault.Code = "bond-options"
	Gateway     fault.Code = "gateway"
	Conflict    fault.Code = "link-conflict"
	FamilyOff   fault.Code = "family-off"
	NoAddress   fault.Code = "no-address"
)
