package containers

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/imageref"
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
	for _, alias := range root.Get("aliases").Entries() {
		checkAlias(r, alias)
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
	case path.Ext(path.Dir(r.Path)) == ".d":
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
	if pullFrom := registry.Get("pull-from-mirror"); pullFrom.Str() != "" {
		r.Refuses(check.UnknownKey, registry.Nearest("pull-from-mirror"), "pull-from-mirror is set on the registry itself",
			"move it to each [[registry.mirror]]")
	}
	checkNoScheme(r, prefix)
	checkNoScheme(r, location)
	for _, mirror := range registry.Get("mirror").List() {
		mirrorLocation := mirror.Get("location")
		if mirrorLocation.Is(source.String) && strings.TrimRight(mirrorLocation.Value, "/") == "" {
			r.Refuses(check.BadValue, mirrorLocation.Span(), "the location of this mirror is empty",
				"name the mirror, or remove its table")
		}
		checkNoScheme(r, mirrorLocation)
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

// checkAlias checks an entry of [aliases], which gives the repository that a short name stands for.
func checkAlias(r *check.Reading, alias source.Field) {
	const hint = `write it as in "alpine" = "docker.io/library/alpine"`
	if r.HasTooManyFaults() {
		return
	}
	short, full := imageref.Parse(alias.Key.Value), imageref.Parse(alias.Value.Str())
	switch {
	case short.Host != "" || short.Version != "" || !mayBeImage(alias.Key.Value):
		r.Refuses(check.BadValue, alias.Key.Span(), say.Quote(alias.Key.Value)+" in aliases is not a short name without a tag", hint)
	case alias.Value.Str() == "":
		// This takes back the alias of an earlier file.
	case full.Version != "":
		refuseValue(r, "aliases", alias.Value, "has a tag or a digest",
			"write "+say.Quote(strings.TrimSuffix(alias.Value.Value, full.Version)))
	case full.Host == "" || !mayBeImage(alias.Value.Value):
		refuseValue(r, "aliases", alias.Value, "is not a registry and a repository", hint)
	}
}
