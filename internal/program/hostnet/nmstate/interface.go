package nmstate

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strconv"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/source"
)

// entry is an item of interfaces, and the link that comes of it.
type entry struct {
	*hostnet.Link
	tree *source.Node
	// isAbsent is set when the link is to be removed.
	isAbsent bool
	// within is the bond or bridge that has it as a port.
	within *entry
}

func (r *reader) readInterfaces(list *source.Node) {
	// Of two entries for one interface, the last replaces the first.
	type identity struct {
		name string
		kind hostnet.Kind
	}
	earlier := map[identity]int{}
	for i, item := range list.List() {
		e := r.readInterface(item, below(r.Path, "interfaces["+strconv.Itoa(i)+"]"))
		if e == nil {
			r.host.Unknown = true
			continue
		}
		id := identity{name: e.Name.Value}
		if !e.Kind.IsInKernel() {
			id.kind = e.Kind
		}
		if index, found := earlier[id]; found && e.Name.IsKnown() {
			r.replace(index, e)
			continue
		}
		earlier[id] = len(r.entries)
		r.entries = append(r.entries, e)
	}
	for _, e := range r.entries {
		r.add(e)
	}
}

func below(path, step string) string {
	if path == "" {
		return step
	}
	return path + "." + step
}

func (r *reader) replace(index int, later *entry) {
	lost := r.entries[index]
	r.entries[index] = later
	r.host.Unknown = true
	r.drop(hostnet.Conflict, later.Name.At, "the interface "+later.String()+" is listed twice",
		"NMState keeps this entry, and drops the earlier one of type "+cmp.Or(string(lost.Kind), "unknown"),
		"correct the name, or join the two entries")
}

func (r *reader) add(e *entry) {
	r.host.Unknown = r.host.Unknown || e.Unknown || e.tree.HasUnknown()
	if !e.isAbsent {
		r.host.Links = append(r.host.Links, e.Link)
	}
	if e.Kind.IsInKernel() {
		for _, name := range e.Aliases {
			r.byName[name] = cmp.Or(r.byName[name], e)
		}
		r.byName[e.Name.Value] = e
	}
}

// readInterface returns nil if not even the name can be had.
func (r *reader) readInterface(item *source.Node, path string) *entry {
	if item.Unknown || item.Kind == source.Null {
		return nil
	}
	isAbsent := isOneOf(item.Get("state"), "absent")
	if isAbsent {
		// NMState reads nothing else of such an entry.
		kept := *item
		isUnread := func(f source.Field) bool { return !isOneOf(f.Key, "name", "type", "state") }
		kept.Fields = slices.DeleteFunc(slices.Clone(item.Fields), isUnread)
		item = &kept
	}
	typeName, want := r.typeOf(item)
	tree, sound := r.decode(item, want, path)
	name := word(tree.Get("name"))
	if !name.IsSet() {
		return nil
	}
	link := &hostnet.Link{
		At:         name.At,
		Kind:       kindOf(typeName),
		Name:       name,
		MAC:        word(tree.Get("mac-address")),
		ByHardware: isOneOf(tree.Get("identifier"), "mac-address", "pci-address"),
		Controller: word(tree.Get("controller")),
		VLAN:       word(tree.Get("vlan", "id")),
		MTU:        word(tree.Get("mtu")),
		Down:       isOneOf(tree.Get("state"), "down", "ignore", "absent"),
		Amends:     r.Use != Install,
		Unknown:    !sound || typeName == "" && r.Use == Install,
	}
	e := &entry{Link: link, tree: tree, isAbsent: isAbsent}
	e.readRelations()
	r.readIP(e, hostnet.IPv4)
	r.readIP(e, hostnet.IPv6)
	if link.Kind == hostnet.Bond {
		r.readBond(e, sound)
	}
	if sound && !link.Down {
		r.checkInterface(e)
	}
	return e
}

func kindOf(typeName string) hostnet.Kind {
	if typeName == "linux-bridge" {
		return hostnet.Bridge
	}
	return hostnet.Kind(typeName)
}

// typeOf returns an interface's type, or "" if that cannot be told, and the keys that it may have.
// Without a type that it knows, nmstatectl gc takes it for Ethernet, and a running host looks the name up.
func (r *reader) typeOf(item *source.Node) (string, *schema.Type) {
	all := types()
	given := item.Get("type")
	written := word(given)
	if want := all.ofType[written.Value]; want != nil {
		return written.Value, want
	}
	if written.Unknown || lists.Get("shown-types").Has(written.Value) || isOneOf(item.Get("state"), "absent", "ignore") {
		return "", all.anyType
	}
	owners := ownersOfSections(item)
	switch {
	case written.IsSet():
		r.checkUnknownType(written, owners)
	case r.Use != Install:
	case owners == nil:
		return "ethernet", all.ofType["ethernet"]
	default:
		r.refuse(check.Missing, item.Span().Slice(0, 1), "the interface has no type, and so is taken for Ethernet",
			"add type: "+say.Or(owners))
	}
	return "", all.anyType
}

