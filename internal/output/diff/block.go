package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
)

// block is the changes that reach the same pools, so that each is shown once.
type block struct {
	pools   []Pool
	changes []sharedChange
}

// sharedChange is a change as the first of its pools has it.
type sharedChange struct {
	Change
	// files are those that make it.
	files map[string]bool
	pools []int
}

// likeness is all of a change but its place and the lines around it, which may be each cluster's own.
func (c Change) likeness() Change {
	var edits strings.Builder
	for line := range strings.Lines(c.Diff) {
		if line[0] != ' ' && line[0] != '@' {
			edits.WriteString(line)
		}
	}
	c.File, c.Line, c.Diff = "", 0, edits.String()
	return c
}

// blocksOf returns the blocks of some pools, the most disruptive first.
func blocksOf(pools []Pool) (blocks []block) {
	var all []*sharedChange
	known := map[Change]*sharedChange{}
	for i, pool := range pools {
		for _, c := range pool.Changes {
			likeness := c.likeness()
			if known[likeness] == nil {
				known[likeness] = &sharedChange{Change: c, files: map[string]bool{}}
				all = append(all, known[likeness])
			}
			known[likeness].files[c.File] = true
			known[likeness].pools = slices.Compact(append(known[likeness].pools, i))
		}
	}
	byReach := map[string]int{}
	for _, c := range all {
		reach := fmt.Sprint(c.pools)
		if _, has := byReach[reach]; !has {
			byReach[reach], blocks = len(blocks), append(blocks, block{})
			for _, i := range c.pools {
				blocks[byReach[reach]].pools = append(blocks[byReach[reach]].pools, pools[i])
			}
		}
		blocks[byReach[reach]].changes = append(blocks[byReach[reach]].changes, *c)
	}
	slices.SortStableFunc(blocks, func(a, b block) int { return cmp.Compare(b.changes[0].Action, a.changes[0].Action) })
	return blocks
}

// distinct returns what the pools have of something, once each and in their order.
func distinct(pools []Pool, of func(Pool) []string) (all []string) {
	seen := map[string]bool{"": true}
	for _, pool := range pools {
		for _, word := range of(pool) {
			if !seen[word] {
				seen[word], all = true, append(all, word)
			}
		}
	}
	return all
}

func (p Pool) place() string {
	if p.Cluster == "." {
		return p.Within
	}
	return joinTitles(p.Cluster, p.Within)
}

func joinTitles(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + " › " + inner
}

func placesOf(pools []Pool) []string {
	return distinct(pools, func(p Pool) []string { return []string{p.place()} })
}
func namesOf(pools []Pool) []string {
	return distinct(pools, func(p Pool) []string { return []string{p.Name} })
}

// titleOf names some pools in a few words.
func titleOf(pools []Pool) string {
	places := placesOf(pools)
	if len(places) > 1 {
		return strconv.Itoa(len(places)) + " clusters › " + say.List(namesOf(pools))
	}
	return joinTitles(pools[0].place(), say.List(namesOf(pools)))
}

func verdictOf(action fmt.Stringer, pools []Pool) string {
	releases := distinct(pools, func(p Pool) []string { return []string{p.Release} })
	if len(releases) == 0 {
		return action.String()
	}
	return action.String() + " on OpenShift " + say.And(releases)
}

func (b block) verdict() string { return verdictOf(b.changes[0].Action, b.pools) }

// reach names each pool, where the title does not.
func (b block) reach() (lines []string) {
	if len(placesOf(b.pools)) < 2 {
		return nil
	}
	byName := map[string][]string{}
	for _, pool := range b.pools {
		byName[pool.Name] = append(byName[pool.Name], cmp.Or(pool.place(), "."))
	}
	for _, name := range namesOf(b.pools) {
		lines = append(lines, name+" in "+strings.Join(byName[name], ", "))
	}
	return lines
}

// notes says whom a note is for, if that is only some of the pools.
func (b block) notes() (notes []string) {
	having := map[string][]Pool{}
	for _, pool := range b.pools {
		for _, note := range pool.Notes {
			having[note] = append(having[note], pool)
		}
	}
	for _, note := range distinct(b.pools, func(p Pool) []string { return p.Notes }) {
		if len(having[note]) < len(b.pools) {
			note = titleOf(having[note]) + ": " + note
		}
		notes = append(notes, note)
	}
	return notes
}

// byVerdict groups the pools that have the same name, action and cause.
func byVerdict(pools []Pool) (groups [][]Pool) {
	index := map[[3]string]int{}
	for _, pool := range pools {
		verdict := [3]string{pool.Name, pool.Action.String(), pool.cause()}
		if _, has := index[verdict]; !has {
			index[verdict], groups = len(groups), append(groups, nil)
		}
		groups[index[verdict]] = append(groups[index[verdict]], pool)
	}
	return groups
}
