package kustomize

import (
	"fmt"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The limits of one build. docs/limits.md states them for users.
const (
	// mostRepeats bounds the paths followed and the objects made once more, since bases that each pull the next in twice multiply.
	mostRepeats = 20_000
	// mostChanges bounds how often objects are changed, beside changesPerObject for each that is written.
	mostChanges      = 100_000
	changesPerObject = 20
	// looksPerChange is how many objects a target may be compared with for the cost of one change.
	looksPerChange = 100
	// bytesPerChange is how much of a name costs as much, since each prefix makes it longer.
	bytesPerChange = 64
)

// budget is what a build has spent.
type budget struct {
	// seen has the entries that were followed, and the objects that were made.
	seen map[position]bool
	// checked has the kustomizations whose keys were checked.
	checked          map[string]bool
	objects, repeats int
	looks            int
	isSpent          bool
}

// position is where a value is written: in a file, and in the text there that holds it.
type position struct {
	file         string
	outer, inner int
}

// meet notes an entry or an object, and reports whether it is new.
func (b *budget) meet(n *source.Node) bool {
	at := position{n.Span().File(), n.Span().InFile().Start, n.Span().Start}
	if b.seen[at] {
		b.repeats++
		return false
	}
	b.seen[at] = true
	return true
}

// mayFollow charges a path, and reports whether the build may go on.
func (b *builder) mayFollow(entry *source.Node) bool {
	b.meet(entry)
	if b.repeats > mostRepeats {
		b.stop(entry, fmt.Sprintf("the bases multiply past the limit of %d paths and objects", mostRepeats))
	}
	return !b.isSpent
}

// mayChange charges the changes to some objects, which were picked from so many, and reports whether the build may go on.
func (b *builder) mayChange(at *source.Node, changed []*Resource, among int) bool {
	b.looks += among
	for _, r := range changed {
		b.looks += looksPerChange * (1 + len(r.id().name)/bytesPerChange)
	}
	if most := mostChanges + changesPerObject*b.objects; b.looks/looksPerChange > most {
		b.stop(at, fmt.Sprintf("the patches and transformers multiply past the limit of %d changes", most))
	}
	return !b.isSpent
}

// pick is selected, within the limit.
func (b *builder) pick(resources []*Resource, target, at *source.Node) []*Resource {
	if b.isSpent {
		return nil
	}
	found := selected(resources, target)
	if !b.mayChange(at, found, len(resources)) {
		return nil
	}
	return found
}

func (b *builder) stop(at *source.Node, reason string) {
	if !b.isSpent {
		b.isSpent = true
		b.note(config.Limit(at.Span(), reason))
	}
}
