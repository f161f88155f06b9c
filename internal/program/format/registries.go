package format

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

var (
	registriesKeys     = lazyShape("registries")
	signatureStoreKeys = lazyShape("registries-d")
	storageKeys        = lazyShape("storage")
	containersKeys     = lazyShape("containers")
)

const (
	containerTools = "the container runtime"
	noPulls        = "CRI-O and Podman cannot pull any image"
)

func registries() format {
	return format{program: containerTools, refusal: noPulls, fatal: true, skipsBOM: true, read: readRegistries}
}

func signatureStores() format {
	return format{program: containerTools, refusal: noPulls, fatal: true, skipsBOM: true, read: func(r *reading) {
		decoder{shape: signatureStoreKeys}.check(r, readYAML(r))
	}}
}

func containersConf() format {
	return format{program: "Podman", refusal: "every Podman command fails", fatal: true, skipsBOM: true, read: func(r *reading) {
		decoder{shape: containersKeys, anyCase: true}.check(r, readTOML(r))
	}}
}

func storageConf() format {
	return format{program: containerTools, refusal: "CRI-O and Podman will not start", fatal: true, skipsBOM: true, read: readStorageConf}
}

func readStorageConf(r *reading) {
	root := readTOML(r)
	decoder{shape: storageKeys, anyCase: true}.check(r, root)
	for _, key := range [...]string{"graphroot", "runroot"} {
		if dir := root.Get("storage", key); dir.Str() != "" && !strings.ContainsAny(dir.Value[:1], "/$") {
			r.suspects(BadValue, dir.Span(), key+" is the relative path "+quote(dir.Value), "each program looks for its images in another place", "write an absolute path")
		}
	}
	if root != nil && len(r.problems) == 0 && !r.Appended && root.Get("storage", "driver") == nil {
		r.suspects(DropsStock, r.end(), "the file replaces the stock storage.conf whole, and sets no driver",
			"the storage driver is guessed, and the stock options are lost", `start from the stock file, and keep driver = "overlay", runroot and graphroot`)
	}
}

func readRegistries(r *reading) {
	root := readTOML(r)
	decoder{shape: registriesKeys, anyCase: true}.check(r, root)
	checkRegistriesVersion(r, root)
	for _, host := range root.Get("unqualified-search-registries").List() {
		if strings.ContainsAny(strings.TrimRight(host.Str(), "/"), "/ ,*") {
			r.refuses(BadValue, host.Span(), quote(host.Value)+" in unqualified-search-registries is not a host", "write one host[:port] in each entry, with no scheme or path")
		}
	}
	seen := map[string]*source.Node{}
	for _, registry := range root.Get("registry").List() {
		checkRegistry(r, registry)
		location := registry.Get("location").Str()
		if first := seen[location]; first == nil || location == "" {
			seen[location] = registry
		} else if first.Get("insecure").IsTrue() != registry.Get("insecure").IsTrue() || first.Get("blocked").IsTrue() != registry.Get("blocked").IsTrue() {
			r.refuses(BadValue, registry.Nearest("location"), quote(location)+" is defined more than once, with conflicting insecure or blocked settings", "merge the two entries")
		}
	}
}

func checkRegistriesVersion(r *reading, root *source.Node) {
	usesV1 := false
	for _, list := range root.Get("registries").Entries() {
		usesV1 = usesV1 || len(list.Value.Get("registries").List()) > 0
	}
	const instead = "use unqualified-search-registries and [[registry]] alone"
	switch at := root.Nearest("registries"); {
	case !usesV1:
	case len(root.Get("registry").List())+len(root.Get("unqualified-search-registries").List()) > 0:
		r.refuses(BadValue, at, "[registries.*] of the v1 format is mixed with keys of the v2 format", instead)
	case strings.Contains(r.Path, ".conf.d/"):
		r.refuses(BadValue, at, "a drop-in must be in the v2 format, and [registries.*] is v1", instead)
	}
}

func checkRegistry(r *reading, registry *source.Node) {
	prefix := registry.Get("prefix")
	switch isWildcard := strings.HasPrefix(prefix.Str(), "*."); {
	case isWildcard && strings.ContainsAny(prefix.Value, "/@:"):
		r.refuses(BadValue, prefix.Span(), "the wildcard prefix "+quote(prefix.Value)+" has a port or a path", "write it as *.example.com")
	case !isWildcard && registry.Get("location").Str() == "" && len(r.problems) == 0:
		r.refuses(Missing, registry.Span(), "this [[registry]] has no location", "add location; only a prefix such as *.example.com may go without")
	}
	checkNoScheme(r, prefix)
	checkNoScheme(r, registry.Get("location"))
	for _, mirror := range registry.Get("mirror").List() {
		checkNoScheme(r, mirror.Get("location"))
		if from := mirror.Get("pull-from-mirror"); from.Str() != "" && registry.Get("mirror-by-digest-only").IsTrue() {
			r.refuses(BadValue, from.Span(), "pull-from-mirror is set on a mirror whose registry sets mirror-by-digest-only", "keep one of the two")
		}
	}
}

func checkNoScheme(r *reading, location *source.Node) {
	if scheme, rest, found := strings.Cut(location.Str(), "://"); found && names("http https").has(scheme) {
		r.refuses(BadValue, location.Span(), "the location "+quote(location.Value)+" has a URI scheme", "write "+quote(rest)+"; for plain HTTP, add insecure = true")
	}
}
