package mco

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

func (c checker) machineConfig() {
	spec := c.object.Root.Get("spec")
	c.kernelType(spec.Get("kernelType"))
	c.extensions(spec.Get("extensions"))
	c.image(spec.Get("osImageURL"))
	config := c.object.Config
	if config == nil {
		c.missingConfig()
		return
	}
	c.version()
	for _, file := range config.Tree.Get("storage", "files").List() {
		c.file(file)
	}
	c.storage(config.Tree.Get("storage"))
	c.ignitionArguments(config.Tree.Get("kernelArguments"))
	c.mergedConfigs(config.Tree.Get("ignition", "config"))
	c.passwd(config.Tree.Get("passwd"))
	if config.Spec.Major() == 2 {
		c.spec2(config.Root)
	}
}

func (c checker) kernelType(kind *source.Node) {
	if kind.Str() == "" || kind.Value == "default" {
		return
	}
	c.add(draft{
		code:   KernelType,
		at:     kind.Span(),
		field:  "kernelType",
		value:  kind.Value,
		reason: "is invalid",
		in:     func(r target.Release) bool { return !slices.Contains(r.Facts().KernelTypes, kind.Value) },
		age:    fault.TooNew,
	})
}

func (c checker) extensions(extensions *source.Node) {
	for i, extension := range extensions.List() {
		if !extension.Is(source.String) {
			continue
		}
		c.add(draft{
			code:   Extension,
			at:     extension.Span(),
			field:  fmt.Sprintf("extensions[%d]", i),
			value:  extension.Value,
			reason: "is not an extension that RHCOS offers",
			in:     func(r target.Release) bool { return !slices.Contains(r.Facts().Extensions, extension.Value) },
			age:    fault.TooNew,
		})
	}
}

func (c checker) image(url *source.Node) {
	if url.Str() == "" {
		return
	}
	c.add(draft{
		code:     IgnoredImage,
		at:       url.Span(),
		response: dropped,
		field:    "osImageURL",
		reason:   "is ignored",
		in:       OverridesImage.NotIn,
		age:      fault.TooNew,
	})
}

func (c checker) missingConfig() {
	if c.object.Partial {
		return
	}
	c.add(draft{
		code:   NoConfig,
		at:     c.object.Root.Nearest("spec", "config"),
		field:  "spec.config",
		reason: "is missing",
		in:     needsConfig.In,
		age:    fault.TooNew,
	})
}

func (c checker) version() {
	config := c.object.Config
	refused := func(r target.Release) bool { return !slices.Contains(r.Facts().Accepts, config.Spec) }
	known := config.Spec != 0 || strings.HasSuffix(config.Version.Str(), "-experimental")
	if !known || !slices.ContainsFunc(c.cluster.Target.Releases, refused) {
		return
	}
	c.add(draft{
		code:   SpecVersion,
		at:     config.Version.Span(),
		field:  "ignition.version",
		value:  config.Version.Value,
		reason: "is not a spec version that the Machine Config Operator supports",
		in:     refused,
		age:    fault.TooNew,
	})
}

const cannotChange = "cannot be added or changed"

// storage finds the sections that Ignition applies to a new node, and the daemon never does to a running one.
func (c checker) storage(storage *source.Node) {
	for _, f := range storage.Entries() {
		section := f.Key.Value
		if section == "files" || len(f.Value.List()) == 0 {
			continue
		}
		d := draft{
			code:      DiskLayout,
			at:        f.Key.Span(),
			response:  irreconcilable,
			field:     "storage." + section,
			reason:    cannotChange,
			atInstall: never,
		}
		switch section {
		case "directories", "links":
			d.code = FolderOrLink
		case "luks":
			d.response = dropped
			d.reason = "has no effect"
		default:
			d.in = func(r target.Release) bool { return !waives(c.cluster, section, r) }
		}
		c.add(d)
	}
}

func (c checker) ignitionArguments(arguments *source.Node) {
	for _, f := range arguments.Entries() {
		if len(f.Value.List()) == 0 {
			continue
		}
		cannotMove := func(r target.Release) bool {
			return f.Key.Value == "shouldNotExist" && movesIgnitionArguments.In(r)
		}
		c.add(draft{
			code:      IgnitionArguments,
			at:        f.Key.Span(),
			response:  irreconcilable,
			field:     "kernelArguments." + f.Key.Value,
			reason:    cannotChange,
			in:        func(r target.Release) bool { return refusesIgnitionArguments.In(r) || cannotMove(r) },
			atInstall: cannotMove,
		})
	}
}

func (c checker) mergedConfigs(references *source.Node) {
	for _, f := range references.Entries() {
		if len(f.Value.List()) == 0 && f.Value.Get("source").Str() == "" {
			continue
		}
		c.add(draft{
			code:      MergedConfig,
			at:        f.Key.Span(),
			response:  dropped,
			field:     "ignition.config." + f.Key.Value,
			reason:    "is not followed by the Machine Config Operator",
			atInstall: PrunesConfig.In,
		})
	}
}
