package kubelet

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/label"
)

const (
	labelSyntax    = "at most 63 letters, digits, dots, dashes and underscores, with a letter or digit at each end"
	labelKeyHint   = "write [prefix/]name, in " + labelSyntax
	labelValueHint = "use " + labelSyntax
)

func (s *settings) checkLabels() {
	labels := s.last("--node-labels")
	for _, f := range labels.Entries() {
		key, v := f.Key.Value, s.child(labels, f)
		name := value{Node: f.Key, key: labels.key, name: "the node label", on: labels.on, origin: fromFlag}
		switch {
		case v.unknown && !strings.HasPrefix(key, label.NodeRole):
		case isRestricted(key):
			s.restrictedLabel(name, v.unknown)
		case !label.IsKey(key):
			s.badLabel(name, "is not a valid label key", labelKeyHint)
		}
		if !v.unknown && !label.IsValue(v.Value) && label.IsKey(key) {
			hint := labelValueHint
			if strings.Contains(v.Span().String(), "${VERSION}") {
				hint = "write ${VERSION_ID}: VERSION is for people, and looks like this value"
			}
			s.badLabel(v, "is not a valid label value", hint)
		}
	}
}

func (s *settings) badLabel(v value, reason, hint string) {
	if checked := s.when("label-syntax-checked"); checked != 0 {
		s.stop(BadLabel, v.only(checked), reason, hint)
	} else {
		s.mislead(BadLabel, v, reason+", so the API server will refuse to register the node", hint)
	}
}

// restrictedLabel reports a label's key. If it is partly unknown, only its prefix is sure.
func (s *settings) restrictedLabel(key value, partlyUnknown bool) {
	const (
		reason = "is in a namespace where a kubelet may not label itself"
		hint   = "use node.kubernetes.io/ or a prefix of your own in --node-labels, " +
			"or label the node through the API once it has joined"
	)
	role, isRole := strings.CutPrefix(key.Value, label.NodeRole)
	if s.openShift && (partlyUnknown || isRole && lists.Get("labels.openshift-roles").Has(role)) {
		return
	}
	refusedIn := versionsWith("label-namespace-refused")
	if refused := s.running(refusedIn); refused != 0 {
		s.stop(RestrictedLabel, key.only(refused), reason, hint).varies().unsureIf(s.openShift)
		return
	}
	warned := s.when("label-namespace-warned")
	s.mislead(RestrictedLabel, key.only(warned), reason+", and is refused from "+refusedIn.since(), hint)
}

// isRestricted reports whether a label is one of Kubernetes' own that a node may not set.
func isRestricted(key string) bool {
	prefix, _, found := strings.Cut(key, "/")
	return found &&
		inDomains(prefix, lists.Get("labels.restricted-domains")) &&
		!inDomains(prefix, lists.Get("labels.node-domains")) &&
		!lists.Get("labels.allowed").Has(key)
}

// inDomains reports whether a name is one of the domains, or lies below one.
func inDomains(name string, domains table.Words) bool {
	for domain := range domains.All() {
		if name == domain || strings.HasSuffix(name, "."+domain) {
			return true
		}
	}
	return false
}

func (s *settings) checkTaints() {
	for taint := range s.listed("registerWithTaints") {
		if key := s.member(taint, "key"); !key.unknown && !label.IsKey(key.text()) {
			s.stop(BadTaint, key, "is not a valid taint key", labelKeyHint)
		}
		if text := s.member(taint, "value"); !text.unknown && !label.IsValue(text.text()) {
			s.stop(BadTaint, text, "is not a valid taint value", labelValueHint)
		}
		effect, effects := s.member(taint, "effect"), lists.Get("taint-effects")
		if !effect.unknown && effect.text() != "" && !effects.Has(effect.Value) {
			s.stop(BadTaint, effect, "is not a taint effect", say.Choose(effect.Value, slices.Sorted(effects.All())))
		}
		if added := s.member(taint, "timeAdded"); added.IsSet() && !added.unknown {
			s.stop(BadTaint, added.named(), "may not be set on a taint to register with", "remove it")
		}
	}
}
