package container

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Mount is a value of --volume or --mount.
type Mount struct {
	// Word is the whole value, and Source the path on the host or the name of a volume.
	Word, Source, Target source.Word
	// Option is the one that it is a value of, as that is written.
	Option string
	// Bind is set for a path of the host. Makes is set if the program creates one that is missing.
	Bind, Makes bool
	ReadOnly    bool
	// Overlay is set for podman's O, which needs no label.
	Overlay bool
	// Propagates is set if what is later mounted on the source shows in the container too.
	Propagates bool
	// Relabel is the option that gives the source a container's SELinux label, and Private is set if only this one's.
	Relabel source.Word
	Private bool
	// Long is set for the syntax of --mount.
	Long bool
}

// Mounts returns those of a container or a pod, in order.
func (c *Command) Mounts() (mounts []Mount) {
	for _, o := range c.Options {
		var m Mount
		switch {
		case o.hasValue && o.Name == "--volume":
			m = volume(o.Value)
			m.Makes = c.Tool != Podman || c.Composed
		case o.hasValue && o.Name == "--mount":
			m = longMount(o.Value)
		default:
			continue
		}
		m.Option = o.Written
		mounts = append(mounts, m)
	}
	return mounts
}

func volume(word source.Word) Mount {
	parts := split(word, ":")
	if len(parts) == 1 {
		return Mount{Word: word, Target: word}
	}
	m := Mount{Word: word, Source: parts[0], Target: parts[1], Bind: strings.IndexAny(word.Value, "/.") == 0}
	if len(parts) > 2 {
		for _, option := range split(parts[2], ",") {
			m.set(option)
		}
	}
	return m
}

func longMount(word source.Word) Mount {
	m := Mount{Word: word, Long: true}
	for _, setting := range split(word, ",") {
		key, value, _ := setting.Cut("=")
		switch key.Value {
		case "type":
			m.Bind = value.Value == "bind"
		case "source", "src":
			m.Source = value
		case "target", "destination", "dest", "dst":
			m.Target = value
		default:
			m.set(setting)
		}
	}
	return m
}

func (m *Mount) set(option source.Word) {
	switch option.Value {
	case "ro", "readonly", "ro=true", "readonly=true":
		m.ReadOnly = true
	case "z", "relabel=shared":
		m.Relabel = option
	case "Z", "relabel=private":
		m.Relabel, m.Private = option, true
	case "O":
		m.Overlay = true
	case "bind-create-src":
		m.Makes = true
	}
	switch strings.TrimPrefix(option.Value, "bind-propagation=") {
	case "shared", "rshared", "slave", "rslave":
		m.Propagates = true
	}
}

func (k *checker) checkMounts() {
	byTarget := map[string]Mount{}
	for _, m := range k.Mounts() {
		before := len(k.faults)
		switch {
		case !IsPlain(m.Word):
			continue
		case m.Long:
			k.checkLongMount(m)
		default:
			k.checkVolume(m)
		}
		inside := path.Clean(m.Target.Value)
		other := byTarget[inside]
		byTarget[inside] = m
		differs := m.Source.Value != "" && other.Source.Value != "" && path.Clean(other.Source.Value) != path.Clean(m.Source.Value)
		switch {
		case len(k.faults) > before:
		case !path.IsAbs(inside):
			k.refuses(BadValue, m.Word, "the path in the container, "+say.Quote(m.Target.Value)+", is not absolute",
				"must be an absolute path", "write SOURCE:/PATH[:OPTIONS], or target=/PATH in a mount")
		case gluedOptions(m.Target.Value) > 0:
			k.reportGlued(m)
		case differs:
			message := "both " + say.Quote(other.Source.Value) + " and " + say.Quote(m.Source.Value) + " are at " + say.Quote(inside)
			k.refuses(BadValue, m.Target, message, "duplicate mount destination", "remove one, or mount it elsewhere")
		}
	}
}

