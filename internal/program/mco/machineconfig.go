package mco

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// forceFile makes the daemon skip its checks, so a config may not write it.
const forceFile = "/run/machine-config-daemon-force"

// specialBitsFrom is the spec from which translation keeps setuid, setgid and sticky.
const specialBitsFrom target.Spec = 34

func (c checker) machineConfig() {
	spec, config := c.object.Root.Get("spec"), c.object.Config
	c.kernel(spec)
	if image := spec.Get("osImageURL"); image.Str() != "" {
		c.add(Fault{Kind: IgnoredImage, Effect: Dropped, At: image.Span(), Field: "osImageURL", Reason: "is ignored",
			in: overridesImage.notIn, Age: TooNew})
	}
	if config == nil {
		if !c.object.Partial {
			c.add(Fault{Kind: NoConfig, At: c.object.Root.Nearest("spec", "config"), Field: "spec.config", Reason: "is missing",
				in: needsConfig.In, Age: TooNew})
		}
		return
	}
	c.version()
	for _, file := range config.Tree.Get("storage", "files").List() {
		c.file(file)
	}
	c.sections(config.Tree)
	c.users(config.Tree.Get("passwd"))
	if config.Spec.Major() == 2 {
		c.spec2(config.Root)
	}
}

func (c checker) version() {
	config := c.object.Config
	refused := func(r target.Release) bool { return !slices.Contains(r.Facts().Accepts, config.Spec) }
	known := config.Spec != 0 || strings.HasSuffix(config.Version.Str(), "-experimental")
	if known && slices.ContainsFunc(c.cluster.Target.Releases, refused) {
		c.add(Fault{Kind: SpecVersion, At: config.Version.Span(), Field: "ignition.version", Value: config.Version.Value,
			Reason: "is not a spec version that the Machine Config Operator supports", in: refused, Age: TooNew})
	}
}

func (c checker) kernel(spec *source.Node) {
	if kind := spec.Get("kernelType"); kind.Str() != "" && kind.Value != "default" {
		c.add(Fault{Kind: KernelType, At: kind.Span(), Field: "kernelType", Value: kind.Value, Reason: "is invalid",
			Age: TooNew, in: func(r target.Release) bool { return !slices.Contains(r.Facts().KernelTypes, kind.Value) }})
	}
	for i, extension := range spec.Get("extensions").List() {
		if extension.Is(source.String) {
			c.add(Fault{Kind: Extension, At: extension.Span(), Field: fmt.Sprintf("extensions[%d]", i), Value: extension.Value,
				Reason: "is not an extension that RHCOS offers", Age: TooNew,
				in: func(r target.Release) bool { return !slices.Contains(r.Facts().Extensions, extension.Value) }})
		}
	}
}

func (c checker) file(file *source.Node) {
	name := file.Get("path").Str()
	if name == forceFile {
		c.add(Fault{Kind: ForceFile, Effect: Degrades, At: file.Get("path").Span(), Field: "path", Value: name,
			Reason: "cannot be created by a MachineConfig", in: refusesForceFile.In, atInstall: never, Age: Changing})
	}
	if mode, given := file.Get("mode").Int(); given && mode > 0o777 {
		c.specialMode(file.Get("mode"), mode, name)
	}
	if appended := file.Field("append"); len(appended.Value.List()) > 0 {
		c.add(Fault{Kind: Append, Effect: Degrades, At: appended.Key.Span(), Field: "append", Path: name,
			Reason: "is not supported in a MachineConfig", atInstall: checksAppendOnDisk.In})
		return
	}
	c.contents(file, name)
}

func (c checker) specialMode(written *source.Node, mode int64, name string) {
	// The operator validates spec 2 before it translates it, and spec 3 after.
	spec := c.object.Config.Spec
	masked := func(r target.Release) bool {
		return spec.Major() == 3 && spec < specialBitsFrom && masksSpecialBits.In(r)
	}
	c.add(Fault{Kind: SpecialMode, At: written.Span(), Field: "mode " + written.Span().String(), Path: name, Age: Changing,
		Reason: fmt.Sprintf("is octal %#o, and cannot exceed 0777 in a MachineConfig", mode),
		in:     func(r target.Release) bool { return !masked(r) }})
}

func (c checker) contents(file *source.Node, name string) {
	contents := file.Get("contents")
	url, payload := contents.Get("source"), c.cluster.Configs.Payload(contents)
	fault := Fault{Effect: Degrades, At: url.Span(), Field: "contents.source", Path: name}
	switch {
	case url == nil && !c.object.Partial:
		fault.Kind, fault.At, fault.Reason, fault.in, fault.Age = EmptySource, file.Nearest("path"), "is missing", needsSource.In, TooNew
	case url == nil:
		return
	case payload.Remote:
		fault.Kind, fault.Value, fault.Reason = RemoteSource, url.Value, "is a remote source, and the Machine Config Operator reads only data URLs"
	case url.Value == "" && url.Text() == payload.Text:
		fault.Kind, fault.Reason = EmptySource, "is an empty string, which is no data URL"
	case payload.Gzipped:
		fault.Kind, fault.At, fault.Field, fault.Value = Gzip, contents.Get("compression").Span(), "compression", "gzip"
		fault.Reason, fault.in, fault.Age = "is not supported by the Machine Config Operator", decompresses.notIn, TooNew
	default:
		return
	}
	c.add(fault)
}

