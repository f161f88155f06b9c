package tuning

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// behaviour is something that the operator does in some releases only.
type behaviour string

const (
	checksFrequencies  behaviour = "checks-frequencies"
	checksMixedCPUs    behaviour = "checks-mixed-cpus"
	checksPowerHints   behaviour = "checks-power-hints"
	fillsEveryEviction behaviour = "fills-every-eviction"
	findsPool          behaviour = "finds-pool"
	hasDRA             behaviour = "has-dra"
	hasOVSCPUs         behaviour = "has-ovs-cpus"
	hasRealTimeProfile behaviour = "has-real-time-profile"
	hasVendorProfiles  behaviour = "has-vendor-profiles"
	knowsARM           behaviour = "knows-arm"
	needsDefaultSize   behaviour = "needs-default-size"
	needsOwnLabels     behaviour = "needs-own-labels"
	rendersAtBootstrap behaviour = "renders-at-bootstrap"
	rpsAlways          behaviour = "rps-always"
	rpsCanBeOff        behaviour = "rps-can-be-off"
	rpsForRealTime     behaviour = "rps-for-real-time"
	tidiesCPUs         behaviour = "tidies-cpus"
)

var (
	//go:embed behaviour.tsv
	behaviourTSV string
	//go:embed lists.tsv
	listsTSV string
	//go:embed output.tsv
	outputTSV string

	behaviours = target.Behaviours{Table: behaviourTSV, Of: target.OpenShiftComponent}
	lists      = table.Lists{Table: listsTSV}
)

func (b behaviour) in(release target.Release) bool { return behaviours.Get(string(b)).In(release) }

// output is a row of output.tsv.
type output struct {
	form, text string
	releases   target.Ranges[target.Version]
	when       []string
}

var outputs = sync.OnceValue(func() (rows []output) {
	for row := range table.Rows(outputTSV) {
		releases := table.Must(target.ParseRanges(row.Get("releases"), target.ParseVersion))
		rows = append(rows, output{row.Get("form"), row.Get("text"), releases, row.List("when")})
	}
	return rows
})

// holds reports whether a release writes the row for a profile of those traits.
func (o output) holds(release target.Release, traits map[string]bool) bool {
	return o.releases.Has(target.Version(release)) && !slices.ContainsFunc(o.when, func(condition string) bool {
		trait, negated := strings.CutPrefix(condition, "!")
		return traits[trait] == negated
	})
}
