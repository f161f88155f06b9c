package nmstate

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

// holderOf returns the map that has the entry, and its type.
func holderOf(entry source.Field, n *source.Node, t *schema.Type) (*source.Node, *schema.Type) {
	if t == nil {
		return nil, nil
	}
	for _, f := range n.Entries() {
		if f == entry {
			return n, t
		}
		if key := t.Key(f.Key.Value); key != nil {
			if holder, in := holderOf(entry, f.Value, key.Type); holder != nil {
				return holder, in
			}
		}
	}
	for _, item := range n.List() {
		if holder, in := holderOf(entry, item, t.Elem()); holder != nil {
			return holder, in
		}
	}
	return nil, nil
}

// explainKey looks for what an unknown key was meant to be. The host's NMState may be newer
// than the schema, so only a key that something explains is surely a mistake.
func explainKey(f *fault.Fault, found fault.Fault, holder *source.Node, in *schema.Type) {
	written := found.Field.Key.Value
	if written == "slaves" {
		f.Doubt = fault.Unsure
		f.Hint = "write port: most releases of NMState 2 lack the old name"
		return
	}
	if found.Doubt == fault.Sure {
		return
	}
	for name := range in.Names() {
		if holder.Get(name) == nil && isVariant(written, name) {
			f.Hint = say.DidYouMean(name)
			return
		}
		if inner := in.Field(name).Elem(); inner != nil && inner.Key(written) != nil && inner.Key(written).Required {
			f.Hint = "indent it into an item of " + name
			return
		}
	}
	switch owners := types().sections[written]; {
	case in.Key("type") != nil && owners != nil:
		f.Hint = "it is for an interface of type " + say.Or(owners) + ": correct type, or remove it"
	case lists.Get("state-keys").Has(written):
		f.Hint = "move it to the top of the network's state, to the same depth as interfaces"
	case lists.Get("gateway-keys").Has(written):
		f.Hint = "write the gateway as the next-hop-address of a route to 0.0.0.0/0 or ::/0, in routes.config"
	case lists.Get("netmask-keys").Has(written):
		f.Hint = "write the subnet as the address's prefix-length, such as 24"
	case lists.Get("resolver-keys").Has(written):
		f.Hint = "list the name servers in dns-resolver.config.server"
	default:
		f.Doubt = fault.Unsure
		f.Effect += check.UnlessNewer
	}
}

// isVariant reports whether a name is a known one with a word spelt out, cut short or left out,
// as base-interface, next-hop-iface and prefix are. One with a further word may be a new key.
func isVariant(written, known string) bool {
	ours, theirs := slices.Collect(spelling.Words(written)), slices.Collect(spelling.Words(known))
	if len(ours) == 0 || len(ours) > len(theirs) {
		return false
	}
	if len(ours) < len(theirs) {
		return slices.Equal(ours, theirs[:len(ours)]) || slices.Equal(ours, theirs[len(theirs)-len(ours):])
	}
	return slices.EqualFunc(ours, theirs, func(a, b string) bool { return a == b || isShortFor(a, b) || isShortFor(b, a) })
}

// isShortFor reports whether a word is another with letters left out after the first.
func isShortFor(short, long string) bool {
	const shortest = 3
	if len(short) < shortest || short[0] != long[0] {
		return false
	}
	for _, letter := range short {
		_, rest, found := strings.Cut(long, string(letter))
		if !found {
			return false
		}
		long = rest
	}
	return true
}
