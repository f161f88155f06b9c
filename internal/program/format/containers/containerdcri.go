package containers

import (
	"cmp"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

const (
	writeDuration = `write a number and its unit, as in "30s" or "5m"`
	runcType      = "io.containerd.runc.v2"
	// shimV1Type is the type of runtime that containerd 2 no longer has.
	shimV1Type = "io.containerd.runtime.v1.linux"
)

// checkCRI makes the checks by which the CRI plugins fail to load, while containerd itself starts.
// The section is that of config version 2 if isOld is set, or else one of those that took its place.
func (c containerdReading) checkCRI(section *source.Node, isOld bool) {
	amend(c.Reading, func() {
		for _, key := range [...]string{"stream_idle_timeout", "image_pull_progress_timeout", "drain_exec_sync_io_timeout"} {
			requireEach(c.Reading, section, key, check.IsDuration, "is not a duration", writeDuration)
		}
		c.checkRegistry(section.Get("registry"))
		c.checkDefaultRuntime(section.Get("containerd"))
		if isOld {
			c.checkShimV1Settings(section)
		} else {
			c.checkPluginFolders(section.Get("cni"))
		}
		for _, runtime := range section.Get("containerd", "runtimes").Entries() {
			c.checkRuntime(runtime.Value)
		}
	}, func(f *fault.Fault) { f.Effect = "containerd's CRI plugin will not load" })
	for _, runtime := range section.Get("containerd", "runtimes").Entries() {
		c.checkRuntimeOptions(runtime, isOld)
	}
}

func (c containerdReading) checkRegistry(registry *source.Node) {
	if registry.Get("config_path").Str() == "" {
		return
	}
	if len(registry.Get("mirrors").Entries()) > 0 {
		c.Refuses(check.BadValue, registry.Nearest("mirrors"), "mirrors cannot be set when config_path is",
			"move the mirrors to hosts.toml files below config_path")
	}
	for _, host := range registry.Get("configs").Entries() {
		if host.Value.Get("tls") != nil && !c.HasTooManyFaults() {
			f := c.Refuses(check.BadValue, host.Value.Nearest("tls"), "configs.tls cannot be set when config_path is",
				"move it to the hosts.toml of that registry below config_path")
			f.Reach = new(c.On(check.HasShimV1))
		}
	}
}

func (c containerdReading) checkDefaultRuntime(settings *source.Node) {
	name := settings.Get("default_runtime_name")
	isDefined := settings.Get("runtimes", name.Str()) != nil || settings.Get("default_runtime", "runtime_type").Str() != ""
	if name.Str() == "" || name.Value == "runc" || isDefined || !c.isWhole {
		return
	}
	f := c.Refuses(check.Missing, name.Span(), "default_runtime_name is "+say.Quote(name.Value)+", and runtimes has no such table",
		"add a table of that name to runtimes, with its runtime_type")
	// Installers of other runtimes add their tables to the file.
	if c.Node.Names(c.Path) {
		f.Doubt = fault.Unsure
	}
}

// checkShimV1Settings reports what containerd 1 takes only for the old shim, and containerd 2 passes over.
func (c containerdReading) checkShimV1Settings(section *source.Node) {
	settings := section.Get("containerd")
	report := func(in *source.Node, key, runtimeType, option string) {
		value := in.Get(key)
		if !value.IsTrue() && value.Str() == "" || runtimeType == shimV1Type || c.HasTooManyFaults() {
			return
		}
		f := c.Refuses(check.BadValue, in.Nearest(key), key+" only works for the runtime_type "+shimV1Type,
			"remove it, and set "+option+" in the runtime's options")
		f.Reach = new(c.On(check.HasShimV1))
	}
	chosen := settings.Get("runtimes", cmp.Or(settings.Get("default_runtime_name").Str(), "runc"))
	defaultType := cmp.Or(settings.Get("default_runtime", "runtime_type").Str(), chosen.Get("runtime_type").Str())
	report(section, "systemd_cgroup", defaultType, "SystemdCgroup")
	report(settings, "no_pivot", defaultType, "NoPivotRoot")
	for _, runtime := range settings.Get("runtimes").Entries() {
		report(runtime.Value, "runtime_engine", runtime.Value.Get("runtime_type").Str(), "BinaryName")
		report(runtime.Value, "runtime_root", runtime.Value.Get("runtime_type").Str(), "Root")
	}
}

func (c containerdReading) checkPluginFolders(cni *source.Node) {
	folders := cni.Get("bin_dirs").List()
	isDefault := len(folders) == 0 || len(folders) == 1 && folders[0].Str() == "/opt/cni/bin"
	if cni.Get("bin_dir").Str() != "" && !isDefault {
		f := c.Refuses(check.BadValue, cni.Nearest("bin_dir"), "bin_dir cannot be set when bin_dirs is",
			"list the folder in bin_dirs")
		f.Reach, f.Age = new(c.On(check.HasBinDirs)), fault.Invalid
	}
}

func (c containerdReading) checkRuntime(runtime *source.Node) {
	const devices = "privileged_without_host_devices"
	if c.HasTooManyFaults() {
		return
	}
	if runtime.Get(devices+"_all_devices_allowed").IsTrue() && !runtime.Get(devices).IsTrue() && c.isWhole {
		c.Refuses(check.BadValue, runtime.Nearest(devices+"_all_devices_allowed"), devices+"_all_devices_allowed needs "+devices,
			"set both, or neither")
	}
	onlyWhere(c.Reading, check.HasIOType, func() { requireChoice(c.Reading, runtime, "io_type", "fifo streaming") })
}

// checkRuntimeOptions checks what is decoded only when a pod starts.
func (c containerdReading) checkRuntimeOptions(runtime source.Field, isOld bool) {
	kind := runtime.Value.Get("runtime_type")
	if kind == nil && isOld && runtime.Value.Is(source.Map) && !c.HasTooManyFaults() {
		f := c.MayFail(check.Missing, runtime.Key.Span(), "the runtime "+say.Quote(runtime.Key.Value)+" has no runtime_type",
			"its table replaces the built-in one whole, and its pods do not start", "add runtime_type = "+say.Quote(runcType))
		f.Reach, f.Age = new(c.On(check.HasShimV1)), fault.TooNew
	}
	if kind.Str() != runcType && (kind != nil || runtime.Key.Value != "runc") {
		return
	}
	amend(c.Reading, func() {
		decodeLeniently(c.Reading, pluginKeys().Field("runc"), "the options of runc", runtime.Value.Get("options"))
	}, func(f *fault.Fault) {
		if f.Outcome == fault.Fails {
			f.Effect = "no pod starts with this runtime"
		}
	})
}
