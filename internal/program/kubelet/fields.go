package kubelet

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// checkFields holds each field that was given against its row of the table.
func (s *settings) checkFields() {
	for _, path := range s.paths {
		field := fieldTable()[path]
		if field == nil || field.gate == "" && field.allowed == nil {
			continue
		}
		for v := range s.written(path) {
			s.checkField(v, field)
		}
	}
}

func (s *settings) checkField(v value, field *fieldFacts) {
	earlier := len(s.faults)
	for _, allowed := range field.allowed {
		checked := v.only(s.running(allowed.versions)).except(s.unread(field))
		if checked.on == 0 {
			continue
		}
		if low, high, isRange := strings.Cut(allowed.word, ".."); isRange {
			s.checkBounds(checked, low, high)
		} else {
			s.checkChoice(checked, strings.Split(allowed.word, "|"), field)
		}
	}
	// A value that is wrong anyway is not reported again for its gate.
	for _, d := range s.faults[earlier:] {
		v = v.except(d.on)
	}
	if field.gate != "" && asksForFeature(v, field) {
		s.checkFieldGate(v, field)
	}
}

// unread returns the platforms that pass over a field because its gate is off. Numbers are validated regardless.
func (s *settings) unread(field *fieldFacts) subset {
	if field.gate == "" || field.typ != "string" && field.typ != "duration" {
		return 0
	}
	return s.gateOff(field.gate) &^ s.running(field.refused)
}

// asksForFeature reports whether a gated field has more than its default or its zero.
func asksForFeature(v value, field *fieldFacts) bool {
	byDefault := defaultOf(field.path)
	switch {
	case field.typ == "struct":
		return true
	case !v.isScalar():
		return !v.isEmpty()
	case field.typ == "string":
		return v.Value != byDefault.text() && v.Value != ""
	case field.typ == "quantity" && v.Value != "0":
		return true
	case v.Is(source.Bool):
		return v.IsTrue()
	}
	return v.number() != byDefault.number()
}

func (s *settings) checkFieldGate(v value, field *fieldFacts) {
	if s.openShift && lists.Get("openshift.ungated-fields").Has(field.path) {
		return
	}
	refused, offered := s.running(field.refused), s.running(field.versions)
	if !s.needGate(v.only(refused), field.gate, fault.Fails, offered) {
		s.needGate(v.except(refused), field.gate, fault.Unintended, offered)
	}
}

// checkBounds checks a number or a duration. An empty bound is open.
func (s *settings) checkBounds(v value, low, high string) {
	number := v.number()
	if (low == "" || number >= parseNumber(low)) && (high == "" || number <= parseNumber(high)) {
		return
	}
	want := "from " + low + " to " + high
	switch {
	case low == "1ns":
		want = "above zero"
	case high == "":
		want = "at least " + low
	case low == "":
		want = "at most " + high
	}
	reason := "is out of range: it must be " + want
	if parseNumber(low) == 0 && number < 0 {
		reason = "is negative"
	}
	s.stop(BadValue, v, reason, "write a value that is "+want)
}

// checkChoice checks a value against the choices that its platforms have.
func (s *settings) checkChoice(v value, choices []string, field *fieldFacts) {
	if slices.Contains(choices, v.Value) || v.Value == "" && field.path == "tlsMinVersion" {
		return
	}
	// takenOn are the other versions that have the value, and newest the choices of the newest platform.
	var takenOn versions
	var newest []string
	for _, allowed := range field.allowed {
		words := strings.Split(allowed.word, "|")
		if slices.Contains(words, v.Value) {
			takenOn = allowed.versions
		}
		if s.running(allowed.versions) != 0 {
			newest = words
		}
	}
	if takenOn == 0 {
		choices = newest
	}
	code, hint := codeOfChoice(field.path), say.Choose(v.Value, slices.Sorted(slices.Values(choices)))
	var d *draft
	switch {
	case takenOn == 0:
		d = s.stop(code, v, "is not a value that the kubelet knows", hint)
	case takenOn.newest() > s.versionsOn(v.on).newest():
		d = s.stop(code, v, "is unknown before "+takenOn.since(), hint).tooNew()
	default:
		d = s.stop(code, v, "was removed in "+takenOn.after().since(), hint).varies()
	}
	if i := slices.IndexFunc(choices, func(choice string) bool { return spelling.Same(choice, v.Value) }); i >= 0 {
		d.Fix = v.Replace(choices[i])
	}
}

func codeOfChoice(path string) fault.Code {
	switch {
	case lists.Get("manager-choices").Has(path):
		return BadManagerPolicy
	case path == "tlsMinVersion":
		return BadTLS
	}
	return BadValue
}
