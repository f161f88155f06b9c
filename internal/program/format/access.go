package format

import "fmt"

// Permission bits.
const (
	groupOrOther  = 0o077
	othersWrite   = 0o022
	worldWrite    = 0o002
	worldRead     = 0o004
	groupRead     = 0o040
	ownerExecutes = 0o100
	setUID        = 0o4000
)

// badMode records that the program refuses the file for its mode.
func (r *reading) badMode(fault string, want int) *Problem {
	p := r.refuses(Permissions, r.ModeAt.Or(r.PathAt), fmt.Sprintf("its permissions are mode %04o, which %s", r.Mode, fault),
		fmt.Sprintf("set mode %04o (%d in decimal)", want, want))
	p.Mode = want
	return p
}

// ownedByRoot reports whether root owns the file, and records a problem if not.
func (r *reading) ownedByRoot() bool {
	if r.User != "" {
		r.refuses(Permissions, r.UserAt.Or(r.PathAt), "its owner is "+quote(r.User)+" and not root", "remove user, so that root owns the file")
	}
	return r.User == ""
}

// private is for a file that only root may read.
func private(r *reading) {
	if r.ownedByRoot() && r.Mode&groupOrOther != 0 {
		r.badMode("leaves it readable or writable by group or others", 0o600)
	}
}

// guarded is for a file that only root may write.
func guarded(r *reading) {
	if r.ownedByRoot() && r.Mode&othersWrite != 0 {
		r.badMode("is writable by group or others", r.Mode&^othersWrite)
	}
}

// public is for a file that a program reads as a user other than root.
func public(r *reading) {
	if r.Mode&worldRead == 0 && r.User == "" && (r.Group == "" || r.Mode&groupRead == 0) {
		r.badMode("is readable by root alone, while "+r.program+" runs as another user", 0o644)
	}
}

// executable is for a hook that is run only if it has the exec bit.
func executable(r *reading) {
	if r.Mode&ownerExecutes == 0 {
		p := r.badMode("is not executable", 0o755)
		p.Then, p.Fatal = "the hook is skipped and never runs", false
	}
}
