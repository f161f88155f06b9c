package check

import (
	"fmt"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
)

// Permission bits.
const (
	GroupOrOther  = 0o077
	OthersWrite   = 0o022
	WorldWrite    = 0o002
	WorldRead     = 0o004
	GroupRead     = 0o040
	OwnerExecutes = 0o100
)

// BadMode records that the program refuses the file for its mode.
func (r *Reading) BadMode(consequence string, want int) *fault.Fault {
	message := fmt.Sprintf("its permissions are mode %04o, which %s", r.Mode, consequence)
	hint := fmt.Sprintf("set mode %04o (%d in decimal)", want, want)
	f := r.Refuses(Permissions, r.ModeAt.Or(r.PathAt), message, hint)
	f.Fix = r.SetMode(want)
	return f
}

// RequireRootOwner reports whether root owns the file, and records a fault if not.
func (r *Reading) RequireRootOwner() bool {
	if r.User != "" {
		r.Refuses(Permissions, r.UserAt.Or(r.PathAt), "its owner is "+say.Quote(r.User)+" and not root",
			"remove user, so that root owns the file")
	}
	return r.User == ""
}

// RequirePrivate is for a file that only root may read.
func RequirePrivate(r *Reading) {
	if r.RequireRootOwner() && r.Mode&GroupOrOther != 0 {
		r.BadMode("leaves it readable or writable by group or others", 0o600)
	}
}

// RequireGuarded is for a file that only root may write.
func RequireGuarded(r *Reading) {
	if r.RequireRootOwner() && r.Mode&OthersWrite != 0 {
		r.BadMode("is writable by group or others", r.Mode&^OthersWrite)
	}
}

// RequirePublic is for a file that a program reads as a user other than root.
func RequirePublic(r *Reading) {
	groupMayRead := r.Group != "" && r.Mode&GroupRead != 0
	if r.Mode&WorldRead == 0 && r.User == "" && !groupMayRead {
		r.BadMode("is readable by root alone, while "+r.Program+" runs as another user", 0o644)
	}
}

// RequireExecutable is for a hook that is run only if it has the exec bit.
func RequireExecutable(r *Reading) {
	if r.Mode&OwnerExecutes == 0 {
		f := r.BadMode("is not executable", 0o755)
		f.Effect = "the hook is skipped and never runs"
		f.Outcome = fault.Unintended
	}
}
