package kubelet

import (
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"time"

	netutils "k8s.io/utils/net"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
)

// parseValue reads a flag's argument as the value that the config file would hold.
func (s *settings) parseValue(v value, flag *flagFacts, argument source.Word) value {
	v.Node, v.unknown = stringNode(argument), argument.Unknown
	if argument.Unknown && flag.name != "--node-labels" {
		return v
	}
	earlier := len(s.faults)
	switch flag.typ {
	case "string":
		s.checkString(v, flag)
	case "stringSlice":
		v.Node = s.parseCSV(v, argument)
	case "mapStringString", "mapStringBool":
		v.Node = s.parseMap(v, flag, argument, "=")
	case "mapLessThan":
		v.Node = s.parseMap(v, flag, argument, "<")
	case "multimapColon":
		s.checkHeaders(v)
	case "taints":
		v.Node = s.parseTaints(v, argument)
	case "reservedMemory":
		v.Node = s.parseReservedMemory(v, argument)
	case "vmodule":
		v.Node = s.parseVModule(v, argument)
	default:
		s.parseScalar(v, flag.typ)
	}
	// What does not parse is not judged further.
	if slices.ContainsFunc(s.faults[earlier:], func(d *draft) bool { return d.Age == fault.Invalid }) {
		v.unknown = true
	}
	return v
}

// checkString finds quotes or a variable that reach the kubelet as part of a free text.
func (s *settings) checkString(v value, flag *flagFacts) {
	if field := fieldTable()[flag.field]; field != nil && field.allowed != nil {
		return
	}
	text := v.Value
	isQuoted := len(text) > 1 && strings.ContainsAny(text[:1], `"'`) && text[0] == text[len(text)-1]
	// A password may have a dollar sign.
	isSecret := v.span().IsSecret() || secret.IsName(flag.name)
	if isQuoted {
		s.mislead(BadFlagValue, v, "keeps its quotes as part of the value", "remove the quotes")
	} else if strings.Contains(text, "$") && !isSecret {
		s.mislead(BadFlagValue, v, "holds a variable that was not expanded", unexpandedHint)
	}
}

func (s *settings) checkHeaders(v value) {
	for pair := range strings.SplitSeq(v.Value, ",") {
		if pair != "" && !strings.Contains(pair, ":") {
			s.stop(BadFlagValue, v.named(), "has a malformed pair", "write each header as name:value")
		}
	}
}

// malformed reports an argument that does not parse.
func (s *settings) malformed(v value, what, hint string) {
	switch text := v.text(); {
	case text == "":
		hint = "give it a value, or remove the flag; a variable that is not set expands to nothing"
	case strings.ContainsAny(text, `"'`):
		hint = "remove the quotes, which reach the kubelet as part of the value"
	case strings.Contains(text, "$"):
		hint = unexpandedHint
	case strings.Contains(text, " --"):
		hint = "several flags are one argument here: write $VARIABLE, with no braces or quotes, to split them"
	case strings.HasPrefix(text, "--"):
		hint = "give " + v.name + " a value: it takes the flag after it for one"
	}
	s.stop(BadFlagValue, v, "is invalid: it is not "+what, hint)
}

// parseScalar checks a scalar, and leaves it as the file would give it.
func (s *settings) parseScalar(v value, typ string) {
	var err error
	what, hint := "a whole number", "write digits only, with no unit"
	switch typ {
	case "bool":
		what, hint = "a boolean", "write true or false"
		err = toBoolean(v.Node)
	case "version":
		what, hint = "a boolean", "write true or false"
		err = toVersionRequest(v.Node)
	case "int", "int64":
		err = toInteger(v.Node, 0, 64)
	case "int32":
		err = toInteger(v.Node, 0, 32)
	case "uint":
		_, err = strconv.ParseUint(v.Value, 0, 64)
	case "level":
		what, hint = "a log level", "write a whole number, such as 2"
		signed := strings.HasPrefix(v.Value, "-") || strings.HasPrefix(v.Value, "+")
		err = toInteger(v.Node, 10, 32)
		if err == nil && signed {
			s.malformed(v.only(s.when("unsigned-verbosity")), what, hint)
		}
	case "float":
		what = "a number"
		_, err = strconv.ParseFloat(v.Value, 64)
	case "duration":
		what, hint = "a duration", durationHint
		_, err = time.ParseDuration(v.Value)
	case "quantity":
		if _, valid := parseQuantity(v.Value); !valid {
			s.malformed(v, "a quantity", quantityHint(v.Value))
		}
	case "ip":
		if v.Value != "" && netutils.ParseIPSloppy(v.Value) == nil {
			s.malformed(v, "an IP address", "write an address with no port or prefix length")
		}
	case "severity":
		severities := lists.Get("log-severities")
		what, hint = "a severity", "write "+say.Or(slices.Collect(severities.All()))
		if !severities.HasFold(v.Value) {
			err = toInteger(v.Node, 10, 32)
		}
	case "traceLocation":
		what, hint = "a place in the source", "write file.go:line"
		if v.Value != "" {
			_, line, _ := strings.Cut(v.Value, ":")
			_, err = strconv.Atoi(line)
		}
	}
	if err != nil {
		s.malformed(v, what, hint)
	}
}

