package keyfile

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/source"
)

func (p *profile) readRoute(s *setting, family hostnet.Family, v, options value) {
	found, ok := splitFields(v.At, true)
	if family == hostnet.IPv6 && found.metric.IsZero() && check.IsDigits(found.gateway.String()) {
		// Early versions wrote the metric of an IPv6 route in place of its gateway.
		found.gateway, found.metric = source.Span{}, found.gateway
	}
	address, isValid := parseAddress(found.address.String(), family)
	gateway, isGateway := parseAddress(found.gateway.String(), family)
	metric, err := strconv.ParseInt(found.metric.String(), 10, 64)
	isMetric := err == nil && metric <= math.MaxUint32
	if !ok || !isValid || !isGateway && found.gateway.String() != "" || !isMetric && !found.metric.IsZero() {
		p.dropNumbered(s, v)
		return
	}
	route := hostnet.Route{At: found.address, To: p.prefixOf(v, address, found.length, [...]int{24, 128}[family]).Masked()}
	if isGateway && !gateway.IsUnspecified() {
		route.Gateway, route.GatewayAt = gateway, found.gateway
	}
	route.Table = s.get("route-table").number
	route.OnLink = options.Unknown
	if options.IsKnown() {
		p.readRouteOptions(&route, options)
	}
	s.ip.hasRoute = true
	s.ip.routes = append(s.ip.routes, route)
}

func (p *profile) readRouteOptions(route *hostnet.Route, options value) {
	for item := range check.Items(options.At, ",") {
		key, given, _ := check.Cut(item, "=")
		if !check.OneOf(p.Skips, check.BadValue, key, lists.Get("route-attributes"), "an attribute of a route") {
			continue
		}
		switch text := given.String(); key.String() {
		case "onlink":
			route.OnLink = text != "false"
		case "table":
			number, err := strconv.ParseUint(text, 10, 32)
			if err != nil {
				p.Suspects(check.BadValue, given, check.Show(given)+" is not the number of a routing table",
					"NetworkManager sets the route with none of its options", "write the table's number")
			}
			route.Table = int64(number)
		case "type":
			if lists.Get("hopless-types").Has(text) && route.Gateway.IsValid() {
				p.refuse(check.BadValue, route.GatewayAt, "a route of type "+text+" cannot have a gateway",
					"remove one of the two")
			}
		}
	}
}

// checkRoutingRule knows the words of "ip rule", of which libnm needs the priority and takes no table by name.
func (p *profile) checkRoutingRule(family hostnet.Family, v value) {
	words := slices.DeleteFunc(check.Fields(v.At), func(word source.Span) bool { return word.String() == "not" })
	hasPriority := false
	for pair := range slices.Chunk(words, 2) {
		word, argument := pair[0].String(), pair[len(pair)-1].String()
		var problem string
		switch {
		case len(pair) == 1 && lists.Get("hopless-types").Has(word):
		case len(pair) == 1 || !lists.Get("rule-words").Has(word):
			problem = say.Quote(word) + " is not a word of a routing rule, with its value"
		case word == "table" || word == "lookup":
			if _, isNumber := parseNumber(argument); !isNumber && !slices.Contains([]string{"main", "local", "default"}, argument) {
				problem = "the table " + say.Quote(argument) + " is not a number"
			}
		case word == "from" || word == "to":
			address, _, _ := strings.Cut(argument, "/")
			if _, isValid := parseAddress(address, family); !isValid && argument != "all" {
				problem = say.Quote(argument) + " is not an " + family.String() + " network"
			}
		}
		if problem != "" {
			p.Skips(check.BadValue, v.At.Trim(), v.key.String()+": "+problem,
				"write it as in priority 100 from NETWORK table 200")
			return
		}
		hasPriority = hasPriority || table.Words("priority order pref preference").Has(word)
	}
	if !hasPriority {
		p.Skips(check.BadValue, v.At.Trim(), v.key.String()+" has no priority", "start it with one, as in priority 100")
	}
}
