package source

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// ParseYAML reads the documents of a text as Kubernetes does: YAML 1.1
// booleans, dates as strings, the last of a repeated key, merges in document
// order. An empty document is a Null. It returns those before an error too.
func ParseYAML(t *Text) ([]*Node, *Error) {
	// yaml.v3 builds a whole document before it can be counted, so estimate first.
	if len(t.Data) > MaxValues && estimateValues(t.Data) > MaxValues {
		return nil, tooManyValues(t.Span(0, 1))
	}
	if cuts := findCuts(t.Data); len(cuts) > 0 {
		r := newResolver(t, cuts)
		read := (*resolver).documents
		if len(t.Data) <= largestOutlined {
			read = (*resolver).outlined
		}
		// A cut that is left over lay in a comment or in a longer value.
		if documents, err := read(r); err == nil && len(r.cuts) == 0 {
			return documents, nil
		}
	}
	return newResolver(t, nil).documents()
}

func (r *resolver) documents() (documents []*Node, _ *Error) {
	isWhole := len(r.cuts) == 0
	decoder := yaml.NewDecoder(strings.NewReader(r.shown.data))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil && isWhole:
			return documents, yamlFailure(r.text, err)
		case err != nil:
			// The whole text is parsed next, which tells where.
			return nil, &Error{Reason: err.Error()}
		}
		root, err := r.document(document.Content[0])
		if err != nil {
			return documents, err
		}
		documents = append(documents, root)
	}
}

func (r *resolver) document(y *yaml.Node) (*Node, *Error) {
	r.reserve(countValues(y))
	return r.resolve(y, 0)
}

func countValues(y *yaml.Node) int {
	count := 1
	for _, child := range y.Content {
		count += countValues(child)
	}
	return count
}

// estimateValues counts the marks that start a key, a value or a document.
func estimateValues(data string) int {
	count := 0
	for i := 0; i+1 < len(data) && count <= MaxValues; i++ {
		switch c := data[i]; {
		case c == ',', c == '-' && isSpace(data[i+1]):
			count++
		case (c == ':' || c == '?') && isSpace(data[i+1]):
			count += 2
		}
	}
	return count
}

var yamlErrorPrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^yaml: (?:line (\d+): )?`) })

// maxBisected is the largest text that is parsed again and again to find a faulty line.
const maxBisected = 1 << 20

// yamlFailure finds the line at fault. yaml.v3 may name an earlier line, or
// none, so this looks for the fewest leading lines that fail in the same way.
func yamlFailure(t *Text, err error) *Error {
	prefix := yamlErrorPrefix().FindStringSubmatch(err.Error())
	if prefix == nil {
		prefix = []string{"", ""}
	}
	reason := strings.TrimPrefix(err.Error(), prefix[0])
	line, _ := strconv.Atoi(prefix[1])
	if strings.Contains(reason, "exceeded max depth") {
		return tooDeep(t.Line(line).Trim().Slice(0, 1))
	}
	if len(t.Data) <= maxBisected {
		line = 1 + sort.Search(t.LineCount()-1, func(i int) bool {
			decoder := yaml.NewDecoder(strings.NewReader(t.Data[:t.Line(i+2).Start]))
			for {
				if again := decoder.Decode(new(yaml.Node)); again != nil {
					return again.Error() == err.Error()
				}
			}
		})
	}
	// A key that lacks its space is only noticed on the next line.
	for _, near := range [...]int{line, line - 1} {
		if cause := unseenCause(t.Line(near).String()); cause != "" {
			return &Error{At: t.Line(near).Trim(), Reason: cause + " (" + reason + ")"}
		}
	}
	return &Error{At: t.Line(line).Trim(), Reason: reason}
}

// unseenCause names a fault in a line that is hard to see, or that pasting brings along.
func unseenCause(line string) string {
	text := strings.TrimLeft(line, " ")
	switch {
	case strings.HasPrefix(text, "\t"):
		return "a tab is used for indentation"
	case strings.HasPrefix(text, "```"):
		return "a Markdown code fence was pasted with it"
	case strings.HasPrefix(text, "<<<<<<<") || strings.HasPrefix(text, "======="):
		return "it holds the markers of a merge conflict"
	case strings.Contains(text, "\u00a0"):
		return "the line holds a no-break space (U+00A0)"
	}
	return ""
}

type resolver struct {
	text *Text
	// shown is what the parser gets.
	shown locator
	arena
	anchors map[*yaml.Node]anchored
	aliased int
	// lines counts those inside strings.
	lines   int
	deepest int
	// cuts are those that have yet to be restored, and restored counts the bytes of the others.
	cuts     []cut
	restored int
	// inFlow is set between brackets.
	inFlow bool
}

func newResolver(t *Text, cuts []cut) *resolver {
	return &resolver{text: t, shown: newLocator(without(t.Data, cuts)), cuts: cuts}
}

// anchored is a value that aliases may name, with what it costs to repeat.
type anchored struct {
	node          *Node
	values, depth int
}

