package tuning

import (
	_ "embed"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// behaviour is something that the operator does in some releases only.
type behaviour string

const (
	hasRealTimeProfile behaviour = "has-real-time-profile"
	hasVendorProfiles  behaviour = "has-vendor-profiles"
)

var (
	//go:embed behaviour.tsv
	behaviourTSV string
	//go:embed lists.tsv
	listsTSV string

	behaviours = target.Behaviours{Table: behaviourTSV, Of: target.OpenShiftComponent}
	lists      = table.Lists{Table: listsTSV}
)

func (b behaviour) in(release target.Release) bool { return behaviours.Get(string(b)).In(release) }
