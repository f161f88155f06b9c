package network

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	profile "github.com/bootvet/bootvet/internal/program/hostnet/keyfile"
	"github.com/bootvet/bootvet/internal/text/shell"
)

func keyfile() check.Format {
	return check.Format{
		Program: "NetworkManager",
		Refusal: "NetworkManager ignores the keyfile, and the connection does not come up",
		Outcome: fault.Fails,
		Access:  keyfileAccess,
		Read:    readKeyfile,
	}
}

// isKeyfile tells a profile from the certificates and keys that may lie beside it.
func isKeyfile(r *check.Reading) bool {
	return !check.HasAnySuffix(r.Path, lists.Get("keyfile.other-files"))
}

func keyfileAccess(r *check.Reading) {
	switch {
	case looksTemporary(r.Name()):
		r.NeverRead("NetworkManager takes the name for that of a temporary file", "give it the suffix .nmconnection")
	case isKeyfile(r):
		check.RequirePrivate(r)
		isBlank := r.Text != nil && strings.TrimSpace(r.Text.Data) == ""
		if len(r.Faults) > 0 && (isBlank || r.Node.May(shell.SetsMode, r.Path) || r.Node.May(shell.SetsOwner, r.Path)) {
			r.Faults[0].Doubted(fault.Unsure)
		}
	}
}

// looksTemporary reports a suffix of six characters, such as mkstemp makes, or that of an editor's backup.
func looksTemporary(name string) bool {
	suffix := path.Ext(name)
	return len(suffix) == len(".XXXXXX") && !strings.ContainsAny(suffix, "-_") || strings.HasSuffix(name, "~")
}

func readKeyfile(r *check.Reading) {
	if !isKeyfile(r) {
		return
	}
	part := profile.Read(r)
	if !looksTemporary(r.Name()) {
		r.Network = part
	}
	// A file that another one names may be the pattern for a profile, and not one itself.
	if len(r.Faults) > 0 && (r.Network == nil || r.Node.Names(r.Path)) {
		r.DoubtAll()
	}
}
