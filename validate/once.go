package validate

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// firsts has where each rule that speaks once for the run first does so in each file. The later
// findings there are only counted, unless an ignore takes the first away, and so need no masking.
type firsts map[onceKey]int

type onceKey struct {
	rule     *rule.Rule
	severity fault.Severity
	file     *source.Text
}

func firstsOf(findings []rule.Finding) firsts {
	all := firsts{}
	for _, f := range findings {
		if !f.Once {
			continue
		}
		at := f.At.InFile()
		key := onceKey{f.Rule, f.Severity(), at.Text}
		if start, seen := all[key]; !seen || at.Start < start {
			all[key] = at.Start
		}
	}
	return all
}

func (all firsts) isLater(f rule.Finding) bool {
	if !f.Once || all == nil {
		return false
	}
	at := f.At.InFile()
	return at.Start > all[onceKey{f.Rule, f.Severity(), at.Text}]
}

// counted returns as much of a finding as tells it from others. It has none of the input's text.
func counted(r rule.Finding) Finding {
	at := r.At.InFile()
	f := Finding{Rule: r.Rule.ID, Severity: severityNames[r.Severity()], File: at.Text.File}
	f.Line, f.Column = at.Text.Position(at.Start)
	f.Message = hash(r.Message, r.Effect)
	for _, step := range r.At.Trail() {
		f.Within = append(f.Within, hash(step.String()))
	}
	return f
}
