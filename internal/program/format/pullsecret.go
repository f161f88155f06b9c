package format

import (
	"encoding/base64"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

func pullSecret() format {
	return format{program: containerTools, refusal: "pulls that need this pull secret fail", fatal: true, read: readPullSecret}
}

func readPullSecret(r *reading) {
	r.Text.All().Conceal()
	root := readJSON(r)
	if root == nil {
		return
	}
	const layout = `write {"auths": {"REGISTRY": {"auth": "BASE64"}}}`
	if auths := root.Get("auths"); !root.Is(source.Map) || auths.IsSet() && !auths.Is(source.Map) {
		r.refuses(BadValue, root.Nearest("auths"), "the pull secret is not a map of registries", layout)
	}
	for _, f := range root.Entries() {
		if f.Value.Get("auth") != nil && f.Key.Value != "auths" || f.Key.Value == "auth" || f.Key.Value == ".dockerconfigjson" {
			r.skips(UnknownKey, f.Key.Span(), quote(f.Key.Value)+` lies outside "auths"`, layout)
		}
	}
	for _, registry := range root.Get("auths").Entries() {
		checkCredential(r, registry)
	}
}

func checkCredential(r *reading, registry source.Field) {
	const instead = "write the output of: printf %s USER:PASSWORD | base64 -w0"
	subject, auth := "the auth of "+quote(registry.Key.Value), registry.Value.Get("auth")
	plain, err := base64.StdEncoding.DecodeString(auth.Str())
	then := "pulls from that registry are not authenticated"
	switch {
	case !registry.Value.Is(source.Map):
		r.refuses(BadValue, registry.Key.Span(), "the entry for "+quote(registry.Key.Value)+" is not a map", `write {"auth": "BASE64"}`)
	case auth.Str() == "":
	case registry.Key.Value == "fake":
		// OKD needs no pull secret, and its documentation gives this one to satisfy the installer.
	case err != nil:
		r.suspects(BadValue, auth.Span(), subject+" is not base64", then, instead)
	case isProse(string(plain)) && !strings.Contains(string(plain), ":"):
		r.suspects(BadValue, auth.Span(), subject+" does not decode to USER:PASSWORD", then, instead)
	case strings.HasSuffix(string(plain), "\n"):
		r.suspects(BadValue, auth.Span(), subject+" was encoded with a trailing newline", "the registry refuses the password", instead)
	}
}
