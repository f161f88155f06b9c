package login

import "github.com/bootvet/bootvet/internal/program/format/check"

func sssd() check.Format {
	return check.Format{
		Program:  "SSSD",
		Refusal:  "SSSD does not load it",
		SkipsBOM: true,
		Access:   sssdAccess,
		Read:     readSSSD,
	}
}

func sssdAccess(r *check.Reading) {
	if r.Mode&(check.WorldRead|check.OthersWrite) != 0 {
		r.BadMode("leaves it open to other users", 0o600)
	}
}

// readSSSD checks the syntax alone.
func readSSSD(r *check.Reading) { check.ReadINI(r, "#;", true) }
