package kubelet

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Variant is a unit's kubelet command as some builds of systemd make it.
type Variant struct {
	*Command
	Builds systemd.Builds
	// OS is set if the command holds typical values of that OS's os-release.
	OS target.OS
}

// Start returns the faults of one unit's kubelet command and of the files that it names, and those files.
// The first variant to have a fault words it for the others.
func (r DryRun) Start(variants []Variant, files Files) (faults []fault.Fault, read []*source.Text) {
	list := kubeletsOf(r.Target)
	var shared sharedFaults
	for _, variant := range variants {
		s := r.settings(list, complete)
		s.openShift = s.openShift || variants[0].hasOpenShiftLabels()
		s.start(variant.Command, files)
		shared.add(s, variant)
		read = append(read, s.read...)
	}
	for _, each := range shared.faults {
		commandLine := anyCommandLine
		if len(each.variants) < len(variants) {
			commandLine = madeOn(r.Target, each.variants)
		}
		if f, holds := each.first.finish(each.draft, r.Target, commandLine); holds {
			faults = append(faults, f)
		}
	}
	return faults, read
}

// start goes through a command line as the kubelet does.
func (s *settings) start(command *Command, files Files) {
	s.program = subjectAt(command.Program.Span(), "the kubelet")
	flags := s.parseFlags(command.Args)
	if flags.exits {
		return
	}
	s.readConfig(command, flags, files)
	s.readDropIns(command, flags, files)
	s.applyFlags(flags)
	s.checkCommandLine()
	s.check()
}

// sharedFault is a fault with the variants that have it.
type sharedFault struct {
	draft *draft
	// first is the dry run that found it.
	first    *settings
	variants []Variant
}

// sharedFaults matches the faults of each variant with those of the earlier ones.
type sharedFaults struct {
	faults []*sharedFault
	// byLine holds the like faults of a line, in order. A value that keeps its quotes
	// on one build starts a byte earlier there, so the exact place would not match.
	byLine map[draftKey][]*sharedFault
}

func (all *sharedFaults) add(s *settings, variant Variant) {
	if all.byLine == nil {
		all.byLine = map[draftKey][]*sharedFault{}
	}
	met := map[draftKey]int{}
	for _, d := range s.faults {
		text := d.At.Text
		key := draftKey{at: text.LineAt(d.At.Start), subject: d.Subject, reason: d.reason}
		if met[key] == len(all.byLine[key]) {
			added := &sharedFault{draft: d, first: s}
			all.faults = append(all.faults, added)
			all.byLine[key] = append(all.byLine[key], added)
		}
		same := all.byLine[key][met[key]]
		same.variants = append(same.variants, variant)
		met[key]++
	}
}

// madeOn returns where systemd makes one of the variants.
func madeOn(t *target.Set, variants []Variant) target.Reach {
	bySystemd := t.OnSystemdOfKubelet(func(version target.Systemd) bool {
		return slices.ContainsFunc(variants, func(v Variant) bool { return v.Builds.Has(version) })
	})
	if variants[0].OS == "" {
		return bySystemd
	}
	byOS := t.OnOS(func(os target.OS) bool {
		return slices.ContainsFunc(variants, func(v Variant) bool { return v.OS == os })
	})
	return byOS.And(bySystemd)
}