func (k *checker) checkVolume(m Mount) {
	parts := split(m.Word, ":")
	switch {
	case len(parts) > 3:
		options := strings.ReplaceAll(strings.SplitN(m.Word.Value, ":", 3)[2], ":", ",")
		k.refuses(BadValue, m.Word, "the volume "+say.Quote(m.Word.Value)+" has more than three parts", "incorrect volume format",
			"put commas between its options, as in "+say.Quote(options))
	case len(parts) > 1 && !m.Bind && !isName(m.Source.Value):
		k.refuses(BadValue, m.Word, say.Quote(m.Source.Value)+" is neither an absolute path nor the name of a volume",
			"names must match [a-zA-Z0-9][a-zA-Z0-9_.-]*", "write the whole path, from /").Doubt = doubtIf(m.Word.Value[0] == '~')
	case len(parts) == 1 && strings.Contains(m.Word.Value, " /"):
		k.misreads(m.Word, "the volume "+say.Quote(m.Word.Value)+" has a space in place of a colon",
			"all of it is taken for a path in the container, which gets an empty volume", "write SOURCE:/PATH")
	case strings.HasSuffix(m.Source.Value, " "):
		k.misreads(m.Source, "the source "+say.Quote(m.Source.Value)+" ends in a space", "that is a part of its name", "remove it")
	case len(parts) == 3 && parts[2].Value != "":
		k.checkVolumeOptions(split(parts[2], ","))
	}
}

func doubtIf(isUnsure bool) fault.Doubt {
	if isUnsure {
		return fault.Unsure
	}
	return fault.Sure
}

func (k *checker) checkVolumeOptions(options []source.Word) {
	known := lists.Get("podman.volume-options")
	if k.Tool == Docker {
		known = lists.Get("docker.volume-options")
	}
	groups := slices.Collect(known.All())
	seen := map[int]string{}
	for _, option := range options {
		name, _, _ := strings.Cut(option.Value, "=")
		group := slices.IndexFunc(groups, func(group string) bool { return slices.Contains(strings.Split(group, "|"), name) })
		switch {
		case group < 0:
			names := strings.FieldsFunc(string(known), func(r rune) bool { return r == ' ' || r == '|' })
			k.refuses(BadValue, option, say.Quote(option.Value)+" is not an option of a volume", "invalid option type",
				say.Choose(name, names))
		case seen[group] != "":
			k.refuses(BadValue, option, "the volume has both "+seen[group]+" and "+name, "can only specify 1", "keep one of them")
		default:
			seen[group] = name
		}
	}
}

func (k *checker) checkLongMount(m Mount) {
	keys, types := lists.Get("podman.mount-keys"), lists.Get("podman.mount-types")
	if k.Tool == Docker {
		keys, types = lists.Get("docker.mount-keys"), lists.Get("docker.mount-types")
	}
	for _, setting := range split(m.Word, ",") {
		switch key, value, _ := setting.Cut("="); {
		case !keys.HasFold(key.Value):
			hint := say.Nearest(key.Value, keys.All(), "write type=bind,source=/PATH,target=/PATH")
			k.refuses(BadValue, setting, say.Quote(key.Value)+" is not an option of a mount", "invalid mount option", hint)
			return
		case key.Value == "type" && !types.HasFold(value.Value):
			k.refuses(BadValue, setting, say.Quote(value.Value)+" is not a type of mount", "invalid filesystem type",
				choose(value.Value, types))
			return
		case setting.Value == "type=volume" && path.IsAbs(m.Source.Value):
			k.refuses(BadValue, m.Source, "the source of a volume is its name, and "+say.Quote(m.Source.Value)+" is a path",
				"names must match", "write type=bind").Doubt = fault.Unsure
		case key.Value == "relabel" && value.Value != "private" && value.Value != "shared":
			k.refuses(BadValue, setting, say.Quote(value.Value)+" is not a way to relabel a mount", "invalid mount option",
				"write relabel=private or relabel=shared")
		case key.Value == "bind-propagation" && !lists.Get("propagations").HasFold(value.Value):
			k.refuses(BadValue, setting, say.Quote(value.Value)+" is not a propagation of a mount", "",
				choose(value.Value, lists.Get("propagations")))
		}
	}
}

