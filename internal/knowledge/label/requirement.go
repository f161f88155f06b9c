package label

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// The operators of a LabelSelector.
const (
	In           = "In"
	NotIn        = "NotIn"
	Exists       = "Exists"
	DoesNotExist = "DoesNotExist"
)

// Operators returns every operator.
func Operators() []string { return []string{In, NotIn, Exists, DoesNotExist} }

// Requirement is one condition of a selector. An entry of matchLabels is an In with one value.
type Requirement struct {
	Key, Operator string
	Values        []string
	// Node is the value in matchLabels, or the item of matchExpressions.
	Node *source.Node
	// At is where the key is written.
	At source.Span
}

// ParseExpression reads an item of matchExpressions.
func ParseExpression(item *source.Node) Requirement {
	r := Requirement{
		Key:      item.Get("key").Str(),
		Operator: item.Get("operator").Str(),
		Node:     item,
		At:       item.Nearest("key"),
	}
	for _, value := range item.Get("values").List() {
		r.Values = append(r.Values, value.Value)
	}
	return r
}

// Validity says whether Kubernetes can evaluate a requirement, or why not.
type Validity uint8

// The validities.
const (
	Valid Validity = iota
	NoOperator
	UnknownOperator
	NeedsValues
	TakesNoValues
)

// Validity judges the operator and the number of values. IsKey and IsValue judge the names.
func (r Requirement) Validity() Validity {
	switch r.Operator {
	case "":
		return NoOperator
	case In, NotIn:
		if len(r.Values) == 0 {
			return NeedsValues
		}
	case Exists, DoesNotExist:
		if len(r.Values) > 0 {
			return TakesNoValues
		}
	default:
		return UnknownOperator
	}
	return Valid
}

// NeedsLabel reports whether only a set that has the key can meet the requirement.
func (r Requirement) NeedsLabel() bool { return r.Operator == In || r.Operator == Exists }

// Matches reports whether the labels meet the requirement.
func (r Requirement) Matches(set Set) bool {
	value, has := set[r.Key]
	switch r.Operator {
	case In:
		return has && slices.Contains(r.Values, value)
	case NotIn:
		return !has || !slices.Contains(r.Values, value)
	case Exists:
		return has
	case DoesNotExist:
		return !has
	}
	return false
}

// agrees reports whether some value of a label, or its absence, meets both requirements.
func (r Requirement) agrees(other Requirement) bool {
	meetsBoth := func(set Set) bool { return r.Matches(set) && other.Matches(set) }
	// No valid label has this value, so it stands for all that neither lists.
	const unlisted = "\x00"
	for _, value := range slices.Concat(r.Values, other.Values, []string{unlisted}) {
		if meetsBoth(Set{r.Key: value}) {
			return true
		}
	}
	return meetsBoth(nil)
}

// String writes the requirement as kubectl does.
func (r Requirement) String() string {
	switch {
	case r.Operator == Exists:
		return r.Key
	case r.Operator == DoesNotExist:
		return "!" + r.Key
	case r.Operator == In && len(r.Values) == 1:
		return r.Key + "=" + r.Values[0]
	}
	return r.Key + " " + strings.ToLower(r.Operator) + " (" + strings.Join(r.Values, ",") + ")"
}
