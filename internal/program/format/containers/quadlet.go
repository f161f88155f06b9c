package containers

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/systemd"
)

var quadletKeys = check.LazyShape(tables, "quadlet")

func quadlet() check.Format {
	return check.Format{Program: "Quadlet", Refusal: "Quadlet generates no service from the file", Fatal: true, Read: readQuadlet}
}

const quadletTypes table.Words = "Container Volume Network Kube Image Build Artifact Pod"

// serviceSections are the sections that Quadlet copies to the service, with systemd's directives.
var serviceSections = sync.OnceValue(func() *check.Shape {
	root := &check.Shape{}
	for name := range systemd.DirectiveNames() {
		for _, sectionName := range [...]string{"Unit", "Service", "Install"} {
			if systemd.FindDirective(sectionName, name) != nil {
				root.Add(sectionName).Add(name)
			}
		}
	}
	return root
})

func readQuadlet(r *check.Reading) {
	parent, isDropIn := strings.CutSuffix(path.Dir(r.Path), ".d")
	suffix := strings.TrimPrefix(path.Ext(r.Path), ".")
	if isDropIn {
		suffix = parent[strings.LastIndexAny(parent, "./")+1:]
	}
	own := ""
	for name := range quadletTypes.All() {
		if strings.ToLower(name) == suffix {
			own = name
		}
	}
	if own == "" {
		// Environment files, pod manifests and the like are kept here too.
		if strings.Contains(r.Text.Data, "[Container]") {
			r.RequireSuffix(".container")
		}
		return
	}
	if isDropIn && !r.RequireSuffix(".conf") {
		return
	}
	root := &check.Shape{Keys: map[string]*check.Shape{own: quadletKeys().Get(own), "Quadlet": quadletKeys().Get("Quadlet")}}
	for name, keys := range serviceSections().Keys {
		root.Keys[name] = keys
	}
	// Unlike systemd, Quadlet lets white space follow the backslash that continues a line.
	lines := slices.DeleteFunc(check.LexSystemd(r), func(line systemd.Line) bool {
		return line.Previous != nil && strings.HasSuffix(line.Previous.Text.Value, `\`)
	})
	check.SystemdLines(r, lines, root, r.Refuses)
	softenQuadletKeys(r, lines, own)
	if !isDropIn && len(r.Problems) == 0 {
		checkQuadletService(r, lines, own)
		checkQuadletValues(r, lines)
	}
}

// softenQuadletKeys revises the unknown keys that Quadlet does not surely refuse.
func softenQuadletKeys(r *check.Reading, lines []systemd.Line, own string) {
	sections := map[int]string{}
	for _, line := range lines {
		if line.Kind == systemd.Assignment {
			sections[line.KeyAt().Start] = line.Section
		}
	}
	for i := range r.Problems {
		switch p := &r.Problems[i]; {
		case p.Kind != check.UnknownKey || !p.Fatal:
		case sections[p.At.Start] != own:
			p.Then, p.Fatal = "systemd ignores it in the generated service", false
		case p.Instead == check.RenameOrRemove:
			p.Then, p.Fatal = p.Then+", unless the key is newer than bootvet's tables", false
			p.Instead = "correct the unsupported key, or pass the option in PodmanArgs="
		}
	}
}

func checkQuadletService(r *check.Reading, lines []systemd.Line, own string) {
	has := func(key string) bool { return check.LastAssignment(lines, own, key) != nil }
	required := ""
	switch own {
	case "Container", "Image":
		required = check.HintUnless(has("Image") || has("Rootfs"), "Image")
	case "Kube":
		required = check.HintUnless(has("Yaml"), "Yaml")
	case "Build":
		required = check.HintUnless(has("ImageTag"), "ImageTag")
	}
	if required != "" && !r.Node.HasDropIns(strings.ToLower(own)) {
		r.Refuses(check.Missing, r.End(), "["+own+"] has no "+required+"= key", "add "+required+"=")
	}
	if own != "Container" && own != "Kube" {
		return
	}
	if kind := check.LastAssignment(lines, "Service", "Type"); kind != nil && !table.Words("notify oneshot").Has(kind.Value.Value) {
		r.Refuses(check.BadValue, kind.Value.Span(), check.Quote(kind.Value.Value)+" is an invalid service Type for Quadlet", "remove Type=, or write notify or oneshot")
	}
	if mode := check.LastAssignment(lines, "Service", "KillMode"); mode != nil && !table.Words("mixed control-group").Has(mode.Value.Value) {
		r.Refuses(check.BadValue, mode.Value.Span(), check.Quote(mode.Value.Value)+" is an invalid KillMode for Quadlet", "remove KillMode=, or write mixed or control-group")
	}
	if pod := check.LastAssignment(lines, own, "Pod"); pod != nil && pod.Value.Value != "" && !strings.HasSuffix(pod.Value.Value, ".pod") {
		r.Refuses(check.BadValue, pod.Value.Span(), "Pod= names "+check.Quote(pod.Value.Value)+" and not a Quadlet file", "write the name of the .pod file")
	}
}

func checkQuadletValues(r *check.Reading, lines []systemd.Line) {
	for _, line := range lines {
		value, at := line.Value.Value, line.Value.Span()
		other, _, _ := strings.Cut(value, ":")
		switch {
		case line.Kind != systemd.Assignment || value == "" || strings.ContainsAny(value, "%$"):
		case table.Words("Network Volume Pod Image").Has(line.Key) && check.HasAnySuffix(other, ".network .volume .pod .image .build") &&
			!strings.ContainsAny(other, "/@") && !r.Node.Delivers(other) && !r.Node.Uses(path.Join(path.Dir(r.Path), other), r.Path):
			r.Suspects(check.BadValue, at, line.Key+"= names the Quadlet file "+check.Quote(other)+", which no config delivers", r.Refusal, "deliver it beside this file, or correct the name")
		case line.Key == "Restart" && line.Section == "Service" && !restartPolicies.Has(value):
			r.Suspects(check.BadValue, at, check.Quote(value)+" is not a valid value of Restart=", "systemd ignores it, and never restarts the container", check.Suggest(restartPolicies, value))
		case line.Key == "AutoUpdate" && value == "registry" && isShortImage(check.LastAssignment(lines, "Container", "Image")):
			r.Suspects(check.BadValue, at, "AutoUpdate=registry needs a fully qualified image, and Image= is a short name", "podman refuses to create the container", "start the image with its registry, such as docker.io/")
		case line.Key == "WantedBy" && value == "multi-user.target" && check.HasAnyPrefix(r.Path, "/home/ /var/home/ /etc/containers/systemd/users/"):
			r.Suspects(check.NoEffect, at, "a user's systemd has no multi-user.target", "the container does not start at boot", "write WantedBy=default.target")
		}
	}
}

const restartPolicies table.Words = "no always on-success on-failure on-abnormal on-abort on-watchdog"

func isShortImage(line *systemd.Line) bool {
	if line == nil || strings.ContainsAny(line.Value.Value, "%$") || check.HasAnySuffix(line.Value.Value, ".image .build") {
		return false
	}
	host, _, found := strings.Cut(line.Value.Value, "/")
	return !found || host != "localhost" && !strings.ContainsAny(host, ".:")
}
