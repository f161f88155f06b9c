package validate

import (
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/rules/execrule"
	"github.com/bootvet/bootvet/internal/rules/filerule"
	"github.com/bootvet/bootvet/internal/rules/ignitionrule"
	"github.com/bootvet/bootvet/internal/rules/inputrule"
	"github.com/bootvet/bootvet/internal/rules/installrule"
	"github.com/bootvet/bootvet/internal/rules/kernelrule"
	"github.com/bootvet/bootvet/internal/rules/kubeletrule"
	"github.com/bootvet/bootvet/internal/rules/manifestrule"
	"github.com/bootvet/bootvet/internal/rules/mcorule"
	"github.com/bootvet/bootvet/internal/rules/networkrule"
	"github.com/bootvet/bootvet/internal/rules/noderule"
	"github.com/bootvet/bootvet/internal/rules/tlsrule"
	"github.com/bootvet/bootvet/internal/rules/tunedrule"
	"github.com/bootvet/bootvet/internal/rules/tuningrule"
	"github.com/bootvet/bootvet/internal/rules/unitrule"
)

// allRules are in the order of their layers, which decides whose finding stays.
var allRules = slices.Concat(
	inputrule.Rules, ignitionrule.Rules, unitrule.Rules, execrule.Rules, noderule.Rules,
	kubeletrule.Rules, filerule.Rules, networkrule.Rules, tlsrule.Rules, mcorule.Rules, kernelrule.Rules,
	manifestrule.Rules, installrule.Rules,
	tuningrule.Rules, tunedrule.Rules,
)

// looseRules are those of the families that judge units which are files of their own.
var looseRules = slices.Concat(inputrule.Rules, unitrule.Rules, execrule.Rules, noderule.Rules, kubeletrule.Rules, filerule.Rules)

var ruleIDs = sync.OnceValue(func() []string {
	ids := make([]string, len(allRules))
	for i, r := range allRules {
		ids[i] = r.ID
	}
	return ids
})

// Rule describes one kind of finding.
type Rule struct {
	// ID is family/what-is-wrong, and is the same in every release.
	ID string `json:"id"`
	// Severity is that of the rule's usual finding. The target and the input may make one milder or worse.
	Severity    Severity `json:"severity"`
	Summary     string   `json:"summary"`
	Explanation string   `json:"explanation"`
	// Bad and Good are small inputs: any flags, then each file under a "-- name --" line.
	Bad  string `json:"bad"`
	Good string `json:"good"`
}

// Rules returns every rule, sorted by ID.
func Rules() []Rule {
	rules := make([]Rule, len(allRules))
	for i, r := range allRules {
		rules[i] = Rule{
			ID:          r.ID,
			Severity:    severityNames[r.Severity],
			Summary:     r.Summary,
			Explanation: strings.TrimSpace(r.Explanation),
			Bad:         strings.Trim(string(r.Bad), "\n"),
			Good:        strings.Trim(string(r.Good), "\n"),
		}
	}
	slices.SortFunc(rules, func(a, b Rule) int { return strings.Compare(a.ID, b.ID) })
	return rules
}
