package containers

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var policyKeys = check.LazyKeys(tables, "policy")

func signaturePolicy() check.Format {
	return check.Format{Program: containerTools, Refusal: noPulls, Outcome: fault.Fails, Read: readPolicy}
}

func readPolicy(r *check.Reading) {
	root := check.ReadJSON(r)
	check.Decoder{Keys: policyKeys, Strict: true, ExactValues: true}.Check(r, root)
	if len(r.Faults) > 0 {
		return
	}
	for n := range root.Walk() {
		for _, f := range n.Shadowed() {
			r.Refuses(check.Syntax, f.Key.Span(), "the key "+say.Quote(f.Key.Value)+" is a duplicate", "merge the two entries")
		}
	}
	checkRequirements(r, root.Get("default"))
	for _, transport := range root.Get("transports").Entries() {
		checkTransport(r, transport)
	}
}

func checkTransport(r *check.Reading, transport source.Field) {
	known := lists.Get("policy.transports")
	name := transport.Key.Value
	if !known.Has(name) {
		r.Skips(check.UnknownKey, transport.Key.Span(), say.Quote(name)+" is not a transport",
			check.Suggest(known, name)+"; a registry goes below docker")
	}
	for _, scope := range transport.Value.Entries() {
		if name == "docker" && strings.Contains(scope.Key.Value, "://") {
			message := "the scope " + say.Quote(scope.Key.Value) + " has a URI scheme and matches no image"
			r.Skips(check.BadValue, scope.Key.Span(), message, "remove the scheme")
		}
		checkRequirements(r, scope.Value)
	}
}

func checkRequirements(r *check.Reading, list *source.Node) {
	if list.Is(source.List) && len(list.Items) == 0 {
		r.Refuses(check.BadValue, list.Span(), "a list of policy requirements is empty",
			`add {"type": "reject"} or {"type": "insecureAcceptAnything"}`)
	}
	for _, requirement := range list.List() {
		kind := requirement.Get("type").Str()
		switch {
		case kind != "signedBy" && kind != "sigstoreSigned":
		case countKeySources(requirement) != 1:
			r.Refuses(check.Missing, requirement.Nearest("type"), kind+" needs exactly one of keyPath, keyPaths and keyData",
				"name the key in one way")
		case kind == "signedBy" && requirement.Get("keyType") == nil:
			r.Refuses(check.Missing, requirement.Nearest("type"), "signedBy lacks its keyType", `add "keyType": "GPGKeys"`)
		}
	}
}

func countKeySources(requirement *source.Node) int {
	count := 0
	for key := range lists.Get("policy.key-sources").All() {
		if requirement.Get(key) != nil {
			count++
		}
	}
	return count
}
