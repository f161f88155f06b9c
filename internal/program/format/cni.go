package format

import (
	"path"

	"github.com/bootvet/bootvet/internal/text/source"
)

func cni() format {
	return format{program: containerTools, refusal: "the network is not loaded, and pods that need it cannot start", fatal: true, read: readCNI}
}

func readCNI(r *reading) {
	suffix := path.Ext(r.Path)
	if suffix == ".kubeconfig" {
		readKubeconfig(r)
		return
	}
	root := readJSON(r)
	switch hasPlugins, hasType := root.Get("plugins") != nil, root.Get("type") != nil; {
	case !root.Is(source.Map):
	case suffix == ".conflist" && !hasPlugins && hasType:
		r.refuses(Missing, r.end(), `a .conflist needs a "plugins" list, and this is a single plugin`, "rename it to end in .conf")
	case suffix != ".conflist" && hasPlugins && !hasType:
		r.refuses(Missing, root.Nearest("plugins"), `a "plugins" list is only read from a .conflist, and "type" is missing`, "rename it to end in .conflist")
	case suffix == ".conf" && !hasType:
		r.refuses(Missing, r.end(), `the network lacks its "type"`, "name the CNI plugin in type")
	}
}
