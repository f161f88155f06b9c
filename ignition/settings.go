package ignition

import (
	"strings"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
)

func users(n *node.Node) []User {
	all := []User{}
	for _, user := range n.Config.Tree.Get("passwd", "users").List() {
		all = append(all, User{
			Name: user.Get("name").Str(), Groups: values(user.Get("groups")), SSHKeys: len(user.Get("sshAuthorizedKeys").List()),
			HasPassword: user.Get("passwordHash").Str() != "", Origin: originOf(user.Span()),
		})
	}
	return all
}

func values(list *source.Node) []string {
	all := []string{}
	for _, item := range list.List() {
		all = append(all, item.Value)
	}
	return all
}

func kernelArguments(n *node.Node) []Setting {
	all := []Setting{}
	add := func(list *source.Node, suffix string) {
		for _, item := range list.List() {
			all = append(all, Setting{secret.Text(item.Value) + suffix, originOf(item.Span())})
		}
	}
	var machineConfigs []*input.Object
	if n.Pool != nil {
		machineConfigs = n.Pool.MachineConfigs
	} else if n.MachineConfig != nil {
		machineConfigs = []*input.Object{n.MachineConfig}
	}
	for _, o := range machineConfigs {
		add(o.Root.Get("spec", "kernelArguments"), "")
	}
	add(n.Config.Tree.Get("kernelArguments", "shouldExist"), "")
	add(n.Config.Tree.Get("kernelArguments", "shouldNotExist"), " (removed)")
	return all
}

func disks(n *node.Node) []Setting {
	all := []Setting{}
	add := func(what string, item *source.Node, keys ...string) {
		for _, key := range keys {
			if value := item.Get(key); value != nil {
				what += " " + key + "=" + value.Value + strings.Join(values(value), ",")
			}
		}
		all = append(all, Setting{what, originOf(item.Span())})
	}
	storage := n.Config.Tree.Get("storage")
	for _, disk := range storage.Get("disks").List() {
		add("disk", disk, "device", "wipeTable")
		for _, partition := range disk.Get("partitions").List() {
			add("partition", partition, "number", "label", "startMiB", "sizeMiB", "start", "size", "resize", "shouldExist")
		}
	}
	for _, array := range storage.Get("raid").List() {
		add("raid", array, "name", "level", "devices")
	}
	for _, volume := range storage.Get("luks").List() {
		add("luks", volume, "name", "device", "wipeVolume")
	}
	for _, filesystem := range storage.Get("filesystems").List() {
		add("filesystem", filesystem, "device", "format", "label", "path", "wipeFilesystem")
	}
	return all
}

func remote(n *node.Node) []Setting {
	all := []Setting{}
	for _, c := range n.Config.Configs {
		for _, url := range c.Unfollowed {
			// What is inline and still could not be read is broken, and may be secret.
			if !strings.HasPrefix(url.Value, "data:") {
				all = append(all, Setting{secret.Text(url.Value), originOf(url.Span())})
			}
		}
	}
	return all
}
