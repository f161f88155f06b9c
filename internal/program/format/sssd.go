package format

func sssd() format {
	return format{program: "SSSD", refusal: "SSSD does not load it", skipsBOM: true, access: sssdAccess, read: func(r *reading) { readINI(r, "#;", true) }}
}

func sssdAccess(r *reading) {
	if r.Mode&(worldRead|othersWrite) != 0 {
		r.badMode("leaves it open to other users", 0o600)
	}
}
