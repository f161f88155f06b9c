package format

import "strings"

var dockerKeys = lazyShape("docker")

func dockerDaemon() format {
	return format{program: "dockerd", refusal: "the Docker daemon will not start", fatal: true, skipsBOM: true, read: readDockerDaemon}
}

func readDockerDaemon(r *reading) {
	if strings.TrimSpace(r.Text.Data) == "" {
		return
	}
	root := readJSON(r)
	decoder{shape: dockerKeys, strict: true}.check(r, root)
	for _, mirror := range root.Get("registry-mirrors").List() {
		if mirror.Str() != "" && !hasAnyPrefix(mirror.Value, "http:// https://") {
			r.refuses(BadValue, mirror.Span(), quote(mirror.Value)+" in registry-mirrors is not a URL", "start it with https://")
		}
	}
	if bip := root.Get("bip"); bip.Str() != "" && (!isSubnet(bip.Value) || isAddress(bip.Value)) {
		r.refuses(BadValue, bip.Span(), "bip is "+quote(bip.Value)+", not an address with a prefix length", `write it as in "172.26.0.1/16"`)
	}
	if root.Get("hosts") != nil && !r.node.Mentions("dockerd", r.Path) {
		r.suspects(BadValue, root.Nearest("hosts"), "hosts is set here, and by the --host flag of the stock docker.service", r.refusal,
			"listen through a docker socket unit, or replace the service's ExecStart")
	}
}
