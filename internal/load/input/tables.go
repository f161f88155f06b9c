package input

import (
	_ "embed"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

var (
	//go:embed lists.tsv
	listsTable string
	//go:embed installer.tsv
	installerTable string
	//go:embed wrappers.tsv
	wrappersTable string

	lists = table.Lists{Table: listsTable}
)

// Behaviour is something that the installer does in some releases only.
type Behaviour string

const (
	// betaCRDs is writing the network operator's CRD as v1beta1.
	betaCRDs Behaviour = "beta-crds"
	// oneFolder is copying openshift/ into manifests/. Other releases give it to oc create.
	oneFolder Behaviour = "one-folder"
	// FiltersByName is choosing the manifests by their endings. Other releases take every file.
	FiltersByName Behaviour = "filters-by-name"
)

var behaviours = target.Behaviours{Table: installerTable, Of: target.OpenShiftComponent}

// In reports whether the installer of a release does it.
func (b Behaviour) In(release target.Release) bool { return behaviours.Get(string(b)).In(release) }

// Since returns the release that brought the behaviour.
func (b Behaviour) Since() target.Release { return target.Release(behaviours.Get(string(b)).Since()) }
