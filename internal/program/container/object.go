package container

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/imageref"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Kind is a kind of thing that one command makes and another needs.
type Kind string

// The kinds. Volumes are not among them, since one is made when it is first used.
const (
	Container Kind = "container"
	Pod       Kind = "pod"
	Network   Kind = "network"
	Image     Kind = "image"
)

// Object is a container, pod, network or local image, where a command names it.
type Object struct {
	Kind Kind
	source.Word
}

// Key returns a name that is the same for each spelling of one object.
func (o Object) Key() string {
	if o.Kind != Image {
		return o.Value
	}
	ref := imageref.Parse(strings.TrimPrefix(o.Value, "localhost/"))
	return path.Join(ref.Host, ref.Path) + strings.TrimSuffix(ref.Version, ":latest")
}

// Name returns that of the container or pod which the command makes. It has no place if there is none.
func (c *Command) Name() source.Word {
	if c.Verb == "pod create" && len(c.Operands) > 0 {
		return c.Operands[0]
	}
	return c.Value("--name")
}

// Pod returns the name of the container's pod, or the file that has its ID. It is empty if there is none.
func (c *Command) Pod() string {
	return strings.TrimPrefix(c.Value("--pod").Value, "new:") + c.Value("--pod-id-file").Value
}

// Makes returns what the command creates, under names that may not be known.
func (c *Command) Makes() []Object {
	switch c.Verb {
	case "run", "create":
		made := objects(Container, c.Values("--name"))
		if pod := c.Value("--pod"); strings.HasPrefix(pod.Value, "new:") {
			made = append(made, Object{Pod, pod.Slice(len("new:"), len(pod.Value))})
		}
		return made
	case "pod create":
		return append(objects(Pod, []source.Word{c.Name()}), objects(Container, c.Values("--infra-name"))...)
	case "network create":
		return objects(Network, c.Operands)
	case "build", "buildx build":
		return objects(Image, c.Values("--tag", "--manifest"))
	case "tag", "commit", "import":
		return objects(Image, c.Arguments())
	case "rename":
		return objects(Container, c.Arguments())
	}
	return nil
}

// MakesUnnamed reports whether the command may create an object of a kind under a name that is not seen.
func (c *Command) MakesUnnamed(kind Kind) bool {
	if c.Composed {
		return true
	}
	switch c.Verb {
	case "", "kube play", "compose", "container runlabel", "runlabel", "restore", "quadlet install":
		return true
	case "load":
		return kind == Image
	case "run", "create":
		if !c.Whole() && kind == Container && c.Option("--name") == nil {
			return true
		}
	case "pod create", "network create", "build", "buildx build", "tag":
		if !c.Whole() {
			return true
		}
	}
	return slices.ContainsFunc(c.Makes(), func(o Object) bool { return o.Kind == kind && !IsPlain(o.Word) })
}

// Needs returns what must exist for the command to succeed.
func (c *Command) Needs() []Object {
	if c.Switch("--ignore") != nil || c.lost || c.Composed {
		return nil
	}
	switch c.Verb {
	case "run", "create", "pod create":
		return c.needsToCreate()
	case "exec", "attach":
		if c.Option("--latest", "--cidfile") == nil {
			return objects(Container, c.Operands[:min(1, len(c.Operands))])
		}
	case "start", "restart", "stop", "kill", "wait", "logs", "pause", "unpause", "healthcheck run":
		return objects(Container, c.Operands)
	case "pod start", "pod restart", "pod stop", "pod kill":
		return objects(Pod, c.Operands)
	case "cp":
		var names []source.Word
		for _, operand := range c.Operands {
			if name, _, _ := operand.Cut(":"); name.Value != operand.Value && isName(name.Value) {
				names = append(names, name)
			}
		}
		return objects(Container, names)
	}
	return nil
}

func (c *Command) needsToCreate() (needed []Object) {
	if pod := c.Value("--pod"); !strings.HasPrefix(pod.Value, "new:") {
		needed = objects(Pod, []source.Word{pod})
	}
	for _, network := range c.Values("--network", "--net") {
		switch name, rest, _ := network.Cut(":"); {
		case name.Value == "container":
			needed = append(needed, Object{Container, rest})
		case isName(name.Value) && !lists.Get("network-modes").Has(name.Value):
			needed = append(needed, Object{Network, name})
		}
	}
	for _, other := range c.Values("--volumes-from", "--requires") {
		name, _, _ := other.Cut(":")
		needed = append(needed, Object{Container, name})
	}
	if image := c.Image(); strings.HasPrefix(image.Value, "localhost/") {
		needed = append(needed, Object{Image, image})
	}
	return needed
}

// Pulls returns the image that the command gets from a registry, on a node that does not have it yet.
func (c *Command) Pulls() source.Word {
	var image source.Word
	switch {
	case c.Verb == "pull" && len(c.Operands) > 0:
		image = c.Operands[0]
	case strings.HasSuffix(c.Verb, "runlabel") && len(c.Operands) > 1:
		image = c.Operands[1]
	case c.Value("--pull").Value != "never":
		image = c.Image()
	}
	if host := imageref.Parse(image.Value).Host; !IsPlain(image) || !strings.Contains(host, ".") || strings.HasPrefix(host, "127.") {
		return source.Word{}
	}
	return image
}

// Recipes returns the files of the host from which the command makes pods or an image.
func (c *Command) Recipes() []source.Word {
	switch c.Verb {
	case "kube play":
		return append(c.Values("--configmap"), c.Operands...)
	case "build":
		return c.Values("--file")
	}
	return nil
}

// Removes returns the containers or pods that the command removes by name.
func (c *Command) Removes() []Object {
	switch c.Verb {
	case "rm":
		return objects(Container, c.Operands)
	case "pod rm":
		return objects(Pod, c.Operands)
	case "network rm":
		return objects(Network, c.Operands)
	}
	return nil
}

func objects(kind Kind, names []source.Word) (all []Object) {
	for _, name := range names {
		if name.Value != "" || name.Unknown {
			all = append(all, Object{kind, name})
		}
	}
	return all
}

// ExitsAtOnce reports whether the command leaves something running or in place, and does not wait for it.
func (c *Command) ExitsAtOnce() bool {
	switch c.Verb {
	case "run":
		return c.Switch("--detach") != nil
	case "start":
		return c.Whole() && c.Switch("--attach", "--interactive") == nil
	case "kube play":
		return c.Whole() && c.Option("--wait", "--service-container", "--down") == nil
	}
	return c.Verb == "create" || c.Verb == "pod create" || c.Verb == "pod start" || c.Verb == "network create"
}
