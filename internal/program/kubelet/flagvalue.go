package kubelet

import (
	"encoding/csv"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	netutils "k8s.io/utils/net"

	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
)

// parseValue reads a flag's argument as the value that the config file would hold.
func (s *settings) parseValue(v value, flag *flagFacts, argument source.Word) value {
	v.Node, v.unknown = stringNode(argument), argument.Unknown
	if argument.Unknown && flag.name != "--node-labels" {
		return v
	}
	faults := len(s.faults)
	switch flag.typ {
	case "string":
		if text := argument.Value; len(text) > 1 && strings.ContainsAny(text[:1], `"'`) && text[0] == text[len(text)-1] && !hasChoices(flag) {
			s.mislead(BadFlagValue, v, "keeps its quotes as part of the value", "remove the quotes")
		} else if strings.Contains(text, "$") && !hasChoices(flag) && !v.span().IsSecret() && !secret.IsName(flag.name) {
			s.mislead(BadFlagValue, v, "holds a variable that was not expanded", unexpandedRemedy)
		}
	case "stringSlice":
		v.Node = s.parseCSV(v, argument)
	case "mapStringString", "mapStringBool":
		v.Node = s.parseMap(v, flag, argument, "=")
	case "mapLessThan":
		v.Node = s.parseMap(v, flag, argument, "<")
	case "multimapColon":
		if slices.ContainsFunc(strings.Split(argument.Value, ","), func(pair string) bool { return pair != "" && !strings.Contains(pair, ":") }) {
			s.stop(BadFlagValue, v.named(), "has a malformed pair", "write each header as name:value")
		}
	case "taints":
		v.Node = s.parseTaints(v, argument)
	case "reservedMemory":
		v.Node = s.parseReservedMemory(v, argument)
	case "vmodule":
		v.Node = s.parseVModule(v, argument)
	default:
		s.parseScalar(v, flag.typ)
	}
	if slices.ContainsFunc(s.faults[faults:], func(f *Fault) bool { return f.Age == Invalid }) {
		v.unknown = true
	}
	return v
}

func hasChoices(flag *flagFacts) bool {
	field := fieldTable()[flag.field]
	return field != nil && field.allowed != nil
}

// malformed reports an argument that does not parse.
func (s *settings) malformed(v value, what, remedy string) {
	switch text := v.text(); {
	case text == "":
		remedy = "give it a value, or remove the flag; a variable that is not set expands to nothing"
	case strings.ContainsAny(text, `"'`):
		remedy = "remove the quotes, which reach the kubelet as part of the value"
	case strings.Contains(text, "$"):
		remedy = unexpandedRemedy
	case strings.Contains(text, " --"):
		remedy = "several flags are one argument here: write $VARIABLE, with no braces or quotes, to split them"
	case strings.HasPrefix(text, "--"):
		remedy = "give " + v.name + " a value: it takes the flag after it for one"
	}
	s.stop(BadFlagValue, v, "is invalid: it is not "+what, remedy)
}

// parseScalar checks a scalar, and leaves it as the file would give it.
func (s *settings) parseScalar(v value, typ string) {
	var err error
	what, remedy := "a whole number", "write digits only, with no unit"
	switch typ {
	case "bool", "version":
		var on bool
		what, remedy = "a boolean", "write true or false"
		if on, err = strconv.ParseBool(v.Value); err == nil {
			v.Kind, v.Value = source.Bool, strconv.FormatBool(on)
		} else if typ == "version" && (v.Value == "raw" || strings.HasPrefix(v.Value, "v1.")) {
			// A version number only overrides the one that the kubelet reports.
			v.Value, err = strconv.FormatBool(v.Value == "raw"), nil
		}
	case "int", "int64":
		err = toInteger(v.Node, 0, 64)
	case "int32":
		err = toInteger(v.Node, 0, 32)
	case "uint":
		_, err = strconv.ParseUint(v.Value, 0, 64)
	case "level":
		what, remedy = "a log level", "write a whole number, such as 2"
		signed := v.Value != "" && (v.Value[0] == '-' || v.Value[0] == '+')
		if err = toInteger(v.Node, 10, 32); err == nil && signed {
			s.malformed(v.only(when("unsigned-verbosity")), what, remedy)
		}
	case "float":
		what = "a number"
		_, err = strconv.ParseFloat(v.Value, 64)
	case "duration":
		what, remedy = "a duration", durationRemedy
		_, err = time.ParseDuration(v.Value)
	case "quantity":
		what, remedy = "a quantity", quantityRemedy(v.Value)
		_, err = parseQuantity(v.Value)
	case "ip":
		if v.Value != "" && netutils.ParseIPSloppy(v.Value) == nil {
			s.malformed(v, "an IP address", "write an address with no port or prefix length")
		}
	case "severity":
		what, remedy = "a severity", "write INFO, WARNING, ERROR or FATAL"
		if !slices.Contains([]string{"INFO", "WARNING", "ERROR", "FATAL"}, strings.ToUpper(v.Value)) {
			err = toInteger(v.Node, 10, 32)
		}
	case "traceLocation":
		what, remedy = "a place in the source", "write file.go:line"
		if _, line, _ := strings.Cut(v.Value, ":"); v.Value != "" {
			_, err = strconv.Atoi(line)
		}
	}
	if err != nil {
		s.malformed(v, what, remedy)
	}
}

const unexpandedRemedy = "write the value itself, or in ExecStart= write ${NAME}, with braces and one dollar sign"

const durationRemedy = "write a number with a unit of ms, s, m or h, such as 30s or 1h30m"

