// Package ifcfg reads an ifcfg file as NetworkManager's ifcfg-rh plugin does.
package ifcfg

import (
	_ "embed"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/program/hostnet/keyfile"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

//go:embed keys.tsv
var keysTable string

// known has the plugin's keys, without the number that some end in.
var known = sync.OnceValue(func() map[string]bool {
	keys := map[string]bool{}
	for row := range table.Rows(keysTable) {
		for _, key := range row.List("keys") {
			keys[strings.TrimRight(key, digits)] = true
		}
	}
	return keys
})

const digits = "0123456789"

// vitalKeys are those for which a near miss is a finding. The files have many keys of other programs.
const vitalKeys table.Words = "BOOTPROTO IPADDR PREFIX NETMASK GATEWAY ONBOOT DEVICE " +
	"BONDING_OPTS BONDING_MASTER PHYSDEV VLAN_ID HWADDR DEFROUTE"

var (
	assignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*=`) })
	// plainValue is one with no escapes, and perhaps a comment after it.
	plainValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:"([^"\\$\x60]*)"|'([^']*)'|([^\s;"'\\$|&()<>]*))(?:[\s;]+(?:#.*)?)?$`)
	})
)

type reader struct {
	*check.Reading
	values map[string]hostnet.Word
	host   *hostnet.Host
	link   *hostnet.Link
	// isRefused is set once the plugin has given up on the file.
	isRefused bool
}

// Read returns the profile of the file, or nil if NetworkManager leaves the device alone.
func Read(reading *check.Reading) *hostnet.Host {
	link := &hostnet.Link{At: reading.End()}
	r := reader{Reading: reading, values: map[string]hostnet.Word{}, link: link}
	r.host = &hostnet.Host{At: r.Text.All(), Links: []*hostnet.Link{link}}
	for line := range r.Lines("#") {
		r.line(line)
	}
	if !r.isOn("NM_CONTROLLED", true) || r.is("BOOTPROTO", "ibft") || r.is("DEVICE", "lo") {
		r.Faults = nil
		return nil
	}
	r.identify()
	if link.Kind != "" {
		r.addressing()
	}
	if r.isRefused {
		link.Down, link.Unknown = true, true
		r.host.Routes = nil
	}
	r.host.Unknown = link.Unknown || link.Kind == ""
	return r.host
}

func (r *reader) line(line source.Span) {
	key, _, _ := check.Cut(line, "=")
	isHole := template.Within(line) > template.None
	r.link.Unknown = r.link.Unknown || isHole
	if !assignment().MatchString(line.String()) {
		if !isHole {
			r.Skips(check.Syntax, line.Slice(0, 1), "the line is not KEY=VALUE", "write it so, with no space around the = and no export")
			r.link.Unknown = true
		}
		return
	}
	r.checkKey(key)
	value := line.Slice(len(key.String())+1, len(line.String()))
	parts := plainValue().FindStringSubmatchIndex(value.String())
	switch {
	case isHole || parts == nil && strings.ContainsAny(value.String(), `"'\$`):
		r.values[key.String()] = hostnet.Word{At: value, Unknown: true}
	case parts == nil:
		r.Skips(check.Syntax, key, "the value of "+key.String()+" has a space or a special character outside quotes",
			"put the value in double quotes, right after the =")
		delete(r.values, key.String())
		r.link.Unknown = true
	default:
		i := 2 + slices.IndexFunc(parts[2:], func(offset int) bool { return offset >= 0 })
		value = value.Slice(parts[i], parts[i+1])
		r.values[key.String()] = hostnet.Word{Value: value.String(), At: value}
	}
}

func (r *reader) checkKey(key source.Span) {
	stem := strings.TrimRight(key.String(), digits)
	if known()[stem] {
		return
	}
	for vital := range vitalKeys.All() {
		if spelling.Same(stem, vital) || spelling.IsTypo(stem, vital) {
			r.Skips(check.UnknownKey, key, check.Show(key)+" is an unknown key", say.DidYouMean(vital+key.String()[len(stem):]))
			r.link.Unknown = true
			return
		}
	}
}

func (r *reader) is(key, value string) bool { return strings.EqualFold(r.values[key].Value, value) }

func (r *reader) isOn(key string, otherwise bool) bool {
	value := r.values[key].Value
	return table.Words("yes true t y 1").HasFold(value) || otherwise && !table.Words("no false f n 0").HasFold(value)
}

// refuse records why the plugin gives up. It stops at the first reason.
func (r *reader) refuse(code fault.Code, at source.Span, message, hint string) {
	if !r.isRefused && (code != check.Missing || !r.link.Unknown) {
		r.Refuses(code, at, message, hint)
	}
	r.isRefused = true
}

// first returns the first of the keys that is set.
func (r *reader) first(keys table.Words) hostnet.Word {
	for key := range keys.All() {
		if r.values[key].IsSet() {
			return r.values[key]
		}
	}
	return hostnet.Word{}
}

