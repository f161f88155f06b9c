package kubelet

import (
	"slices"
	"strings"
	"time"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// decoder is one of the programs that read a KubeletConfiguration. Each has its own rules.
type decoder uint8

const (
	fileDecoder decoder = iota
	dropInDecoder
	// operatorDecoder is the Machine Config Operator's, and profileDecoder the tuning operator's.
	operatorDecoder
	profileDecoder
)

func (d decoder) isOperator() bool { return d == operatorDecoder || d == profileDecoder }

func (d decoder) ignoresCase() bool { return d != fileDecoder }

// field returns the field that the decoder takes a path for, or nil.
func (d decoder) field(path string) *fieldFacts {
	if d.ignoresCase() {
		return fieldInAnyCase(path)
	}
	return fieldTable()[path]
}

// decode lays a KubeletConfiguration over the settings.
func (s *settings) decode(document *source.Node, reader decoder) {
	s.checkSchema(document, reader)
	s.decodeStruct(document, nil, reader)
}

// undecodable reports a value that a decoder fails on.
func (s *settings) undecodable(v value, reader decoder, reason, hint string) *draft {
	if reader.isOperator() {
		return s.reject(WrongType, v, reason, hint)
	}
	return s.stop(WrongType, v, reason, hint)
}

// decodeStruct decodes the fields below a parent, which is nil for the document itself.
func (s *settings) decodeStruct(n *source.Node, parent *fieldFacts, reader decoder) {
	prefix, on := "", everywhere
	if parent != nil {
		prefix = parent.path + "."
		on = s.running(parent.versions)
	}
	for _, f := range n.Entries() {
		if f.Key.Unknown {
			s.input = incomplete
			continue
		}
		field := reader.field(prefix + f.Key.Value)
		if field == nil || strings.Contains(f.Key.Value, ".") {
			continue
		}
		v := value{Node: f.Value, key: f.Key, name: field.path, on: on, unknown: f.Value.Unknown || s.mistyped[f.Value]}
		known := s.running(field.versions)
		if v.on&s.all()&^known != 0 {
			s.checkFieldVersions(v, field, reader)
		}
		s.decodeField(v.only(known), field, reader)
	}
}

// checkFieldVersions reports a field on the platforms that lack it.
func (s *settings) checkFieldVersions(v value, field *fieldFacts, reader decoder) {
	outcome := fault.Unintended
	if isZero(v, field) {
		if reader.isOperator() {
			return
		}
		// Programs that write the file from a newer Go type leave such keys behind.
		outcome = fault.Harmless
	}
	known, removed := field.versions, field.versions.after()
	s.record(UnknownField, outcome, v.named().only(s.running(known.before())),
		"is an unknown field before "+known.since()+", and is ignored", upgradeHint(known)).tooNew()
	if removed != 0 {
		s.record(UnknownField, outcome, v.named().only(s.running(removed)),
			"was removed in "+removed.since()+", and is ignored", "remove it").varies()
	}
}

func (s *settings) decodeField(v value, field *fieldFacts, reader decoder) {
	switch {
	case v.unknown && field.typ == "struct":
		s.input = incomplete
	case v.unknown:
		s.set(field.path, v)
	case v.Kind == source.Null:
		s.decodeNull(v, field, reader)
	case field.typ == "struct":
		if field.pointer {
			s.set(field.path, v)
		}
		s.decodeStruct(v.Node, field, reader)
	case field.typ == "int64" && !fitsInt64(v.Node):
		s.undecodable(v, reader, "does not fit 64 bits", "write a smaller number")
	case field.typ == "period":
		s.checkPeriod(v, reader)
	case reader.isOperator() && isZero(v, field):
		s.checkStockKept(v, field)
	case isZero(v, field) && v.isScalar():
		// A zero stands for the default, which old kubelets do not fill in again after the drop-ins.
		if reader == dropInDecoder {
			s.set(field.path, defaultOf(field.path))
			s.set(field.path, v.except(s.when("drop-ins-refill-defaults")))
		}
	case field.typ == "map" && reader == dropInDecoder:
		v.Node = patch(s.last(field.path).Node, v.Node)
		s.set(field.path, v)
	default:
		s.set(field.path, v)
	}
}

func (s *settings) decodeNull(v value, field *fieldFacts, reader decoder) {
	if reader == dropInDecoder {
		// A drop-in is a merge patch, in which null deletes.
		if s.given[field.path] != nil {
			s.set(field.path, defaultOf(field.path))
		}
	} else if field.typ == "duration" && !field.pointer {
		s.undecodable(v.named(), reader, "has no value, and a duration cannot be null", durationHint+", or remove the line")
	}
}

func fitsInt64(n *source.Node) bool {
	_, fits := n.Int()
	return fits
}

// isZero reports whether Go cannot tell the value from one that was left out.
func isZero(v value, field *fieldFacts) bool {
	switch {
	case field.pointer || v.unknown:
		return false
	case field.typ == "string":
		return v.Value == ""
	case v.isScalar():
		return !v.IsTrue() && v.number() == 0 && (field.typ != "quantity" || v.Value == "0")
	}
	return v.isEmpty()
}

// patch merges one map into another as a JSON merge patch does, where null deletes.
func patch(base, changes *source.Node) *source.Node {
	fields := lastOfEach(slices.Concat(base.Entries(), changes.Entries()))
	return mapNode(changes.Span(), slices.DeleteFunc(fields, func(f source.Field) bool { return !f.Value.IsSet() })...)
}

// checkPeriod checks a field that takes nanoseconds, or later a duration too.
func (s *settings) checkPeriod(v value, reader decoder) {
	if v.Is(source.Int) {
		return
	}
	if _, err := time.ParseDuration(v.Value); err != nil || !v.Is(source.String) {
		s.undecodable(v, reader, "is neither nanoseconds nor a duration", durationHint)
		return
	}
	takesDuration := versionsWith("flush-frequency-string")
	s.undecodable(v.except(s.running(takesDuration)), reader,
		"must be a number of nanoseconds before "+takesDuration.since(),
		"write 5000000000 for five seconds").tooNew()
}
