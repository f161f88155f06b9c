package rule

import (
	"cmp"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// place is where a finding starts, in the outermost text that has it exactly.
type place struct {
	text   *source.Text
	offset int
}

func placeOf(s source.Span) place {
	s = s.Outermost()
	return place{s.Text, s.Start}
}

// Findings returns what was reported, with one finding for one mistake. Rules
// run in the order of their layers, so of the findings with one cause the first
// rule's stay, at the worst severity of them all. An info yields to anything worse.
func (p *Pass) Findings() []Finding {
	causes := causesOf(p.reported)
	var groups [][]Finding
	index := map[place]int{}
	for i, r := range p.reported {
		at := placeOf(r.At)
		if owner, found := causes.owner(at); found && owner < i && p.reported[owner].Rule != r.Rule {
			at = placeOf(p.reported[owner].At)
		}
		if _, found := index[at]; !found {
			index[at], groups = len(groups), append(groups, nil)
		}
		groups[index[at]] = append(groups[index[at]], r)
	}
	var folded []Finding
	for _, group := range groups {
		folded = appendFolded(folded, group)
	}
	return folded
}

func appendFolded(folded, group []Finding) []Finding {
	if len(group) == 1 {
		return append(folded, group[0])
	}
	worst := slices.MaxFunc(group, func(a, b Finding) int { return cmp.Compare(a.Severity(), b.Severity()) })
	first := group[slices.IndexFunc(group, func(r Finding) bool { return r.Severity() > fault.Info || worst.Severity() == fault.Info })]
	own := fault.None
	for _, r := range group {
		if r.Rule == first.Rule {
			own = max(own, r.Severity())
		}
	}
	said := map[string]bool{}
	for _, r := range group {
		if r.Rule != first.Rule || r.Severity() != own || said[r.Message] {
			continue
		}
		said[r.Message] = true
		if own < worst.Severity() {
			// The later layer is what fails, so its words say what will happen.
			r.causes = worst.Severity()
			r.Effect = worst.Message
			if worst.Effect != "" {
				r.Effect += "; " + worst.Effect
			}
		}
		folded = append(folded, r)
	}
	return folded
}

// cause is the Cause of the finding at an index.
type cause struct{ start, end, finding int }

type causes map[*source.Text][]cause

func causesOf(reported []Finding) causes {
	all := causes{}
	for i, r := range reported {
		if !r.Cause.IsZero() {
			s := r.Cause.Outermost()
			all[s.Text] = append(all[s.Text], cause{s.Start, s.End, i})
		}
	}
	for text, list := range all {
		slices.SortStableFunc(list, func(a, b cause) int { return a.start - b.start })
		// A cause that lies inside an earlier one would hide it from the search.
		kept := list[:1]
		for _, c := range list[1:] {
			if c.end > kept[len(kept)-1].end {
				kept = append(kept, c)
			}
		}
		all[text] = kept
	}
	return all
}

func (c causes) owner(at place) (finding int, found bool) {
	list := c[at.text]
	i, _ := slices.BinarySearchFunc(list, at.offset+1, func(c cause, offset int) int { return c.start - offset })
	if i == 0 || at.offset >= list[i-1].end {
		return 0, false
	}
	return list[i-1].finding, true
}
