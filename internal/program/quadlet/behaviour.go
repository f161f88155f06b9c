package quadlet

import (
	_ "embed"

	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// behaviour is something that Quadlet has done since some version. tools/quadletgen finds that version in its source.
type behaviour string

// How files are found and read.
const (
	readsSubfolders    behaviour = "reads-subfolders"
	readsDropIns       behaviour = "reads-drop-ins"
	readsSharedDropIns behaviour = "reads-shared-drop-ins" // container.d and name-.container.d
	trimsLines         behaviour = "trims-lines"           // a continued line loses its indentation
	joinsLines         behaviour = "joins-lines"           // any line can be continued, and across comments
	takesSemicolons    behaviour = "takes-semicolons"      // before, ":" started a comment and ";" did not
	trimsQuotes        behaviour = "trims-quotes"
	trimsPairedQuotes  behaviour = "trims-paired-quotes" // before, a quote at one end alone went too
	passesBareNames    behaviour = "passes-bare-names"   // Environment=NAME
)

// What is taken.
const (
	translatesDependencies behaviour = "translates-dependencies" // After=db.container
	joinsContainers        behaviour = "joins-containers"        // Network=db.container
	passesPorts            behaviour = "passes-ports"            // before, Quadlet parsed them itself
	passesTmpfs            behaviour = "passes-tmpfs"
	keepsIDForRoot         behaviour = "keeps-id-for-root"
	defaultsMountType      behaviour = "defaults-mount-type"
	takesAnonymousMounts   behaviour = "takes-anonymous-mounts"
	mountsImages           behaviour = "mounts-images"
	takesOptionsAlone      behaviour = "takes-options-alone" // a volume's Options= without Device=
	takesSeveralYamls      behaviour = "takes-several-yamls"
	takesSpecifierFile     behaviour = "takes-specifier-file" // File=%h/Containerfile
	installsUpheldBy       behaviour = "installs-upheld-by"
)

// What is written.
const (
	namesTemplateResources behaviour = "names-template-resources" // data@.volume is data-volume@.service
	namesInstances         behaviour = "names-instances"
	pullsAwaitNetwork      behaviour = "pulls-await-network"
	allAwaitNetwork        behaviour = "all-await-network"
	keepsOneshotSettings   behaviour = "keeps-oneshot-settings"
	keepsPodEnvironment    behaviour = "keeps-pod-environment"
	keepsPodRestart        behaviour = "keeps-pod-restart"
	podsSkipTemplates      behaviour = "pods-skip-templates"
	separatesValues        behaviour = "separates-values" // --name web, and not --name=web
	refersByName           behaviour = "refers-by-name"   // before, by a file that held the ID
	passesEmptyEntrypoint  behaviour = "passes-empty-entrypoint"
	requiresBoundDevice    behaviour = "requires-bound-device"
	escapesSpaces          behaviour = "escapes-spaces"
	escapesMountPaths      behaviour = "escapes-mount-paths"
)

// newest stands for the last version that the tables were made from.
const newest behaviour = "newest"

//go:embed behaviours.tsv
var behavioursTable string

var behaviours = target.Behaviours{Table: behavioursTable, Of: target.Podman}

func (b behaviour) since() target.Version { return behaviours.Get(string(b)).Since() }

// does reports whether the run's version has a behaviour on which a fault depends.
// Ask only where the input makes it matter, since each answer may cost another run.
func (r *run) does(b behaviour) bool {
	if !r.writes(b) {
		return false
	}
	r.alikeFrom = max(r.alikeFrom, b.since())
	return true
}

// writes is does for a behaviour that only changes the text of a service.
func (r *run) writes(b behaviour) bool { return r.version >= b.since() }

// upgradeHint ends a hint with the version that has a behaviour.
func (b behaviour) upgradeHint() string { return ", or use podman " + b.since().String() + " or later" }
