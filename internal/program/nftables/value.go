package nftables

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

// The types whose values are not in a list.
const (
	ipv4Type   = "ipv4_addr"
	ipv6Type   = "ipv6_addr"
	portType   = "inet_service"
	ifnameType = "ifname"
)

// datatypeOf returns the type of a selector whose values are checked, or "".
func datatypeOf(header, field string) string {
	switch {
	case field == "sport" || field == "dport":
		return portType
	case header == "ip" && (field == "saddr" || field == "daddr"):
		return ipv4Type
	case header == "ip6" && (field == "saddr" || field == "daddr"):
		return ipv6Type
	case field == "iifname" || field == "oifname":
		return ifnameType
	case field == "pkttype":
		return "pkt_type"
	case header == "tcp" && field == "flags":
		return "tcp_flag"
	case lists.Get("named-types").Has(header + "_" + field):
		return header + "_" + field
	}
	return ""
}

// isChecked reports the types that no other stands in for.
func isChecked(datatype string) bool {
	return datatype == ipv4Type || datatype == ipv6Type || datatype == portType
}

// isFlags reports the types whose values may be joined by commas without braces.
func isFlags(datatype string) bool {
	return datatype == "" || datatype == "ct_state" || datatype == "ct_status" || datatype == "tcp_flag"
}

// value reads one value, prefix or range, and returns what follows. It is not ok if it is refused, or of another form.
func (r *reader) value(w words, datatype string) (rest words, ok bool) {
	length := 1
	if w.at(1).among("/ -") {
		length = 3
	}
	isValue := func(t token) bool { return t.kind >= name && t.kind <= variable }
	if len(w) < length || !isValue(w[0]) || !isValue(w[length-1]) || w.at(length).among(". & | ^ << >> and or xor lshift rshift / - * $") {
		return nil, false
	}
	if w[0].isKeyword() && !w[0].among(lists.Get("value-keywords")) {
		return nil, false
	}
	before := r.count
	r.checkValue(w[0], datatype)
	switch {
	case length == 1 || r.count > before:
	case w[1].is("-"):
		r.checkValue(w[2], datatype)
		low, isLow := number(w[0])
		high, isHigh := number(w[2])
		if isLow && isHigh && low > high && datatype == portType {
			r.refuse(check.BadValue, w[0].at, "the range from "+w[0].String()+" to "+w[2].String()+" runs backwards",
				"write the lower end first")
		}
	case datatype == ipv4Type || datatype == ipv6Type:
		most := map[string]uint64{ipv4Type: 32, ipv6Type: 128}[datatype]
		if bits, isNumber := number(w[2]); w[2].kind == literal && (!isNumber || bits > most) {
			r.refuse(check.BadValue, w[2].at, w[2].show()+" is not the length of a prefix",
				"write a number up to "+strconv.FormatUint(most, 10))
		}
	default:
		return nil, false
	}
	return w[length:], r.count == before
}

func number(t token) (uint64, bool) {
	n, err := strconv.ParseUint(t.String(), 0, 64)
	if err != nil {
		n, err = strconv.ParseUint(t.String(), 10, 64)
	}
	return n, err == nil
}

// longestInterface is the longest name that nft compares with.
const longestInterface = 16

func (r *reader) checkValue(t token, datatype string) {
	text := t.value()
	switch {
	case datatype == "":
	case t.kind == variable:
		r.checkVariable(t, datatype)
	case datatype == ipv4Type || datatype == ipv6Type:
		r.checkAddress(t, datatype)
	case datatype == portType:
		if port, isNumber := number(t); isNumber && port > 65535 {
			r.refuse(check.BadValue, t.at, "the port "+text+" is out of range", "write at most 65535")
		}
	case datatype == ifnameType:
		if len(text) > longestInterface && !strings.Contains(text, "*") {
			r.refuse(check.BadValue, t.at, "the interface name "+t.show()+" is too long",
				"write the link's real name, of at most 15 characters")
		}
	case lists.Get("named-types").Has(datatype) && t.kind == name && !strings.ContainsAny(text, "/.") && !isRange(text, datatype):
		r.isOneOf(t, choices.Get("values."+datatype), "a value of "+datatype)
	}
}

// isRange reports two names with a dash between them, which the lexer takes for one.
func isRange(text, datatype string) bool {
	for low := range choices.Get("values." + datatype).All() {
		if high, found := strings.CutPrefix(text, low+"-"); found && choices.Get("values."+datatype).Has(high) {
			return true
		}
	}
	return false
}

// checkVariable holds a definition in this file against the type that it is used as.
func (r *reader) checkVariable(t token, datatype string) {
	d := r.variables.find(t.String()[1:])
	if d == nil || len(d.value) == 0 || d.value[0].at.Text != t.at.Text || slices.Contains(d.checked, datatype) {
		return
	}
	d.checked = append(d.checked, datatype)
	if d.value[0].kind == block {
		r.elements(d.value[0], datatype)
	} else {
		r.value(d.value, datatype)
	}
}

// checkAddress lets a name be, which nft resolves.
func (r *reader) checkAddress(t token, datatype string) {
	text := t.value()
	address, err := netip.ParseAddr(text)
	isTooLarge := func(part string) bool { return len(part) == 3 && part > "255" }
	switch {
	case err == nil && address.Is4() && datatype == ipv6Type:
		r.refuse(check.BadValue, t.at, text+" is an IPv4 address, where an IPv6 one belongs",
			"match it with ip, in a rule or a set of its own")
	case err == nil && address.Is6() && !address.Is4In6() && datatype == ipv4Type:
		r.refuse(check.BadValue, t.at, text+" is an IPv6 address, where an IPv4 one belongs",
			"match it with ip6, in a rule or a set of its own")
	case t.kind == literal && strings.Count(text, ".") == 3 && slices.ContainsFunc(strings.Split(text, "."), isTooLarge):
		r.refuse(check.BadValue, t.at, t.show()+" is not an address", "write four numbers up to 255")
	}
}
