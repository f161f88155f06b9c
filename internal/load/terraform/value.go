package terraform

import (
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

type kind uint8

const (
	unknownKind kind = iota
	nullKind
	boolKind
	numberKind
	stringKind
	listKind
	objectKind
)

// value is what an expression gives. Unlike a cty.Value it knows where each byte was written, and may be known in part.
type value struct {
	kind kind
	at   source.Span
	// text is a scalar as a template prints it. A string's may have holes.
	text render.Output
	// members are a list's in order, or an object's sorted by key.
	members []member
	// size is about the memory that it takes when written out.
	size int
	// name is set for what the user may change: a value that is not known, a default, or one made from those.
	name string
	// open is set for a collection that may have other members than these.
	open bool
	// isSet is set for a list whose members are their own keys.
	isSet bool
	// failed is set where Terraform has an error for try to catch.
	failed bool
	// lengthOf is the collection that this is the length of.
	lengthOf *value
	// declared is the type that a variable gives it, or nil.
	declared hclsyntax.Expression
	// because names the choices that it rests on.
	because []string
}

type member struct {
	key, value value
}

func unknown(name string, at source.Span) value { return value{name: name, at: at} }

func stringOf(text render.Output, at source.Span) value {
	return value{kind: stringKind, text: text, at: at, size: text.Size()}
}

func computed(text string, at source.Span) value { return stringOf(render.Value(text, at), at) }

func boolOf(b bool, at source.Span) value {
	return value{kind: boolKind, text: render.Value(strconv.FormatBool(b), at), at: at}
}

func numberOf(n float64, at source.Span) value {
	return value{kind: numberKind, text: render.Value(strconv.FormatFloat(n, 'f', -1, 64), at), at: at}
}

func listOf(items []value, at source.Span) value {
	list := value{kind: listKind, at: at, members: make([]member, len(items))}
	for i, item := range items {
		list.members[i].value = item
		list.size += item.size + render.PieceSize
	}
	return list
}

// objectOf keeps the last of the members that have one key.
func objectOf(members []member, at source.Span) value {
	slices.Reverse(members)
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.key.String(), b.key.String()) })
	members = slices.CompactFunc(members, func(a, b member) bool { return a.key.String() == b.key.String() })
	object := value{kind: objectKind, at: at, members: members}
	for _, m := range members {
		object.size += m.key.size + m.value.size + render.PieceSize
	}
	return object
}

func (v value) String() string { return v.text.String() }

func (v value) isScalar() bool {
	return v.kind == boolKind || v.kind == numberKind || v.kind == stringKind
}

func (v value) isCollection() bool { return v.kind == listKind || v.kind == objectKind }

// isLiteral reports whether it is a scalar of which all is known.
func (v value) isLiteral() bool { return v.isScalar() && !v.text.HasHole() }

// isKnown reports whether all of it is known, at any depth.
func (v value) isKnown() bool {
	if !v.isCollection() {
		return v.kind == nullKind || v.isLiteral()
	}
	return !v.open && !slices.ContainsFunc(v.members, func(m member) bool { return m.key.text.HasHole() || !m.value.isKnown() })
}

// isEmpty reports whether it is null, "", [] or {}.
func (v value) isEmpty() bool {
	return v.kind != unknownKind && !v.open && len(v.members) == 0 && v.text.Len() == 0
}

func (v value) number() (float64, bool) {
	n, err := strconv.ParseFloat(v.String(), 64)
	return n, err == nil
}

func (v value) items() []value {
	items := make([]value, len(v.members))
	for i, m := range v.members {
		items[i] = m.value
	}
	return items
}

func (v value) get(key string) (value, bool) {
	i, found := slices.BinarySearchFunc(v.members, key, func(m member, key string) int { return strings.Compare(m.key.String(), key) })
	if !found {
		return value{}, false
	}
	return v.members[i].value, true
}

// printed returns what a template makes of it. A hole points at the place that prints it.
func (v value) printed(at source.Span) render.Output {
	if v.isScalar() {
		return v.text
	}
	return render.Hole(derivedName("", v), at)
}

// derivedName names what an operation makes of some values. The same operation on the same values gets the same
// name. It starts with the name of one of them, and holds no literal, since that may be a secret.
func derivedName(operation string, from ...value) string {
	if operation == "" && from[0].name != "" {
		return from[0].name
	}
	base := "value"
	sum := crc32.NewIEEE()
	_, _ = io.WriteString(sum, operation)
	for _, v := range slices.Backward(from) {
		if v.name != "" {
			base, _, _ = strings.Cut(v.name, "#")
		}
		v.digest(sum)
	}
	return fmt.Sprintf("%s#%x", base, sum.Sum32())
}

func (v value) digest(into io.Writer) {
	_, _ = io.WriteString(into, "\x00"+v.name)
	if v.name != "" {
		return
	}
	_, _ = io.WriteString(into, v.String())
	for _, m := range v.members {
		m.key.digest(into)
		m.value.digest(into)
	}
}

// madeFrom notes that a value changes with the values that an operation made it from.
func (v value) madeFrom(operation string, from ...value) value {
	mayChange := v.kind == unknownKind || v.open || v.text.HasHole()
	for _, other := range from {
		mayChange = mayChange || other.name != ""
		v.because = union(v.because, other.because)
	}
	if mayChange && v.name == "" {
		v.name = derivedName(operation, from...)
	}
	return v
}

// mostReasons bounds the choices that one value remembers.
const mostReasons = 16

func union(a, b []string) []string {
	for _, name := range b {
		if len(a) < mostReasons && !slices.Contains(a, name) {
			a = append(slices.Clip(a), name)
		}
	}
	return a
}