// gluedOptions returns where a path ends in what was meant as options of its mount, or else -1.
func gluedOptions(target string) int {
	const separators = ":,; "
	start := strings.IndexAny(target, separators)
	if start < 0 {
		return -1
	}
	options := strings.FieldsFunc(target[start:], func(c rune) bool { return strings.ContainsRune(separators, c) })
	isOther := func(option string) bool {
		name, _, _ := strings.Cut(option, "=")
		return !strings.EqualFold(name, "z") && !lists.Get("podman.tmpfs-options").Has(name)
	}
	if len(options) == 0 || slices.ContainsFunc(options, isOther) {
		return -1
	}
	return start
}

func (k *checker) reportGlued(m Mount) {
	options := m.Target.From(gluedOptions(m.Target.Value))
	hint := "put a colon between the path and its options"
	if m.Long {
		hint = "give each option a field of its own, as in ,ro=true or ,relabel=private"
	}
	k.misreads(options, say.Quote(options.Value)+" is a part of the path in the container, "+say.Quote(m.Target.Value),
		"the mount is at a path that nothing uses, and lacks those options", hint)
}

func (k *checker) checkTmpfs(o Option) {
	target, options, _ := o.Value.Cut(":")
	switch {
	case !path.IsAbs(target.Value):
		k.refusesValue(o, o.Value, "write /PATH[:OPTION,OPTION]")
	case gluedOptions(target.Value) > 0:
		k.reportGlued(Mount{Target: target})
	case strings.Contains(target.Value, " /") || strings.Contains(target.Value, ",/"):
		k.misreads(target, o.shown()+" takes all of "+say.Quote(target.Value)+" as one path", "neither folder gets a tmpfs",
			"give it once for each path")
	case k.Tool == Podman && options.Value != "":
		known := lists.Get("podman.tmpfs-options")
		for _, option := range split(options, ",") {
			if name, _, _ := strings.Cut(option.Value, "="); !known.Has(name) {
				k.refuses(BadValue, option, say.Quote(option.Value)+" is not an option that podman takes for a tmpfs",
					"unknown mount option", say.Nearest(name, known.All(), "remove it; U gives the folder to the container's user"))
				return
			}
		}
	}
}

// checkNewVolume looks for a device that the local driver cannot mount as it is told to.
func (k *checker) checkNewVolume() {
	given := map[string]source.Word{}
	for _, option := range k.Values("--opt") {
		if !IsPlain(option) {
			return
		}
		key, value, _ := option.Cut("=")
		given[key.Value] = value
	}
	device, kind := given["device"], given["type"].Value
	// A file with an extension may be a disk's image.
	isFolder := path.IsAbs(device.Value) && !strings.HasPrefix(device.Value, "/dev/") && path.Ext(device.Value) == ""
	binds := slices.ContainsFunc(strings.Split(given["o"].Value, ","), func(o string) bool { return o == "bind" || o == "rbind" })
	switch driver := k.Value("--driver").Value; {
	case !k.Whole() || device.Value == "" || driver != "" && driver != "local" || binds:
	case (kind == "nfs" || kind == "nfs4") && !strings.Contains(device.Value, ":"),
		kind == "cifs" && !strings.HasPrefix(device.Value, "//"):
		k.misreads(device, "the volume's device "+say.Quote(device.Value)+" is not in the form that "+kind+" takes",
			"each container that uses it fails to mount it", "write HOST:/PATH for nfs, and //HOST/SHARE for cifs")
	case isFolder && (kind == "" || kind == "none"):
		k.misreads(device, "the volume's device "+say.Quote(device.Value)+" seems to be a folder, and nothing asks for a bind mount",
			`each container that uses it fails, as mount finds "not a block device"`, "add the type bind, or the option bind")
	}
}
