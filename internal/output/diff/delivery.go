package diff

import (
	"slices"

	"github.com/bootvet/bootvet/internal/load/input"
)

// This file works out which objects a change really adds to a cluster, or takes from it.

// withheld says why a difference between the files is none on the nodes.
type withheld string

const (
	onlyInforms withheld = "its policy only informs or is disabled, so nothing is applied"
	leftBehind  withheld = "a policy does not delete what it no longer has, unless pruneObjectBehavior says so"
	notListed   withheld = "the kustomization beside it does not list its file"
)

const nowEnforced = "the policy is now enforced, so all that it holds counts as new, though a cluster may have it already"

// delivery is the objects of the two versions: as they are written, and as far as the change moves them.
type delivery struct {
	written, moved [2][]*input.Object
	why            withheld
	notes          []string
	// deleted are those that a policy now forbids, and whose content is not known.
	deleted []*input.Object
}

func deliver(clusters [2]*input.Cluster) *delivery {
	d := &delivery{}
	var as [2]map[input.Identity]input.Delivery
	for i, c := range clusters {
		as[i] = map[input.Identity]input.Delivery{}
		for _, o := range c.Objects {
			if other, has := as[i][o.Identity()]; !has || o.Delivery() < other {
				as[i][o.Identity()] = o.Delivery()
			}
		}
	}
	for i, c := range clusters {
		for _, o := range c.Objects {
			own := o.Delivery()
			other, hasOther := as[1-i][o.Identity()]
			if own != input.Forbidden {
				d.written[i] = append(d.written[i], o)
			}
			switch {
			case own == input.Forbidden:
				if i == 1 && (!hasOther || other == input.Informs) {
					d.deleted = append(d.deleted, o)
				}
			case own == input.Unlisted:
				d.why = notListed
			case own == input.Informs && i == 0 && hasOther && other.Applies():
				d.note(nowEnforced)
			case own == input.Informs, i == 0 && hasOther && other == input.Informs:
				d.why = onlyInforms
			case i == 0 && own == input.Staged && hasOther && other == input.Enforced:
				d.note(nowEnforced)
			case i == 0 && !hasOther && o.OutlivesPolicy():
				d.why = leftBehind
			default:
				d.moved[i] = append(d.moved[i], o)
				if own == input.Staged && i == 1 {
					d.note("the policy informs, so this happens when a ClusterGroupUpgrade enforces it")
				}
			}
		}
	}
	return d
}

func (d *delivery) note(text string) {
	if !slices.Contains(d.notes, text) {
		d.notes = append(d.notes, text)
	}
}