// identify works out the device and its kind, which stays empty if the reader does not know it.
func (r *reader) identify() {
	link, kind := r.link, r.values["TYPE"]
	link.Name, link.UUID, link.MAC, link.MTU = r.values["DEVICE"], r.values["UUID"], r.values["HWADDR"], r.values["MTU"]
	link.ByHardware = link.MAC.IsSet()
	link.Aliases = []string{r.values["NAME"].Value, link.UUID.Value}
	link.Controller = r.first("BRIDGE_UUID BRIDGE MASTER_UUID MASTER TEAM_MASTER_UUID TEAM_MASTER")
	link.Down = !r.isOn("ONBOOT", true)
	link.Priority, _ = strconv.ParseInt(r.values["AUTOCONNECT_PRIORITY"].Value, 10, 64)
	switch {
	case kind.Unknown || r.first("DEVICETYPE TEAM_CONFIG IPV6TUNNELIPV4").IsSet():
	case !kind.IsSet() && !link.Name.IsSet():
		r.refuse(check.Missing, r.End(), "the file has neither TYPE nor DEVICE", "add DEVICE= with the name of the interface")
	case !kind.IsSet() && r.isOn("VLAN", false), r.is("TYPE", "vlan"):
		r.vlan()
	case !kind.IsSet() && (r.isOn("BONDING_MASTER", false) || r.values["BONDING_OPTS"].IsSet()), r.is("TYPE", "bond"),
		kind.Value == "Ethernet" && r.values["BONDING_OPTS"].IsSet():
		r.bond()
	case r.isOn("BONDING_MASTER", false):
		r.refuse(check.BadValue, kind.At, "BONDING_MASTER is set, and the TYPE is not Bond", "write TYPE=Bond")
	case !kind.IsSet():
		link.Kind = hostnet.Ethernet
	case table.Words("ethernet infiniband bridge team").HasFold(kind.Value):
		link.Kind = hostnet.Kind(strings.ToLower(kind.Value))
	default:
		meant, isNear := spelling.Nearest(kind.Value, table.Words("Ethernet InfiniBand Bridge Bond Vlan").All())
		if isNear && spelling.IsTypo(kind.Value, meant) {
			r.refuse(check.BadValue, kind.At, say.Quote(kind.Value)+" is not a TYPE that NetworkManager knows", say.DidYouMean(meant))
		}
	}
}

func (r *reader) bond() {
	link, options := r.link, r.values["BONDING_OPTS"]
	link.Kind = hostnet.Bond
	if !link.Name.IsSet() {
		r.refuse(check.Missing, r.End(), "the bond has no DEVICE", "add DEVICE= with its name")
	}
	if !options.IsKnown() {
		return
	}
	link.Bond = hostnet.DefaultBond()
	for _, option := range check.Fields(options.At) {
		if strings.HasPrefix(option.String(), "arp_ip_target=") {
			// Its addresses may have a + before them.
			link.Bond["arp_ip_target"] = hostnet.Word{Value: option.String(), At: option}
		} else if wrong := keyfile.SetBondOption(link, option); wrong != nil && !r.HasTooManyFaults() {
			if strings.Count(option.String(), "=") > 1 {
				wrong.Hint = "separate the options with spaces"
			}
			r.Skips(check.BadValue, wrong.At, wrong.Message, wrong.Hint)
			link.Unknown = true
		}
	}
}

// vlan takes the parent and the id from the name, unless they are given.
func (r *reader) vlan() {
	link := r.link
	link.Kind, link.Parent, link.VLAN = hostnet.VLAN, r.values["PHYSDEV"], r.values["VLAN_ID"]
	if link.Name.Unknown {
		return
	}
	parent, id, hasDot := strings.Cut(link.Name.Value, ".")
	if !link.Parent.IsSet() && hasDot && !strings.HasPrefix(parent, "vlan") {
		link.Parent = hostnet.Word{Value: parent, At: link.Name.At}
	}
	if rest, isNamed := strings.CutPrefix(parent, "vlan"); isNamed && !hasDot {
		id = rest
	}
	if !link.VLAN.IsSet() && check.IsDigits(id) {
		link.VLAN = hostnet.Word{Value: id, At: link.Name.At}
	}
	switch {
	case link.VLAN.IsKnown() && !check.IsDigits(strings.TrimSpace(link.VLAN.Value)):
		r.refuse(check.BadValue, link.VLAN.At, say.Quote(link.VLAN.Value)+" is not a VLAN id", "write a number up to 4094")
	case !link.VLAN.IsSet():
		r.refuse(check.Missing, r.End(), "neither VLAN_ID nor DEVICE gives the VLAN's id", "add VLAN_ID=")
	case !link.Parent.IsSet():
		r.refuse(check.Missing, r.End(), "neither PHYSDEV nor DEVICE gives the VLAN's parent", "add PHYSDEV=")
	}
}

// numbered returns the keys that are a name with or without a number, in order.
func (r *reader) numbered(name string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.values)), func(key string) bool {
		return strings.TrimRight(key, digits) != name || !r.values[key].IsSet()
	})
}
