package inputrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// fileFaults returns a check that reports the faults with the codes that loading found in the files.
func fileFaults(codes ...fault.Code) func(*rule.Pass) {
	return func(p *rule.Pass) { p.ReportCodes(p.Cluster.Faults, codes...) }
}

// butaneFaults returns a check that reports the faults with one code, in every Butane source.
func butaneFaults(code fault.Code) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, s := range p.Cluster.Sources {
			p.ReportCodes(s.Faults, code)
		}
	}
}