// sections finds what Ignition applies to a new node, and the daemon never does to a running one.
func (c checker) sections(tree *source.Node) {
	for _, f := range tree.Get("storage").Entries() {
		fault := Fault{Kind: Section, Effect: Irreconcilable, At: f.Key.Span(), Field: "storage." + f.Key.Value,
			Reason: "cannot be added or changed", atInstall: never, Age: Changing}
		switch f.Key.Value {
		case "files":
			continue
		case "directories", "links":
			fault.Kind = FolderOrLink
		case "luks":
			fault.Effect, fault.Reason = Dropped, "has no effect"
		default:
			fault.in = func(r target.Release) bool { return !waives(c.cluster, f.Key.Value, r) }
		}
		if len(f.Value.List()) > 0 {
			c.add(fault)
		}
	}
	for _, f := range tree.Get("kernelArguments").Entries() {
		if len(f.Value.List()) == 0 {
			continue
		}
		unconvertible := func(r target.Release) bool { return f.Key.Value == "shouldNotExist" && movesIgnitionArguments.In(r) }
		c.add(Fault{Kind: Section, Effect: Irreconcilable, At: f.Key.Span(), Field: "kernelArguments." + f.Key.Value,
			Reason: "cannot be added or changed", Age: Changing, atInstall: unconvertible,
			in: func(r target.Release) bool { return refusesIgnitionArguments.In(r) || unconvertible(r) }})
	}
	for _, f := range tree.Get("ignition", "config").Entries() {
		if len(f.Value.List()) > 0 || f.Value.Get("source").Str() != "" {
			c.add(Fault{Kind: MergedConfig, Effect: Dropped, At: f.Key.Span(), Field: "ignition.config." + f.Key.Value,
				Reason: "is not followed by the Machine Config Operator", atInstall: prunesConfig.In, Age: Changing})
		}
	}
}

func (c checker) users(passwd *source.Node) {
	dayTwo := Fault{Effect: Irreconcilable, atInstall: never, Age: Changing}
	if groups := passwd.Field("groups"); len(groups.Value.List()) > 0 {
		c.prunable(dayTwo, groups.Key.Span(), "passwd.groups")
	}
	for _, user := range passwd.Get("users").List() {
		name := user.Get("name")
		if name.Str() != "" && name.Value != "core" {
			fault := dayTwo
			fault.Kind, fault.At, fault.Field, fault.Value = OtherUser, name.Span(), "user", name.Value
			fault.Reason = "is a non-core user, which the Machine Config Operator refuses"
			if c.object.Config.Spec.Major() == 2 {
				fault.Effect, fault.atInstall, fault.Age = NoRender, mergesByKey.In, Invalid
			}
			c.add(fault)
			continue
		}
		for _, f := range user.Entries() {
			switch {
			case f.Key.Value == "name" || f.Key.Value == "sshAuthorizedKeys" || isZero(f.Value):
			case f.Key.Value == "passwordHash":
				c.add(Fault{Kind: PrunedField, Effect: Dropped, At: f.Key.Span(), Field: "passwordHash of core",
					Reason: "is not set by the Machine Config Operator", in: setsPassword.notIn, Age: TooNew})
			default:
				c.prunable(dayTwo, f.Key.Span(), f.Key.Value+" of user core")
			}
		}
	}
}

// prunable adds the faults of a passwd field that the API server drops in some releases, and the operator refuses in the rest.
func (c checker) prunable(fault Fault, at source.Span, field string) {
	fault.Kind, fault.At, fault.Field, fault.Reason, fault.in = UserField, at, field, "cannot be added or changed", prunesConfig.notIn
	c.add(fault)
	c.add(Fault{Kind: PrunedField, Effect: Dropped, At: at, Field: field, Reason: "is pruned by the API server", in: prunesConfig.In, Age: Changing})
}

func isZero(n *source.Node) bool {
	return n.Value == "" && len(n.Items) == 0 && !slices.ContainsFunc(n.Fields, func(f source.Field) bool { return !isZero(f.Value) })
}

// spec2 finds what only the config as written shows.
func (c checker) spec2(root *source.Node) {
	untranslatable := func(at source.Span, field, value string) {
		c.add(Fault{Kind: Spec2Feature, At: at, Field: field, Value: value, Reason: "cannot be converted from spec 2 to spec 3",
			in: mergesByKey.In, Age: Changing})
	}
	if networkd := root.Field("networkd"); len(networkd.Value.Get("units").List()) > 0 {
		untranslatable(networkd.Key.Span(), "networkd", "")
	}
	storage := root.Get("storage")
	for _, filesystem := range storage.Get("filesystems").List() {
		if name := filesystem.Get("name"); name.Str() != "root" {
			untranslatable(filesystem.Nearest("name"), "filesystem", name.Str())
		}
	}
	for _, disk := range storage.Get("disks").List() {
		for _, partition := range disk.Get("partitions").List() {
			for _, key := range [...]string{"size", "start"} {
				if f := partition.Field(key); f.Value.IsSet() && f.Value.Value != "0" {
					untranslatable(f.Key.Span(), "the deprecated partition field "+key, "")
				}
			}
		}
	}
	for _, file := range storage.Get("files").List() {
		if url := file.Get("contents", "source"); url.Str() == "" && !file.Get("append").IsTrue() && (url != nil || !c.object.Partial) {
			c.add(Fault{Kind: EmptySource, Effect: Degrades, At: file.Nearest("contents", "source"), Field: "contents.source",
				Path: file.Get("path").Str(), Reason: "is empty or missing, which is no data URL"})
		}
	}
}
