package quadlet

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// isAbsent reports whether no file has the name, whatever a template fills in.
func (r *run) isAbsent(name string) bool {
	return r.byName[name] == nil && !r.hasUnknownName && !template.Holds(name)
}

// refer returns the Quadlet file that a value names. For one that is absent it returns a stand-in with the default names.
func (u *unit) refer(name value) *unit {
	if other := u.byName[name.Value]; other != nil {
		if !other.main.isRead() || other.isPartial {
			other.guessResource()
		}
		return other
	}
	if u.isAbsent(name.Value) {
		f := u.suspect(Absent, name.Span(), name.setting()+" names the Quadlet file "+say.Quote(name.Value), Refusal,
			"deliver it beside this file, or correct the name")
		f.Outcome, f.Subject = fault.Fails, name.Value
		if lists.Get("dependencies").Has(name.key.Value) {
			// Older versions left it to systemd, which ignores it.
			f.Age = fault.Varies
		}
		u.refused = u.refused || u.Complete
	}
	standIn := &unit{run: u.run, name: name.Value, kind: kindOfName(name.Value)}
	standIn.chooseNames()
	standIn.guessResource()
	return standIn
}

// guessResource is for a file that cannot be read.
func (u *unit) guessResource() {
	if u.resource.Value == "" {
		u.resource = own("systemd-" + u.stem())
		u.resource.Unknown = true
	}
}

// serviceFor returns the name of the unit's service, in place of a value that names its file.
func (u *unit) serviceFor(name value) source.Word {
	if u.main == nil {
		// That it is absent is the value's own fault, or none.
		return own(u.serviceFile())
	}
	return as(name.Word, u.serviceFile())
}

// resourceFor is serviceFor for podman's name of what the service makes.
func (u *unit) resourceFor(name value) source.Word {
	if u.resource.Unknown {
		// A guess lies in no file, and so gets no finding. An unknown word would hide the rest of its command too.
		return own(u.resource.Value)
	}
	return as(name.Word, u.resource.Value)
}

// require makes the service need that of another file, and returns that file.
func (u *unit) require(name value, key string) *unit {
	other := u.refer(name)
	u.service.add("Unit", key, other.serviceFor(name))
	u.service.add("Unit", "After", other.serviceFor(name))
	return other
}

// image resolves the name of a .image or .build file.
func (u *unit) image(name value) value {
	if kind := kindOfName(name.Value); kind != "Image" && kind != "Build" {
		return name
	}
	other := u.require(name, "Requires")
	// Without a name for the image the command is nonsense, which is the other file's fault.
	u.isPartial = u.isPartial || other.resource.Value == ""
	return name.with(other.resourceFor(name))
}

// checkEnding looks at a name that is no Quadlet file's, for one that is but for a slip in its ending.
func (u *unit) checkEnding(name source.Word, ending string) {
	written := path.Ext(name.Value)
	if meant := strings.TrimSuffix(name.Value, written) + ending; u.byName[meant] != nil && spelling.IsTypo(written, ending) {
		u.suspect(check.BadValue, name.Span(), "Quadlet does not take "+say.Quote(name.Value)+" for the name of a file",
			"podman gets it as a name, and the file is not used", say.DidYouMean(meant))
	}
}

// checkBareVolume looks at the name of a volume, for that of a .volume file which makes another.
func (u *unit) checkBareVolume(name source.Word) {
	u.checkEnding(name, ".volume")
	file := u.byName[name.Value+".volume"]
	if file == nil || file.resource.Unknown || file.resource.Value == "" || file.resource.Value == name.Value {
		return
	}
	f := u.suspect(check.BadValue, name.Span(), say.Quote(name.Value)+" is not the volume of "+say.Value(file.name)+", which is "+
		say.Quote(file.resource.Value), "podman makes another, without that file's settings",
		"write "+say.Value(file.name)+" and move any data over, or give that file VolumeName="+say.Value(name.Value))
	if !slices.ContainsFunc(file.input.entries(file.kind), func(e entry) bool { return e.key.Value != "Label" }) {
		f.Outcome = fault.Harmless
	}
}

// networks adds the option for each Network=.
func (c *command) networks() {
	for _, network := range c.each("Network") {
		name, options, hasOptions := network.Cut(":")
		kind := kindOfName(name.Value)
		switch {
		case kind == "":
			c.checkEnding(name, ".network")
		case strings.Contains(name.Value, ".network "):
			c.suspect(check.BadValue, name.Span(), "Network= takes all of "+say.Quote(name.Value)+" as the name of one file", Refusal,
				"write one Network= line for each").Outcome = fault.Fails
		case kind == "Container" && !c.does(joinsContainers):
			c.suspect(check.BadValue, name.Span(), "Quadlet takes "+say.Quote(name.Value)+" for the name of a network",
				"podman finds no such network", "write container:NAME"+joinsContainers.upgradeHint()).Outcome = fault.Fails
		case kind == "Container" || kind == "Network":
			network.Word = c.network(network.with(name), hasOptions)
			if hasOptions {
				network.Word = concat(network.Word, prefixed(":", options))
			}
		}
		c.option("--network", network)
	}
}

func (u *unit) network(name value, hasOptions bool) source.Word {
	other := u.require(name, "Requires")
	resource := other.resourceFor(name)
	if other.kind == "Network" {
		// It has no name if it was refused.
		u.refused = u.refused || resource.Value == ""
		return resource
	}
	if resource.Value == "" {
		u.refuse(name.Span(), "Quadlet cannot work out the name of the container of "+say.Quote(name.Value),
			"give that file a ContainerName= with no specifier but %N")
	}
	if hasOptions {
		u.refuse(name.Span(), "the network of another container takes no options", "remove all from the colon on")
	}
	return prefixed("container:", resource)
}
