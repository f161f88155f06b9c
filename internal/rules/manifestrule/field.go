package manifestrule

import (
	"fmt"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

const (
	build     = "-- build.yaml --\napiVersion: config.openshift.io/v1\nkind: Build\nmetadata: {name: cluster}\nspec:\n  buildOverrides:\n    "
	scheduler = "-- scheduler.yaml --\napiVersion: config.openshift.io/v1\nkind: Scheduler\nmetadata: {name: cluster}\nspec:\n  "
)

var wrongType = &rule.Rule{
	ID:       "manifest/wrong-type",
	Severity: fault.Error,
	Summary:  "A field has a value of the wrong type",
	Explanation: `Kubernetes converts nothing: 'true' is not a boolean, and 1 or yes is not a string. The API server
refuses the object. The same goes for OpenShift 3's master-config.yaml, whose plugins fail only when they
start, and for a Machine's providerSpec.`,
	Bad:  build + "forcePull: 'true'",
	Good: build + "forcePull: true",
	Check: eachProblem(func(_ *rule.Pass, found problem) (fault.Outcome, string) {
		switch {
		case found.Code != schema.WrongType:
			return fault.Nothing, ""
		case found.in != nil && found.in.loose && strings.HasPrefix(found.Subject, "metadata.annotations.") && found.Field.Value.Kind < source.Map:
			return fault.Unintended, "unless kustomize quotes it on the way, " + found.effect("")
		}
		return fault.Fails, found.effect("")
	}),
}

func (found problem) effect(where string) string {
	if found.in == nil {
		return found.failure
	}
	return found.in.refused(where)
}

var invalidValue = &rule.Rule{
	ID:       "manifest/invalid-value",
	Severity: fault.Error,
	Summary:  "A field has a value that its schema does not allow",
	Explanation: `The value is not one of the field's choices, is out of bounds, fails its pattern, or is no quantity,
duration or base64 where it must be. The schemas are those of Kubernetes, OpenShift and OLM, and of
any CRD in the input.`,
	Bad:  scheduler + "profile: HighUtilization",
	Good: scheduler + "profile: HighNodeUtilization",
	Check: eachProblem(func(p *rule.Pass, found problem) (fault.Outcome, string) {
		switch found.Code {
		case schema.BadQuantity, schema.BadDuration, schema.BadBase64:
			return fault.Fails, found.effect("")
		case schema.NotInEnum, schema.BadFormat, schema.NoMatch:
			reach := found.since(p, discovery.Limited, found.Subject).AsBadValue()
			return rule.Failure(reach), found.effect(reach.Where)
		case schema.OutOfBounds, schema.WrongLength, schema.RepeatedItem:
			reach := found.since(p, discovery.Limited, found.Subject)
			return rule.Failure(reach), found.effect(reach.Where)
		}
		return fault.Nothing, ""
	}),
}

// since returns where the API server enforces what the newest schema says of a field.
func (found problem) since(p *rule.Pass, change discovery.Change, path string) target.Reach {
	path = fieldPath(path)
	for _, c := range discovery.History(found.in.apiVersion, found.in.Kind) {
		if c.Path == path && c.Change == change {
			return p.Cluster.Target.OnRelease(func(r target.Release) bool { return r >= c.Release })
		}
	}
	if p.Cluster.Target.Newer.Release && found.Code == schema.NotInEnum {
		return target.Reach{Extent: target.Somewhere}
	}
	return target.Reach{Extent: target.Surely}
}

var missingField = &rule.Rule{
	ID:       "manifest/missing-field",
	Severity: fault.Error,
	Summary:  "An object lacks a required field",
	Explanation: `The API server refuses the object. A patch is not asked for what it leaves out, and outside an install
directory most objects may be completed by an overlay, so there this is an info unless --complete is given.`,
	Bad:  subscription,
	Good: subscription + "\n  sourceNamespace: openshift-marketplace",
	Check: eachProblem(func(p *rule.Pass, found problem) (fault.Outcome, string) {
		if found.Code != schema.Missing {
			return fault.Nothing, ""
		}
		reach := found.since(p, discovery.Required, found.Subject)
		return rule.Failure(reach), found.effect(reach.Where)
	}),
}

const subscription = `--complete
-- logging.yaml --
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: logging, namespace: openshift-operators}
spec:
  name: cluster-logging
  source: redhat-operators`

var unknownField = &rule.Rule{
	ID:       "manifest/unknown-field",
	Severity: fault.Warning,
	Summary:  "An object has a field that its kind lacks",
	Explanation: `The API server drops a field that is misspelt, in the wrong letter case or at the wrong depth, and
bootkube asks for no warning. Where that leaves a required field missing, the object is refused.`,
	Bad:  scheduler + "masterSchedulable: false",
	Good: scheduler + "mastersSchedulable: false",
	Check: eachProblem(func(_ *rule.Pass, found problem) (fault.Outcome, string) {
		switch {
		case found.Code == schema.MisspeltRequired:
			return fault.Fails, fmt.Sprintf("the required field %s is then missing, so %s", found.Meant, found.effect(""))
		case found.Code != schema.UnknownKey && found.Code != schema.KeyCase:
			return fault.Nothing, ""
		case holdsNothing(found.Field.Value) && found.Meant == "":
			return fault.Nothing, ""
		}
		return fault.Unintended, "it is silently dropped"
	}),
}

// holdsNothing reports whether a value is only nulls, as are those that programs write for fields of other versions.
func holdsNothing(value *source.Node) bool {
	for n := range value.Walk() {
		if n.Kind != source.Null && (n.Kind != source.Map || len(n.Fields) == 0) {
			return false
		}
	}
	return true
}

var duplicateKey = &rule.Rule{
	ID:          "manifest/duplicate-key",
	Severity:    fault.Warning,
	Summary:     "A map has the same key twice",
	Explanation: `Kubernetes' YAML reader keeps the last, and drops all that the earlier one held.`,
	Bad:         scheduler + "mastersSchedulable: false\nspec:\n  profile: HighNodeUtilization",
	Good:        scheduler + "mastersSchedulable: false\n  profile: HighNodeUtilization",
	Check: eachProblem(func(_ *rule.Pass, found problem) (fault.Outcome, string) {
		if found.Code != schema.RepeatedKey {
			return fault.Nothing, ""
		}
		return fault.Unintended, "this one is silently dropped"
	}),
}

var placeholder = &rule.Rule{
	ID:       "manifest/placeholder",
	Severity: fault.Error,
	Summary:  "An install manifest holds a placeholder that nothing fills in",
	Explanation: `openshift-install renders no templates. A placeholder in a name, a label or a field that takes no
string is refused by the API server. In another string of an OpenShift kind it is used as it is.`,
	Bad:  installDirectory + "-- openshift/site.yaml --\napiVersion: v1\nkind: Namespace\nmetadata:\n  name: ${SITE}",
	Good: installDirectory + "-- openshift/site.yaml --\napiVersion: v1\nkind: Namespace\nmetadata:\n  name: site",
	Check: eachProblem(func(_ *rule.Pass, found problem) (fault.Outcome, string) {
		if found.Code != schema.Placeholder && found.Code != schema.MistypedPlaceholder {
			return fault.Nothing, ""
		}
		path, o := found.Subject, found.in
		switch {
		case found.Code == schema.MistypedPlaceholder, !found.Field.Value.Quoted() && strings.HasPrefix(found.Field.Value.Span().String(), "{"),
			path == "apiVersion", path == "kind", path == "metadata.name", path == "metadata.namespace", strings.HasPrefix(path, "metadata.labels."):
			return fault.Fails, o.refused("")
		case discovery.IsReserved(o.Group) && strings.HasSuffix(o.Group, ".openshift.io") && strings.HasPrefix(path, "spec."):
			return fault.Unintended, "the cluster gets it as it is written"
		}
		return fault.Nothing, ""
	}),
}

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
			if !strings.HasSuffix(o.Group, ".openshift.io") || o.Kind == "MachineConfig" {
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
	reach := p.Cluster.Target.OnRelease(func(r target.Release) bool { return (r >= c.Release) == (c.Change == discovery.Withdrawn) })
	finding := fault.Fault{At: f.Key.Span(), Effect: "it is silently dropped" + reach.Where, Hint: "remove it"}
	switch {
	case c.Change == discovery.Added && !features(p).HasPreview() && p.Cluster.Target.Known.Release && !isZero(f.Value):
		finding.Outcome, finding.Message = rule.Loss(reach), fmt.Sprintf("%s is not a field of %s before OpenShift %s", c.Path, o.Kind, c.Release)
	case c.Change == discovery.Withdrawn && c.Value == "":
		finding.Outcome, finding.Message = rule.Loss(reach), fmt.Sprintf("%s was removed in OpenShift %s", c.Path, c.Release)
	case c.Change == discovery.Withdrawn && c.Value == f.Value.Value:
		finding.Outcome, finding.At, finding.Effect = rule.Failure(reach), f.Value.Span(), o.refused(reach.Where)
		finding.Message = fmt.Sprintf("%s: %s is no longer supported from OpenShift %s", c.Path, c.Value, c.Release)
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
