package shell

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// ContainerRun is a podman run or docker run command, as far as its words can be known.
type ContainerRun struct {
	// Tool is podman, docker or nerdctl.
	Tool    string
	Options []Option
	// Image is empty if it, or a word before it, cannot be known. Rest are the words after it.
	Image source.Word
	Rest  []source.Word

	// unread are the words from the first that cannot be known.
	unread []source.Word
}

// ParseContainerRun returns a command line as one that runs a container, or nil.
func ParseContainerRun(argv []source.Word) *ContainerRun {
	if len(argv) == 0 || !Has(argv[0].Value, Container) {
		return nil
	}
	_, words := lookUp(argv[0].Value).leadingOptions(argv[1:])
	if len(words) > 0 && words[0].Value == "container" {
		words = words[1:]
	}
	if len(words) < 2 || words[0].Value != "run" {
		return nil
	}
	run := &ContainerRun{Tool: baseName(argv[0].Value)}
	run.read(words[1:])
	return run
}

func (r *ContainerRun) read(words []source.Word) {
	takesValue := func(option string) bool { return !lists.Get("run-switches").Has(option) }
	for len(words) > 0 && isOption(words[0].Value) {
		r.Options, words = takeOption(r.Options, words, takesValue)
	}
	if len(words) > 0 && words[0].Value == "--" {
		words = words[1:]
	}
	r.unread = nil
	if len(words) == 0 || words[0].Unknown || words[0].Value == "" {
		r.unread = words
		return
	}
	r.Image, r.Rest = words[0], words[1:]
}

// GuessImage reads on past what cannot be known. It takes a lone variable for
// options, and a word that is known in part for the image.
func (r *ContainerRun) GuessImage() {
	for len(r.unread) > 0 && isGap(r.unread[0]) {
		r.read(r.unread[1:])
	}
	if len(r.unread) > 0 {
		r.Image, r.Rest = r.unread[0], r.unread[1:]
	}
}

// Switch returns the option that turns on a switch with one of the names, or nil.
func (r *ContainerRun) Switch(names ...string) *Option {
	for i, option := range r.Options {
		if slices.Contains(names, option.Name) && option.Value.Value != "false" {
			return &r.Options[i]
		}
	}
	return nil
}

// Mount is a path of the host as a container sees it.
type Mount struct{ Host, Container string }

// Mounts returns what --volume and --mount say, where that can be known.
func (r *ContainerRun) Mounts() (mounts []Mount) {
	for _, option := range r.Options {
		switch option.Name {
		case "-v", "--volume":
			parts := strings.Split(option.Value.Value, ":")
			if len(parts) > 1 && !option.Value.Unknown {
				mounts = append(mounts, Mount{parts[0], parts[1]})
			}
		case "--mount":
			mounts = append(mounts, bindMount(option.Value.Value))
		}
	}
	return mounts
}

func bindMount(settings string) (m Mount) {
	for setting := range strings.SplitSeq(settings, ",") {
		key, value, _ := strings.Cut(setting, "=")
		switch key {
		case "source", "src":
			m.Host = value
		case "target", "destination", "dst":
			m.Container = value
		}
	}
	return m
}
