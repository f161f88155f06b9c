package hostnet

import "github.com/bootvet/bootvet/internal/knowledge/fault"

// The codes of what does not fit together. A reader uses them too, where its program notices.
// For all else that its program refuses or drops, it has those of any file, in package check.
const (
	AbsentLink  fault.Code = "absent-link"
	BondOptions fault.Code = "bond-options"
	Gateway     fault.Code = "gateway"
	Conflict    fault.Code = "link-conflict"
	FamilyOff   fault.Code = "family-off"
	NoAddress   fault.Code = "no-address"
	// Unusable is a name, a tag or an address that is well formed, and that no link can have.
	Unusable fault.Code = "unusable"
)
