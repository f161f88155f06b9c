package systemd

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// ContainerRun is a podman run or docker run command, as far as its words can be known.
type ContainerRun struct {
	// Tool is podman or docker.
	Tool    string
	Options []RunOption
	// Image is empty if a word before it cannot be known. Rest are the words after it.
	Image source.Word
	Rest  []source.Word
}

// RunOption is one option of a ContainerRun. Switches that share a dash, as in -it, are each one.
type RunOption struct {
	Name        string
	Word, Value source.Word
}

// runSwitches are the long options of both tools that take no value.
const runSwitches = " detach disable-content-trust env-host help http-proxy init interactive no-healthcheck no-hostname no-hosts " +
	"oom-kill-disable passwd privileged publish-all quiet read-only read-only-tmpfs replace rm rmi rootfs sig-proxy tls-verify tty " +
	"unsetenv-all use-api-socket "

// ContainerRun returns the command as one that runs a container, or nil.
func (c *Command) ContainerRun() *ContainerRun {
	tool := path.Base(c.Path.Value)
	if tool != "podman" && tool != "docker" || len(c.Argv) < 3 || c.Argv[1].Value != "run" {
		return nil
	}
	run := &ContainerRun{Tool: tool}
	for words := c.Argv[2:]; len(words) > 0; {
		switch word := words[0]; {
		case strings.HasPrefix(word.Value, "-") && word.Value != "--":
			words = run.takeOption(word, words[1:])
		case word.Unknown || word.Value == "" || word.Value == "--":
			return run
		default:
			run.Image, run.Rest = word, words[1:]
			return run
		}
	}
	return run
}

// takeOption returns the words that are left after an option and its value.
func (r *ContainerRun) takeOption(word source.Word, rest []source.Word) []source.Word {
	name, _, joined := strings.Cut(word.Value, "=")
	start := len(name) + 1
	if long, isLong := strings.CutPrefix(name, "--"); !isLong {
		letters := strings.TrimLeft(word.Value[1:], "ditqP")
		for _, letter := range word.Value[1 : len(word.Value)-len(letters)] {
			r.Options = append(r.Options, RunOption{Name: "-" + string(letter), Word: word})
		}
		if letters == "" {
			return rest
		}
		name, joined = "-"+letters[:1], len(letters) > 1
		start = len(word.Value) - len(strings.TrimPrefix(letters[1:], "="))
	} else if !joined && strings.Contains(runSwitches, " "+long+" ") {
		r.Options = append(r.Options, RunOption{Name: name, Word: word})
		return rest
	}
	option := RunOption{Name: name, Word: word}
	if joined {
		option.Value = word.Slice(start, len(word.Value))
	} else if len(rest) > 0 {
		option.Value, rest = rest[0], rest[1:]
	}
	r.Options = append(r.Options, option)
	return rest
}

// Switch returns the option that turns on a switch with one of the names, or nil.
func (r *ContainerRun) Switch(names ...string) *RunOption {
	for i, option := range r.Options {
		if slices.Contains(names, option.Name) && option.Value.Value != "false" && !strings.HasSuffix(option.Word.Value, "=false") {
			return &r.Options[i]
		}
	}
	return nil
}
