package rule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// doubtOfHoles says how likely it is that a template puts a fault right. docs/templates.md has the table.
func (p *Pass) doubtOfHoles(f fault.Fault) (doubt fault.Doubt, filledIn bool) {
	if f.Code == input.BadTemplate {
		// The hole itself is at fault.
		return fault.Sure, false
	}
	if f.At.IsUnknown() || template.HasAction(f.Basis) {
		return fault.Sure, true
	}
	switch certainty := template.At(f.At); {
	case p.rule.Structural && certainty != template.Likely:
		return fault.Sure, false
	case certainty == template.Sure:
		return fault.Sure, true
	case certainty == template.None, p.Cluster.Install && !p.Cluster.Agent, p.Cluster.IsBeingInstalled():
		// openshift-install fills nothing in. What a walk finds of the agent's files may be a repository's copy.
		return fault.Sure, false
	case certainty == template.Likely:
		return fault.Unlikely, false
	}
	return fault.Unsure, false
}

// doubtOfBuild says how likely it is that the text at fault is never used as it stands:
// a person or a script replaces it, or nobody builds it.
func (p *Pass) doubtOfBuild(f fault.Fault) fault.Doubt {
	switch c := p.Cluster; {
	case f.Severity() == fault.Info:
		return fault.Sure
	case c.IsRetired(f.At.File()):
		return fault.Unlikely
	case c.IsFixture(f.At.File()) && (f.Severity() == fault.Warning || c.IsSample(f.At.File())):
		return fault.Unlikely
	case f.Code == input.BadTemplate:
		return fault.Sure
	case !p.rule.Structural && p.isReplaced(startOf(f.At)):
		return fault.Unlikely
	case p.isLeftToReader(f), p.isLeftBlank(f):
		return fault.Unlikely
	case f.Severity() == fault.Error && c.BuildFills(markerLineAfter(f.At)):
		return fault.Unsure
	}
	return fault.Sure
}

// isReplaced reports whether the repository's build, or whoever uses it, is plainly meant to replace some of a span.
func (p *Pass) isReplaced(at source.Span) bool {
	return p.Cluster.BuildFills(at) || template.IsPlainSample(at) && p.keepsStandIns(at) ||
		!p.Cluster.IsBeingInstalled() && template.IsBlankOfForm(at)
}

// isLeftToReader reports whether a fault is in what a sample leaves to whoever copies it: a placeholder or a credential.
func (p *Pass) isLeftToReader(f fault.Fault) bool {
	return p.Cluster.IsSample(f.At.File()) && (p.rule.OfCredentials || !p.rule.Structural && template.At(f.At) != template.None)
}

// isLeftBlank reports whether a fault is in a marker that a repository keeps for each use to fill in.
// What a kustomization builds is applied as it stands.
func (p *Pass) isLeftBlank(f fault.Fault) bool {
	c := p.Cluster
	isMarker := !p.rule.Structural && template.At(f.At) != template.None && template.HasMarker(startOf(f.At))
	return isMarker && !c.Kustomized && c.IsPublished(f.At.File())
}

// keepsStandIns reports whether a span is where people keep stand-ins on purpose: in a Butane source,
// in a published config, or in a manifest that no node boots with.
func (p *Pass) keepsStandIns(at source.Span) bool {
	c := p.Cluster
	return p.isInSource(at) || c.IsPublished(at.File()) || !c.Install && !c.Complete && plainManifests(p)[at.File()]
}

// plainManifests holds the files that have objects, and none of the Machine Config Operator's.
var plainManifests = Shared(func(p *Pass) map[string]bool {
	plain := map[string]bool{}
	for _, o := range p.Cluster.Objects {
		soFar, seen := plain[o.File.Text.File]
		plain[o.File.Text.File] = (soFar || !seen) && o.Group != input.MCOGroup
	}
	return plain
})

// DoubtOfStandIn says how likely it is that a stand-in for a key, a hash or a certificate is replaced before use.
func (p *Pass) DoubtOfStandIn(at source.Span) fault.Doubt {
	if p.keepsStandIns(at) {
		return fault.Unlikely
	}
	return fault.Unsure
}

// isInSource reports whether a span is in a Butane source. In an install it is too late for stand-ins.
func (p *Pass) isInSource(at source.Span) bool {
	text := at.InFile().Text
	return !p.Cluster.Install && slices.ContainsFunc(p.Cluster.Sources, func(s *input.Source) bool { return s.File.Text == text })
}

// startOf returns the first line of a span. A long span starts with what is at fault.
func startOf(s source.Span) source.Span {
	s = s.Slice(0, longestLine)
	if end := strings.IndexByte(s.String(), '\n'); end >= 0 {
		return s.Slice(0, end)
	}
	return s
}

const longestLine = 200

// markerLineAfter returns the first comment in the lines that continue a span's. A marker such as ###NAME### looks like one.
func markerLineAfter(s source.Span) source.Span {
	const mostLines = 40
	s = s.InPart()
	number := s.Text.LineOf(s.Start)
	for next := number + 1; next < number+mostLines && strings.HasSuffix(s.Text.Line(next-1).Trim().String(), `\`); next++ {
		if line := s.Text.Line(next).Trim(); strings.HasPrefix(line.String(), "#") {
			return line
		}
	}
	return source.Span{}
}