// ownersOfSections returns the types that an interface's first section of a type's own is for, unless that is Ethernet's.
func ownersOfSections(item *source.Node) []string {
	for _, f := range item.Entries() {
		if owners := types().sections[f.Key.Value]; owners != nil && !slices.Contains(owners, "ethernet") {
			return owners
		}
	}
	return nil
}

func (r *reader) checkUnknownType(written hostnet.Word, owners []string) {
	message := say.Quote(written.Value) + " is not a type of interface"
	names := slices.Sorted(maps.Keys(types().ofType))
	meant, isNear := spelling.Nearest(written.Value, slices.Values(names))
	switch {
	case owners != nil:
		f := r.refuse(check.BadValue, written.At, message, "write "+say.Or(owners))
		if r.Use != Install {
			f.Doubt = fault.Unsure
			f.Effect += ", unless the interface exists already"
		}
	case isNear:
		r.drop(check.BadValue, written.At, message, "NMState goes on as if no type were given",
			say.Correct(written.Value, meant))
	}
}

// readRelations reads the other links that an entry names, and its own further names.
func (e *entry) readRelations() {
	for section := range lists.Get("stacked-sections").All() {
		if parent := word(e.tree.Get(section, "base-iface")); parent.IsSet() {
			e.Parent = parent
		}
	}
	if name := e.tree.Get("profile-name").Str(); name != "" {
		e.Aliases = append(e.Aliases, name)
	}
	for _, other := range e.tree.Get("alt-names").List() {
		e.Aliases = append(e.Aliases, other.Get("name").Str())
	}
	e.addPorts(e.portList())
}

// portList returns nil if the entry leaves its ports as they are.
func (e *entry) portList() *source.Node {
	bond := e.tree.Get("link-aggregation")
	return cmp.Or(portList(bond), bond.Get("ports-config"), portList(e.tree.Get("bridge")), portList(e.tree.Get("vrf")))
}

func (e *entry) addPorts(list *source.Node) {
	for _, port := range list.List() {
		switch bond := port.Get("link-aggregation"); {
		case bond != nil:
			// The port is a bond of Open vSwitch's own.
			e.addPorts(portList(bond))
		case port.Is(source.Map):
			e.Ports = append(e.Ports, word(port.Get("name")))
		default:
			e.Ports = append(e.Ports, word(port))
		}
	}
}

// checkInterface looks for what NMState refuses in an entry that has the right keys.
func (r *reader) checkInterface(e *entry) {
	r.checkMAC(e)
	switch e.Kind {
	case hostnet.VLAN:
		r.needs(e, "vlan", "base-iface")
		r.needs(e, "vlan", "id")
	case hostnet.VRF:
		r.needs(e, "vrf", "route-table-id")
	case hostnet.Bond:
		r.needs(e, "link-aggregation", "mode")
	case hostnet.Bridge, hostnet.OVSBridge:
		r.checkBridge(e)
	case hostnet.OVSInterface:
		r.checkPatch(e)
	}
}

// needs records that a new interface lacks a setting. One that exists keeps what it has.
func (r *reader) needs(e *entry, section, key string) {
	given := e.tree.Field(section)
	isNew := r.Use == Install
	isDescribed := r.Use == Boot && given.Value != nil || e.Kind == hostnet.VLAN && (e.Parent.IsSet() || e.VLAN.IsSet())
	if given.Value.Get(key).IsSet() || given.Value.HasUnknown() || !isNew && !isDescribed {
		return
	}
	at := e.At
	if given.Key != nil {
		at = given.Key.Span()
	}
	f := r.refuse(check.Missing, at, "the interface "+e.String()+" has no "+section+"."+key,
		"add "+key+" to its "+section+" section")
	if !isNew {
		f.Doubt = fault.Unsure
		f.Effect += ", unless the interface exists already"
	}
}

func (r *reader) checkMAC(e *entry) {
	identifier := e.tree.Get("identifier")
	_, err := net.ParseMAC(e.MAC.Value)
	switch {
	case e.MAC.IsKnown() && err != nil:
		r.drop(check.BadValue, e.MAC.At, say.Quote(e.MAC.Value)+" is not a MAC address",
			"NetworkManager does not take it for "+e.String(), "write it as in 52:54:00:12:34:56")
	case e.ByHardware && e.tree.Get(identifier.Value) == nil:
		r.drop(check.Missing, identifier.Span(), e.String()+" is to be found by its "+identifier.Value+", and gives none",
			"the entry is not tied to one device", "add "+identifier.Value+", or remove identifier")
	case e.Kind == hostnet.OVSBridge && e.MAC.IsKnown():
		r.refuse(check.BadValue, e.MAC.At, "an ovs-bridge cannot have a mac-address", "move it to the bridge's ovs-interface")
	}
}
