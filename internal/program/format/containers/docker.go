package containers

import (
	"net/netip"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var dockerKeys = check.LazyKeys(tables, "docker")

func dockerDaemon() check.Format {
	return check.Format{
		Program:  "dockerd",
		Refusal:  "the Docker daemon will not start",
		Outcome:  fault.Fails,
		SkipsBOM: true,
		Read:     readDockerDaemon,
	}
}

func readDockerDaemon(r *check.Reading) {
	if strings.TrimSpace(r.Text.Data) == "" {
		return
	}
	root := check.ReadJSON(r)
	check.Decoder{Keys: dockerKeys, Strict: true}.Check(r, root)
	for _, mirror := range root.Get("registry-mirrors").List() {
		if mirror.Str() != "" && !check.HasAnyPrefix(mirror.Value, "http:// https://") {
			r.Refuses(check.BadValue, mirror.Span(), say.Quote(mirror.Value)+" in registry-mirrors is not a URL",
				"start it with https://")
		}
	}
	checkBridgeIP(r, root.Get("bip"))
	if root.Get("hosts") != nil && !r.Node.Uses("dockerd", r.Path) {
		r.MayRefuse(check.BadValue, root.Nearest("hosts"), "hosts is set here, and by the --host flag of the stock docker.service",
			"listen through a docker socket unit, or replace the service's ExecStart")
	}
}

func checkBridgeIP(r *check.Reading, bip *source.Node) {
	_, err := netip.ParsePrefix(bip.Str())
	if bip.Str() != "" && err != nil {
		r.Refuses(check.BadValue, bip.Span(), "bip is "+say.Quote(bip.Value)+", not an address with a prefix length",
			`write it as in "172.26.0.1/16"`)
	}
}
