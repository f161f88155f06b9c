package fix

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// unitPair is a unit as one build of systemd loads it, before and after.
type unitPair struct{ old, now *systemd.Unit }

// compareUnits holds each unit of a node against what it becomes, on each systemd that the node may have.
func (c *comparison) compareUnits(old, now *node.Node) {
	if c.units == nil {
		c.units = map[unitPair]bool{}
	}
	for _, a := range slices.Concat(old.Units(), old.SharedDropIns()) {
		b := now.Unit(a.Name)
		if b == nil {
			continue
		}
		for _, version := range old.Target.Systemd {
			if pair := (unitPair{a.On(version), b.On(version)}); !c.units[pair] {
				c.units[pair] = true
				c.compareUnit(pair.old, pair.now)
			}
		}
	}
}

func (c *comparison) compareUnit(old, now *systemd.Unit) {
	var texts []source.Span
	for _, file := range old.Files {
		if file.Text != nil {
			texts = append(texts, file.Text.Parts()...)
		}
	}
	for _, file := range old.EnvFiles {
		if file.Text != nil {
			texts = append(texts, file.Text.Parts()...)
		}
	}
	in := c.within(c.scope, texts...)
	c.keepsSettings(in, old, now)
	for a, b := range pairs(old.Files, now.Files, func(f systemd.ReadFile) string { return f.Path }) {
		if b != nil && a.Text != nil && b.Text != nil && a.Text.Data != b.Text.Data {
			c.repeatsNothing(in, a.Lines, b.Lines)
			c.addsSectionsOnce(a.Text)
			c.keepsOrder(in, a.Lines, b.Lines)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(old.Variables)) {
		value := old.Variables[name]
		at := value.Span()
		if at.File() == "" || now.Variables[name].Value == value.Value {
			continue
		}
		lines := at.Text.Span(at.Text.LineAt(at.Start).Start, at.Text.LineAt(at.End).End)
		if len(c.claims.on(lines)) == 0 {
			c.object(in, at, "it would also change the variable that "+where(at)+" sets")
		}
	}
}

// spanOf returns all that a logical line is written in.
func spanOf(line *systemd.Line) source.Span {
	if len(line.Parts) == 0 {
		return line.Text.Span()
	}
	return line.Parts[0].Text.Span(line.Parts[0].Start, line.Parts[len(line.Parts)-1].End)
}

// keepsSettings requires that each setting stays, with its value unless a fix claims its line.
func (c *comparison) keepsSettings(in *scope, old, now *systemd.Unit) {
	type assignment struct{ key, value string }
	values, keys := map[assignment]int{}, map[string]int{}
	for _, s := range now.Settings {
		values[assignment{s.Key, s.Line.Value.Value}]++
		keys[s.Key]++
	}
	for _, s := range old.Settings {
		at, written := spanOf(s.Line), assignment{s.Key, s.Line.Value.Value}
		if at.File() == "" {
			// A drop-in may be meant to reset what the OS has.
			continue
		}
		values[written]--
		keys[s.Key]--
		if keys[s.Key] < 0 || values[written] < 0 && len(c.claims.on(at)) == 0 {
			c.object(in, at, "it would also change the "+s.Key+"= at "+where(at))
		}
	}
}

// repeatsNothing requires that a file comes to repeat no setting that has one value.
func (c *comparison) repeatsNothing(in *scope, old, now []systemd.Line) {
	type setting struct{ section, key string }
	had, has := map[setting]int{}, map[setting]int{}
	inAnyCase := map[string][]*systemd.Line{}
	for i, line := range old {
		had[setting{line.Section, line.Key}]++
		key := strings.ToLower(line.Key)
		inAnyCase[key] = append(inAnyCase[key], &old[i])
	}
	for _, line := range now {
		directive, s := systemd.FindDirective(line.Section, line.Key), setting{line.Section, line.Key}
		has[s]++
		if directive == nil || directive.Grammar.Accumulates() || has[s] != max(had[s], 1)+1 {
			continue
		}
		var ignored []source.Span
		for _, other := range inAnyCase[strings.ToLower(line.Key)] {
			if s != (setting{other.Section, other.Key}) {
				ignored = append(ignored, spanOf(other))
			}
		}
		reason := "the unit would set " + line.Key + "= twice"
		if fixes := c.claims.on(ignored...); len(fixes) > 0 {
			c.refuse(fixes, reason)
		} else {
			c.object(in, spanOf(&old[0]), reason)
		}
	}
}

// addsSectionsOnce lets one fix give a file a section. The others find it there in the next round.
func (c *comparison) addsSectionsOnce(text *source.Text) {
	adders := map[string]int{}
	for _, found := range c.claims.touching(text.All()) {
		header, _, _ := strings.Cut(strings.TrimSpace(found.inserts), "\n")
		if !strings.HasPrefix(header, "[") {
			continue
		}
		if first, seen := adders[header]; !seen {
			adders[header] = found.fix
		} else if first != found.fix {
			c.refuse([]int{found.fix}, "another fix adds the same section")
		}
	}
}

// keepsOrder requires that a file's commands run in the order in which they were written.
func (c *comparison) keepsOrder(in *scope, old, now []systemd.Line) {
	type assignment struct{ key, value string }
	written := map[assignment][]int{}
	// scattered has the keys that are written in more than one section.
	first, scattered := map[string]string{}, map[string]bool{}
	for i, line := range old {
		a := assignment{strings.ToLower(line.Key), line.Value.Value}
		written[a] = append(written[a], i)
		first[a.key] = cmp.Or(first[a.key], line.Section)
		scattered[a.key] = scattered[a.key] || !strings.EqualFold(first[a.key], line.Section)
	}
	last := map[string]int{}
	for _, line := range now {
		directive, a := systemd.FindDirective(line.Section, line.Key), assignment{strings.ToLower(line.Key), line.Value.Value}
		if directive == nil || directive.Grammar.Kind() != "exec" || len(written[a]) == 0 {
			continue
		}
		i := written[a][0]
		written[a] = written[a][1:]
		// Where a command from another section belongs among the others is a guess.
		joinsOthers := scattered[a.key] && !strings.EqualFold(old[i].Section, line.Section)
		if i >= last[a.key] && !joinsOthers {
			last[a.key] = i
			continue
		}
		at := spanOf(&old[i])
		c.object(c.within(in, at), at, "it would decide the order of the "+line.Key+"= commands")
	}
}
