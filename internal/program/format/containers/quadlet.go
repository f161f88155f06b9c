package containers

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/imageref"
	"github.com/bootvet/bootvet/internal/text/template"
)

var quadletKeys = check.LazyKeys(tables, "quadlet")

func quadlet() check.Format {
	return check.Format{
		Program: "Quadlet",
		Refusal: "Quadlet generates no service from the file",
		Outcome: fault.Fails,
		Read:    readQuadlet,
	}
}

// serviceSections are the sections that Quadlet copies to the service, with systemd's directives.
var serviceSections = sync.OnceValue(func() []schema.Key {
	var sections []schema.Key
	anyValue := &schema.Type{}
	for section := range lists.Get("quadlet.service-sections").All() {
		var directives []schema.Key
		for name := range systemd.DirectiveNames() {
			if systemd.FindDirective(section, name) != nil {
				directives = append(directives, schema.Key{Name: name, Type: anyValue})
			}
		}
		sections = append(sections, schema.Key{Name: section, Type: schema.NewStruct(directives)})
	}
	return sections
})

// quadletSections returns the sections that a file may have, given the one that belongs to its type.
func quadletSections(own string) *schema.Type {
	all := quadletKeys()
	root := schema.NewStruct(slices.Concat(serviceSections(), []schema.Key{*all.Key(own), *all.Key("Quadlet")}))
	root.Component = all.Component
	return root
}

