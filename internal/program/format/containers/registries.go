package containers

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var (
	registriesKeys     = check.LazyShape(tables, "registries")
	signatureStoreKeys = check.LazyShape(tables, "registries-d")
	storageKeys        = check.LazyShape(tables, "storage")
	containersKeys     = check.LazyShape(tables, "containers")
)

const (
	containerTools = "the container runtime"
	noPulls        = "CRI-O and Podman cannot pull any image"
)

func registries() check.Format {
	return check.Format{Program: containerTools, Refusal: noPulls, Fatal: true, SkipsBOM: true, Read: readRegistries}
}

func signatureStores() check.Format {
	return check.Format{Program: containerTools, Refusal: noPulls, Fatal: true, SkipsBOM: true, Read: func(r *check.Reading) {
		check.Decoder{Shape: signatureStoreKeys}.Check(r, check.ReadYAML(r))
	}}
}

func containersConf() check.Format {
	return check.Format{Program: "Podman", Refusal: "every Podman command fails", Fatal: true, SkipsBOM: true, Read: func(r *check.Reading) {
		check.Decoder{Shape: containersKeys, AnyCase: true}.Check(r, check.ReadTOML(r))
	}}
}

func storageConf() check.Format {
	return check.Format{Program: containerTools, Refusal: "CRI-O and Podman will not start", Fatal: true, SkipsBOM: true, Read: readStorageConf}
}

func readStorageConf(r *check.Reading) {
	root := check.ReadTOML(r)
	check.Decoder{Shape: storageKeys, AnyCase: true}.Check(r, root)
	for _, key := range [...]string{"graphroot", "runroot"} {
		if dir := root.Get("storage", key); dir.Str() != "" && !strings.ContainsAny(dir.Value[:1], "/$") {
			r.Suspects(check.BadValue, dir.Span(), key+" is the relative path "+check.Quote(dir.Value), "each program looks for its images in another place", "write an absolute path")
		}
	}
	if root != nil && len(r.Problems) == 0 && !r.Appended && root.Get("storage", "driver") == nil {
		r.Suspects(check.DropsStock, r.End(), "the file replaces the stock storage.conf whole, and sets no driver",
			"the storage driver is guessed, and the stock options are lost", `start from the stock file, and keep driver = "overlay", runroot and graphroot`)
	}
}

func readRegistries(r *check.Reading) {
	root := check.ReadTOML(r)
	check.Decoder{Shape: registriesKeys, AnyCase: true}.Check(r, root)
	checkRegistriesVersion(r, root)
	for _, host := range root.Get("unqualified-search-registries").List() {
		if strings.ContainsAny(strings.TrimRight(host.Str(), "/"), "/ ,*") {
			r.Refuses(check.BadValue, host.Span(), check.Quote(host.Value)+" in unqualified-search-registries is not a host", "write one host[:port] in each entry, with no scheme or path")
		}
	}
	seen := map[string]*source.Node{}
	for _, registry := range root.Get("registry").List() {
		checkRegistry(r, registry)
		location := registry.Get("location").Str()
		if first := seen[location]; first == nil || location == "" {
			seen[location] = registry
		} else if first.Get("insecure").IsTrue() != registry.Get("insecure").IsTrue() || first.Get("blocked").IsTrue() != registry.Get("blocked").IsTrue() {
			r.Refuses(check.BadValue, registry.Nearest("location"), check.Quote(location)+" is defined more than once, with conflicting insecure or blocked settings", "merge the two entries")
		}
	}
}

func checkRegistriesVersion(r *check.Reading, root *source.Node) {
	usesV1 := false
	for _, list := range root.Get("registries").Entries() {
		usesV1 = usesV1 || len(list.Value.Get("registries").List()) > 0
	}
	const instead = "use unqualified-search-registries and [[registry]] alone"
	switch at := root.Nearest("registries"); {
	case !usesV1:
	case len(root.Get("registry").List())+len(root.Get("unqualified-search-registries").List()) > 0:
		r.Refuses(check.BadValue, at, "[registries.*] of the v1 format is mixed with keys of the v2 format", instead)
	case strings.Contains(r.Path, ".conf.d/"):
		r.Refuses(check.BadValue, at, "a drop-in must be in the v2 format, and [registries.*] is v1", instead)
	}
}

func checkRegistry(r *check.Reading, registry *source.Node) {
	prefix := registry.Get("prefix")
	switch isWildcard := strings.HasPrefix(prefix.Str(), "*."); {
	case isWildcard && strings.ContainsAny(prefix.Value, "/@:"):
		r.Refuses(check.BadValue, prefix.Span(), "the wildcard prefix "+check.Quote(prefix.Value)+" has a port or a path", "write it as *.example.com")
	case !isWildcard && registry.Get("location").Str() == "" && len(r.Problems) == 0:
		r.Refuses(check.Missing, registry.Span(), "this [[registry]] has no location", "add location; only a prefix such as *.example.com may go without")
	}
	checkNoScheme(r, prefix)
	checkNoScheme(r, registry.Get("location"))
	for _, mirror := range registry.Get("mirror").List() {
		checkNoScheme(r, mirror.Get("location"))
		if from := mirror.Get("pull-from-mirror"); from.Str() != "" && registry.Get("mirror-by-digest-only").IsTrue() {
			r.Refuses(check.BadValue, from.Span(), "pull-from-mirror is set on a mirror whose registry sets mirror-by-digest-only", "keep one of the two")
		}
	}
}

func checkNoScheme(r *check.Reading, location *source.Node) {
	if scheme, rest, found := strings.Cut(location.Str(), "://"); found && table.Words("http https").Has(scheme) {
		r.Refuses(check.BadValue, location.Span(), "the location "+check.Quote(location.Value)+" has a URI scheme", "write "+check.Quote(rest)+"; for plain HTTP, add insecure = true")
	}
}
