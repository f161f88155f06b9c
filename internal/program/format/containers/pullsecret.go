package containers

import (
	"encoding/base64"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/exception"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func pullSecret() check.Format {
	return check.Format{
		Program: containerTools,
		Refusal: "pulls that need this pull secret fail",
		Outcome: fault.Fails,
		Read:    readPullSecret,
	}
}

func readPullSecret(r *check.Reading) {
	const layout = `write {"auths": {"REGISTRY": {"auth": "BASE64"}}}`
	root := check.ReadJSON(r)
	if root == nil {
		return
	}
	auths := root.Get("auths")
	if !root.Is(source.Map) || auths.IsSet() && !auths.Is(source.Map) {
		r.Refuses(check.BadValue, root.Nearest("auths"), "the pull secret is not a map of registries", layout)
	}
	for _, f := range root.Entries() {
		key := f.Key.Value
		isRegistry := key != "auths" && f.Value.Get("auth") != nil
		if isRegistry || key == "auth" || key == ".dockerconfigjson" {
			r.Skips(check.UnknownKey, f.Key.Span(), say.Quote(key)+` lies outside "auths"`, layout)
		}
	}
	for _, registry := range auths.Entries() {
		checkCredential(r, registry)
	}
}

func checkCredential(r *check.Reading, registry source.Field) {
	const hint = "write the output of: printf %s USER:PASSWORD | base64 -w0"
	const effect = "pulls from that registry are not authenticated"
	name := say.Quote(registry.Key.Value)
	subject := "the auth of " + name
	auth := registry.Value.Get("auth")
	plain, err := base64.StdEncoding.DecodeString(auth.Str())
	switch {
	case !registry.Value.Is(source.Map):
		r.Refuses(check.BadValue, registry.Key.Span(), "the entry for "+name+" is not a map", `write {"auth": "BASE64"}`)
	case auth.Str() == "":
	case exception.NoPullSecret.Covers(registry.Key.Value):
	case err != nil:
		r.MayFail(check.BadValue, auth.Span(), subject+" is not base64", effect, hint)
	case check.IsPlainText(string(plain)) && !strings.Contains(string(plain), ":"):
		r.MayFail(check.BadValue, auth.Span(), subject+" does not decode to USER:PASSWORD", effect, hint)
	case strings.HasSuffix(string(plain), "\n"):
		r.MayFail(check.BadValue, auth.Span(), subject+" was encoded with a trailing newline",
			"the registry refuses the password", hint)
	}
}