const (
	unexpandedHint = "write the value itself, or in ExecStart= write ${NAME}, with braces and one dollar sign"
	durationHint   = "write a number with a unit of ms, s, m or h, such as 30s or 1h30m"
)

func toBoolean(n *source.Node) error {
	on, err := strconv.ParseBool(n.Value)
	if err == nil {
		n.Kind, n.Value = source.Bool, strconv.FormatBool(on)
	}
	return err
}

// toVersionRequest turns the value of --version into whether the kubelet prints its version and exits.
func toVersionRequest(n *source.Node) error {
	switch {
	case n.Value == "raw":
		n.Value = "true"
	case strings.HasPrefix(n.Value, "v1."):
		// A version number only overrides the one that the kubelet reports.
		n.Value = "false"
	}
	return toBoolean(n)
}

func toInteger(n *source.Node, base, bits int) error {
	number, err := strconv.ParseInt(n.Value, base, bits)
	if err == nil {
		n.Kind, n.Value = source.Int, strconv.FormatInt(number, 10)
	}
	return err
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
			word = argument.Slice(at+i, at+i+len(item))
			at += i + len(item)
		}
		list.Items = append(list.Items, wordNode(source.String, item, word))
	}
	return list
}

func (s *settings) parseMap(v value, flag *flagFacts, argument source.Word, separator string) *source.Node {
	pairs := mapNode(argument.Span())
	for pair := range split(argument, ",") {
		key, text, found := pair.Cut(separator)
		switch {
		case pair.Value == "":
			continue
		case !found && flag.name != "--node-labels":
			form := "name" + separator + "value"
			s.malformed(v.part(pair), "a pair of the form "+form, "write "+form+", with commas between the pairs")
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
	const what, hint = "a taint", "write key=value:Effect or key:Effect, with an effect such as NoSchedule"
	list := wordNode(source.List, "", argument)
	if argument.Value == "" {
		return list
	}
	for taint := range split(argument, ",") {
		pair, effect, hasEffect := taint.Cut(":")
		key, text, hasValue := pair.Cut("=")
		switch {
		case taint.Value == "":
			s.stop(BadTaint, v, "has an empty taint", "remove the stray comma")
			continue
		case hasEffect && effect.Value == "", hasValue && !hasEffect:
			s.stop(BadTaint, v.part(taint), "is an invalid taint: it has no effect", hint)
			continue
		case !hasEffect:
			s.malformed(v.part(taint).only(s.when("bare-taint-key-refused")), what, hint)
		}
		list.Items = append(list.Items, mapNode(taint.Span(),
			entry("key", stringNode(key)), entry("value", stringNode(text)), entry("effect", stringNode(effect))))
	}
	return list
}

func (s *settings) parseReservedMemory(v value, argument source.Word) *source.Node {
	const what, hint = "a reservation for a NUMA node", "write 0:memory=1Gi, with ; between the nodes"
	list := wordNode(source.List, "", argument)
	for reservation := range split(argument, ";") {
		if reservation.Value == "" {
			continue
		}
		id, pairs, found := reservation.Cut(":")
		node := stringNode(id)
		limits := mapNode(pairs.Span())
		sound := found && toInteger(node, 10, 32) == nil
		for pair := range split(pairs, ",") {
			name, amount, _ := pair.Cut("=")
			_, valid := parseQuantity(amount.Value)
			sound = sound && valid
			limits.Fields = append(limits.Fields, source.Field{Key: stringNode(name), Value: stringNode(amount)})
		}
		if !sound {
			s.malformed(v.part(reservation), what, hint)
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
		pattern, level, _ := item.Cut("=")
		if _, err := strconv.ParseUint(level.Value, 10, 31); err != nil || pattern.Value == "" {
			s.malformed(v.part(item), "of the form pattern=level", "write a file pattern and a level, such as kubelet*=4")
		}
		list.Items = append(list.Items, mapNode(item.Span(), entry("filePattern", stringNode(pattern))))
	}
	return list
}
