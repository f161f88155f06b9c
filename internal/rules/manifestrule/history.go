package manifestrule

import (
	"fmt"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var fieldNotInRelease = &rule.Rule{
	ID:       "manifest/field-not-in-release",
	Severity: fault.Error,
	Summary:  "A field or value is too new for the release, or was withdrawn",
	Explanation: `The API server drops a field that its release does not have yet, or has only with a preview feature
set, and refuses a value that was withdrawn, as cgroupMode: v1 was in 4.19.`,
	Bad:  "--openshift 4.19\n" + cgroupMode + "v1}",
	Good: "--openshift 4.19\n" + cgroupMode + "v2}",
	Check: func(p *rule.Pass) {
		for _, o := range objects(p) {
			if !discovery.IsOpenShiftGroup(o.Group) || o.Kind == "MachineConfig" {
				continue
			}
			for _, c := range discovery.History(o.apiVersion, o.Kind) {
				if c.Change == discovery.Withdrawn || c.Change == discovery.Added && c.Release > p.Cluster.Target.Releases[0] {
					visit(o.Root, c.Path, func(f source.Field) { p.Report(changedField(p, o, c, f)) })
				}
			}
		}
	},
}

const cgroupMode = "-- node.yaml --\napiVersion: config.openshift.io/v1\nkind: Node\nmetadata: {name: cluster}\nspec: {cgroupMode: "

// visit calls found for each entry at a dotted path, through any lists.
func visit(n *source.Node, path string, found func(source.Field)) {
	for _, item := range n.List() {
		visit(item, path, found)
	}
	key, rest, deeper := strings.Cut(path, ".")
	if f := n.Field(key); f.Value.IsSet() && deeper {
		visit(f.Value, rest, found)
	} else if f.Value.IsSet() {
		found(f)
	}
}

func changedField(p *rule.Pass, o *object, c discovery.FieldChange, f source.Field) fault.Fault {
	t := p.Cluster.Target
	reach := t.OnRelease(func(r target.Release) bool {
		if c.Change == discovery.Added {
			return r < c.Release
		}
		return r >= c.Release
	})
	finding := fault.Fault{
		At:      f.Key.Span(),
		Outcome: fault.Unintended,
		Reach:   &reach,
		Effect:  "it is silently dropped" + reach.Where,
		Hint:    "remove it",
	}
	switch {
	case c.Change == discovery.Added && !p.Features().HasPreview() && t.Known.Release && !isZero(f.Value):
		finding.Message = fmt.Sprintf("%s is not a field of %s before OpenShift %s", c.Path, o.Kind, c.Release)
	case c.Change == discovery.Withdrawn && c.Value == "":
		finding.Message = fmt.Sprintf("%s was removed in OpenShift %s", c.Path, c.Release)
	case c.Change == discovery.Withdrawn && c.Value == f.Value.Value:
		finding.At = f.Value.Span()
		finding.Outcome = fault.Fails
		finding.Message = fmt.Sprintf("%s: %s is no longer supported from OpenShift %s", c.Path, c.Value, c.Release)
		finding.Effect = o.refused(reach.Where)
		finding.Stalls = o.installed
	default:
		return fault.Fault{}
	}
	return finding
}

// isZero reports whether a value says nothing, as those do that a Go program writes for a field that is not set.
func isZero(value *source.Node) bool {
	for n := range value.Walk() {
		if n.Value != "" && n.Value != "0" && !n.IsFalse() {
			return false
		}
	}
	return true
}
