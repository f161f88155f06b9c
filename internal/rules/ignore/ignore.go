// Package ignore finds the comments and annotations by which a user ignores findings in place.
package ignore

import (
	"strings"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The marks. After either come rule ids with commas between them, and then a reason.
const (
	Marker     = "bootvet:ignore"
	Annotation = "bootvet/ignore"
)

// markerEnd is quick to search for, since base64 has no colon.
const markerEnd = ":ignore"

// Directive is one comment, or one line of an annotation.
type Directive struct {
	// At is the comment or the annotation.
	At     source.Span
	Rules  []source.Span
	Reason string
	// Scope is the text whose findings it ignores. It is zero for what only
	// looks like a comment, and is in fact part of a value.
	Scope source.Span
}

// Find returns the directives in a cluster's files and objects.
func Find(c *input.Cluster) []Directive {
	var all []Directive
	seen := map[*source.Text]bool{}
	for _, file := range c.Files {
		if file.Text.Encoding == source.Rendered {
			all = append(all, inValuesFiles(file.Text, seen)...)
		}
		if !file.Mentions(markerEnd) {
			continue
		}
		if found := inComments(file.Text, file.Documents); found != nil {
			all = append(all, found...)
			seen[file.Text] = true
		}
	}
	for _, f := range c.Faults {
		text := f.At.Text
		if text.File != "" && !seen[text] {
			all = append(all, inComments(text, nil)...)
			seen[text] = true
		}
	}
	for _, o := range c.Objects {
		if value := o.Annotation(Annotation); value != nil {
			all = append(all, inAnnotation(value, o.Root.Span())...)
		}
	}
	return all
}

// inValuesFiles returns the directives in the YAML files that gave a template its values, where its findings may point.
func inValuesFiles(rendered *source.Text, seen map[*source.Text]bool) (all []Directive) {
	for _, text := range rendered.Givers() {
		if !seen[text] && strings.Contains(text.Data, Marker) {
			documents, err := source.ParseYAML(text)
			if err == nil && len(documents) > 0 && documents[0].Is(source.Map) {
				all = append(all, inComments(text, documents)...)
			}
		}
		seen[text] = true
	}
	return all
}

// Marked returns each place where a text has the marker after a #, to the end of its line.
func Marked(text *source.Text) (comments []source.Span) {
	if !strings.Contains(text.Data, markerEnd) {
		return nil
	}
	for at := 0; ; {
		next := strings.Index(text.Data[at:], Marker)
		if next < 0 {
			return comments
		}
		before := strings.TrimRight(text.Data[:at+next], " \t")
		at += next + len(Marker)
		if strings.HasSuffix(before, "#") {
			at = max(at, text.LineAt(at).End)
			comments = append(comments, text.Span(len(before)-1, at))
		}
	}
}

func inComments(text *source.Text, documents []*source.Node) (all []Directive) {
	var scopes scopes
	for _, comment := range Marked(text) {
		d := Directive{At: comment}
		if !isInValue(comment, documents) {
			d = parse(comment, comment.Slice(strings.Index(comment.String(), Marker)+len(Marker), len(text.Data)))
			d.Scope = scopes.of(comment)
		}
		all = append(all, d)
	}
	return all
}

func isInValue(comment source.Span, documents []*source.Node) bool {
	way := source.Descend(documents, comment.Start)
	if len(way) == 0 || !way[len(way)-1].Value.Is(source.String) {
		return false
	}
	value := way[len(way)-1].Value.Span()
	before := comment.Text.Span(value.Start, comment.Start).String()
	if before == "" {
		return value.Start == comment.Start
	}
	// A block scalar may have a comment after the | or > that opens it.
	onBlockHeader := strings.ContainsAny(before[:1], "|>") && !strings.Contains(before, "\n")
	return !onBlockHeader
}

func inAnnotation(value *source.Node, object source.Span) (all []Directive) {
	if value.Is(source.String) {
		for line := range value.Text().Lines() {
			line = line.Trim()
			if line.Start < line.End {
				all = append(all, parse(line, line))
			}
		}
	}
	if all == nil {
		all = []Directive{{At: value.Span()}}
	}
	for i := range all {
		all[i].Scope = object
	}
	return all
}

// parse reads "RULE,RULE reason". A space may follow a comma, and a colon or dashes may lead the reason.
func parse(at, rest source.Span) Directive {
	d := Directive{At: at}
	for more := true; more; {
		rest = rest.Trim()
		text := rest.String()
		end := strings.IndexAny(text+" ", " \t,:")
		if end > 0 {
			d.Rules = append(d.Rules, rest.Slice(0, end))
		}
		more = strings.HasPrefix(text[end:], ",")
		rest = rest.Slice(end+1, len(text))
	}
	d.Reason = strings.Trim(rest.String(), " \t:-")
	return d
}
