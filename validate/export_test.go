package validate

// HasFix reports whether a finding of Fix's report came with edits, and is certain.
func HasFix(f Finding) bool { return len(f.edits) > 0 && f.doubt == "" }
