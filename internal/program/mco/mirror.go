package mco

import (
	"fmt"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/imageref"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

const neverContactSource = "NeverContactSource"

// mirrorRule is one source and its mirrors, from a mirror set or an ImageContentSourcePolicy.
type mirrorRule struct {
	*source.Node
	object *input.Object
	// field is its place in the object's spec.
	field string
}

func (r mirrorRule) blocksSource() bool {
	return r.Get("mirrorSourcePolicy").Str() == neverContactSource
}

func mirrorRules(c *input.Cluster) []mirrorRule {
	var rules []mirrorRule
	for _, o := range c.Objects {
		var list string
		switch o.Kind {
		case "ImageContentSourcePolicy":
			list = "repositoryDigestMirrors"
		case "ImageDigestMirrorSet":
			list = "imageDigestMirrors"
		case "ImageTagMirrorSet":
			list = "imageTagMirrors"
		default:
			continue
		}
		for i, item := range o.Root.Get("spec", list).List() {
			rules = append(rules, mirrorRule{item, o, fmt.Sprintf("%s[%d]", list, i)})
		}
	}
	return rules
}

func mirrorFaults(rules []mirrorRule) []draft {
	var found []draft
	first := map[string]mirrorRule{}
	for _, r := range rules {
		check := checker{object: r.object, drafts: &found}
		check.mirrorRule(r)
		scope := r.Get("source").Str()
		if earlier, seen := first[scope]; !seen {
			first[scope] = r
		} else if scope != "" {
			check.mirrorPolicies(earlier, r)
		}
	}
	return found
}

func (c checker) mirrorRule(r mirrorRule) {
	from := r.Get("source")
	if from.Is(source.String) {
		c.repository(from, r.field+".source", true)
	}
	for i, mirror := range r.Get("mirrors").List() {
		c.repository(mirror, fmt.Sprintf("%s.mirrors[%d]", r.field, i), false)
		if !r.blocksSource() || mirror.Value != from.Str() {
			continue
		}
		c.add(draft{
			code:     BlockedMirror,
			at:       mirror.Span(),
			response: rejected,
			field:    "mirror",
			value:    mirror.Value,
			reason:   "is the source itself, which mirrorSourcePolicy NeverContactSource blocks",
			in:       checksMirrorPolicy.In,
			age:      fault.Invalid,
		})
	}
}

// mirrorPolicies compares two rules for one source.
func (c checker) mirrorPolicies(earlier, later mirrorRule) {
	// A cluster holds only one of two objects with the same name.
	alternatives := earlier.object != later.object && earlier.object.String() == later.object.String()
	if alternatives || earlier.blocksSource() == later.blocksSource() {
		return
	}
	from := later.Get("source")
	c.add(draft{
		code:     MirrorPolicies,
		at:       from.Span(),
		response: rejected,
		field:    "source",
		value:    from.Value,
		reason:   "has a conflicting mirrorSourcePolicy",
		other:    earlier.object,
		in:       checksMirrorPolicy.In,
		age:      fault.Invalid,
	})
}

// repository checks a source or a mirror. Where the operator lets a malformed one through, CRI-O fails on it.
func (c checker) repository(n *source.Node, field string, isSource bool) {
	d := draft{code: Mirror, at: n.Span(), response: rejected, field: field, value: n.Value}
	switch {
	case n.Kind != source.String && n.Kind != source.Null:
	case n.Value == "" && isSource:
		d.reason = "is an empty source"
	case n.Value == "":
		d.reason = "is an empty mirror"
	case strings.Contains(n.Value, "://"):
		d.reason = "has an invalid format: it starts with a URL scheme"
	case isSource && imageref.IsWildcard(n.Value):
	case strings.ContainsAny(n.Value, "*, \t\n"):
		d.reason = "has an invalid format: it holds a space, a comma or a wildcard where none may be"
	case !imageref.IsRepository(n.Value):
		d.reason = "has an invalid format: it is not HOST[:PORT][/REPOSITORY]"
		d.in = checksMirrorFormat.In
	}
	if d.reason != "" && template.In(n) == template.None {
		c.add(d)
	}
}
