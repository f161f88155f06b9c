package manifestrule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/exception"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// mismatch is a departure from a schema, with who meets it.
type mismatch struct {
	fault.Fault
	// in is the object that the API server judges, or nil where a program reads the value.
	in *object
	// failure is what that program does about a value that it cannot decode.
	failure string
}

// mismatches holds all that the schemas find in the cluster.
var mismatches = rule.Shared(func(p *rule.Pass) (all []mismatch) {
	custom := map[versionKind]*schema.Type{}
	for _, o := range objects(p) {
		if o.apiVersion == "v1" && len(o.stock) == 0 {
			all = append(all, legacyMismatches(o.Root)...)
			continue
		}
		if !o.isAPIObject() {
			continue
		}
		options := schema.Options{Partial: o.Partial, Rendered: o.File.IsInstalled()}
		for _, found := range schema.Check(o.Root, typeOf(o, custom), options) {
			if !serverTakes(o, found.Field.Value) {
				all = append(all, mismatch{Fault: found, in: o})
			}
		}
		all = append(all, providerMismatches(o)...)
	}
	for _, file := range p.Files() {
		all = append(all, legacyMismatches(masterConfig(file.Text))...)
	}
	return all
})

// typeOf returns an object's schema. It keeps those that it makes from the input's CRDs in custom.
func typeOf(o *object, custom map[versionKind]*schema.Type) *schema.Type {
	t := schema.Lookup(o.apiVersion, o.Kind)
	if o.crd != nil && (t == nil || len(o.stock) == 0) {
		name := versionKind{o.apiVersion, o.Kind}
		if custom[name] == nil {
			custom[name] = schema.FromCRD(o.crd.Root, o.Version)
		}
		return custom[name]
	}
	if t == nil {
		return anyObject()
	}
	return t
}

// masterConfig returns the root of a delivered file if it is OpenShift 3's master-config.yaml, or else nil.
func masterConfig(text *source.Text) *source.Node {
	const kind = "MasterConfig"
	// The search saves parsing every file.
	if !strings.Contains(text.Data, kind) {
		return nil
	}
	documents, err := source.Parse(text)
	if err != nil || len(documents) == 0 || documents[0].Get("kind").Str() != kind {
		return nil
	}
	return documents[0]
}

// serverTakes reports whether a server that does not go by the kind's CRD takes a value that the CRD refuses.
func serverTakes(o *object, value *source.Node) bool {
	return exception.OwnServer.Covers(o.Kind) && value.Is(source.String) &&
		(value.Value == "" || exception.RouteTermination.Covers(value.Value))
}

var anyObject = schema.Declare(`{apiVersion:string kind:string metadata:meta.k8s.io/v1.ObjectMeta ...}`)

// legacyMismatches checks one of OpenShift 3's config files, and the plugins'
// configs inside it, which are opaque until their plugin starts.
func legacyMismatches(root *source.Node) (all []mismatch) {
	const failure = "OpenShift 3 cannot decode its config, and does not start"
	if root == nil || schema.Lookup("legacy/v1", root.Get("kind").Str()) == nil {
		return nil
	}
	for n := range root.Walk() {
		if kind := n.Get("kind").Str(); kind != "" {
			all = append(all, decoded(n, schema.Lookup("legacy/v1", kind), kind, failure)...)
		}
	}
	return all
}

// providerMismatches checks the platform's part of a Machine, which is opaque to the API server.
func providerMismatches(o *object) []mismatch {
	value := machineTemplate(o).Get("spec", "providerSpec", "value")
	if value == nil {
		return nil
	}
	for _, version := range [...]string{"/v1beta1", "/v1", "/v1alpha1"} {
		if t := schema.Lookup(machineGroup+version, value.Get("kind").Str()); t != nil {
			return decoded(value, t, "providerSpec.value", "the Machine API cannot decode it, and makes no machine")
		}
	}
	return nil
}

// decoded returns what stops a lenient Go decoder, and the keys that are near misses.
// Other unknown keys may well be an older release's.
func decoded(value *source.Node, t *schema.Type, path, failure string) (all []mismatch) {
	for _, found := range schema.Check(value, t, schema.Options{Partial: true, AnyCase: true, Path: path}) {
		if stopsDecoder(found.Code) || found.Code == schema.UnknownKey && found.Meant != "" {
			all = append(all, mismatch{Fault: found, failure: failure})
		}
	}
	return all
}

func stopsDecoder(code fault.Code) bool {
	return code == schema.WrongType || code == schema.BadQuantity || code == schema.BadDuration || code == schema.BadBase64
}

// forMismatches returns a check that has the mismatches of some codes judged, and reports them.
// The judge sets the outcome, and leaves it at Nothing to pass over one.
func forMismatches(judge func(*target.Set, *mismatch), codes ...fault.Code) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, found := range mismatches(p) {
			if slices.Contains(codes, found.Code) {
				judged := found
				judge(p.Cluster.Target, &judged)
				p.Report(judged.Fault)
			}
		}
	}
}

// refuse makes the mismatch one on which the API server, or the program that reads the value, fails.
func (m *mismatch) refuse() {
	m.Outcome = fault.Fails
	m.Effect = m.failure
	if m.in != nil {
		m.Effect = m.in.refused(m.Where())
		m.Stalls = m.in.installed
	}
}

// refuseValue is refuse for a wrong value, which a later step may mend.
func (m *mismatch) refuseValue() {
	m.refuse()
	m.doubtValue()
}

func (m *mismatch) doubtValue() {
	if m.in != nil && !template.IsStringWhateverFillsIt(m.Field.Value) {
		m.Doubted(m.in.doubtOfValue(m.Field.Value.Span()))
	}
}

// enforcedIn returns where the API server enforces what the newest schema says of the field. Nil is everywhere.
func (m *mismatch) enforcedIn(t *target.Set, change discovery.Change) *target.Reach {
	path := fieldPath(m.Subject)
	for _, c := range discovery.History(m.in.apiVersion, m.in.Kind) {
		if c.Path == path && c.Change == change {
			return new(t.OnRelease(func(r target.Release) bool { return r >= c.Release }))
		}
	}
	return nil
}

// fieldPath drops the indexes from a fault's path.
func fieldPath(path string) string {
	for {
		before, rest, found := strings.Cut(path, "[")
		_, after, closed := strings.Cut(rest, "]")
		if !found || !closed {
			return path
		}
		path = before + after
	}
}
