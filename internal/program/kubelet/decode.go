package kubelet

import (
	"slices"
	"strings"
	"time"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The header of the kubelet's config file.
const (
	apiVersion        = "kubelet.config.k8s.io/v1beta1"
	configurationKind = "KubeletConfiguration"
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

func (d decoder) isOperator() bool { return d >= operatorDecoder }

// mayHoldConfiguration is a quick test for a text that is worth parsing as a KubeletConfiguration.
func mayHoldConfiguration(text *source.Text) bool {
	return strings.Contains(text.Data, configurationKind) && !strings.HasPrefix(text.Data, "#!")
}

// whole returns a value that stands for a file.
func whole(text *source.Text, name string) value {
	return value{key: source.New(source.String, "", text.Line(1)), name: name, on: everyVersion}
}

func at(span source.Span, name string) value {
	return value{key: source.New(source.String, "", span), name: name, on: everyVersion}
}

// readFile lays a config file over the settings, and reports whether it could be read.
func (s *settings) readFile(text *source.Text, reader decoder) bool {
	var documents []*source.Node
	var err *source.Error
	if strings.HasPrefix(strings.TrimSpace(text.Data), "{") {
		// The kubelet does not fall back on YAML for such a file.
		var document *source.Node
		if document, err = source.ParseJSON(text); err == nil {
			documents = append(documents, document)
		}
	} else {
		documents, err = source.ParseYAML(text)
	}
	switch {
	case len(documents) == 0 && err != nil:
		s.unparsable(err)
		return false
	case len(documents) == 0 || !documents[0].Is(source.Map):
		s.stop(UnreadableConfig, whole(text, configFile), "is empty or holds no "+configurationKind, headerRemedy)
		return false
	case !s.checkHeader(documents[0]):
		return false
	}
	if i := slices.IndexFunc(documents[1:], (*source.Node).IsSet); i >= 0 {
		s.mislead(IgnoredValue, at(documents[1+i].Span(), "the second YAML document"), "is ignored: the kubelet reads only the first",
			"remove the --- and merge the two")
	}
	s.decode(documents[0], reader)
	return true
}

func (s *settings) unparsable(err *source.Error) {
	if !err.Limit {
		s.stop(UnreadableConfig, at(err.At, configFile), "does not parse: "+err.Reason, "put the syntax right at this place")
	}
}

const configFile = "the kubelet's config file"

const headerRemedy = "begin it with apiVersion: " + apiVersion + " and kind: " + configurationKind

// checkHeader reports whether the kubelet takes the document for its config.
func (s *settings) checkHeader(document *source.Node) bool {
	for _, want := range [...][2]string{{"apiVersion", apiVersion}, {"kind", configurationKind}} {
		i := slices.IndexFunc(document.Fields, func(f source.Field) bool { return strings.EqualFold(f.Key.Value, want[0]) })
		if i < 0 {
			s.stop(UnreadableConfig, at(document.Span().Slice(0, 1), configFile), "has no "+want[0], headerRemedy)
			return false
		}
		if f := document.Fields[i]; f.Value.Value != want[1] && !f.Value.Unknown {
			v := value{Node: f.Value, key: f.Key, name: want[0], on: everyVersion}
			s.stop(UnreadableConfig, v, "is not that of the kubelet's config file", "write "+want[1])
			return false
		}
	}
	return true
}

// decode lays a KubeletConfiguration over the settings.
func (s *settings) decode(document *source.Node, reader decoder) {
	options := schema.Options{Partial: true, AnyCase: reader != fileDecoder, Strict: !reader.isOperator()}
	if !document.Is(source.Map) {
		options.Path = "kubeletConfig"
	}
	for _, problem := range schema.Check(document, schema.Lookup(apiVersion, configurationKind), options) {
		s.decodeProblem(problem, reader)
	}
	s.decodeStruct(document, "", reader)
}

// undecodable reports a value that a decoder fails on.
func (s *settings) undecodable(v value, reader decoder, reason, remedy string) *Fault {
	if reader.isOperator() {
		return s.reject(WrongType, v, reason, remedy)
	}
	return s.stop(WrongType, v, reason, remedy)
}

func (s *settings) decodeProblem(p fault.Fault, reader decoder) {
	v := at(p.At, shown(p.Subject))
	switch {
	case p.Code == schema.RepeatedKey && reader == dropInDecoder:
		s.stop(RepeatedKey, v, "is a duplicate key, which a drop-in may not have", p.Hint)
	case p.Code == schema.RepeatedKey:
		s.mislead(RepeatedKey, v, "is a duplicate key, and only its last value counts", p.Hint)
	case p.Code == schema.KeyCase && reader != fileDecoder:
		s.fault(UnknownField, Noted, v, "is read as "+p.Meant+" here, but would be dropped from the kubelet's main config file", p.Hint).Fix = p.Fix
	case p.Code == schema.KeyCase:
		s.mislead(UnknownField, v, "is an unknown field because of its letter case, and is ignored", p.Hint).Fix = p.Fix
	case p.Code == schema.UnknownKey:
		if fieldTable()[p.Subject] == nil {
			s.unknownField(v, p, reader)
		}
	default:
		s.wrongType(v, p, reader)
	}
}

func (s *settings) wrongType(v value, p fault.Fault, reader decoder) {
	if field := owner(p.Subject); field != nil {
		v.on = field.versions
	}
	age := Invalid
	if reader == operatorDecoder && p.Meant != "" && !p.Field.Value.Is(source.String) {
		v.on, age = v.on&^when("quotes-scalars"), Withdrawn
	} else {
		if s.mistyped == nil {
			s.mistyped = map[*source.Node]bool{}
		}
		s.mistyped[p.Field.Value] = true
	}
	f := s.undecodable(v, reader, strings.TrimPrefix(p.Message, p.Subject+" "), p.Hint)
	f.Fix, f.Age = p.Fix, age
}

// owner returns the field that holds the value at a path such as reservedMemory[0].limits.
func owner(path string) *fieldFacts {
	for path = strings.ToLower(path); path != ""; path = path[:max(strings.LastIndexAny(path, ".["), 0)] {
		if field := fieldTable()[path]; field != nil {
			return field
		}
	}
	return nil
}

func (s *settings) unknownField(v value, p fault.Fault, reader decoder) {
	key := p.Field.Key.Value
	reason, remedy := "is an unknown field, and is ignored", p.Hint
	flag, unlike := flagLike(key), p.Meant == ""
	switch {
	case p.Subject != key:
		if field := fieldTable()[key]; field != nil {
			remedy = "move " + field.path + " to the top level"
		}
	case reader == operatorDecoder && slices.Contains([]string{"logLevel", "autoSizingReserved", "tlsSecurityProfile", "machineConfigPoolSelector"}, key):
		remedy = "move it out of kubeletConfig, to directly under spec"
	case flag != nil && flag.field != "":
		remedy = "write " + flag.field + ", which is the field for " + flag.name
	case flag != nil:
		reason, remedy = "is ignored: the setting exists only as a flag", "pass "+flag.name+" on the kubelet's command line"
	case unlike && p.Field.Value.Is(source.Map) && slices.ContainsFunc(p.Field.Value.Fields, isField):
		remedy = "remove this line, and move the settings below it up a level"
	case unlike && behaviourTable()["signal"][key] != 0:
		remedy = "indent it under evictionHard or evictionSoft"
	case unlike && behaviourTable()["reserve"][key] != 0:
		remedy = "indent it under systemReserved or kubeReserved"
	}
	s.mislead(UnknownField, v, reason, remedy)
}

func isField(f source.Field) bool { return fieldTable()[f.Key.Value] != nil }

// flagLike returns the flag whose name differs from a key only in case and separators.
func flagLike(key string) *flagFacts { return flagsByFoldedName()[fold(key)] }

func (s *settings) decodeStruct(n *source.Node, prefix string, reader decoder) {
	for _, f := range n.Entries() {
		if f.Key.Unknown {
			s.sight = seesPart
			continue
		}
		path := prefix + f.Key.Value
		field := fieldTable()[path]
		if field == nil && reader != fileDecoder {
			field = fieldTable()[strings.ToLower(path)]
		}
		if field == nil || reader == fileDecoder && field.path != path || strings.Contains(f.Key.Value, ".") {
			continue
		}
		v := value{Node: f.Value, key: f.Key, name: field.path, on: everyVersion, unknown: f.Value.Unknown || s.mistyped[f.Value]}
		if parent := fieldTable()[strings.TrimSuffix(prefix, ".")]; parent != nil {
			v.on = parent.versions
		}
		s.checkFieldVersions(v, field, reader)
		s.decodeField(v.only(field.versions), field, reader)
	}
}

func (s *settings) checkFieldVersions(v value, field *fieldFacts, reader decoder) {
	if v.on&s.Versions&^field.versions == 0 || reader.isOperator() && isZero(v, field) {
		return
	}
	effect := Misleads
	if isZero(v, field) {
		// Programs that write the file from a newer Go type leave such keys behind.
		effect = Noted
	}
	if old := v.named().only(field.versions.before()); old.on != 0 {
		first := field.versions.oldest().String()
		s.fault(UnknownField, effect, old, "is an unknown field before kubelet "+first+", and is ignored", "remove it, or run kubelet "+first+" or later").tooNew()
	}
	if removed := field.versions.after(); removed != 0 {
		s.fault(UnknownField, effect, v.named().only(removed), "was removed in kubelet "+removed.oldest().String()+", and is ignored", "remove it").withdrawn()
	}
}

func (s *settings) decodeField(v value, field *fieldFacts, reader decoder) {
	switch {
	case v.unknown && field.typ == "struct":
		s.sight = seesPart
	case v.unknown:
		s.set(field.path, v)
	case v.Kind == source.Null && reader == dropInDecoder:
		if s.given[field.path] != nil {
			s.set(field.path, defaultOf(field.path))
		}
	case v.Kind == source.Null:
		if field.typ == "duration" && !field.pointer {
			s.undecodable(v.named(), reader, "has no value, and a duration cannot be null", durationRemedy+", or remove the line")
		}
	case field.typ == "struct":
		if field.pointer {
			s.set(field.path, v)
		}
		s.decodeStruct(v.Node, field.path+".", reader)
	case field.typ == "int64" && !fitsInt64(v.Node):
		s.undecodable(v, reader, "does not fit 64 bits", "write a smaller number")
	case field.typ == "period":
		s.checkPeriod(v, reader)
	case reader.isOperator() && isZero(v, field):
		s.checkStockKept(v, field)
	case isZero(v, field) && v.isScalar():
		if reader == dropInDecoder {
			s.set(field.path, defaultOf(field.path))
			s.set(field.path, v.only(^when("drop-ins-refill-defaults")))
		}
	case field.typ == "map" && reader == dropInDecoder:
		v.Node = patch(s.last(field.path).Node, v.Node)
		s.set(field.path, v)
	default:
		s.set(field.path, v)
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
		s.undecodable(v, reader, "is neither nanoseconds nor a duration", durationRemedy)
		return
	}
	has := when("flush-frequency-string")
	s.undecodable(v.only(^has), reader, "must be a number of nanoseconds before kubelet "+has.oldest().String(), "write 5000000000 for five seconds").tooNew()
}