func toInteger(n *source.Node, base, bits int) error {
	number, err := strconv.ParseInt(n.Value, base, bits)
	if err == nil {
		n.Kind, n.Value = source.Int, strconv.FormatInt(number, 10)
	}
	return err
}

// split yields the parts of a word between separators.
func split(word source.Word, separator string) iter.Seq[source.Word] {
	return func(yield func(source.Word) bool) {
		at := 0
		for part := range strings.SplitSeq(word.Value, separator) {
			if !yield(word.Slice(at, at+len(part))) {
				return
			}
			at += len(part) + len(separator)
		}
	}
}

func cut(word source.Word, separator string) (before, after source.Word, found bool) {
	i := strings.Index(word.Value, separator)
	if i < 0 {
		return word, word.Slice(len(word.Value), len(word.Value)), false
	}
	return word.Slice(0, i), word.Slice(i+len(separator), len(word.Value)), true
}

func trim(word source.Word) source.Word {
	trimmed := strings.TrimSpace(word.Value)
	start := strings.Index(word.Value, trimmed)
	return word.Slice(start, start+len(trimmed))
}

// part returns a flag's value with the blame on a part of its argument.
func (v value) part(word source.Word) value { v.Node = stringNode(word); return v }

func entry(key string, n *source.Node) source.Field {
	return source.Field{Key: source.New(source.String, key, n.Span()), Value: n}
}

func mapNode(at source.Span, fields ...source.Field) *source.Node {
	n := source.New(source.Map, "", at)
	n.Fields = fields
	return n
}

func (s *settings) parseCSV(v value, argument source.Word) *source.Node {
	list := wordNode(source.List, "", argument)
	if argument.Value == "" {
		return list
	}
	items, err := csv.NewReader(strings.NewReader(argument.Value)).Read()
	if err != nil {
		s.malformed(v, "a list of comma-separated values", "separate the items with commas")
	}
	at := 0
	for _, item := range items {
		word := argument
		if i := strings.Index(argument.Value[at:], item); i >= 0 {
			word, at = argument.Slice(at+i, at+i+len(item)), at+i+len(item)
		}
		list.Items = append(list.Items, wordNode(source.String, item, word))
	}
	return list
}

func (s *settings) parseMap(v value, flag *flagFacts, argument source.Word, separator string) *source.Node {
	pairs := mapNode(argument.Span())
	for pair := range split(argument, ",") {
		key, text, found := cut(pair, separator)
		switch {
		case pair.Value == "":
			continue
		case !found && flag.name != "--node-labels":
			s.malformed(v.part(pair), "a pair of the form name"+separator+"value", "write name"+separator+"value, with commas between the pairs")
			continue
		}
		f := source.Field{Key: stringNode(trim(key)), Value: stringNode(trim(text))}
		if flag.typ == "mapStringBool" {
			s.parseScalar(s.child(v, f), "bool")
		}
		pairs.Fields = append(pairs.Fields, f)
	}
	return pairs
}

func (s *settings) parseTaints(v value, argument source.Word) *source.Node {
	const what, remedy = "a taint", "write key=value:Effect or key:Effect, with an effect such as NoSchedule"
	list := wordNode(source.List, "", argument)
	if argument.Value == "" {
		return list
	}
	for taint := range split(argument, ",") {
		pair, effect, hasEffect := cut(taint, ":")
		key, text, hasValue := cut(pair, "=")
		switch {
		case taint.Value == "":
			s.stop(BadTaint, v, "has an empty taint", "remove the stray comma")
			continue
		case hasEffect && effect.Value == "", hasValue && !hasEffect:
			s.stop(BadTaint, v.part(taint), "is an invalid taint: it has no effect", remedy)
			continue
		case !hasEffect:
			s.malformed(v.part(taint).only(when("bare-taint-key-refused")), what, remedy)
		}
		list.Items = append(list.Items, mapNode(taint.Span(),
			entry("key", stringNode(key)), entry("value", stringNode(text)), entry("effect", stringNode(effect))))
	}
	return list
}

func (s *settings) parseReservedMemory(v value, argument source.Word) *source.Node {
	const what, remedy = "a reservation for a NUMA node", "write 0:memory=1Gi, with ; between the nodes"
	list := wordNode(source.List, "", argument)
	for reservation := range split(argument, ";") {
		if reservation.Value == "" {
			continue
		}
		id, pairs, found := cut(reservation, ":")
		node, limits := stringNode(id), mapNode(pairs.Span())
		sound := found && toInteger(node, 10, 32) == nil
		for pair := range split(pairs, ",") {
			name, amount, _ := cut(pair, "=")
			_, err := parseQuantity(amount.Value)
			sound = sound && err == nil
			limits.Fields = append(limits.Fields, source.Field{Key: stringNode(name), Value: stringNode(amount)})
		}
		if !sound {
			s.malformed(v.part(reservation), what, remedy)
		}
		list.Items = append(list.Items, mapNode(reservation.Span(), entry("numaNode", node), entry("limits", limits)))
	}
	return list
}

func (s *settings) parseVModule(v value, argument source.Word) *source.Node {
	list := wordNode(source.List, "", argument)
	for item := range split(argument, ",") {
		if item.Value == "" {
			continue
		}
		pattern, level, _ := cut(item, "=")
		if _, err := strconv.ParseUint(level.Value, 10, 31); err != nil || pattern.Value == "" {
			s.malformed(v.part(item), "of the form pattern=level", "write a file pattern and a level, such as kubelet*=4")
		}
		list.Items = append(list.Items, mapNode(item.Span(), entry("filePattern", stringNode(pattern))))
	}
	return list
}
