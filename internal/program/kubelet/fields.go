package kubelet

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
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
			faults := len(s.faults)
			for _, allowed := range field.allowed {
				s.checkAllowed(v.only(allowed.on&^s.unread(field)), allowed.word, field)
			}
			// A value that is wrong anyway is not reported again for its gate.
			for _, f := range s.faults[faults:] {
				v.on &^= f.On
			}
			if field.gate != "" && asksForFeature(v, field) {
				s.checkFieldGate(v, field)
			}
		}
	}
}

// unread returns the versions that pass over a field because its gate is off. Numbers are validated regardless.
func (s *settings) unread(field *fieldFacts) Versions {
	if field.gate == "" || field.typ != "string" && field.typ != "duration" {
		return 0
	}
	return s.gateIs(field.gate, false) &^ field.refused
}

func asksForFeature(v value, field *fieldFacts) bool {
	fallback := value{Node: field.fallback}
	switch {
	case field.typ == "struct":
		return true
	case !v.isScalar():
		return !v.isEmpty()
	case field.typ == "string":
		return v.Value != fallback.text() && v.Value != ""
	}
	return v.IsTrue() || v.Kind != source.Bool && v.number() != fallback.number() || field.typ == "quantity" && v.Value != "0"
}

func (s *settings) checkFieldGate(v value, field *fieldFacts) {
	if s.OpenShift && field.gate == "NodeLogQuery" {
		// OpenShift's stock file sets it with no gate.
		return
	}
	if !s.needGate(v.only(field.refused), field.gate, Stops, field.versions) {
		s.needGate(v.only(^field.refused), field.gate, Misleads, field.versions)
	}
}

// checkAllowed checks a value against bounds such as "0..100", or choices such as "a|b".
func (s *settings) checkAllowed(v value, allowed string, field *fieldFacts) {
	if v.on&s.Versions == 0 {
		return
	}
	low, high, bounds := strings.Cut(allowed, "..")
	if !bounds {
		s.checkChoice(v, strings.Split(allowed, "|"), field)
		return
	}
	if number := v.number(); (low == "" || number >= parseNumber(low)) && (high == "" || number <= parseNumber(high)) {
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
	if parseNumber(low) == 0 && v.number() < 0 {
		reason = "is negative"
	}
	s.stop(BadValue, v, reason, "write a value that is "+want)
}

func (s *settings) checkChoice(v value, choices []string, field *fieldFacts) {
	if slices.Contains(choices, v.Value) || v.Value == "" && field.path == "tlsMinVersion" {
		return
	}
	age, elsewhere := Invalid, Versions(0)
	var current []string
	for _, allowed := range field.allowed {
		words := strings.Split(allowed.word, "|")
		if slices.Contains(words, v.Value) {
			elsewhere = allowed.on
		}
		if allowed.on&s.Versions != 0 {
			current = words
		}
	}
	reason := "is not a value that the kubelet knows"
	switch {
	case elsewhere == 0:
		choices = current
	case elsewhere > v.on:
		age, reason = TooNew, "is unknown before kubelet "+elsewhere.oldest().String()
	default:
		age, reason = Withdrawn, "was removed in kubelet "+elsewhere.after().oldest().String()
	}
	f := s.stop(kindOfChoice(field.path), v, reason, choose(v.Value, slices.Values(choices)))
	f.Age = age
	if i := slices.IndexFunc(choices, func(choice string) bool { return spelling.Same(choice, v.Value) }); i >= 0 {
		f.Fix = v.Replace(choices[i])
	}
}

func kindOfChoice(path string) Kind {
	switch {
	case strings.Contains(path, "Manager"):
		return BadManagerPolicy
	case strings.HasPrefix(path, "tls"):
		return BadTLS
	}
	return BadValue
}
