package mco

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/input"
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

func mirrorFaults(rules []mirrorRule) []Fault {
	var faults []Fault
	first := map[string]mirrorRule{}
	for _, r := range rules {
		check, from := checker{object: r.object, faults: &faults}, r.Get("source")
		if from.Is(source.String) {
			check.repository(from, r.field+".source", true)
		}
		for i, mirror := range r.Get("mirrors").List() {
			check.repository(mirror, fmt.Sprintf("%s.mirrors[%d]", r.field, i), false)
			if r.blocksSource() && mirror.Value == from.Str() {
				check.add(Fault{Kind: MirrorPolicy, Effect: Rejected, At: mirror.Span(), Field: "mirror", Value: mirror.Value,
					Reason: "is the source itself, which mirrorSourcePolicy NeverContactSource blocks", in: checksMirrorPolicy.In})
			}
		}
		if other, seen := first[from.Str()]; !seen {
			first[from.Str()] = r
		} else if other.blocksSource() != r.blocksSource() && from.Str() != "" && (other.object == r.object || other.object.String() != r.object.String()) {
			check.add(Fault{Kind: MirrorPolicy, Effect: Rejected, At: from.Span(), Field: "source", Value: from.Value, Other: other.object,
				Reason: "has a conflicting mirrorSourcePolicy", in: checksMirrorPolicy.In})
		}
	}
	return faults
}

// repository checks a source or a mirror. Where the operator lets a malformed one through, CRI-O fails on it.
func (c checker) repository(n *source.Node, field string, isSource bool) {
	fault := Fault{Kind: Mirror, Effect: Rejected, At: n.Span(), Field: field, Value: n.Value}
	host, path, hasPath := strings.Cut(n.Value, "/")
	switch {
	case n.Kind != source.String && n.Kind != source.Null:
	case n.Value == "" && isSource:
		fault.Reason = "is an empty source"
	case n.Value == "":
		fault.Reason = "is an empty mirror"
	case strings.Contains(n.Value, "://"):
		fault.Reason = "has an invalid format: it starts with a URL scheme"
	case isSource && strings.HasPrefix(host, "*.") && !hasPath && !strings.Contains(host, ":") && isHost(host[2:]):
	case strings.ContainsAny(n.Value, "*, \t\n"):
		fault.Reason = "has an invalid format: it holds a space, a comma or a wildcard where none may be"
	case !isHost(host) || hasPath && !isRepositoryPath(path):
		fault.Reason, fault.in, fault.Age = "has an invalid format: it is not HOST[:PORT][/REPOSITORY]", checksMirrorFormat.In, Changing
	}
	if fault.Reason != "" && template.In(n) == template.None {
		c.add(fault)
	}
}

const lowerAlphanumeric = "abcdefghijklmnopqrstuvwxyz0123456789"

func isHost(host string) bool {
	parsed, err := url.Parse("//" + strings.ToLower(host))
	return err == nil && parsed.Host == strings.ToLower(host) && !strings.HasSuffix(host, ":") &&
		!slices.ContainsFunc(strings.Split(parsed.Hostname(), "."), func(label string) bool { return !isSeparated(label, "-") })
}

func isRepositoryPath(path string) bool {
	return !slices.ContainsFunc(strings.Split(path, "/"), func(part string) bool { return !isSeparated(part, "._-") })
}

// isSeparated reports whether a name is letters and digits, with only the separators between them.
func isSeparated(name, separators string) bool {
	return name != "" && strings.Trim(name, separators) == name && strings.Trim(name, lowerAlphanumeric+separators) == ""
}

// registrySources checks the Image named cluster.
func (c checker) registrySources() {
	sources := c.object.Root.Get("spec", "registrySources")
	for _, list := range [...]string{"insecureRegistries", "blockedRegistries", "allowedRegistries"} {
		for i, scope := range sources.Get(list).List() {
			fault := Fault{Kind: RegistrySources, Effect: Rejected, At: scope.Span(), Field: fmt.Sprintf("%s[%d]", list, i), Value: scope.Value}
			switch rest, wild := strings.CutPrefix(scope.Value, "*."); {
			case !scope.Is(source.String):
			case scope.Value == "":
				fault.Reason = "is an invalid entry: it is empty"
			case strings.Contains(rest, "://") || strings.ContainsAny(rest, ", \t\n"):
				fault.Reason = "is an invalid entry: it has a URL scheme, a space or a comma"
			case strings.Contains(rest, "*") || wild && strings.ContainsAny(rest, "/@:"):
				fault.Reason, fault.in = "is an invalid entry: a wildcard must be *.DOMAIN, with no port or path", checksRegistryScopes.In
			}
			if fault.Reason != "" && template.In(scope) == template.None {
				c.add(fault)
			}
		}
	}
	if blocked := sources.Field("blockedRegistries"); len(blocked.Value.List()) > 0 && len(sources.Get("allowedRegistries").List()) > 0 {
		c.add(Fault{Kind: RegistrySources, Effect: Rejected, At: blocked.Key.Span(), Field: "blockedRegistries",
			Reason: "cannot be set together with allowedRegistries: only one of them may be specified"})
	}
}
