package report

import (
	"fmt"
	"strings"

	"github.com/bootvet/bootvet/validate"
)

// mistake is a finding, with the places of the later ones that are the same mistake.
type mistake struct {
	validate.Finding
	repeats []string
}

// likeness is what two findings share if they are one mistake: the text at fault and the advice, with the words or the line.
type likeness struct {
	rule, hint, atFault, problem, line string
	severity                           validate.Severity
}

func likenessesOf(f validate.Finding) []likeness {
	byWords := likeness{rule: f.Rule, severity: f.Severity, hint: f.Hint}
	e := f.Excerpt
	if len(e.Lines) == 0 {
		byWords.problem = f.Problem
		return []likeness{byWords}
	}
	line := []rune(e.Lines[0])
	byWords.atFault = string(line[min(e.Start, len(line)):min(e.Start+e.Width, len(line))])
	byLine := byWords
	byWords.problem = f.Problem
	byLine.line = strings.TrimSpace(e.Lines[0])
	return []likeness{byWords, byLine}
}

// foldRepeats keeps the first finding of each mistake.
func foldRepeats(findings []validate.Finding) []mistake {
	var mistakes []mistake
	first := map[likeness]int{}
	for _, f := range findings {
		likenesses := likenessesOf(f)
		if i, found := firstAlike(first, likenesses); found {
			mistakes[i].repeats = append(mistakes[i].repeats, fmt.Sprintf("%s:%d", f.File, f.Line))
			continue
		}
		for _, key := range likenesses {
			first[key] = len(mistakes)
		}
		mistakes = append(mistakes, mistake{Finding: f})
	}
	return mistakes
}

func firstAlike(first map[likeness]int, likenesses []likeness) (int, bool) {
	for _, key := range likenesses {
		if i, found := first[key]; found {
			return i, true
		}
	}
	return 0, false
}
