package format

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

var (
	containerdKeys    = lazyShape("containerd")
	containerdCRIKeys = lazyShape("containerd-cri")
)

func containerd() format {
	return format{program: "containerd", refusal: "containerd will not start", fatal: true, skipsBOM: true, read: readContainerd}
}

const criPlugin = "io.containerd.grpc.v1.cri"

func readContainerd(r *reading) {
	root := readTOML(r)
	decoder{shape: containerdKeys, anyCase: true}.check(r, root)
	version, _ := root.Get("version").Int()
	for _, plugin := range root.Get("plugins").Entries() {
		switch name := plugin.Key.Value; {
		case version >= 2 && strings.Count(name, ".") < 3:
			r.refuses(BadValue, plugin.Key.Span(), "the plugin key "+quote(name)+" is not a full name, which version 2 and later require",
				`write the name in full and in quotes, as in [plugins."`+criPlugin+`"]`)
		case version < 2 && name == criPlugin:
			r.suspects(Missing, plugin.Key.Span(), quote(name)+" is a name of config version 2, but the file does not say version = 2",
				"containerd 1 reads it as version 1 and ignores the section", "add version = 2 as the first line")
		case name == criPlugin:
			decoder{shape: containerdCRIKeys, anyCase: true}.value(r, plugin.Value, containerdCRIKeys(), "the CRI plugin")
			checkContainerdMirrors(r, plugin.Value.Get("registry"))
		}
	}
}

func checkContainerdMirrors(r *reading, registry *source.Node) {
	if registry.Get("config_path").Str() != "" && len(registry.Get("mirrors").Entries()) > 0 {
		r.refuses(BadValue, registry.Nearest("mirrors"), "mirrors cannot be set when config_path is",
			"move the mirrors to hosts.toml files below config_path").Then = "containerd's CRI plugin will not load"
	}
}
