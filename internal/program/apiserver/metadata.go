package apiserver

import (
	"fmt"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/exception"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/text/source"
)

// mostAnnotationBytes is the limit on an object's annotations together.
const mostAnnotationBytes = 256 << 10

func (v *validator) metadata(metadata field) {
	v.code = Name
	name := metadata.get("name")
	if v.Partial || metadata.Get("generateName").IsSet() || v.require(name, "give the object a name") {
		v.objectName(name)
	}
	if rows := discovery.FindKind(v.APIVersion, v.Kind); len(rows) == 0 || rows[0].Namespaced {
		v.dnsLabel(metadata.get("namespace"))
	}
	v.labelsAndAnnotations(metadata)
}

const (
	labelSyntax = "at most 63 letters, digits, '-', '_' or '.', with a letter or digit at each end"
	keyHint     = "write an optional lowercase domain and one /, then " + labelSyntax
	valueHint   = "use " + labelSyntax + "; other text belongs in an annotation"
)

func (v *validator) labelsAndAnnotations(metadata field) {
	v.code = Label
	v.labels(metadata.get("labels"))
	annotations := metadata.get("annotations")
	size := 0
	for _, entry := range annotations.Entries() {
		size += len(entry.Key.Value) + len(entry.Value.Value)
		if !label.IsKey(strings.ToLower(entry.Key.Value)) && !v.isDirective(entry) && !exception.PartialCRD.Covers(entry.Key.Value) {
			v.refuse(annotations.keyOf(entry), "has the invalid key "+say.Quote(entry.Key.Value), keyHint)
		}
	}
	if size > mostAnnotationBytes {
		v.refuse(annotations, fmt.Sprintf("is too long, at %d bytes for a limit of %d", size, mostAnnotationBytes),
			"move the text to a ConfigMap")
	}
}

// isDirective reports whether an entry is an instruction of a strategic merge patch, such as $patch.
func (v *validator) isDirective(entry source.Field) bool {
	return v.Partial && strings.HasPrefix(entry.Key.Value, "$")
}

func (v *validator) labels(set field) {
	for _, entry := range set.Entries() {
		switch value := entry.Value.Str(); {
		case v.isDirective(entry):
		case !label.IsKey(entry.Key.Value):
			v.refuse(set.keyOf(entry), "has the invalid label key "+say.Quote(entry.Key.Value), keyHint)
		case len(value) > label.LongestValue:
			reason := "has the invalid label value " + say.Quote(value) + ", which is longer than 63 characters"
			v.refuse(set.get(entry.Key.Value), reason, valueHint)
		case !label.IsValue(value):
			v.refuse(set.get(entry.Key.Value), "has the invalid label value "+say.Quote(value), valueHint)
		}
	}
}

func (v *validator) selector(selector field) {
	v.code = Selector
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
