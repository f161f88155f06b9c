package tuned

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// generatedPrefix starts the name of each profile that a PerformanceProfile generates.
const generatedPrefix = "openshift-node-performance-"

// reference is a place that names a profile.
type reference struct {
	name source.Word
	// from is the profile that includes it, or else by the recommendation that names it.
	from *profile
	by   *recommendation
}

// resolver finds what a name that no profile has was meant to be.
type resolver struct {
	*checker
	index *spelling.Index
	// firstOf has the first profile of each object, by that object's name.
	firstOf map[string]*profile
	// used has the names that something includes or recommends.
	used map[string]bool
}

// checkNames finds the profiles that are included or recommended, and do not exist.
func (c *checker) checkNames() {
	var references []reference
	for _, p := range c.written {
		for _, name := range p.document().includes() {
			references = append(references, reference{name: name, from: p})
		}
	}
	for _, r := range c.recommendations {
		for _, name := range r.names {
			if r.entry != nil {
				references = append(references, reference{name: name, by: r})
			}
		}
	}
	r := resolver{checker: c, firstOf: map[string]*profile{}, used: map[string]bool{}}
	r.index = spelling.NewIndex(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(c.profiles)), known().stock.All())))
	for _, p := range slices.Backward(c.written) {
		r.firstOf[p.object.Name] = p
	}
	for _, ref := range references {
		r.used[strings.TrimPrefix(ref.name.Value, "-")] = true
	}
	for _, ref := range references {
		r.resolve(ref)
	}
}

func (m *model) exists(name string) bool { return m.profiles[name] != nil || known().stock.Has(name) }

func (r *resolver) resolve(ref reference) {
	name := ref.name.Value
	switch {
	case r.exists(name), strings.HasPrefix(name, "-"):
	case ref.from != nil && r.isOwnVariable(ref):
		r.report(ref, fault.Sure, "write the name itself: TuneD reads include= before [variables]")
	case hasHole(ref.name.Span()), strings.ContainsAny(name, "<%@{/"):
	case name == "":
		include := ref.from.document().sections.byKey[mainSection].get("include")
		r.fail(MissingProfile, include.at(), "include= has an empty name, which TuneD looks for as a profile", loadsNothing,
			"remove the stray separator, or the line if there is no parent")
	case strings.ContainsFunc(name, unicode.IsSpace):
		// A line that was swallowed has a finding of its own.
		if !strings.Contains(name, "=") {
			r.report(ref, fault.Sure, "put a comma between the names, and start a comment with #")
		}
	case strings.ContainsAny(name, `"'`):
		r.report(ref, fault.Sure, "remove the quotes, which TuneD takes for a part of the name")
	default:
		r.resolveAbsent(ref)
	}
}

func (r *resolver) isOwnVariable(ref reference) bool {
	name := strings.TrimSuffix(strings.TrimPrefix(ref.name.Value, "${"), "}")
	return name != ref.name.Value && ref.from.document().sections.byKey[variablesSection].get(name) != nil
}

// resolveAbsent reports a sound name only with evidence, since the cluster may have other Tuned objects.
func (r *resolver) resolveAbsent(ref reference) {
	name := ref.name.Value
	doubt := fault.Unsure
	if r.cluster.Complete && !r.open {
		doubt = r.doubtOfNames()
	}
	if meant := r.withoutPrefix(name); meant != "" && !r.open && !ref.isFrom(meant) {
		r.report(ref, fault.Sure, "write "+say.Quote(meant)+": the operator puts "+generatedPrefix+
			" once before a PerformanceProfile's name, and before nothing else")
	} else if hint := r.meant(ref); hint != "" {
		r.report(ref, doubt, hint)
	} else if r.cluster.Complete && !r.open {
		r.report(ref, doubt, "define it in a Tuned, or name one that exists, such as openshift-node")
	}
}

func (ref reference) isFrom(name string) bool { return ref.from != nil && ref.from.name == name }

// withoutPrefix returns the profile of the input that a name is, but for the generated prefix, or "".
func (r *resolver) withoutPrefix(name string) string {
	for len(r.performance) > 0 && strings.HasPrefix(name, generatedPrefix) {
		name = strings.TrimPrefix(name, generatedPrefix)
		if r.profiles[name] != nil {
			return name
		}
	}
	return ""
}

// meant returns the hint for a name that the input shows to be a mistake, or "".
func (r *resolver) meant(ref reference) string {
	name := ref.name.Value
	if p := r.profiles[generatedPrefix+name]; p != nil && p.madeBy != nil {
		return "write " + say.Quote(p.name) + ", which " + p.object.String() + " generates"
	}
	if p := r.firstOf[name]; p != nil && p != ref.from && isName(p.name) {
		return "write " + say.Quote(p.name) + ": " + say.Name(name) + " is the name of the Tuned object, and not of its profile"
	}
	if known().notInstalled.Has(name) {
		return "name another profile, such as openshift-node: TuneD has this one, but the operator's image does not"
	}
	// Names that differ by a number are more often siblings.
	isMeant := func(other string) bool { return !ref.isFrom(other) && withoutDigits(other) != withoutDigits(name) }
	if meant, found := r.index.Nearest(name, isMeant); found {
		return say.Correct(name, meant)
	}
	if ref.from != nil && strings.HasPrefix(name, generatedPrefix) && !r.open {
		return r.generatedMeant(ref.from)
	}
	if ref.by != nil {
		for _, entry := range ref.by.object.Root.Get("spec", "profile").List() {
			if own := entry.Get("name").Str(); isName(own) && !r.used[own] && !r.open {
				return say.DidYouMean(own)
			}
		}
	}
	return ""
}

// generatedMeant names the generated profile of the pool that a profile is recommended to, which has no other.
func (r *resolver) generatedMeant(p *profile) string {
	if r.tooLarge {
		return ""
	}
	for _, user := range r.recommendations {
		if user.entry == nil || !r.load(user).loaded[p.name] {
			continue
		}
		if generated := r.generatedFor(user); generated != nil {
			return "write " + say.Quote(generated.names[0].Value) + ", which " + generated.object.String() + " generates for these nodes"
		}
	}
	return ""
}

func withoutDigits(name string) string {
	return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "")
}

func (r *resolver) report(ref reference, doubt fault.Doubt, hint string) {
	message := "the recommended profile "
	if ref.from != nil {
		message = "the included profile "
	}
	message += say.Quote(ref.name.Value) + " is not defined"
	if doubt != fault.Sure {
		message += " here"
	}
	r.fail(MissingProfile, ref.name.Span(), message, loadsNothing, hint).Doubt = doubt
}
