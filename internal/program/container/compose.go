package container

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Compose is a command that brings up the services of a Compose file.
type Compose struct {
	Tool Tool
	// Files are as --file gives them. With none, the file is one of ComposeNames in the working folder.
	Files []source.Word
}

// ComposeNames are the files that Compose looks for, in its order.
func ComposeNames() []string {
	return []string{"compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"}
}

// ParseCompose returns a command line as one that starts all the services of a project, or nil.
func ParseCompose(argv []source.Word) *Compose {
	if len(argv) < 2 {
		return nil
	}
	argv = shell.Unwrap(argv).Argv
	tool, isPlugin := strings.CutSuffix(path.Base(argv[0].Value), "-compose")
	words := argv[1:]
	if !isPlugin && len(words) > 0 && words[0].Value == "compose" {
		isPlugin, words = true, words[1:]
	}
	up := slices.IndexFunc(words, func(word source.Word) bool { return word.Value == "up" })
	isService := func(word source.Word) bool { return !strings.HasPrefix(word.Value, "-") }
	if !isPlugin || Tool(tool) != Podman && Tool(tool) != Docker || up < 0 || slices.ContainsFunc(words[up+1:], isService) {
		return nil
	}
	c := &Compose{Tool: Tool(tool)}
	for i, word := range words[:up] {
		switch name, value, _ := word.Cut("="); {
		case word.Unknown || name.Value == "--project-directory":
			return nil
		case name.Value != "-f" && name.Value != "--file":
		case value.Value != "":
			c.Files = append(c.Files, value)
		default:
			c.Files = append(c.Files, words[i+1])
		}
	}
	return c
}

// Services returns each service of a file in a folder as the run command that it amounts to, as far as
// its ports, mounts and confinement go. Compose has its own syntax, so those commands are not judged.
func (c *Compose) Services(file *source.Text, folder string) (services []*Command) {
	documents, err := source.ParseYAML(file)
	if err != nil || len(documents) != 1 {
		return nil
	}
	for _, service := range documents[0].Get("services").Entries() {
		// A profile may be off, and what is inherited is not followed.
		if service.Value.Get("profiles") == nil && service.Value.Get("extends") == nil {
			services = append(services, c.service(service, folder))
		}
	}
	return services
}

func (c *Compose) service(field source.Field, folder string) *Command {
	name, settings := field.Key.Word(), field.Value
	run := &Command{Tool: c.Tool, Program: name, Verb: "run", path: string(c.Tool) + " run", Composed: true}
	add := func(option string, value source.Word) {
		run.Options = append(run.Options, Option{Name: option, Written: option, Word: value, Value: value, hasValue: true})
	}
	add("--detach", name.Span().As("true"))
	for _, pair := range [...][2]string{
		{"container_name", "--name"}, {"privileged", "--privileged"}, {"pid", "--pid"}, {"ipc", "--ipc"},
		{"security_opt", "--security-opt"}, {"ports", "--publish"}, {"network_mode", "--network"}, {"volumes", "--volume"},
	} {
		key, option := pair[0], pair[1]
		values := settings.Get(key).List()
		if single := settings.Get(key); single.IsSet() && values == nil {
			values = []*source.Node{single}
		}
		for _, value := range values {
			switch {
			case value.Is(source.Map) && key == "volumes":
				add("--mount", longVolume(value, folder))
			case value.Is(source.Map) || value.Is(source.List):
			case key == "volumes":
				add(option, inFolder(value.Word(), folder))
			default:
				add(option, value.Word())
			}
		}
	}
	return run
}

// inFolder puts the folder of the Compose file before a path that starts with "./".
func inFolder(word source.Word, folder string) source.Word {
	if !strings.HasPrefix(word.Value, "./") {
		return word
	}
	var b source.WordBuilder
	b.Add(word.At(0).As(folder))
	b.Add(word.Slice(1, len(word.Value)))
	return b.Take()
}

// longVolume spells a volume that is written as a map in the syntax of --mount.
func longVolume(volume *source.Node, folder string) source.Word {
	var b source.WordBuilder
	separator := ""
	for _, key := range [...]string{"type", "source", "target"} {
		if value := volume.Get(key); value.Is(source.String) {
			b.Add(value.Span().As(separator + key + "="))
			b.Add(inFolder(value.Word(), folder))
			separator = ","
		}
	}
	if label := volume.Get("bind", "selinux"); label.Is(source.String) {
		b.Add(label.Span().As(","))
		b.Add(label.Word())
	}
	return b.Take()
}
