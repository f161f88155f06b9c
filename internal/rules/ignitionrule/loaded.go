package ignitionrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// configFaults returns a check that reports the faults with one code, in every config.
func configFaults(code fault.Code) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, c := range p.Cluster.Configs.All {
			p.ReportCodes(c.Faults, code)
		}
	}
}

// fileFaults returns a check that reports the faults with one code that loading found in the files.
func fileFaults(code fault.Code) func(*rule.Pass) {
	return func(p *rule.Pass) { p.ReportCodes(p.Cluster.Faults, code) }
}
