package mco

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Rendered is the merge of MachineConfigs, as one release makes it. Every value keeps its position.
type Rendered struct {
	Pool    string
	Release target.Release
	// Sources are the MachineConfigs, in the order in which they merged.
	Sources []*input.Object
	// Config is in the shape of spec 3, whatever the release.
	Config                      *source.Node
	KernelArguments, Extensions []*source.Node
	// KernelType, FIPS and the images are nil where no MachineConfig sets them.
	KernelType, FIPS, Image, ExtensionsImage *source.Node

	loader *config.Loader
}

// Render merges the pool's MachineConfigs. The operator's own count only if the input has them.
func (p *Pool) Render(release target.Release) *Rendered {
	return Render(p.cluster, p.Name, release, p.inOrder(release)...)
}

// Render merges MachineConfigs in the order given.
func Render(c *input.Cluster, pool string, release target.Release, sources ...*input.Object) *Rendered {
	r := &Rendered{Pool: pool, Release: release, Sources: sources, loader: c.Configs}
	var trees []*source.Node
	for _, o := range sources {
		r.addSpec(o)
		if o.Config != nil {
			trees = append(trees, o.Config.Tree)
		}
	}
	r.Config = config.MergeTrees(trees)
	if movesIgnitionArguments.In(release) {
		r.KernelArguments = append(r.KernelArguments, r.Config.Get("kernelArguments", "shouldExist").List()...)
		r.Config = r.Config.With("kernelArguments", nil)
	}
	if DropsRepeatedArguments.In(release) {
		seen := map[string]bool{}
		r.KernelArguments = slices.DeleteFunc(r.KernelArguments, func(n *source.Node) bool {
			repeated := seen[n.Value]
			seen[n.Value] = true
			return repeated
		})
	}
	r.Config = withItems(r.Config, "storage", "files", r.file)
	if PrunesConfig.In(release) && r.Config.Get("passwd") != nil {
		r.Config = r.Config.With("passwd", r.Config.Get("passwd").With("groups", nil))
		r.Config = withItems(r.Config, "passwd", "users", r.prunedUser)
	}
	return r
}

func (r *Rendered) addSpec(o *input.Object) {
	spec := o.Root.Get("spec")
	r.KernelArguments = append(r.KernelArguments, spec.Get("kernelArguments").List()...)
	r.Extensions = append(r.Extensions, spec.Get("extensions").List()...)
	if kind := spec.Get("kernelType"); kind.Str() != "" && kind.Value != "default" {
		r.KernelType = kind
	}
	if fips := spec.Get("fips"); fips.IsTrue() {
		r.FIPS = fips
	}
	if !OverridesImage.In(r.Release) && !IsGenerated(o) {
		return
	}
	if image := spec.Get("osImageURL"); image.Str() != "" {
		r.Image = image
	}
	if image := spec.Get("baseOSExtensionsContainerImage"); image.Str() != "" {
		r.ExtensionsImage = image
	}
}

func (r *Rendered) file(file *source.Node) *source.Node {
	if file.Get("overwrite") == nil && DefaultsOverwrite.In(r.Release) {
		file = file.With("overwrite", source.New(source.Bool, "true", source.Span{}))
	}
	contents := file.Get("contents")
	if contents.Get("compression") != nil && !r.loader.Payload(contents).Gzipped && !inheritsCompression.In(r.Release) {
		file = file.With("contents", contents.With("compression", nil))
	}
	return file
}

func (r *Rendered) prunedUser(user *source.Node) *source.Node {
	for _, f := range user.Entries() {
		if !isManaged(f) || f.Key.Value == "passwordHash" && !setsPassword.In(r.Release) {
			user = user.With(f.Key.Value, nil)
		}
	}
	return user
}

// Manifest returns the rendered MachineConfig, in the spec that the release writes.
func (r *Rendered) Manifest() *source.Node {
	tree := withItems(r.Config, "storage", "files", r.withDataURL)
	if !mergesByKey.In(r.Release) {
		tree = nil
		for _, o := range r.Sources {
			if o.Config != nil {
				tree = concatenate(tree, o.Config.Root)
			}
		}
	}
	tree = tree.With("ignition", tree.Get("ignition").With("version", text(r.Release.Facts().Renders.String())))
	var empty *source.Node
	spec := empty.With("config", tree).
		With("kernelArguments", list(r.KernelArguments)).
		With("fips", source.New(source.Bool, strconv.FormatBool(r.FIPS != nil), source.Span{})).
		With("osImageURL", r.Image).
		With("baseOSExtensionsContainerImage", r.ExtensionsImage)
	if checksKernelType.In(r.Release) {
		spec = spec.With("kernelType", text("default"))
	}
	if r.KernelType != nil {
		spec = spec.With("kernelType", r.KernelType)
	}
	if checksExtensions.In(r.Release) {
		spec = spec.With("extensions", list(r.Extensions))
	}
	return empty.With("apiVersion", text(input.MCOGroup+"/v1")).
		With("kind", text("MachineConfig")).
		With("metadata", empty.With("name", text("rendered-"+r.Pool))).
		With("spec", spec)
}

// withDataURL gives a URL to content that was not written as one, such as Butane's inline.
func (r *Rendered) withDataURL(file *source.Node) *source.Node {
	contents := file.Get("contents")
	url, payload := contents.Get("source"), r.loader.Payload(contents)
	if payload.Text == nil || payload.Remote || isDataURL(url) && url.Value != "data:," || payload.Text.Data == "" {
		return file
	}
	encoded := text("data:;base64," + base64.StdEncoding.EncodeToString([]byte(payload.Text.Data)))
	return file.With("contents", contents.With("source", encoded).With("compression", nil))
}

// concatenate merges as spec 2 does: lists are joined, and nothing is keyed.
func concatenate(parent, child *source.Node) *source.Node {
	switch {
	case !child.IsSet():
		return parent
	case parent.Is(source.List) && child.Is(source.List):
		return list(slices.Concat(parent.Items, child.Items))
	case parent.Is(source.Map) && child.Is(source.Map):
		for _, f := range child.Fields {
			parent = parent.With(f.Key.Value, concatenate(parent.Get(f.Key.Value), f.Value))
		}
		return parent
	}
	return child
}

func withItems(tree *source.Node, section, key string, change func(*source.Node) *source.Node) *source.Node {
	items := slices.Clone(tree.Get(section, key).List())
	if len(items) == 0 {
		return tree
	}
	for i, item := range items {
		items[i] = change(item)
	}
	return tree.With(section, tree.Get(section).With(key, list(items)))
}

func isDataURL(url *source.Node) bool { return strings.HasPrefix(url.Str(), "data:") }

func text(value string) *source.Node { return source.New(source.String, value, source.Span{}) }

func list(items []*source.Node) *source.Node {
	n := source.New(source.List, "", source.Span{})
	n.Items = items
	return n
}
