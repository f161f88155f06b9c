package kubelet

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/text/source"
)

// checkSchema holds a KubeletConfiguration against its Go type, and says what the decoder makes of each fault.
func (s *settings) checkSchema(document *source.Node, reader decoder) {
	options := schema.Options{Partial: true, AnyCase: reader.ignoresCase(), Strict: !reader.isOperator()}
	if !document.Is(source.Map) {
		options.Path = "kubeletConfig"
	}
	for _, f := range schema.Check(document, schema.Lookup(apiVersion, ConfigurationKind), options) {
		v := subjectAt(f.At, say.Name(f.Subject))
		switch f.Code {
		case schema.RepeatedKey:
			s.repeatedKey(v, f, reader)
		case schema.KeyCase:
			s.keyCase(v, f, reader)
		case schema.UnknownKey:
			// A field that the newest kubelet lacks and an older one has is judged by its versions.
			if reader.field(f.Subject) == nil {
				s.unknownField(v, f, reader)
			}
		default:
			s.wrongType(v, f, reader)
		}
	}
}

func (s *settings) repeatedKey(v value, f fault.Fault, reader decoder) {
	if reader == dropInDecoder {
		s.stop(RepeatedKey, v, "is a duplicate key, which a drop-in may not have", f.Hint)
	} else {
		s.mislead(RepeatedKey, v, "is a duplicate key, and only its last value counts", f.Hint)
	}
}

func (s *settings) keyCase(v value, f fault.Fault, reader decoder) {
	if reader.ignoresCase() {
		reason := "is read as " + f.Meant + " here, but would be dropped from the kubelet's main config file"
		s.note(UnknownField, v, reason, f.Hint).Fix = f.Fix
	} else {
		s.mislead(UnknownField, v, "is an unknown field because of its letter case, and is ignored", f.Hint).Fix = f.Fix
	}
}

func (s *settings) wrongType(v value, f fault.Fault, reader decoder) {
	if field := owner(f.Subject); field != nil {
		v.on = s.running(field.versions)
	}
	// The schema gives what was meant for a scalar that has only its quotes wrong.
	lacksQuotes := f.Meant != "" && !f.Field.Value.Is(source.String)
	age := fault.Invalid
	if reader == operatorDecoder && lacksQuotes {
		v = v.except(s.whenOperator("quotes-scalars"))
		age = fault.Varies
	} else {
		if s.mistyped == nil {
			s.mistyped = map[*source.Node]bool{}
		}
		s.mistyped[f.Field.Value] = true
	}
	d := s.undecodable(v, reader, "has the wrong type", f.Hint)
	d.Message = f.Message
	d.Fix = f.Fix
	d.Age = age
}

// owner returns the field that holds the value at a path such as reservedMemory[0].limits.
func owner(path string) *fieldFacts {
	for path != "" {
		if field := fieldInAnyCase(path); field != nil {
			return field
		}
		path = path[:max(strings.LastIndexAny(path, ".["), 0)]
	}
	return nil
}

func (s *settings) unknownField(v value, f fault.Fault, reader decoder) {
	key := f.Field.Key.Value
	reason, hint := "is an unknown field, and is ignored", f.Hint
	flag := flagLike(key)
	switch {
	case f.Subject != key:
		if field := fieldInAnyCase(key); field != nil {
			hint = "move " + field.path + " to the top level"
		}
	case reader == operatorDecoder && lists.Get("operator.spec-keys").Has(key):
		hint = "move it out of kubeletConfig, to directly under spec"
	case flag != nil && flag.field != "":
		hint = "write " + flag.field + ", which is the field for " + flag.name
	case flag != nil:
		reason = "is ignored: the setting exists only as a flag"
		hint = "pass " + flag.name + " on the kubelet's command line"
	case f.Meant != "":
		// The schema's hint names the field.
	case slices.ContainsFunc(f.Field.Value.Entries(), isField):
		hint = "remove this line, and move the settings below it up a level"
	case changeTable().signals.has(key):
		hint = "indent it under evictionHard or evictionSoft"
	case changeTable().reserved.has(key):
		hint = "indent it under systemReserved or kubeReserved"
	}
	s.mislead(UnknownField, v, reason, hint)
}

func isField(f source.Field) bool { return fieldInAnyCase(f.Key.Value) != nil }
