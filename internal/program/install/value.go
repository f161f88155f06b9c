package install

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Value is a setting, which is given, surely absent, or hidden: a template or another file may give it.
// The zero Value is absent.
type Value struct {
	// Node is nil unless the setting is written.
	Node *source.Node
	// Key is the last key on the way to it.
	Key string
	// at is the key of the setting or, if that is not written, of its nearest parent.
	at source.Span
	// open is set where nothing follows from what is not written.
	open bool
	// guessed is set in an item of a list that a template has produced, if no placeholder may stand for it.
	// A key at the top is no such case, since a template may be one of several that are joined.
	guessed bool
}

// hidden is a setting of a document that is not in the input.
var hidden = Value{open: true}

// document returns the root of a document. What a template has produced is open, since
// its loops run once and its conditions are guessed.
func document(root *source.Node, partial bool) Value {
	at := root.Span()
	if entries := root.Entries(); len(entries) > 0 {
		at = entries[0].Key.Span()
	}
	return Value{Node: root, at: at, open: partial || at.IsRendered()}
}

// Get returns the setting at a path of keys. Like the installer, it ignores their letter case.
func (v Value) Get(path ...string) Value {
	for _, key := range path {
		v = v.child(key)
	}
	return v
}

func (v Value) child(key string) Value {
	child := Value{Key: key, at: v.at, open: v.open || v.isOpaque(source.Map), guessed: v.guessed && !v.isOpaque(source.Map)}
	for _, f := range v.Node.Entries() {
		if strings.EqualFold(f.Key.Value, key) {
			child.Node, child.at = f.Value, f.Key.Span()
		}
		child.open, child.guessed = child.open || f.Key.Unknown, child.guessed && !f.Key.Unknown
	}
	return child
}

// isOpaque reports whether something stands in the place of a map or a list: a placeholder, or a mistake of type.
func (v Value) isOpaque(kind source.Kind) bool {
	return v.Node != nil && (v.Node.Unknown || v.Node.IsSet() && v.Node.Kind != kind || template.AsString(v.Node) != nil)
}

// Or returns the other setting if this one is not given, as for an older name.
func (v Value) Or(other Value) Value {
	if !v.IsGiven() && other.IsGiven() {
		return other
	}
	return v
}

// At returns the place to blame: a scalar, or else the nearest key.
func (v Value) At() source.Span {
	if v.isScalar() {
		return v.Node.Span()
	}
	return v.at
}

// keyAt returns the setting's key, for a fault that is not in its value.
func (v Value) keyAt() Value { return Value{Key: v.Key, at: v.at} }

func (v Value) isScalar() bool {
	return v.Node.IsSet() && !v.Node.Is(source.Map) && !v.Node.Is(source.List)
}

// IsGiven reports whether the setting is written, and is not null, an empty string or an empty list.
func (v Value) IsGiven() bool {
	n := v.Node
	isEmpty := !n.IsSet() || n.Kind == source.String && n.Value == "" || n.Kind == source.List && len(n.Items) == 0
	return !isEmpty || n != nil && n.Unknown
}

// IsAbsent reports whether the installer surely gets no value.
func (v Value) IsAbsent() bool { return !v.IsGiven() && !v.open }

// Text returns a scalar, or "" for anything else and for a placeholder.
func (v Value) Text() string {
	if !v.isScalar() || template.In(v.Node) != template.None {
		return ""
	}
	return v.Node.Value
}

// Items returns the entries of a list.
func (v Value) Items() []Value {
	items := make([]Value, len(v.Node.List()))
	for i, item := range v.Node.List() {
		items[i] = document(item, v.open)
		items[i].Key, items[i].guessed = v.Key, item.Span().IsRendered()
	}
	return items
}

// isWhole reports whether a list of maps has no more items than are written.
func (v Value) isWhole() bool {
	return !v.open && !v.isOpaque(source.List) &&
		!slices.ContainsFunc(v.Items(), func(item Value) bool { return item.isOpaque(source.Map) })
}

// texts returns the entries of a list of strings, and whether all are known.
func (v Value) texts() (texts []string, known bool) {
	known = !v.open && !v.isOpaque(source.List)
	for _, item := range v.Items() {
		texts = append(texts, item.Text())
		known = known && item.Text() != ""
	}
	return texts, known
}

// IP returns the setting as an address, which is not valid if it is none.
func (v Value) IP() netip.Addr {
	ip, _ := netip.ParseAddr(v.Text())
	if ip.Zone() != "" {
		return netip.Addr{}
	}
	return ip.Unmap()
}

// prefix returns the setting as a CIDR, which is not valid if it is none.
func (v Value) prefix() netip.Prefix {
	prefix, _ := netip.ParsePrefix(v.Text())
	return prefix
}

// isStandIn reports whether a string has a part that people write for one that is yet to come, with no template's
// syntax: CLUSTERNAME, APIVIP/24 or xx:xx.
func (v Value) isStandIn() bool {
	const (
		capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
		// A shorter word may be hexadecimal, or a domain's last label.
		shortest = 5
	)
	parts := strings.FieldsFunc(v.Node.Str(), func(r rune) bool { return strings.ContainsRune("./:,", r) })
	return slices.ContainsFunc(parts, func(part string) bool {
		return len(part) >= shortest && strings.Trim(part, capitals) == "" || strings.Trim(part, "xX") == ""
	})
}

// opensWithHole reports whether, in its template, the map or list at a place starts with a hole that stands for lines.
// Those may make it either, so the type of what is left means nothing. The place is its key, or its first line that is left.
func opensWithHole(at source.Span) bool {
	if at.Text == nil || at.Text.Encoding != source.Rendered {
		return false
	}
	written, _ := at.Up()
	text := written.Text
	line := text.LineOf(written.Start)
	// The hole may be a tag or two away from that line.
	const nearby = 3
	for key := max(line-nearby, 1); key <= line && key < text.LineCount(); key++ {
		next := text.Line(key + 1).Trim()
		if strings.HasSuffix(text.Line(key).Trim().String(), ":") && strings.HasPrefix(next.String(), "{{") &&
			template.StandsForLines(next) {
			return true
		}
	}
	return false
}
