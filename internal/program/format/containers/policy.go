package containers

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var policyKeys = check.LazyShape(tables, "policy")

func signaturePolicy() check.Format {
	return check.Format{Program: containerTools, Refusal: noPulls, Fatal: true, Read: readPolicy}
}

const transports table.Words = "atomic containers-storage dir docker docker-archive docker-daemon oci oci-archive ostree sif tarball"

func readPolicy(r *check.Reading) {
	root := check.ReadJSON(r)
	check.Decoder{Shape: policyKeys, Strict: true, ExactValues: true}.Check(r, root)
	if len(r.Problems) > 0 {
		return
	}
	for n := range root.Walk() {
		for _, f := range n.Shadowed() {
			r.Refuses(check.Syntax, f.Key.Span(), "the key "+check.Quote(f.Key.Value)+" is a duplicate", "merge the two entries")
		}
	}
	checkRequirements(r, root.Get("default"))
	for _, transport := range root.Get("transports").Entries() {
		if name := transport.Key.Value; !transports.Has(name) {
			r.Skips(check.UnknownKey, transport.Key.Span(), check.Quote(name)+" is not a transport", check.Suggest(transports, name)+"; a registry goes below docker")
		}
		for _, scope := range transport.Value.Entries() {
			if transport.Key.Value == "docker" && strings.Contains(scope.Key.Value, "://") {
				r.Skips(check.BadValue, scope.Key.Span(), "the scope "+check.Quote(scope.Key.Value)+" has a URI scheme and matches no image", "remove the scheme")
			}
			checkRequirements(r, scope.Value)
		}
	}
}

func checkRequirements(r *check.Reading, list *source.Node) {
	if list.Is(source.List) && len(list.Items) == 0 {
		r.Refuses(check.BadValue, list.Span(), "a list of policy requirements is empty", `add {"type": "reject"} or {"type": "insecureAcceptAnything"}`)
	}
	for _, requirement := range list.List() {
		kind := requirement.Get("type").Str()
		if kind != "signedBy" && kind != "sigstoreSigned" {
			continue
		}
		keys := slices.DeleteFunc([]string{"keyPath", "keyPaths", "keyData", "keyDatas", "fulcio", "pki"},
			func(key string) bool { return requirement.Get(key) == nil })
		if len(keys) != 1 {
			r.Refuses(check.Missing, requirement.Nearest("type"), kind+" needs exactly one of keyPath, keyPaths and keyData", "name the key in one way")
		} else if kind == "signedBy" && requirement.Get("keyType") == nil {
			r.Refuses(check.Missing, requirement.Nearest("type"), "signedBy lacks its keyType", `add "keyType": "GPGKeys"`)
		}
	}
}
