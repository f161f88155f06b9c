package quadlet

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// unit is a Quadlet file on its way to being a service.
type unit struct {
	*run
	main *document
	// name is that of the file, and kind its section.
	name, kind string
	files      []File
	// input is the file with its drop-ins.
	input, service unitFile
	typos          []typo

	refused, hasUnknownKey bool
	// isPartial is set if some of its lines cannot be known, and lostDropIn if a drop-in does not parse.
	isPartial, lostDropIn bool

	// serviceName has no suffix.
	serviceName string
	// resource is podman's name for what the service makes. Its value is empty until that is known.
	resource source.Word
	// members are the services that a pod starts.
	members []string
	links   []Link
	aliases []systemd.Name
}

func (u *unit) serviceFile() string { return u.serviceName + ".service" }

func (u *unit) stem() string { return strings.TrimSuffix(u.name, path.Ext(u.name)) }

// chooseNames works out the names that other files may need before this one is converted.
func (u *unit) chooseNames() {
	stem, suffix := u.stem(), "-"+strings.ToLower(u.kind)
	prefix, isTemplate := strings.CutSuffix(stem, "@")
	switch chosen := u.get("ServiceName"); {
	case chosen.isSet():
		u.serviceName = chosen.Value
	case lists.Get("plain-names").Has(u.kind):
		u.serviceName = stem
	case isTemplate && u.writes(namesTemplateResources):
		u.serviceName = prefix + suffix + "@"
	default:
		u.serviceName = stem + suffix
	}
	switch u.kind {
	case "Container":
		if name := strings.ReplaceAll(u.containerName().Value, "%N", u.serviceName); !strings.Contains(name, "%") {
			u.resource = own(name)
		}
	case "Pod":
		u.resource = u.resourceName("PodName")
	case "Build":
		if tags := u.each("ImageTag"); len(tags) > 0 {
			u.resource = tags[0].Word
		}
	}
}

// checkServiceName looks for a name that systemd does not take, or that was not meant.
func (u *unit) checkServiceName() {
	chosen := u.get("ServiceName")
	if stem, hasSuffix := strings.CutSuffix(chosen.Value, ".service"); hasSuffix {
		u.suspect(check.BadValue, chosen.Span(), "Quadlet adds .service to ServiceName=",
			"the unit is called "+say.Value(u.serviceFile()), "write ServiceName="+say.Value(stem))
	}
	if systemd.Name(u.serviceFile()).Filled().Valid() {
		return
	}
	f := fault.Fault{
		Code:    check.BadValue,
		At:      u.main.At,
		Outcome: fault.Fails,
		Message: say.Quote(u.serviceFile()) + " is not a valid unit name",
		Effect:  "systemd never loads the service",
		Hint:    `use only letters, digits and :-_.\ in the name`,
	}
	if chosen.isSet() {
		f.At = chosen.key.Span()
		u.report(f.At.Text, f)
		return
	}
	u.report(u.main.Text, f)
}

// resourceName returns the name that a key gives, or else the one that comes from the file's.
func (u *unit) resourceName(key string) source.Word {
	if given := u.get(key); given.Value != "" {
		return given.Word
	}
	name := "systemd-" + u.stem()
	if u.kind != "Pod" && strings.Contains(u.name, "@") && u.writes(namesTemplateResources) {
		name = name[:len(name)-1] + "-%i"
	}
	return own(name)
}

func (u *unit) convert() {
	u.copySections()
	u.translateDependencies()
	u.awaitNetwork()
	u.service.add("Unit", "SourcePath", own(u.main.Path))
	u.service.add("Unit", "RequiresMountsFor", own("%t/containers"))
	u.checkServiceName()
	u.checkRestart()
	u.checkServiceUser()
	switch u.kind {
	case "Container":
		u.convertContainer()
	case "Pod":
		u.convertPod()
	case "Kube":
		u.convertKube()
	case "Network":
		u.convertNetwork()
	case "Volume":
		u.convertVolume()
	case "Build":
		u.convertBuild()
	default:
		u.convertPull()
	}
	u.checkOwnStart()
	u.install()
}

// absolute resolves a path against the folder of the Quadlet file.
func (u *unit) absolute(name source.Word) source.Word {
	if path.IsAbs(name.Value) || startsWithSpecifier(name.Value) {
		return name
	}
	folder := path.Dir(u.main.Path)
	whole := path.Join(folder, name.Value)
	if rest := strings.TrimPrefix(name.Value, "./"); whole == folder+"/"+rest {
		return concat(as(name.Slice(0, len(name.Value)-len(rest)), folder+"/"), name.From(len(name.Value)-len(rest)))
	}
	return as(name, whole)
}

func startsWithSpecifier(text string) bool {
	return strings.HasPrefix(text, "%") && !strings.HasPrefix(text, "%%")
}
