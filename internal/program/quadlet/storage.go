package quadlet

import (
	"encoding/csv"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/text/source"
)

// volumes adds the option for each Volume=.
func (c *command) volumes() {
	for _, volume := range c.each("Volume") {
		origin, rest, hasOrigin := volume.Cut(":")
		if hasOrigin && origin.Value != "" {
			origin = c.storage(volume.with(origin), false)
		}
		switch {
		case !hasOrigin:
		case origin.Value == "":
			volume.Word, _, _ = rest.Cut(":")
		default:
			volume.Word = concat(origin, volume.From(len(volume.Value)-len(rest.Value)-1))
		}
		c.option("-v", volume)
	}
}

// storage resolves the source of a volume or a mount, and makes the service wait for it.
func (u *unit) storage(origin value, takesImages bool) source.Word {
	if strings.HasPrefix(origin.Value, ".") {
		origin.Word = u.absolute(origin.Word)
	}
	switch kind := kindOfName(origin.Value); {
	case strings.HasPrefix(origin.Value, "/"):
		u.requireMount(origin.Value)
	case kind == "Volume", kind == "Image" && takesImages, kind == "Artifact" && keys().Key(kind).Versions.Has(u.version):
		return u.require(origin, "Requires").resourceFor(origin)
	case kind == "":
		u.checkBareVolume(origin.Word)
	}
	return origin.Word
}

func (u *unit) requireMount(folder string) {
	word := own(folder)
	if u.writes(escapesMountPaths) {
		word = u.escaped(word)
	}
	u.service.add("Unit", "RequiresMountsFor", word)
}

// mounts adds the option for each Mount=.
func (c *command) mounts() {
	for _, mount := range c.words("Mount", asCommand) {
		c.option("--mount", mount.with(c.mount(mount)))
	}
}

func (u *unit) mount(mount value) source.Word {
	fields, isCSV := csvFields(mount.Word)
	if !isCSV {
		u.refuse(mount.Span(), "Mount= is not a list of fields with commas between them", "remove the stray quote")
		return mount.Word
	}
	kind := as(mount.Slice(0, 0), "type=volume")
	isType := func(w source.Word) bool {
		return strings.HasPrefix(w.Value, "type=") && strings.Count(w.Value, "=") == 1
	}
	if i := slices.IndexFunc(fields, isType); i >= 0 {
		kind = fields[i]
		fields = slices.Delete(fields, i, i+1)
	} else if !u.does(defaultsMountType) {
		u.refuse(mount.Span(), say.Quote(mount.Value)+" has no type=, which Mount= needs", "write type=bind,source=PATH,destination=PATH")
		return mount.Word
	}
	name := strings.TrimPrefix(kind.Value, "type=")
	if !lists.Get("mount-types").Has(name) || name == "image" && !u.writes(mountsImages) ||
		name == "artifact" && !keys().Key("Artifact").Versions.Has(u.version) {
		return mount.Word
	}
	u.resolveSource(mount, fields, name == "volume")
	fields = slices.Insert(fields, 0, kind)
	for i, field := range fields {
		fields[i] = as(field, csvField(field.Value))
	}
	return join(fields, ",")
}

// resolveSource rewrites the last field of a mount that names its source.
func (u *unit) resolveSource(mount value, fields []source.Word, isVolume bool) {
	for i, field := range slices.Backward(fields) {
		name, origin, _ := field.Cut("=")
		if name.Value != "source" && name.Value != "src" {
			continue
		}
		if origin.Value == "" {
			u.refuse(field.Span(), "the source of Mount= is empty", "write source=PATH")
			return
		}
		fields[i] = concat(as(name, "source"), field.Slice(len(name.Value), len(name.Value)+1), u.storage(mount.with(origin), true))
		return
	}
	switch {
	case !isVolume:
		u.refuse(mount.Span(), say.Quote(mount.Value)+" has no source=, which Mount= needs", "add source=")
	case !u.does(takesAnonymousMounts):
		u.refuse(mount.Span(), say.Quote(mount.Value)+" has no source=, which Mount= needs", "add source=, or write Volume=PATH")
	}
}

func csvFields(line source.Word) (fields []source.Word, isCSV bool) {
	records, err := csv.NewReader(strings.NewReader(line.Value)).ReadAll()
	if err != nil || len(records) != 1 {
		return nil, false
	}
	isPlain := strings.Join(records[0], ",") == line.Value
	at := 0
	for _, field := range records[0] {
		if isPlain {
			fields = append(fields, line.Slice(at, at+len(field)))
		} else {
			fields = append(fields, as(line, field))
		}
		at += len(field) + 1
	}
	return fields, true
}

func csvField(field string) string {
	var line strings.Builder
	// A strings.Builder does not fail.
	_ = csv.NewWriter(&line).WriteAll([][]string{{field}})
	return strings.TrimSuffix(line.String(), "\n")
}

func (u *unit) convertVolume() {
	name := u.resourceName("VolumeName")
	c := u.podman("volume", "create", "--ignore")
	driver := u.get("Driver")
	c.option("--driver", driver)
	if image := u.get("Image"); driver.Value != "image" {
		c.deviceOptions()
	} else if image.isSet() {
		c.option("--opt", u.image(image).after("image="))
	} else {
		u.lacks("Image", driver.Span(), "Driver=image needs an Image= key", "add Image=")
	}
	c.plain(eachPair)
	c.podmanArgs().word(name).into("ExecStart")
	u.runsOnce()
	if !u.refused {
		u.resource = name
	}
}

// deviceOptions adds what the local driver mounts, and how.
func (c *command) deviceOptions() {
	c.option("--uid", c.get("UID"))
	c.option("--gid", c.get("GID"))
	if copies := c.get("Copy"); copies.isSet() && c.boolean(copies) {
		c.flag(copies, "--opt", "copy")
	} else if copies.isSet() {
		c.flag(copies, "--opt", "nocopy")
	}
	device, kind, options := c.get("Device"), c.get("Type"), c.get("Options")
	if device.Value != "" {
		c.option("--opt", device.after("device="))
	}
	if kind.Value != "" {
		c.option("--opt", kind.after("type="))
	}
	if kind.Value == "bind" && c.writes(requiresBoundDevice) {
		c.requireMount(device.Value)
	}
	switch {
	case device.Value != "":
	case kind.Value != "":
		c.lacks("Device", kind.key.Span(), "Type= cannot be used without Device=", "add Device=")
	case options.Value != "" && !c.does(takesOptionsAlone):
		c.lacks("Device", options.key.Span(), "Options= cannot be used without Device=", "add Device=, or pass --opt in PodmanArgs=")
	}

	var all []value
	if user := c.get("User"); user.isSet() {
		all = append(all, user.with(c.number(user)).after("uid="))
	}
	if group := c.get("Group"); group.isSet() {
		all = append(all, group.with(c.number(group)).after("gid="))
	}
	if options.Value != "" {
		all = append(all, options)
	}
	if len(all) > 0 {
		c.option("--opt", commaList(all).after("o="))
	}
}

// commaList joins values, of which there is at least one.
func commaList(values []value) value {
	words := make([]source.Word, len(values))
	for i, v := range values {
		words[i] = v.Word
	}
	return values[0].with(join(words, ","))
}
