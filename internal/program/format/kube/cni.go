package kube

import (
	"path"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func cni() check.Format {
	return check.Format{
		Program: "the container runtime",
		Refusal: "the network is not loaded, and pods that need it cannot start",
		Outcome: fault.Fails,
		Read:    readCNI,
	}
}

func readCNI(r *check.Reading) {
	suffix := path.Ext(r.Path)
	if suffix == ".kubeconfig" {
		readKubeconfig(r)
		return
	}
	root := check.ReadJSON(r)
	hasPlugins := root.Get("plugins") != nil
	hasType := root.Get("type") != nil
	switch {
	case !root.Is(source.Map):
	case suffix == ".conflist" && !hasPlugins && hasType:
		r.Refuses(check.Missing, r.End(), `a .conflist needs a "plugins" list, and this is a single plugin`,
			"rename it to end in .conf")
	case suffix != ".conflist" && hasPlugins && !hasType:
		r.Refuses(check.Missing, root.Nearest("plugins"), `a "plugins" list is only read from a .conflist, and "type" is missing`,
			"rename it to end in .conflist")
	case suffix == ".conf" && !hasType:
		r.Refuses(check.Missing, r.End(), `the network lacks its "type"`, "name the CNI plugin in type")
	}
}
