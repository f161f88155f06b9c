package stock

import (
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// OSOfPath returns the only OS on which writing to a path means anything, or "".
func OSOfPath(path string) target.OS {
	for _, prefix := range [...]string{"/etc/flatcar/", "/etc/flatcar-cgroupv1", "/etc/coreos/update.conf", "/oem/", "/usr/share/oem/"} {
		if strings.HasPrefix(path, prefix) {
			return target.Flatcar
		}
	}
	if strings.HasPrefix(path, "/etc/zincati/") {
		return target.FCOS
	}
	return ""
}

// OSOfUnit returns the only OS that ships a unit, or "". It is evidence for a
// config that enables, masks or extends the unit and does not supply it.
func OSOfUnit(name string) target.OS {
	switch name {
	case "locksmithd.service", "update-engine.service", "coreos-metadata.service", "coreos-metadata-sshkeys@.service",
		"etcd-member.service", "flanneld.service":
		return target.Flatcar
	case "zincati.service":
		return target.FCOS
	}
	return ""
}

// IsOperatorPath reports whether only the Machine Config Operator writes a path,
// so that a plain Ignition config with it is one that the operator rendered.
func IsOperatorPath(path string) bool {
	return strings.HasPrefix(path, "/etc/machine-config-daemon/") || path == "/etc/mco/proxy.env" ||
		path == "/etc/kubernetes/kubelet-plugins/volume/exec/.dummy"
}
