package quadlet

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// convertPull converts a .image or a .artifact file, in each of which a key has the name of the section.
func (u *unit) convertPull() {
	name := u.get(u.kind)
	if name.Value == "" {
		u.lacksRequired(u.kind)
	}
	c := u.podman(strings.ToLower(u.kind), "pull")
	c.plain(lastValue, onOrOff)
	c.podmanArgs().values(name).into("ExecStart")
	u.runsOnce()
	if tag := u.get("ImageTag"); tag.Value != "" {
		name = tag
	}
	if !u.refused {
		u.resource = name.Word
	}
}

func (u *unit) convertBuild() {
	if len(u.each("ImageTag")) == 0 {
		u.lacksRequired("ImageTag")
	}
	c := u.podman("build")
	if pull := u.get("Pull"); pull.Value != "" {
		c.values(pull.after("--pull="))
	}
	c.plain(lastValue, onOrOff, eachValue, eachPair)
	c.networks()
	c.option("--secret", u.words("Secret", asCommand)...)
	c.volumes()

	file := u.get("File")
	context := u.buildContext(file)
	c.optionIfGiven("--file", "File")
	c.podmanArgs()
	var folder string
	if e := u.service.last("Service", "WorkingDirectory"); e != nil {
		folder = u.unquoted(e.value, "WorkingDirectory").Value
	}
	switch {
	case context.Value != "":
		c.word(context)
	case path.IsAbs(file.Value), isURL(file.Value), startsWithSpecifier(file.Value) && u.does(takesSpecifierFile):
	case folder != "":
		c.fixed(folder)
	case file.Value == "":
		u.lacks("File", source.Span{}, "[Build] has neither File= nor SetWorkingDirectory=", "add File= with an absolute path")
	default:
		u.lacks("SetWorkingDirectory", file.Span(), "File= is not an absolute path, and nothing sets the working directory",
			"add SetWorkingDirectory=unit, or write an absolute path")
	}
	c.into("ExecStart")
	u.runsOnce()
}

// buildContext sets the working directory, and returns the path or URL that SetWorkingDirectory= gives in its place.
func (u *unit) buildContext(file value) (context source.Word) {
	setting := u.get("SetWorkingDirectory")
	switch choice := strings.ToLower(setting.Value); {
	case choice == "":
	case choice == "yaml":
		u.refuse(setting.Span(), "SetWorkingDirectory=yaml is only for a .kube file", "write file or unit, or a path")
	case choice == "file" && !file.isSet():
		u.lacks("File", setting.Span(), "SetWorkingDirectory=file needs a File= key", "add File=")
		u.isPartial = true
	case choice == "file" && file.Value == "":
	case choice == "file":
		u.workBeside(u.absolute(file.Word).Value)
	case choice == "unit":
		u.workBeside(u.main.Path)
	case path.IsAbs(setting.Value) || isURL(setting.Value) || u.workBeside(u.main.Path):
		return setting.Word
	}
	return context
}

// workBeside makes the folder of a file the working directory, and reports whether the user left that open.
func (u *unit) workBeside(file string) bool {
	if u.getIn("Service", "WorkingDirectory").Value != "" {
		return false
	}
	u.service.add("Service", "WorkingDirectory", own(path.Dir(file)))
	return true
}

// isURL is Quadlet's own loose test.
func isURL(text string) bool {
	_, repository, _ := strings.Cut(text, "github.com/")
	return strings.HasPrefix(text, "http") || strings.HasPrefix(text, "git://") || repository != ""
}
