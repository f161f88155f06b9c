package containers

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var (
	registriesKeys     = check.LazyKeys(tables, "registries")
	signatureStoreKeys = check.LazyKeys(tables, "registries-d")
)

const (
	containerTools = "the container runtime"
	noPulls        = "CRI-O and Podman cannot pull any image"
)

// signatureStores is the format of the files in registries.d.
func signatureStores() check.Format {
	return check.Format{
		Program:  containerTools,
		Refusal:  noPulls,
		Outcome:  fault.Fails,
		SkipsBOM: true,
		Read:     readSignatureStores,
	}
}

func readSignatureStores(r *check.Reading) {
	check.Decoder{Keys: signatureStoreKeys}.Check(r, check.ReadYAML(r))
}

func registries() check.Format {
	return check.Format{
		Program:  containerTools,
		Refusal:  noPulls,
		Outcome:  fault.Fails,
		SkipsBOM: true,
		Read:     readRegistries,
	}
}

func readRegistries(r *check.Reading) {
	root := check.ReadTOML(r)
	check.Decoder{Keys: registriesKeys, AnyCase: true}.Check(r, root)
	checkRegistriesVersion(r, root)
	for _, host := range root.Get("unqualified-search-registries").List() {
		if strings.ContainsAny(strings.TrimRight(host.Str(), "/"), "/ ,*") {
			r.Refuses(check.BadValue, host.Span(), say.Quote(host.Value)+" in unqualified-search-registries is not a host",
				"write one host[:port] in each entry, with no scheme or path")
		}
	}
	firstByLocation := map[string]*source.Node{}
	for _, registry := range root.Get("registry").List() {
		checkRegistry(r, registry)
		location := registry.Get("location").Str()
		first := firstByLocation[location]
		switch {
		case first == nil || location == "":
			firstByLocation[location] = registry
		case differIn("insecure", first, registry), differIn("blocked", first, registry):
			message := say.Quote(location) + " is defined more than once, with conflicting insecure or blocked settings"
			r.Refuses(check.BadValue, registry.Nearest("location"), message, "merge the two entries")
		}
	}
}

func differIn(flag string, a, b *source.Node) bool {
	return a.Get(flag).IsTrue() != b.Get(flag).IsTrue()
}

func checkRegistriesVersion(r *check.Reading, root *source.Node) {
	const hint = "use unqualified-search-registries and [[registry]] alone"
	usesV1 := slices.ContainsFunc(root.Get("registries").Entries(), func(list source.Field) bool {
		return len(list.Value.Get("registries").List()) > 0
	})
	if !usesV1 {
		return
	}
	usesV2 := len(root.Get("registry").List()) > 0 || len(root.Get("unqualified-search-registries").List()) > 0
	at := root.Nearest("registries")
	switch {
	case usesV2:
		r.Refuses(check.BadValue, at, "[registries.*] of the v1 format is mixed with keys of the v2 format", hint)
	case strings.Contains(r.Path, ".conf.d/"):
		r.Refuses(check.BadValue, at, "a drop-in must be in the v2 format, and [registries.*] is v1", hint)
	}
}

func checkRegistry(r *check.Reading, registry *source.Node) {
	prefix := registry.Get("prefix")
	location := registry.Get("location")
	isWildcard := strings.HasPrefix(prefix.Str(), "*.")
	switch {
	case isWildcard && strings.ContainsAny(prefix.Value, "/@:"):
		r.Refuses(check.BadValue, prefix.Span(), "the wildcard prefix "+say.Quote(prefix.Value)+" has a port or a path",
			"write it as *.example.com")
	case !isWildcard && location.Str() == "" && len(r.Faults) == 0:
		r.Refuses(check.Missing, registry.Span(), "this [[registry]] has no location",
			"add location; only a prefix such as *.example.com may go without")
	}
	checkNoScheme(r, prefix)
	checkNoScheme(r, location)
	for _, mirror := range registry.Get("mirror").List() {
		checkNoScheme(r, mirror.Get("location"))
		pullFrom := mirror.Get("pull-from-mirror")
		if pullFrom.Str() != "" && registry.Get("mirror-by-digest-only").IsTrue() {
			r.Refuses(check.BadValue, pullFrom.Span(),
				"pull-from-mirror is set on a mirror whose registry sets mirror-by-digest-only", "keep one of the two")
		}
	}
}

func checkNoScheme(r *check.Reading, location *source.Node) {
	scheme, rest, found := strings.Cut(location.Str(), "://")
	if found && (scheme == "http" || scheme == "https") {
		r.Refuses(check.BadValue, location.Span(), "the location "+say.Quote(location.Value)+" has a URI scheme",
			"write "+say.Quote(rest)+"; for plain HTTP, add insecure = true")
	}
}
