package container

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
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
		}
	}
}

func choose(written string, choices table.Words) string {
	return say.Choose(written, slices.Collect(choices.All()))
}
