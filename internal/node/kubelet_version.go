package node

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// kubeletImages are the last steps of the names of images that hold a kubelet.
const kubeletImages table.Words = "kubelet hyperkube hyperkube-amd64"

// narrowKubelet takes the version of the kubelet that the configs pin, if all their evidence agrees.
func (n *Node) narrowKubelet() {
	if n.Target.OpenShift || n.Target.Known.Kubelet {
		return
	}
	var versions []string
	for _, file := range n.Storage("files") {
		if address := file.Get("contents", "source").Str(); strings.HasPrefix(address, "http") {
			versions = append(versions, versionInURL(address))
		}
	}
	for _, entry := range n.Config.Entries {
		if entry.Text != nil && path.Ext(entry.Path) == ".env" {
			versions = append(versions, versionsInUnit(entry.Text.Data)...)
		}
	}
	for _, unit := range n.Config.Tree.Get("systemd", "units").List() {
		if unit.Get("name").Str() == string(kubeletUnit) {
			versions = append(versions, versionsInUnit(unit.Get("contents").Str())...)
		}
	}
	var pinned []target.Kubelet
	for _, text := range versions {
		if version, err := target.ParseKubelet(text); err == nil && !slices.Contains(pinned, version) {
			pinned = append(pinned, version)
		}
	}
	if len(pinned) == 1 {
		n.Target = n.Target.WithKubelet(pinned[0])
	}
}

// versionInURL reads the address of a release's binary, as …/v1.30.1/bin/linux/amd64/kubelet, or returns "".
func versionInURL(address string) string {
	before, _, isBinary := strings.Cut(address, "/bin/linux/")
	if !isBinary || path.Base(address) != "kubelet" {
		return ""
	}
	return path.Base(before)
}

// versionsInUnit reads a unit or an environment file for the tags of the kubelet's image,
// and that which Container Linux's kubelet-wrapper takes.
func versionsInUnit(contents string) (versions []string) {
	for line := range strings.Lines(contents) {
		if strings.IndexAny(strings.TrimSpace(line), "#;") == 0 {
			continue
		}
		for word := range strings.FieldsSeq(strings.ReplaceAll(line, `"`, " ")) {
			name, tag, _ := strings.Cut(path.Base(word), ":")
			if kubeletImages.Has(name) {
				versions = append(versions, tag)
			} else if _, tag, found := strings.Cut(word, "KUBELET_IMAGE_TAG="); found {
				versions = append(versions, tag)
			}
		}
	}
	return versions
}
