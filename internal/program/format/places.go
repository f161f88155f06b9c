package format

import (
	"cmp"
	_ "embed"
	"maps"
	"path"
	"strings"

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

// place is a file or a drop-in folder that a program reads. places.tsv describes the fields.
type place struct {
	format, program  string
	suffixes, absent table.Words
}

//go:embed places.tsv
var placesTable string

// places maps a file, or a folder with a final slash, to what reads it.
var places = table.Lazy(func() map[string]place {
	all := map[string]place{}
	for row := range table.Rows(placesTable) {
		all[row.Get("path")] = place{
			format:   row.Get("format"),
			program:  row.Get("program"),
			suffixes: table.Words(row.Get("suffixes")),
			absent:   table.Words(row.Get("absent")),
		}
	}
	return all
})

// locate finds the file's format, and reports whether anything will read it.
func locate(r *check.Reading, scripts *script.Cache) bool {
	folder, name := path.Split(r.Path)
	p, found := places()[r.Path]
	if !found {
		p, found = places()[folder]
	}
	if !found {
		p, found = nestedPlace(folder, name)
	}
	r.Format = formatNamed(p.format, scripts)
	r.Program = cmp.Or(p.program, r.Program)
	switch {
	case strings.HasPrefix(name, ".") && found:
		return false
	case isForeign(r) || !found && isMisplaced(r, folder, name):
		return false
	case !found:
		r.Format = formatByLooks(r.File, scripts)
		return true
	}
	return !lacksProgram(r, p.absent) && r.RequireSuffix(p.suffixes)
}

// nestedPlace finds the places whose paths have a part that varies.
func nestedPlace(folder, name string) (place, bool) {
	parent := path.Dir(path.Clean(folder)) + "/"
	switch {
	case parent == "/etc/NetworkManager/dispatcher.d/" && check.HasAnySuffix(folder, "/pre-up.d/ /pre-down.d/ /no-wait.d/"):
		return places()[parent], true
	case parent == "/etc/systemd/network/" && strings.HasSuffix(folder, ".d/"):
		return place{format: "networkd", suffixes: ".conf"}, true
	case strings.HasPrefix(folder, "/etc/crio/crio.conf.d/"):
		return place{format: "crio"}, true
	case strings.HasPrefix(folder, "/etc/containers/systemd/") || strings.Contains(folder, "/.config/containers/systemd/"):
		return place{format: "quadlet"}, true
	case parent == "/etc/containers/certs.d/" || parent == "/etc/docker/certs.d/":
		return place{program: "the container runtime", suffixes: ".crt .cert .key .toml"}, true
	case folder == "/etc/wireguard/" && strings.HasSuffix(name, ".conf"):
		return place{format: "wireguard"}, true
	case parent == "/etc/containerd/certs.d/" && name == "hosts.toml":
		return place{format: "containerd-hosts"}, true
	case name == "config.json" && strings.HasSuffix(folder, "/.docker/"), name == "auth.json" && strings.HasSuffix(folder, "/containers/"):
		return place{format: "pull-secret"}, true
	case strings.HasSuffix(folder, "/.ssh/authorized_keys.d/"), name == "authorized_keys" && strings.HasSuffix(folder, "/.ssh/"):
		return place{format: "authorized-keys"}, true
	}
	return place{}, false
}

// formatByLooks chooses a format for a file that no known program reads.
func formatByLooks(file check.File, scripts *script.Cache) check.Format {
	var data string
	if file.Text != nil {
		data = strings.TrimPrefix(file.Text.Data, check.BOM)
	}
	switch suffix := path.Ext(file.Path); {
	case check.HasAnySuffix(file.Path, ".tmpl .template .tpl .j2 .in"):
		return check.Format{}
	case check.HasAnyPrefix(file.Path, "/opt/openshift/manifests/ /opt/openshift/openshift/"):
		// These are manifests, and are read as a part of the cluster.
		return check.Format{}
	case shell.IsScript(file.Path, data):
		return formatNamed("script", scripts)
	case file.Mode&check.OwnerExecutes != 0 && strings.Contains(file.Path, "bin/"):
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
	case table.Words(".conf .cfg .crt .pem .env .rules").Has(suffix):
		return otherText()
	}
	return check.Format{}
}
