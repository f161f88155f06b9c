package mco

import (
	_ "embed"

	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// Behaviour is something that the operator does in some releases only.
type Behaviour string

// The behaviours that rules and the diff ask about.
const (
	AdmitsOnlyInheritingPools Behaviour = "admits-only-inheriting-pools"
	BlocksOnFailedConfigs     Behaviour = "blocks-on-failed-configs"
	ComparesUnitsByName       Behaviour = "compares-units-by-name"
	DefaultsOverwrite         Behaviour = "defaults-overwrite"
	DropsRepeatedArguments    Behaviour = "drops-repeated-arguments"
	GeneratesAtBootstrap      Behaviour = "generates-at-bootstrap"
	LabelsPools               Behaviour = "labels-pools"
	LacksRunc                 Behaviour = "lacks-runc"
	MergesWorkerFirst         Behaviour = "merges-worker-first"
	OverridesImage            Behaviour = "overrides-image"
	PrunesConfig              Behaviour = "prunes-config"
	SetsRuntime               Behaviour = "sets-runtime"
	SkipsReboots              Behaviour = "skips-reboots"
	TakesTrace                Behaviour = "takes-trace"
)

const (
	alwaysAppliesGates       Behaviour = "always-applies-gates"
	checksAppendOnDisk       Behaviour = "checks-append-on-disk"
	checksExtensions         Behaviour = "checks-extensions"
	checksKernelType         Behaviour = "checks-kernel-type"
	checksMirrorFormat       Behaviour = "checks-mirror-format"
	checksMirrorPolicy       Behaviour = "checks-mirror-policy"
	checksRegistryScopes     Behaviour = "checks-registry-scopes"
	checksRuntimeSigns       Behaviour = "checks-runtime-signs"
	decompresses             Behaviour = "decompresses"
	generatesDefaultKubelet  Behaviour = "generates-default-kubelet"
	checksRunc               Behaviour = "checks-runc"
	hasImageStreams          Behaviour = "has-image-streams"
	inheritsCompression      Behaviour = "inherits-compression"
	keepsCore                Behaviour = "keeps-core"
	masksSpecialBits         Behaviour = "masks-special-bits"
	mergesByKey              Behaviour = "merges-by-key"
	movesIgnitionArguments   Behaviour = "moves-ignition-arguments"
	needsConfig              Behaviour = "needs-config"
	needsSource              Behaviour = "needs-source"
	numbersGeneratedConfigs  Behaviour = "numbers-generated-configs"
	readsPolicies            Behaviour = "reads-policies"
	refusesFIPSChange        Behaviour = "refuses-fips-change"
	refusesForceFile         Behaviour = "refuses-force-file"
	refusesIgnitionArguments Behaviour = "refuses-ignition-arguments"
	setsPassword             Behaviour = "sets-password"
	skipsSafeDrains          Behaviour = "skips-safe-drains"
	waivesStorage            Behaviour = "waives-storage"
)

//go:embed behaviour.tsv
var behaviourTSV string

var behaviours = target.Behaviours{Table: behaviourTSV, Of: target.OpenShiftComponent}

// In reports whether the release has the behaviour.
func (b Behaviour) In(release target.Release) bool { return behaviours.Get(string(b)).In(release) }

// NotIn reports whether the release lacks the behaviour.
func (b Behaviour) NotIn(release target.Release) bool { return !b.In(release) }

// Since returns the release that brought the behaviour.
func (b Behaviour) Since() target.Release { return target.Release(behaviours.Get(string(b)).Since()) }
