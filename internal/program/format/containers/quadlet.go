package containers

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/quadlet"
	"github.com/bootvet/bootvet/internal/program/systemd"
)

// quadletFormat is for whatever lies in Quadlet's folders. The node runs package quadlet on all of that together.
func quadletFormat() check.Format {
	return check.Format{
		Program:    "Quadlet",
		Refusal:    quadlet.Refusal,
		Outcome:    fault.Fails,
		ReadsEmpty: true,
		Read:       readQuadlet,
	}
}

func readQuadlet(r *check.Reading) {
	kind, isDropIn := quadlet.KindOf(r.Path)
	switch {
	case kind == "" && strings.HasSuffix(path.Dir(r.Path), ".service.d"):
		r.NeverRead("Quadlet reads no drop-ins of a service", "name the folder after the Quadlet file, as in web.container.d")
	case kind == "":
		// Environment files, pod manifests and the like are kept here too, and a name such as web.container.bak turns one off.
		if systemd.HasSection(r.Text, "Container") && !input.IsSetAside(r.Path) {
			r.RequireSuffix(".container")
		}
	case !isDropIn || r.RequireSuffix(".conf"):
		for _, f := range r.Node.QuadletFaults(r.Path) {
			if f.Code == quadlet.Absent || f.Code == quadlet.Orphan {
				f = judgeAbsence(r, f)
			}
			if f.Outcome != fault.Nothing {
				r.Faults = append(r.Faults, f)
			}
		}
	}
}

// judgeAbsence weighs a fault whose subject is a Quadlet file that the input lacks.
func judgeAbsence(r *check.Reading, f fault.Fault) fault.Fault {
	folder := path.Dir(r.Path)
	if strings.HasSuffix(folder, ".d") {
		folder = path.Dir(folder)
	}
	meant := r.Node.MeantSibling(f.Subject)
	switch {
	case r.Node.Uses(path.Join(folder, f.Subject), r.Path):
		return fault.Fault{}
	case r.Node.SurelyLacks(path.Join(folder, f.Subject)):
		f.Message += ", which no config delivers"
	case meant != "":
		f.Message += ", which seems to be misspelt"
		f.Doubt = fault.Unsure
	case f.Code == quadlet.Absent && !r.Node.Delivers(f.Subject):
		f.Message += ", which no config delivers"
		f.Doubt = fault.Unsure
	default:
		return fault.Fault{}
	}
	if f.Where() != "" && f.Code == quadlet.Absent {
		f.Message += ", and which Quadlet looks for"
	}
	if meant != "" {
		f.Hint = say.DidYouMean(meant)
	}
	if f.Code == quadlet.Orphan {
		f.Code = check.NeverRead
	} else {
		f.Code = check.BadValue
	}
	return f
}
