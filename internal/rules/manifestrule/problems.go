package manifestrule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/exception"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// problem is a departure from a schema, with who meets it.
type problem struct {
	fault.Fault
	// in is the object that the API server judges, or nil where a program reads the value.
	in *object
	// failure is what that program does about a value that it cannot decode.
	failure string
}

// problems holds all that the schemas find in the cluster.
var problems = rule.Shared(func(p *rule.Pass) (all []problem) {
	custom := map[[2]string]*schema.Type{}
	for _, o := range objects(p) {
		if o.apiVersion == "v1" && len(o.stock) == 0 {
			all = append(all, legacyProblems(o.Root)...)
			continue
		}
		if !o.isAPIObject() {
			continue
		}
		name := [2]string{o.apiVersion, o.Kind}
		t := schema.Lookup(o.apiVersion, o.Kind)
		if o.crd != nil && (t == nil || len(o.stock) == 0) {
			if custom[name] == nil {
				custom[name] = schema.FromCRD(o.crd.Root, o.Version)
			}
			t = custom[name]
		} else if t == nil {
			t = anyObject()
		}
		for _, found := range schema.Check(o.Root, t, schema.Options{Partial: o.Partial, Rendered: o.File.IsInstalled()}) {
			if !serverTakes(o, found.Field.Value) {
				all = append(all, problem{Fault: found, in: o})
			}
		}
		all = append(all, providerProblems(o)...)
	}
	for _, file := range p.Files() {
		if strings.Contains(file.Text.Data, "MasterConfig") {
			if documents, err := source.Parse(file.Text); err == nil && len(documents) > 0 && documents[0].Get("kind").Str() == "MasterConfig" {
				all = append(all, legacyProblems(documents[0])...)
			}
		}
	}
	return all
})

// serverTakes reports whether a server that does not go by the kind's CRD takes a value that the CRD refuses.
func serverTakes(o *object, value *source.Node) bool {
	return exception.OwnServer.Covers(o.Kind) && value.Is(source.String) &&
		(value.Value == "" || exception.RouteTermination.Covers(value.Value))
}

var anyObject = schema.Declare(`{apiVersion:string kind:string metadata:meta.k8s.io/v1.ObjectMeta ...}`)

// legacyProblems checks one of OpenShift 3's config files, and the plugins'
// configs inside it, which are opaque until their plugin starts.
func legacyProblems(root *source.Node) (all []problem) {
	if schema.Lookup("legacy/v1", root.Get("kind").Str()) == nil {
		return nil
	}
	for n := range root.Walk() {
		if kind := n.Get("kind").Str(); kind != "" {
			all = append(all, decoded(n, schema.Lookup("legacy/v1", kind), kind, "OpenShift 3 cannot decode its config, and does not start")...)
		}
	}
	return all
}

// providerProblems checks the platform's part of a Machine, which is opaque to the API server.
func providerProblems(o *object) []problem {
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

// decoded returns what stops a lenient Go decoder, and the keys that are slips.
// Other unknown keys may well be an older release's.
func decoded(value *source.Node, t *schema.Type, path, failure string) (all []problem) {
	for _, found := range schema.Check(value, t, schema.Options{Partial: true, AnyCase: true, Path: path}) {
		if stopsDecoder(found.Code) || found.Code == schema.UnknownKey && found.Meant != "" {
			all = append(all, problem{Fault: found, failure: failure})
		}
	}
	return all
}

func stopsDecoder(code fault.Code) bool {
	return code == schema.WrongType || code == schema.BadQuantity || code == schema.BadDuration || code == schema.BadBase64
}

// beyondOverlays are the faults that count the same whether or not an overlay may complete the object.
var beyondOverlays = []fault.Code{
	schema.Placeholder, schema.MistypedPlaceholder, schema.UnknownKey, schema.KeyCase, schema.MisspeltRequired,
}

// eachProblem makes a rule's function out of one that judges a problem, and leaves the severity None to pass over it.
func eachProblem(judge func(*rule.Pass, problem) (severity fault.Outcome, effect string)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, found := range problems(p) {
			severity, effect := judge(p, found)
			if severity == fault.Nothing {
				continue
			}
			if found.in != nil && !slices.Contains(beyondOverlays, found.Code) {
				severity = found.in.weigh(severity, found.Field.Value.Span(), found.Code == schema.Missing)
			}
			p.Report(fault.Fault{Outcome: severity, At: found.At, Message: found.Message, Effect: effect, Hint: found.hint(), Fix: found.Fix})
		}
	}
}

// hint knows what the two fields hold that are opaque to the schemas.
func (found problem) hint() string {
	if found.Code != schema.UnknownKey || found.in == nil || found.Meant != "" {
		return found.Hint
	}
	switch key := found.Field.Key.Value; {
	case found.in.IsMCO("MachineConfig") && slices.Contains([]string{"ignition", "passwd", "storage", "systemd"}, key):
		return "indent " + key + " under spec.config"
	case found.in.IsMCO("KubeletConfig") && schema.Lookup("kubelet.config.k8s.io/v1beta1", "KubeletConfiguration").Field(key) != nil:
		return "indent " + key + " under spec.kubeletConfig"
	}
	return found.Hint
}

// fieldPath drops the indexes from a problem's path.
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
