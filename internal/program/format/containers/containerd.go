package containers

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var (
	containerdKeys    = check.LazyKeys(tables, "containerd")
	containerdCRIKeys = check.LazyKeys(tables, "containerd-cri")
)

func containerd() check.Format {
	return check.Format{
		Program:  "containerd",
		Refusal:  "containerd will not start",
		Outcome:  fault.Fails,
		SkipsBOM: true,
		Read:     readContainerd,
	}
}

const criPlugin = "io.containerd.grpc.v1.cri"

func readContainerd(r *check.Reading) {
	root := check.ReadTOML(r)
	check.Decoder{Keys: containerdKeys, AnyCase: true}.Check(r, root)
	version, _ := root.Get("version").Int()
	for _, plugin := range root.Get("plugins").Entries() {
		checkContainerdPlugin(r, plugin, version)
	}
}

func checkContainerdPlugin(r *check.Reading, plugin source.Field, version int64) {
	name := plugin.Key.Value
	isFullName := strings.Count(name, ".") >= 3
	switch {
	case version >= 2 && !isFullName:
		f := r.Suspects(check.BadValue, plugin.Key.Span(),
			"the plugin key "+say.Quote(name)+" is not a full name, which version 2 and later require",
			"the section is ignored", `write the name in full and in quotes, as in [plugins."`+criPlugin+`"]`)
		refusal := r.On(check.RefusesShortPluginKeys)
		switch refusal.Extent {
		case target.Surely:
			f.Outcome = fault.Fails
			f.Effect = r.Refusal
		case target.Somewhere:
			f.Effect += ", and containerd will not start" + refusal.Where
		}
	case version < 2 && name == criPlugin:
		r.Suspects(check.Missing, plugin.Key.Span(),
			say.Quote(name)+" is a name of config version 2, but the file does not say version = 2",
			"the section is ignored"+r.On(check.IgnoresFullPluginNames).Where, "add version = 2 as the first line")
	case name == criPlugin:
		check.Decoder{Keys: containerdCRIKeys, AnyCase: true, Name: "the CRI plugin"}.Check(r, plugin.Value)
		checkContainerdMirrors(r, plugin.Value.Get("registry"))
	}
}

func checkContainerdMirrors(r *check.Reading, registry *source.Node) {
	if registry.Get("config_path").Str() != "" && len(registry.Get("mirrors").Entries()) > 0 {
		f := r.Refuses(check.BadValue, registry.Nearest("mirrors"), "mirrors cannot be set when config_path is",
			"move the mirrors to hosts.toml files below config_path")
		f.Effect = "containerd's CRI plugin will not load"
	}
}

// containerdHosts is the format of a registry's hosts.toml, of which only the syntax is checked.
func containerdHosts() check.Format {
	read := func(r *check.Reading) { check.ReadTOML(r) }
	return check.Format{Program: "containerd", Refusal: "containerd cannot load it", Outcome: fault.Fails, Read: read}
}