func readQuadlet(r *check.Reading) {
	own, isDropIn := ownSection(r.Path)
	if own == "" {
		// Environment files, pod manifests and the like are kept here too.
		if systemd.HasSection(r.Text, "Container") {
			r.RequireSuffix(".container")
		}
		return
	}
	if isDropIn && !r.RequireSuffix(".conf") {
		return
	}
	// Unlike systemd, Quadlet lets white space follow the backslash that continues a line.
	lines := slices.DeleteFunc(check.LexSystemd(r), func(line systemd.Line) bool {
		return line.Previous != nil && strings.HasSuffix(line.Previous.Text.Value, `\`)
	})
	check.SystemdLines(r, lines, quadletSections(own), r.Refuses)
	reviseQuadletKeys(r, lines, own)
	if isDropIn || len(r.Faults) > 0 {
		return
	}
	checkRequiredKey(r, lines, own)
	if own == "Container" || own == "Kube" {
		checkContainerService(r, lines, own)
	}
	for _, line := range lines {
		checkQuadletValue(r, line, lines)
	}
}

// ownSection returns the section that belongs to a file's type, as Container
// does to web.container and to its drop-ins. It is "" for any other file.
func ownSection(file string) (section string, isDropIn bool) {
	suffix := strings.TrimPrefix(path.Ext(file), ".")
	parent, isDropIn := strings.CutSuffix(path.Dir(file), ".d")
	if isDropIn {
		// The folder is NAME.TYPE.d, or TYPE.d for all files of the type.
		suffix = parent[strings.LastIndexAny(parent, "./")+1:]
	}
	for name := range lists.Get("quadlet.types").All() {
		if strings.ToLower(name) == suffix {
			return name, isDropIn
		}
	}
	return "", isDropIn
}

// reviseQuadletKeys says what comes of each unknown name, which depends on its section.
func reviseQuadletKeys(r *check.Reading, lines []systemd.Line, own string) {
	// sectionAt has the section of each key, by where the key starts.
	sectionAt := map[int]string{}
	for _, line := range lines {
		if line.Kind == systemd.Assignment {
			sectionAt[line.KeyAt().Start] = line.Section
		}
	}
	for i := range r.Faults {
		f := &r.Faults[i]
		section, isKey := sectionAt[f.At.Start]
		switch {
		case f.Code != check.UnknownKey:
		case !isKey && f.Age == fault.TooNew:
			// That podman does not know this type of file.
			f.Outcome = fault.Fails
			f.Effect = r.Refusal
		case !isKey:
		case section != own:
			f.Outcome = fault.Unintended
			f.Effect = "systemd ignores it in the generated service"
		case f.Doubt == fault.Unsure:
			f.Effect += check.UnlessNewer
			f.Hint = "correct the unsupported key, or pass the option in PodmanArgs="
		}
	}
}

// checkRequiredKey looks for the key that says what to run or to build, unless a drop-in may give it.
func checkRequiredKey(r *check.Reading, lines []systemd.Line, own string) {
	lacks := func(key string) bool { return check.LastAssignment(lines, own, key) == nil }
	var missing string
	switch {
	case (own == "Container" || own == "Image") && lacks("Image") && lacks("Rootfs"):
		missing = "Image"
	case own == "Kube" && lacks("Yaml"):
		missing = "Yaml"
	case own == "Build" && lacks("ImageTag"):
		missing = "ImageTag"
	}
	if missing != "" && !r.Node.HasDropIns(strings.ToLower(own)) {
		r.Refuses(check.Missing, r.End(), "["+own+"] has no "+missing+"= key", "add "+missing+"=")
	}
}

// checkContainerService checks what Quadlet demands of a file whose service runs containers.
func checkContainerService(r *check.Reading, lines []systemd.Line, own string) {
	refuse := func(line *systemd.Line, message, hint string) {
		r.Refuses(check.BadValue, line.Value.Span(), message, hint)
	}
	kind := check.LastAssignment(lines, "Service", "Type")
	if kind != nil && !lists.Get("quadlet.service-types").Has(kind.Value.Value) {
		refuse(kind, say.Quote(kind.Value.Value)+" is an invalid service Type for Quadlet",
			"remove Type=, or write notify or oneshot")
	}
	mode := check.LastAssignment(lines, "Service", "KillMode")
	if mode != nil && !lists.Get("quadlet.kill-modes").Has(mode.Value.Value) {
		refuse(mode, say.Quote(mode.Value.Value)+" is an invalid KillMode for Quadlet",
			"remove KillMode=, or write mixed or control-group")
	}
	pod := check.LastAssignment(lines, own, "Pod")
	if pod != nil && pod.Value.Value != "" && !strings.HasSuffix(pod.Value.Value, ".pod") {
		refuse(pod, "Pod= names "+say.Quote(pod.Value.Value)+" and not a Quadlet file", "write the name of the .pod file")
	}
}

func checkQuadletValue(r *check.Reading, line systemd.Line, all []systemd.Line) {
	value := line.Value.Value
	if line.Kind != systemd.Assignment || value == "" || strings.ContainsAny(value, "%$") {
		return
	}
	at := line.Value.Span()
	policies := lists.Get("quadlet.restart-policies")
	switch {
	case lists.Get("quadlet.reference-keys").Has(line.Key):
		checkQuadletReference(r, line)
	case line.Key == "Restart" && line.Section == "Service" && !policies.Has(value):
		r.Suspects(check.BadValue, at, say.Quote(value)+" is not a valid value of Restart=",
			"systemd ignores it, and never restarts the container", check.Suggest(policies, value))
	case line.Key == "AutoUpdate" && value == "registry" && isShortImage(check.LastAssignment(all, "Container", "Image")):
		r.MayFail(check.BadValue, at, "AutoUpdate=registry needs a fully qualified image, and Image= is a short name",
			"podman refuses to create the container", "start the image with its registry, such as docker.io/")
	case line.Key == "WantedBy" && value == "multi-user.target" && isForUser(r.Path):
		r.Suspects(check.NoEffect, at, "a user's systemd has no multi-user.target",
			"the container does not start at boot", "write WantedBy=default.target")
	}
}

// checkQuadletReference looks for the file that a value such as data.volume:/data names.
func checkQuadletReference(r *check.Reading, line systemd.Line) {
	name, _, _ := strings.Cut(line.Value.Value, ":")
	isFile := check.HasAnySuffix(name, lists.Get("quadlet.reference-suffixes")) && !strings.ContainsAny(name, "/@")
	if !isFile {
		return
	}
	if meant := r.Node.MeantSibling(name); meant != "" {
		message := line.Key + "= names the Quadlet file " + say.Quote(name) + ", which seems to be misspelt"
		r.MayRefuse(check.BadValue, line.Value.Span(), message, say.DidYouMean(meant))
	}
	if !r.Node.Delivers(name) && !r.Node.Uses(path.Join(path.Dir(r.Path), name), r.Path) {
		message := line.Key + "= names the Quadlet file " + say.Quote(name) + ", which no config delivers"
		r.MayRefuse(check.BadValue, line.Value.Span(), message, "deliver it beside this file, or correct the name")
	}
}

func isForUser(file string) bool { return check.HasAnyPrefix(file, lists.Get("quadlet.user-folders")) }

// isShortImage reports an Image= line whose image names no registry.
func isShortImage(line *systemd.Line) bool {
	if line == nil {
		return false
	}
	image := line.Value.Value
	if strings.ContainsAny(image, "%$") || template.Holds(image) || check.HasAnySuffix(image, ".image .build") {
		return false
	}
	return imageref.Parse(image).Host == ""
}
