package container

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// IsConfined reports whether SELinux, where it is enforcing, keeps the container from the host's files.
// Sharing the host's PID or IPC namespace turns labels off.
func (c *Command) IsConfined() bool {
	if !c.Creates() || !c.Whole() || c.Switch("--privileged") != nil || c.Option("--pid", "--ipc", "--rootfs") != nil {
		return false
	}
	setsLabel := func(option source.Word) bool {
		return !IsPlain(option) || strings.HasPrefix(option.Value, "label") || option.Value == "disable"
	}
	return !slices.ContainsFunc(c.Values("--security-opt"), setsLabel)
}

// RefusesRelabel reports whether SELinux's library refuses to give a path a container's label.
func RefusesRelabel(name string) bool { return lists.Get("never-relabelled").Has(path.Clean(name)) }

// IsClosed reports whether the stock policy denies a path to containers. It is given as the OS's links spell it.
func IsClosed(name string) bool {
	isAround := func(folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }
	isAroundInHome := func(folder string) bool { return strings.Contains(name+"/", folder+"/") }
	return strings.HasPrefix(name, "/var/") &&
		!slices.ContainsFunc(slices.Collect(lists.Get("open-to-containers").All()), isAround) &&
		!slices.ContainsFunc(slices.Collect(lists.Get("open-in-homes").All()), isAroundInHome)
}

// NeedsItsLabel reports whether the host's own services are locked out of such a path once it has a container's label.
func NeedsItsLabel(name string) bool {
	return lists.Get("system-labelled").Has(name) || path.Dir(strings.TrimSuffix(name, "/.ssh")) == "/var/home"
}
