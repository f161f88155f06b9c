package install

import (
	"github.com/bootvet/bootvet/internal/knowledge/exception"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/template"
)

// doubtNetwork lowers the faults of a host's network that need not be there when it is installed.
func (r *reader) doubtNetwork(c *Cluster, h *Host) {
	mayBeOldHub := c.kind == siteConfig && !r.in.Target.Known.Release
	for i := range h.NetworkFaults {
		f := &h.NetworkFaults[i]
		isPatch := h.NetworkConfig.open && !f.At.IsRendered()
		isValue := f.Code == check.BadValue || f.Code == hostnet.Unusable
		switch {
		case template.IsStringWhateverFillsIt(h.NetworkConfig.Node):
			f.At = h.NetworkConfig.keyAt().At()
		case isPatch && f.Code != check.UnknownKey, isValue && opensWithHole(f.At):
			f.Doubted(fault.Unlikely)
		case template.At(f.At) != template.None:
			// A script may fill in the installer's own files, which nothing does for a manifest beside them.
			f.Doubted(fault.Unsure)
		case mayBeOldHub && f.Code == check.UnknownKey && exception.SampleLinkKey.Covers(f.At.String()):
			f.Doubted(fault.Unsure)
			f.Effect += ", unless the hub is so old that it has NMState 1"
		}
	}
}
