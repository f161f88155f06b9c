package format

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/program/systemd"
)

var quadletKeys = lazyShape("quadlet")

func quadlet() format {
	return format{program: "Quadlet", refusal: "Quadlet generates no service from the file", fatal: true, read: readQuadlet}
}

const quadletTypes names = "Container Volume Network Kube Image Build Artifact Pod"

// serviceSections are the sections that Quadlet copies to the service, with systemd's directives.
var serviceSections = sync.OnceValue(func() *shape {
	root := &shape{}
	for name := range systemd.DirectiveNames() {
		for _, sectionName := range [...]string{"Unit", "Service", "Install"} {
			if systemd.FindDirective(sectionName, name) != nil {
				root.add(sectionName).add(name)
			}
		}
	}
	return root
})

func readQuadlet(r *reading) {
	parent, isDropIn := strings.CutSuffix(path.Dir(r.Path), ".d")
	suffix := strings.TrimPrefix(path.Ext(r.Path), ".")
	if isDropIn {
		suffix = parent[strings.LastIndexAny(parent, "./")+1:]
	}
	own := ""
	for name := range quadletTypes.all() {
		if strings.ToLower(name) == suffix {
			own = name
		}
	}
	if own == "" {
		// Environment files, pod manifests and the like are kept here too.
		if strings.Contains(r.Text.Data, "[Container]") {
			r.hasSuffix(".container")
		}
		return
	}
	if isDropIn && !r.hasSuffix(".conf") {
		return
	}
	root := &shape{keys: map[string]*shape{own: quadletKeys().get(own), "Quadlet": quadletKeys().get("Quadlet")}}
	for name, keys := range serviceSections().keys {
		root.keys[name] = keys
	}
	// Unlike systemd, Quadlet lets white space follow the backslash that continues a line.
	lines := slices.DeleteFunc(lexSystemd(r), func(line systemd.Line) bool {
		return line.Previous != nil && strings.HasSuffix(line.Previous.Text.Value, `\`)
	})
	checkSystemdLines(r, lines, root, r.refuses)
	softenQuadletKeys(r, lines, own)
	if !isDropIn && len(r.problems) == 0 {
		checkQuadletService(r, lines, own)
		checkQuadletValues(r, lines)
	}
}

// softenQuadletKeys revises the unknown keys that Quadlet does not surely refuse.
func softenQuadletKeys(r *reading, lines []systemd.Line, own string) {
	sections := map[int]string{}
	for _, line := range lines {
		if line.Kind == systemd.Assignment {
			sections[line.KeyAt().Start] = line.Section
		}
	}
	for i := range r.problems {
		switch p := &r.problems[i]; {
		case p.Kind != UnknownKey || !p.Fatal:
		case sections[p.At.Start] != own:
			p.Then, p.Fatal = "systemd ignores it in the generated service", false
		case p.Instead == renameOrRemove:
			p.Then, p.Fatal = p.Then+", unless the key is newer than bootvet's tables", false
			p.Instead = "correct the unsupported key, or pass the option in PodmanArgs="
		}
	}
}

func checkQuadletService(r *reading, lines []systemd.Line, own string) {
	has := func(key string) bool { return lastValue(lines, own, key) != nil }
	required := ""
	switch own {
	case "Container", "Image":
		required = unless(has("Image") || has("Rootfs"), "Image")
	case "Kube":
		required = unless(has("Yaml"), "Yaml")
	case "Build":
		required = unless(has("ImageTag"), "ImageTag")
	}
	if required != "" && !r.node.Mentions(strings.ToLower(own)+".d/", r.Path) {
		r.refuses(Missing, r.end(), "["+own+"] has no "+required+"= key", "add "+required+"=")
	}
	if own != "Container" && own != "Kube" {
		return
	}
	if kind := lastValue(lines, "Service", "Type"); kind != nil && !names("notify oneshot").has(kind.Value.Value) {
		r.refuses(BadValue, kind.Value.Span(), quote(kind.Value.Value)+" is an invalid service Type for Quadlet", "remove Type=, or write notify or oneshot")
	}
	if mode := lastValue(lines, "Service", "KillMode"); mode != nil && !names("mixed control-group").has(mode.Value.Value) {
		r.refuses(BadValue, mode.Value.Span(), quote(mode.Value.Value)+" is an invalid KillMode for Quadlet", "remove KillMode=, or write mixed or control-group")
	}
	if pod := lastValue(lines, own, "Pod"); pod != nil && pod.Value.Value != "" && !strings.HasSuffix(pod.Value.Value, ".pod") {
		r.refuses(BadValue, pod.Value.Span(), "Pod= names "+quote(pod.Value.Value)+" and not a Quadlet file", "write the name of the .pod file")
	}
}

func checkQuadletValues(r *reading, lines []systemd.Line) {
	for _, line := range lines {
		value, at := line.Value.Value, line.Value.Span()
		other, _, _ := strings.Cut(value, ":")
		switch {
		case line.Kind != systemd.Assignment || value == "" || strings.ContainsAny(value, "%$"):
		case names("Network Volume Pod Image").has(line.Key) && hasAnySuffix(other, ".network .volume .pod .image .build") &&
			!strings.ContainsAny(other, "/@") && !r.node.Mentions("/"+other, r.Path):
			r.suspects(BadValue, at, line.Key+"= names the Quadlet file "+quote(other)+", which no config delivers", r.refusal, "deliver it beside this file, or correct the name")
		case line.Key == "Restart" && line.Section == "Service" && !restartPolicies.has(value):
			r.suspects(BadValue, at, quote(value)+" is not a valid value of Restart=", "systemd ignores it, and never restarts the container", restartPolicies.suggest(value))
		case line.Key == "AutoUpdate" && value == "registry" && isShortImage(lastValue(lines, "Container", "Image")):
			r.suspects(BadValue, at, "AutoUpdate=registry needs a fully qualified image, and Image= is a short name", "podman refuses to create the container", "start the image with its registry, such as docker.io/")
		case line.Key == "WantedBy" && value == "multi-user.target" && hasAnyPrefix(r.Path, "/home/ /var/home/ /etc/containers/systemd/users/"):
			r.suspects(NoEffect, at, "a user's systemd has no multi-user.target", "the container does not start at boot", "write WantedBy=default.target")
		}
	}
}

const restartPolicies names = "no always on-success on-failure on-abnormal on-abort on-watchdog"

func isShortImage(line *systemd.Line) bool {
	if line == nil || strings.ContainsAny(line.Value.Value, "%$") || hasAnySuffix(line.Value.Value, ".image .build") {
		return false
	}
	host, _, found := strings.Cut(line.Value.Value, "/")
	return !found || host != "localhost" && !strings.ContainsAny(host, ".:")
}
