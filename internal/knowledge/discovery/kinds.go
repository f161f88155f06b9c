// Package discovery knows what OpenShift's API server serves in each release: kinds, fields and namespaces.
package discovery

import (
	_ "embed"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

//go:embed kinds.tsv
var kindsTSV string

// Timing says when, in an install, a kind begins to be served.
type Timing string

// The timings, in order.
const (
	Builtin   Timing = "builtin"
	Bootstrap Timing = "bootstrap"
	Later     Timing = "later"
	Running   Timing = "running"
)

// Wait says what an install waits for before it serves a kind of this timing.
func (t Timing) Wait() string {
	switch t {
	case Builtin:
		return "the API server has finished starting"
	case Bootstrap:
		return "its CRD, which is among the bootstrap manifests, is created"
	case Later:
		return "the cluster version operator has created its CRD"
	}
	return "the control plane is up and runs the operator that provides it"
}

// Serving is a run of releases that serve a kind in the same way.
type Serving struct {
	Kind, APIVersion string
	Namespaced       bool
	target.Range[target.Release]
	Timing Timing
	// Needs are "preview", a network type, or capabilities.
	Needs []string
	// Sure is set when the releases were confirmed.
	Sure bool
}

// Kind is all that the table has on one kind of one apiVersion, oldest first. It is empty for an unknown kind.
type Kind []Serving

// servings is the whole table, which only a question about a group or a near miss needs.
var servings = sync.OnceValue(func() []Serving { return readServings(table.Rows(kindsTSV)) })

func readServings(rows iter.Seq[table.Row]) (all []Serving) {
	for row := range rows {
		all = append(all, Serving{
			Kind:       row.Get("kind"),
			APIVersion: row.Get("apiVersion"),
			Namespaced: row.Get("namespaced") == "yes",
			Range:      target.ReleasesIn(row),
			Timing:     Timing(row.Get("served")),
			Needs:      row.List("needs"),
			Sure:       row.Get("sure") == "yes",
		})
	}
	return all
}

// readKinds holds the answers of namesakes, which each object asks for.
var readKinds sync.Map

// namesakes returns the rows of every apiVersion that has a kind of the name.
func namesakes(kind string) []Serving {
	if rows, found := readKinds.Load(kind); found {
		return rows.([]Serving)
	}
	rows := readServings(table.Find(kindsTSV, kind))
	if len(rows) > 0 {
		readKinds.Store(rows[0].Kind, rows)
	}
	return rows
}

// FindKind looks a kind up.
func FindKind(apiVersion, kind string) Kind {
	rows := namesakes(kind)
	start := slices.IndexFunc(rows, func(s Serving) bool { return s.APIVersion == apiVersion })
	if start < 0 {
		return nil
	}
	end := start
	for end < len(rows) && rows[end].APIVersion == apiVersion {
		end++
	}
	return rows[start:end:end]
}

// In returns how a release serves the kind, or nil if it does not.
func (k Kind) In(release target.Release) *Serving {
	for i := range k {
		if k[i].Has(release) {
			return &k[i]
		}
	}
	return nil
}

// Newest returns the last row of a kind that is known.
func (k Kind) Newest() *Serving { return &k[len(k)-1] }

// RemovedBy reports whether the kind was served once, and is no longer in the release.
func (k Kind) RemovedBy(release target.Release) bool {
	return len(k) > 0 && k.Newest().Last != 0 && release > k.Newest().Last
}

// Successor returns the apiVersion under which a release serves what this kind is, or "".
func (k Kind) Successor(release target.Release) (apiVersion string) {
	group := Group(k[0].APIVersion)
	for _, s := range namesakes(k[0].Kind) {
		related := Group(s.APIVersion) == group || group == "extensions" && s.Timing == Builtin
		if related && s.Has(release) && s.APIVersion != k[0].APIVersion && (apiVersion == "" || !isPrerelease(s.APIVersion)) {
			apiVersion = s.APIVersion
		}
	}
	return apiVersion
}

// Group returns the API group of an apiVersion, which is empty for Kubernetes' core.
func Group(apiVersion string) string { return apiVersion[:max(strings.IndexByte(apiVersion, '/'), 0)] }

// Version returns an apiVersion without its group.
func Version(apiVersion string) string { return apiVersion[strings.IndexByte(apiVersion, '/')+1:] }

func isPrerelease(apiVersion string) bool {
	for word := range spelling.Words(Version(apiVersion)) {
		if word == "alpha" || word == "beta" {
			return true
		}
	}
	return false
}

// IsOpenShiftGroup reports whether a group is in OpenShift's domain.
func IsOpenShiftGroup(group string) bool { return strings.HasSuffix(group, ".openshift.io") }

// HasGroup reports whether OpenShift serves any kind of the group.
func HasGroup(group string) bool {
	return slices.ContainsFunc(servings(), func(s Serving) bool { return Group(s.APIVersion) == group })
}

// IsReserved reports whether no add-on serves kinds in the group.
func IsReserved(group string) bool {
	if lists.Get("reserved-groups").Has(group) {
		return true
	}
	return slices.ContainsFunc(servings(), func(s Serving) bool { return s.Timing == Builtin && Group(s.APIVersion) == group })
}
