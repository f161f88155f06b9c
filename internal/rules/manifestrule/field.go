package manifestrule

import (
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

const (
	build = "-- build.yaml --\napiVersion: config.openshift.io/v1\nkind: Build\nmetadata: {name: cluster}\n" +
		"spec:\n  buildOverrides:\n    "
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
	Check: forMismatches(func(_ *target.Set, m *mismatch) {
		m.refuseValue()
		isScalar := !m.Field.Value.Is(source.Map) && !m.Field.Value.Is(source.List)
		if m.in == nil || !isScalar || !strings.HasPrefix(m.Subject, "metadata.annotations.") {
			return
		}
		if m.in.IsKustomized() {
			m.Outcome = fault.Harmless
			m.Effect = "kustomize quotes it on the way, but applied by itself the object would be refused"
		} else if m.in.loose {
			m.Doubted(fault.Unsure)
			m.Effect = "unless kustomize quotes it on the way, " + m.Effect
		}
	}, schema.WrongType),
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
	Check: forMismatches(judgeValue,
		schema.BadQuantity, schema.BadDuration, schema.BadBase64,
		schema.NotInEnum, schema.BadFormat, schema.NoMatch,
		schema.OutOfBounds, schema.WrongLength, schema.RepeatedItem),
}

func judgeValue(t *target.Set, m *mismatch) {
	switch m.Code {
	case schema.NotInEnum, schema.BadFormat, schema.NoMatch:
		m.Reach = m.enforcedIn(t, discovery.Limited)
		m.Age = fault.Invalid
	case schema.OutOfBounds, schema.WrongLength, schema.RepeatedItem:
		m.Reach = m.enforcedIn(t, discovery.Limited)
	}
	// A release that is newer than the schemas may have more choices.
	if m.Code == schema.NotInEnum && m.Reach == nil && t.Newer.Release {
		m.Doubted(fault.Unsure)
	}
	m.refuseValue()
}

var missingField = &rule.Rule{
	ID:       "manifest/missing-field",
	Severity: fault.Error,
	Summary:  "An object lacks a required field",
	Explanation: `The API server refuses the object. A patch is not asked for what it leaves out, and outside an install
directory most objects may be completed by an overlay, so there this is an info unless --complete is given.`,
	Bad:  subscription,
	Good: subscription + "\n  sourceNamespace: openshift-marketplace",
	Check: forMismatches(func(t *target.Set, m *mismatch) {
		m.Reach = m.enforcedIn(t, discovery.Required)
		m.refuse()
		m.Doubted(m.in.doubtOfOmission())
	}, schema.Missing),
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
bootkube asks for no warning. Where that leaves a required field missing, the object is refused.
So is a MachineConfig, or another object for nodes, with a field at the wrong depth, if kubectl or Argo CD applies it.
Outside an install, a field of one of Kubernetes' or OLM's kinds that resembles none is an info.
So is an empty one, one that was withdrawn with nothing in its place, and one that is also set where it belongs.`,
	Bad:   scheduler + "masterSchedulable: false",
	Good:  scheduler + "mastersSchedulable: false",
	Check: forMismatches(judgeKey, schema.UnknownKey, schema.KeyCase, schema.MisspeltRequired),
}

func judgeKey(_ *target.Set, m *mismatch) {
	switch {
	case m.Code == schema.MisspeltRequired:
		m.refuse()
		m.Effect = "the required field " + m.Meant + " is then missing, so " + m.Effect
	case m.Meant == "" && isOnlyNulls(m.Field.Value):
		m.Outcome = fault.Nothing
	case m.losesNothing():
		m.Outcome = fault.Harmless
		m.Effect = "it is dropped, and that changes nothing"
		return
	default:
		m.Outcome = fault.Unintended
		m.Effect = "it is silently dropped"
	}
	if m.Code != schema.UnknownKey || m.in == nil || m.Meant != "" {
		return
	}
	// The checker is unsure of a key for which it finds neither a near miss nor another place.
	isLeftover := m.Doubt == fault.Unsure && m.in.loose && !discovery.IsOpenShiftGroup(m.in.Group)
	parent := opaqueParent(m.in, m.Field.Key.Value)
	if parent != "" {
		m.Hint = "indent " + m.Field.Key.Value + " under " + parent
	}
	switch {
	case parent == "" && isLeftover:
		m.Doubted(fault.Unlikely)
	case (parent != "" || m.Doubt == fault.Sure) && m.Outcome == fault.Unintended && m.Age != fault.TooNew:
		m.refuseMisplaced()
	}
}

// losesNothing reports whether an unknown field is empty, is one that no release reads any more, or is set where it belongs too.
func (m *mismatch) losesNothing() bool {
	if m.in == nil {
		return false
	}
	value := m.Field.Value
	isEmpty := value.Is(source.Map) && len(value.Fields) == 0 || value.Is(source.List) && len(value.Items) == 0
	// A volume with no source is an emptyDir. Elsewhere an empty map may choose among alternatives.
	if isEmpty && (m.Meant == "" || m.Meant == "emptyDir") {
		return true
	}
	return lists.Get("withdrawn-fields").Has(m.in.Kind+"."+m.Field.Key.Value) || m.isSetFurtherOut()
}

// isSetFurtherOut reports whether a map on the way to a field of a list's item has that field, with the same scalar.
func (m *mismatch) isSetFurtherOut() bool {
	way, _, isInItem := strings.Cut(m.Subject, "[")
	if !isInItem || m.Meant != "" || m.Doubt != fault.Sure || m.Field.Value.Value == "" {
		return false
	}
	outer := m.in.Root
	for key := range strings.SplitSeq(way, ".") {
		if twin := outer.Get(m.Field.Key.Value); twin != nil && twin.Value == m.Field.Value.Value {
			return true
		}
		outer = outer.Get(key)
	}
	return false
}

// refuseMisplaced says what comes of a field that belongs elsewhere in an object for nodes. bootkube drops it
// in silence. On a running cluster the outcome depends on the client, and in either the nodes go without it.
func (m *mismatch) refuseMisplaced() {
	if m.in.installed || m.in.lost || m.in.Partial || !discovery.IsNodeKind(m.in.Kind) {
		return
	}
	m.Outcome = fault.Fails
	m.Doubt = fault.Sure
	m.Effect = "an apply that validates refuses the whole object, and one that does not drops the field, so no node gets it"
}

// opaqueParent returns the field that a key belongs under, if it is one whose content the object's schema does not know.
func opaqueParent(o *object, key string) string {
	if o.IsMCO("MachineConfig") && lists.Get("ignition-sections").Has(key) {
		return "spec.config"
	}
	if o.IsMCO("KubeletConfig") && schema.Lookup("kubelet.config.k8s.io/v1beta1", "KubeletConfiguration").Field(key) != nil {
		return "spec.kubeletConfig"
	}
	return ""
}

// isOnlyNulls reports whether a value is only nulls, as are those that programs write for fields of other versions.
func isOnlyNulls(value *source.Node) bool {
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
	Check: forMismatches(func(_ *target.Set, m *mismatch) {
		m.Outcome = fault.Unintended
		m.Effect = "this one is silently dropped"
		if m.Field.Value.HoldsNothing() {
			m.Outcome = fault.Harmless
		}
		if template.IsGuessed(m.At) {
			// A branch may be there to override it.
			m.Doubted(fault.Unlikely)
		}
		m.doubtValue()
	}, schema.RepeatedKey),
}

var placeholder = &rule.Rule{
	ID:       "manifest/placeholder",
	Severity: fault.Error,
	Summary:  "An install manifest holds a placeholder that nothing fills in",
	Explanation: `openshift-install renders no templates. A placeholder in a name, a label or a field that takes no
string is refused by the API server. In another string of an OpenShift kind it is used as it is.`,
	Bad:   installDirectory + "-- openshift/site.yaml --\napiVersion: v1\nkind: Namespace\nmetadata:\n  name: ${SITE}",
	Good:  installDirectory + "-- openshift/site.yaml --\napiVersion: v1\nkind: Namespace\nmetadata:\n  name: site",
	Check: forMismatches(judgePlaceholder, schema.Placeholder, schema.MistypedPlaceholder),
}

func judgePlaceholder(_ *target.Set, m *mismatch) {
	value := m.Field.Value
	// To YAML, an unquoted {{ x }} is a map.
	readsAsMap := !value.Quoted() && strings.HasPrefix(value.Span().String(), "{")
	isOpenShifts := discovery.IsOpenShiftGroup(m.in.Group) && discovery.IsReserved(m.in.Group)
	switch {
	case m.Code == schema.MistypedPlaceholder || readsAsMap || identifiesObject(m.Subject):
		m.refuse()
	case isOpenShifts && strings.HasPrefix(m.Subject, "spec."):
		m.Outcome = fault.Unintended
		m.Effect = "the cluster gets it as it is written"
	default:
		m.Outcome = fault.Nothing
	}
}

// identifiesObject reports whether a path is that of a type, a name or a label, whose syntax the API server checks.
func identifiesObject(path string) bool {
	switch path {
	case "apiVersion", "kind", "metadata.name", "metadata.namespace":
		return true
	}
	return strings.HasPrefix(path, "metadata.labels.")
}
