package fix

import (
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Objection is a change that a batch of fixes makes, and that none of them is meant to.
type Objection struct {
	// Reason is for people. It ends the sentence "the fix is held back, since".
	Reason string
	// Subject is the same each time that the same change is met.
	Subject string
	// Suspects are the fixes that lie nearest to the change, by their index in the batch.
	Suspects []int
	// Certain is set if each of them is at fault.
	Certain bool
}

// Batch is fixes that are tried together. By its edits a fix says what it is meant to change:
// the one value, key or line where each is written, and with that the one file of a node that it belongs to.
type Batch struct {
	Fixes [][]source.Edit
	// Proved marks the fixes that hold without the others, and so are no suspects.
	Proved []bool
	// Real returns a file's name with no link in it.
	Real func(name string) string

	claims     *claims
	result     *Result
	objections []Objection
	// widened has the scopes that were blamed as a whole, since once is enough.
	widened map[*scope]bool
	// subjects has the first thing of each kind that each fix was seen to change.
	subjects map[subjectKey]string
}

type subjectKey struct {
	fix  int
	kind string
}

// scope is a thing that is being compared, and where to look for the cause of a change in it.
type scope struct {
	fixes func() []int
	outer *scope
}

func (b *Batch) within(outer *scope, spans ...source.Span) *scope {
	return &scope{func() []int { return b.claims.on(spans...) }, outer}
}

// Apply makes the edits. It objects to those that cannot be written, and to those that
// change a YAML or JSON text in more than one place, or make it lose a key.
func (b *Batch) Apply() (*Result, []Objection) {
	b.claims, b.widened, b.subjects = claimsOf(b.Fixes, b.Real), map[*scope]bool{}, map[subjectKey]string{}
	b.result = apply(slices.Concat(b.Fixes...))
	for _, at := range b.result.stuck {
		b.object(b.within(nil, at), at, "it cannot be written back into the file as it stands")
	}
	if len(b.objections) == 0 {
		for _, text := range b.result.order {
			b.compareLayer(text, b.result.edited[text])
		}
	}
	return b.result, b.objections
}

// Prove compares the clusters that read an edited file, before and after Apply.
func (b *Batch) Prove(before, after []Cluster) []Objection {
	rewrites := b.result.rewrites()
	for old, now := range pairs(before, after, Cluster.key) {
		c := comparison{Batch: b, rewrites: rewrites}
		c.cluster(*old, now)
	}
	return b.objections
}

func (b *Batch) everything() *scope {
	return &scope{fixes: func() []int {
		all := make([]int, len(b.Fixes))
		for i := range all {
			all[i] = i
		}
		return all
	}}
}

func (b *Batch) unproved(fixes []int) []int {
	return slices.DeleteFunc(slices.Clone(fixes), func(fix int) bool { return b.Proved[fix] })
}

// object blames a change on the fixes in the narrowest scope that has any.
func (b *Batch) object(in *scope, at source.Span, reason string) {
	o := Objection{Reason: reason, Subject: fmt.Sprint(b.claims.placeOf(at), reason)}
	for ; len(o.Suspects) == 0; in = in.outer {
		if in == nil {
			o.Suspects = b.unproved(b.everything().fixes())
			break
		}
		if b.widened[in] {
			return
		}
		o.Suspects = b.unproved(in.fixes())
		b.widened[in] = len(o.Suspects) > 0
	}
	b.objections = append(b.objections, o)
}

// refuse blames each of the fixes.
func (b *Batch) refuse(fixes []int, reason string) {
	if suspects := b.unproved(fixes); len(suspects) > 0 {
		b.objections = append(b.objections, Objection{Reason: reason, Suspects: suspects, Certain: true})
	} else if len(fixes) > 0 {
		// They hold by themselves, so another fix has made them reach further.
		b.object(nil, source.Span{}, reason)
	}
}

// changes notes that fixes change a thing, and refuses those that have changed another of its kind.
func (b *Batch) changes(fixes []int, kind, name, reason string) {
	for _, fix := range fixes {
		key := subjectKey{fix, kind}
		if first, seen := b.subjects[key]; !seen {
			b.subjects[key] = name
		} else if first != name {
			b.refuse([]int{fix}, reason)
		}
	}
}

// where names a place for people.
func where(at source.Span) string {
	at = at.InFile()
	if at.File() == "" {
		return "another place"
	}
	return fmt.Sprintf("%s:%d", at.Text.File, at.Text.LineOf(at.Start))
}
