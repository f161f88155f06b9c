package rule

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
)

// ReportCodes reports those of a loader's or a model's faults that have one of the codes.
func (p *Pass) ReportCodes(faults []fault.Fault, codes ...fault.Code) {
	for _, f := range faults {
		if slices.Contains(codes, f.Code) {
			p.Report(f)
		}
	}
}
