package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
)

// difference is a change before it is put into words.
type difference struct {
	key
	before, after item
	status        Status
	action        mco.Action
	reason        string
}

func differences(before, after *state) []*difference {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before.items)), maps.Keys(after.items))
	slices.SortFunc(keys, func(a, b key) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.kind, b.kind)) })
	var all []*difference
	for _, k := range slices.Compact(keys) {
		old, had := before.items[k]
		current, has := after.items[k]
		d := &difference{key: k, before: old, after: current}
		switch {
		case !had:
			d.status = Added
		case !has:
			d.status = Removed
		case old.data() != current.data() || !source.Equal(old.attributes, current.attributes):
			d.status = Changed
		case !source.Equal(old.written, current.written):
			d.status = Rewritten
		default:
			continue
		}
		all = append(all, d)
	}
	return all
}

func (it item) data() string {
	if it.text == nil {
		return ""
	}
	return it.text.Data
}

func (d *difference) change(masker *secret.Masker, showSecrets bool) Change {
	c := Change{Kind: d.kind, Name: strings.Clone(d.name), Status: d.status, Action: d.action, Reason: strings.Clone(d.reason)}
	if !showSecrets && d.status == Invalid {
		c.Reason = secret.Sentence(c.Reason, d.after.at)
	}
	if at := d.place(); at.File() != "" {
		at = at.InFile()
		c.File, c.Line = at.Text.File, at.Text.LineOf(at.Start)
	}
	if !source.Equal(d.before.attributes, d.after.attributes) {
		c.Diff = hunks(flatten(d.before.attributes, masker), flatten(d.after.attributes, masker), showSecrets)
	}
	// Beside content, the attributes are a header, as Git's mode lines are.
	if d.kind == File || d.kind == Unit {
		c.Diff = changedLines(c.Diff)
	}
	if d.before.data() != d.after.data() {
		c.Diff += hunks(d.before.text, d.after.text, showSecrets)
	}
	return c
}

func changedLines(hunks string) string {
	var out strings.Builder
	for line := range strings.Lines(hunks) {
		switch line[0] {
		case '-':
			out.WriteString("old " + line[1:])
		case '+':
			out.WriteString("new " + line[1:])
		}
	}
	return out.String()
}

// place returns where a change is written. In a list that many configs add to, that is the first item which differs.
func (d *difference) place() source.Span {
	if d.kind == Field {
		for _, lists := range [...][2]item{{d.after, d.before}, {d.before, d.after}} {
			others := map[string]bool{}
			for _, n := range lists[1].written.List() {
				others[n.Value] = true
			}
			for _, n := range lists[0].written.List() {
				if !others[n.Value] && n.Span().File() != "" {
					return n.Span()
				}
			}
		}
	}
	return d.after.at.Or(d.before.at)
}
