package format

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

var policyKeys = lazyShape("policy")

func signaturePolicy() format {
	return format{program: containerTools, refusal: noPulls, fatal: true, read: readPolicy}
}

const transports names = "atomic containers-storage dir docker docker-archive docker-daemon oci oci-archive ostree sif tarball"

func readPolicy(r *reading) {
	root := readJSON(r)
	decoder{shape: policyKeys, strict: true, exactValues: true}.check(r, root)
	if len(r.problems) > 0 {
		return
	}
	for n := range root.Walk() {
		for _, f := range n.Shadowed() {
			r.refuses(Syntax, f.Key.Span(), "the key "+quote(f.Key.Value)+" is a duplicate", "merge the two entries")
		}
	}
	checkRequirements(r, root.Get("default"))
	for _, transport := range root.Get("transports").Entries() {
		if name := transport.Key.Value; !transports.has(name) {
			r.skips(UnknownKey, transport.Key.Span(), quote(name)+" is not a transport", transports.suggest(name)+"; a registry goes below docker")
		}
		for _, scope := range transport.Value.Entries() {
			if transport.Key.Value == "docker" && strings.Contains(scope.Key.Value, "://") {
				r.skips(BadValue, scope.Key.Span(), "the scope "+quote(scope.Key.Value)+" has a URI scheme and matches no image", "remove the scheme")
			}
			checkRequirements(r, scope.Value)
		}
	}
}

func checkRequirements(r *reading, list *source.Node) {
	if list.Is(source.List) && len(list.Items) == 0 {
		r.refuses(BadValue, list.Span(), "a list of policy requirements is empty", `add {"type": "reject"} or {"type": "insecureAcceptAnything"}`)
	}
	for _, requirement := range list.List() {
		kind := requirement.Get("type").Str()
		if kind != "signedBy" && kind != "sigstoreSigned" {
			continue
		}
		keys := slices.DeleteFunc([]string{"keyPath", "keyPaths", "keyData", "keyDatas", "fulcio", "pki"},
			func(key string) bool { return requirement.Get(key) == nil })
		if len(keys) != 1 {
			r.refuses(Missing, requirement.Nearest("type"), kind+" needs exactly one of keyPath, keyPaths and keyData", "name the key in one way")
		} else if kind == "signedBy" && requirement.Get("keyType") == nil {
			r.refuses(Missing, requirement.Nearest("type"), "signedBy lacks its keyType", `add "keyType": "GPGKeys"`)
		}
	}
}
