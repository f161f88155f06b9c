package validate

import (
	"context"
	"slices"

	"github.com/bootvet/bootvet/internal/load/input"
)

// recheckParts checks again each group with a finding in what the rest of the input shows to be only a part.
func recheckParts(ctx context.Context, jobs []input.Job, results []result, parts input.Parts, options Options) {
	mayChange := func(f pending) bool {
		return f.Severity != Info && parts.IsPiece(f.File) || f.Severity == Error && parts.IsAppliedOnServer(f.cluster)
	}
	var again []input.Job
	var places []int
	for i, r := range results {
		// Standard input cannot be read twice.
		if slices.ContainsFunc(r.findings, mayChange) && !slices.Contains(r.own, input.Stdin) {
			jobs[i].Options.Parts = parts
			again = append(again, jobs[i])
			places = append(places, i)
		}
	}
	options.Progress = nil
	for i, r := range checkAll(ctx, again, options) {
		results[places[i]] = r
	}
}
