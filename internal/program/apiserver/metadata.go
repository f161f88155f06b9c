package apiserver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/text/source"
)

// mostAnnotationBytes is the limit on an object's annotations together.
const mostAnnotationBytes = 256 << 10

func (v *validator) metadata(metadata field) {
	v.topic = Name
	name := metadata.get("name")
	if v.Partial || metadata.Get("generateName").IsSet() || v.require(name, "give the object a name") {
		v.objectName(name)
	}
	if rows := discovery.FindKind(v.APIVersion, v.Kind); len(rows) == 0 || rows[0].Namespaced {
		v.dnsLabel(metadata.get("namespace"))
	}
	v.labelsAndAnnotations(metadata)
}

func (v *validator) objectName(name field) {
	group := discovery.Group(v.APIVersion)
	switch {
	case name.Str() == "":
	case group == "" && (v.Kind == "Namespace" || v.Kind == "Service"), group == "project.openshift.io":
		v.dnsLabel(name)
	case group == "batch" && v.Kind == "CronJob":
		v.dnsName(name, 52, true)
	case group == "batch":
		v.dnsName(name, label.LongestValue, true)
	case !takesAnyName(v.APIVersion, v.Kind):
		v.dnsName(name, label.LongestDNSSubdomain, true)
	case strings.ContainsAny(name.Value, "/%") && group != "user.openshift.io":
		v.refuse(name, quote(name.Value)+" is an invalid name, as it may not contain / or %", "take those characters out")
	}
}

// takesAnyName reports whether a kind's names need only be fit for a URL.
func takesAnyName(apiVersion, kind string) bool {
	switch discovery.Group(apiVersion) {
	case "rbac.authorization.k8s.io", "apiregistration.k8s.io", "certificates.k8s.io", "authorization.openshift.io",
		"image.openshift.io", "oauth.openshift.io", "user.openshift.io":
		return true
	}
	return slices.Contains([]string{"CSIDriver", "Event", "IPAddress", "PodDisruptionBudget"}, kind)
}

func (v *validator) dnsLabel(f field) { v.dnsName(f, label.LongestDNSLabel, false) }

// dnsName refuses what is no RFC 1123 label or, with dots, subdomain.
func (v *validator) dnsName(f field, longest int, dots bool) {
	name := f.Str()
	if name == "" || len(name) <= longest && isDNSName(name, dots) {
		return
	}
	form, allowed := "label", "lowercase letters, digits and '-'"
	if dots {
		form, allowed = "subdomain", "lowercase letters, digits, '-' and '.'"
	}
	remedy := "use only " + allowed + ", with a letter or digit at each end"
	if fixed := strings.Trim(strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(name)), "-."); len(name) > longest {
		remedy = fmt.Sprintf("shorten it to %d characters", longest)
	} else if isDNSName(fixed, dots) {
		remedy = "write " + fixed
	}
	v.refuse(f, fmt.Sprintf("%s is an invalid name: it %s, and must be a lowercase RFC 1123 %s", quote(name), nameFault(name, longest, dots), form), remedy)
}

func isDNSName(name string, dots bool) bool {
	if dots {
		return label.IsDNSSubdomain(name)
	}
	return label.IsDNSLabel(name)
}

func nameFault(name string, longest int, dots bool) string {
	stray := strings.IndexFunc(name, func(r rune) bool { return !label.IsDNSCharacter(r) && (r != '.' || !dots) })
	switch {
	case len(name) > longest:
		return fmt.Sprintf("is too long, at %d characters for a limit of %d", len(name), longest)
	case strings.Contains(name, "_"):
		return "has an underscore"
	case strings.ToLower(name) != name:
		return "has uppercase letters"
	case stray >= 0:
		return fmt.Sprintf("has the character %q", []rune(name[stray:])[0])
	}
	return "has a part that does not start and end with a letter or digit"
}

const (
	keyRemedy   = "write an optional lowercase domain and one /, then at most 63 letters, digits, '-', '_' or '.', with a letter or digit at each end"
	valueRemedy = "use at most 63 letters, digits, '-', '_' or '.', with a letter or digit at each end; other text belongs in an annotation"
)

func (v *validator) labelsAndAnnotations(metadata field) {
	v.topic = Label
	v.labels(metadata.get("labels"))
	annotations, size := metadata.get("annotations"), 0
	for _, entry := range annotations.Entries() {
		size += len(entry.Key.Value) + len(entry.Value.Value)
		if !label.IsKey(strings.ToLower(entry.Key.Value)) && !v.isDirective(entry) {
			v.refuse(annotations.keyOf(entry), "has the invalid key "+quote(entry.Key.Value), keyRemedy)
		}
	}
	if size > mostAnnotationBytes {
		v.refuse(annotations, fmt.Sprintf("is too long, at %d bytes for a limit of %d", size, mostAnnotationBytes), "move the text to a ConfigMap")
	}
}

func (v *validator) isDirective(entry source.Field) bool {
	return v.Partial && strings.HasPrefix(entry.Key.Value, "$")
}

func (v *validator) labels(set field) {
	for _, entry := range set.Entries() {
		switch value := entry.Value.Str(); {
		case v.isDirective(entry):
		case !label.IsKey(entry.Key.Value):
			v.refuse(set.keyOf(entry), "has the invalid label key "+quote(entry.Key.Value), keyRemedy)
		case len(value) > label.LongestValue:
			v.refuse(set.get(entry.Key.Value), fmt.Sprintf("has the invalid label value %s, which is longer than 63 characters", quote(value)), valueRemedy)
		case !label.IsValue(value):
			v.refuse(set.get(entry.Key.Value), "has the invalid label value "+quote(value), valueRemedy)
		}
	}
}

func (v *validator) selector(selector field) {
	v.topic = Selector
	v.labels(selector.get("matchLabels"))
	for term := range selector.get("matchExpressions").items() {
		operator, values := term.get("operator"), term.get("values")
		switch label.ParseExpression(term.Node).Validity() {
		case label.UnknownOperator:
			v.oneOf(operator, label.Operators()...)
		case label.NeedsValues:
			v.require(values, "list the values, or use Exists")
		case label.TakesNoValues:
			v.refuse(values, "may not be given with the operator "+operator.Value, "remove the values, or use In")
		}
	}
}

// slipFor returns the key of a map that is a slip for the name, or nil.
func slipFor(name string, in *source.Node) *source.Node {
	for _, entry := range in.Entries() {
		if _, near := spelling.Nearest(entry.Key.Value, slices.Values([]string{name})); near {
			return entry.Key
		}
	}
	return nil
}