func (r *resolver) resolve(y *yaml.Node, depth int) (*Node, *Error) {
	start := r.shown.offset(y.Line, y.Column) + r.restored
	if y.Kind == yaml.AliasNode {
		return r.alias(y, r.text.Span(start, start+1+len(y.Value)), depth)
	}
	if y.Anchor != "" || y.Style&yaml.TaggedStyle != 0 {
		start = skipProperties(r.text.Data, start)
	}
	valuesBefore := r.used + r.aliased
	linesBefore := r.lines
	deepestBefore := r.deepest
	r.deepest = depth
	n := r.node()
	n.in, n.start, n.end = r.text, int32(start), int32(start)
	var err *Error
	wasInFlow := r.inFlow
	r.inFlow = wasInFlow || y.Style&yaml.FlowStyle != 0
	switch {
	case y.Kind == yaml.ScalarNode:
		value, wasCut := r.restore(y, start)
		r.scalar(n, y, value, wasCut)
		r.lines += strings.Count(n.Value, "\n")
	case depth >= MaxDepth:
		err = tooDeep(r.text.Span(start, start+1))
	case y.Kind == yaml.MappingNode && y.Style&yaml.FlowStyle != 0 && strings.HasPrefix(r.text.Data[start:], "{{"):
		r.placeholder(n)
	case y.Kind == yaml.MappingNode:
		err = r.mapping(n, y, depth+1)
	default:
		err = r.sequence(n, y, depth+1)
	}
	r.inFlow = wasInFlow
	if y.Anchor != "" {
		if r.anchors == nil {
			r.anchors = map[*yaml.Node]anchored{}
		}
		// A long string is charged as the many values that it costs to check.
		size := int(n.end-n.start)/1024 + (r.lines-linesBefore)/LinesPerValue
		r.anchors[y] = anchored{n, r.used + r.aliased - valuesBefore + size, r.deepest - depth}
	}
	r.deepest = max(r.deepest, deepestBefore)
	return n, err
}

func (r *resolver) alias(y *yaml.Node, at Span, depth int) (*Node, *Error) {
	target, resolved := r.anchors[y.Alias]
	if !resolved {
		return nil, &Error{At: at, Reason: fmt.Sprintf("the anchor %q contains itself", y.Value)}
	}
	r.aliased += target.values
	if r.aliased > MaxAliased {
		return nil, &Error{At: at, Limit: true, Reason: fmt.Sprintf("aliases expand past the limit of %d values", MaxAliased)}
	}
	r.deepest = max(r.deepest, depth+target.depth)
	if r.deepest > MaxDepth {
		return nil, tooDeep(at)
	}
	return target.node, nil
}

// placeholder reads {{ x }}, which YAML takes for a map inside a map, as an unknown string.
func (r *resolver) placeholder(n *Node) {
	length := max(strings.Index(r.text.Data[n.start:], "}}")+2, 2)
	n.Kind = String
	n.end = n.start + int32(length)
	n.Value = r.text.Data[n.start:n.end]
	n.Unknown = true
}

func (r *resolver) sequence(n *Node, y *yaml.Node, depth int) *Error {
	n.Kind, n.Items = List, make([]*Node, len(y.Content))
	for i, entry := range y.Content {
		item, err := r.resolve(entry, depth)
		if err != nil {
			return err
		}
		n.Items[i] = item
		n.end = max(n.end, item.end)
	}
	r.closeFlow(n, y, ']')
	return nil
}

func (r *resolver) mapping(n *Node, y *yaml.Node, depth int) *Error {
	n.Kind, n.Fields = Map, make([]Field, 0, len(y.Content)/2)
	builder := mapBuilder{node: n}
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, err := r.resolve(y.Content[i], depth)
		if err != nil {
			return err
		}
		value, err := r.resolve(y.Content[i+1], depth)
		if err != nil {
			return err
		}
		n.end = max(n.end, key.end, value.end)
		if y.Content[i].Tag == "!!merge" {
			if err := merge(&builder, key, value); err != nil {
				return err
			}
			continue
		}
		if key.Kind == Null || key.Kind == Map || key.Kind == List {
			return &Error{At: key.Span(), Reason: fmt.Sprintf("%s cannot be a key", key.Kind)}
		}
		if key.Kind != String {
			key = New(String, key.Value, key.Span())
		}
		// A key that replaces a merged one is what merging is for, and no repeat.
		if replaced := builder.add(Field{key, value}); replaced.Key != nil && !mergedInto(y, n, replaced) {
			builder.shadow(replaced)
		}
	}
	r.closeFlow(n, y, '}')
	return nil
}

// mergedInto reports whether an entry of a map came from a << key.
func mergedInto(y *yaml.Node, n *Node, f Field) bool {
	return f.Key.start < n.start || y.Content[0].Tag == "!!merge" && y.Content[1].Kind != yaml.AliasNode
}

func merge(into *mapBuilder, key, value *Node) *Error {
	maps := value.Items
	if value.Kind != List {
		maps = []*Node{value}
	}
	for i := len(maps) - 1; i >= 0; i-- {
		if maps[i].Kind != Map {
			return &Error{At: key.Span(), Reason: "<< needs a map or a list of maps"}
		}
		for _, f := range maps[i].Fields {
			into.add(f)
		}
	}
	return nil
}

// closeFlow takes the closing bracket of a flow collection into its span.
func (r *resolver) closeFlow(n *Node, y *yaml.Node, bracket byte) {
	if y.Style&yaml.FlowStyle == 0 {
		return
	}
	rest := strings.TrimLeft(r.text.Data[min(int(max(n.end, n.start+1)), len(r.text.Data)):], whitespace+",")
	if rest != "" && rest[0] == bracket {
		n.end = int32(len(r.text.Data) - len(rest) + 1)
	}
}
