// Package kubelet is a dry run of the kubelet. It works out the effective
// settings from defaults, config files and flags, and returns what the kubelet
// would refuse or ignore, for many versions at once.
package kubelet

import (
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// DryRun says which kubelets to judge settings for.
type DryRun struct {
	Target *target.Set
	// CgroupV1 is set when the node is known to boot with cgroup v1.
	CgroupV1 bool
	// Partial is set when the input is laid over settings that are not seen, as a patch or a drop-in is.
	Partial bool
}

// settings returns the kubelet's defaults, on the platforms.
func (r DryRun) settings(list platforms, input coverage) *settings {
	if r.Partial {
		input = incomplete
	}
	return &settings{
		platforms: list,
		openShift: r.Target.OpenShift,
		newer:     r.Target.Newer.Kubelet,
		cgroupV1:  r.CgroupV1,
		partial:   r.Partial,
		input:     input,
	}
}

// CheckDocument returns the faults of a KubeletConfiguration whose command line is not known.
func (r DryRun) CheckDocument(document *source.Node) []fault.Fault {
	s := r.settings(kubeletsOf(r.Target), withoutFlags)
	reader := fileDecoder
	if r.Partial {
		reader = dropInDecoder
	}
	// Tools that patch the kubelet's file ask only for the kind.
	if r.Partial && document.Get("apiVersion") == nil || s.checkHeader(document) {
		s.decode(document, reader)
		s.check()
	}
	return s.results(r.Target)
}

// CheckFile returns the faults of each KubeletConfiguration in a delivered file
// that no known command reads. Any other file has none.
func (r DryRun) CheckFile(text *source.Text) (faults []fault.Fault) {
	if !mayHoldConfiguration(text) {
		return nil
	}
	// It may be a template that something fills in at boot.
	documents, err := template.Parse(text)
	if err != nil && !template.Holds(text.Data) && strings.Contains("\n"+text.Data, "\nkind: "+ConfigurationKind) {
		s := r.settings(kubeletsOf(r.Target), incomplete)
		s.unparsable(err)
		return s.results(r.Target)
	}
	for _, document := range documents {
		if document.Get("kind").Str() == ConfigurationKind {
			faults = append(faults, r.CheckDocument(document)...)
		}
	}
	return faults
}

// check runs what the kubelet checks once its settings are merged.
func (s *settings) check() {
	s.checkGates()
	s.checkFields()
	s.checkImages()
	s.checkConflicts()
	s.checkValues()
	s.checkShutdown()
	s.checkLogs()
	s.checkSysctls()
	s.checkAddresses()
	s.checkTaints()
	s.checkTLS()
	s.checkCgroups()
	s.checkReservations()
	s.checkEviction()
	s.checkCPUManager()
	s.checkTopologyManager()
	s.checkMemoryManager()
}
