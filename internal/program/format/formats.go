package format

import (
	"maps"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/format/containers"
	"github.com/bootvet/bootvet/internal/program/format/kernel"
	"github.com/bootvet/bootvet/internal/program/format/kube"
	"github.com/bootvet/bootvet/internal/program/format/login"
	"github.com/bootvet/bootvet/internal/program/format/network"
	"github.com/bootvet/bootvet/internal/program/format/script"
	"github.com/bootvet/bootvet/internal/program/format/system"
	"github.com/bootvet/bootvet/internal/program/format/updates"
	"github.com/bootvet/bootvet/internal/text/shell"
)

// formats are those of every group but script, by name.
var formats = table.Lazy(func() map[string]check.Format {
	all := containers.Formats()
	maps.Copy(all, kernel.Formats())
	maps.Copy(all, kube.Formats())
	maps.Copy(all, login.Formats())
	maps.Copy(all, network.Formats())
	maps.Copy(all, system.Formats())
	maps.Copy(all, updates.Formats())
	return all
})

// formatNamed returns a group's format. That of the name "" checks nothing.
func formatNamed(name string, scripts *script.Cache) check.Format {
	if format, found := scripts.Format(name); found {
		return format
	}
	return formats()[name]
}

// formatByLooks chooses a format for a file that no known program reads.
func formatByLooks(file check.File, scripts *script.Cache) check.Format {
	var data string
	if file.Text != nil {
		data = strings.TrimPrefix(file.Text.Data, check.BOM)
	}
	suffix := path.Ext(file.Path)
	switch {
	case check.HasAnySuffix(file.Path, lists.Get("template-suffixes")):
		return check.Format{}
	case check.HasAnyPrefix(file.Path, lists.Get("manifest-folders")):
		// These are manifests, and are read as a part of the cluster.
		return check.Format{}
	case suffix == ".nft":
		return formats()["nftables"]
	case shell.IsScript(file.Path, data):
		return formatNamed("script", scripts)
	case file.Mode&check.OwnerExecutes != 0 && IsInProgramFolder(file.Path):
		return otherProgram()
	case login.IsSSHKey(file.Path, data):
		return formats()["ssh-private-key"]
	case kube.IsKubeconfig(file.Path, data):
		return formats()["kubeconfig"]
	case suffix == ".json" || suffix == ".ign":
		return otherData(file.Path, check.ReadJSON, false)
	case suffix == ".yaml" || suffix == ".yml":
		return otherData(file.Path, check.ReadYAML, true)
	case suffix == ".toml":
		return otherData(file.Path, check.ReadTOML, true)
	case lists.Get("text-suffixes").Has(suffix):
		return otherText()
	}
	return check.Format{}
}

// IsInProgramFolder reports whether a file lies below a folder that is named for programs.
func IsInProgramFolder(file string) bool {
	for word := range spelling.Words(path.Dir(file)) {
		if word == "bin" || word == "sbin" {
			return true
		}
	}
	return false
}
