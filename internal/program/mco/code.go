package mco

import "github.com/bootvet/bootvet/internal/knowledge/fault"

// The faults of a MachineConfig.
const (
	SpecVersion   fault.Code = "spec-version"
	NoConfig      fault.Code = "no-config"
	Spec2Feature  fault.Code = "spec-2-feature"
	Extension     fault.Code = "extension"
	KernelType    fault.Code = "kernel-type"
	IgnoredImage  fault.Code = "ignored-image"
	SpecialMode   fault.Code = "special-mode"
	Append        fault.Code = "append"
	RemoteSource  fault.Code = "remote-source"
	EmptySource   fault.Code = "empty-source"
	Gzip          fault.Code = "gzip"
	ForceFile     fault.Code = "force-file"
	MergedConfig  fault.Code = "merged-config"
	OtherUser     fault.Code = "other-user"
	UserField     fault.Code = "user-field"
	PrunedField   fault.Code = "pruned-field"
	UnsetPassword fault.Code = "unset-password"
)

// The parts of a config that only Ignition applies.
const (
	DiskLayout        fault.Code = "disk-layout"
	FolderOrLink      fault.Code = "folder-or-link"
	IgnitionArguments fault.Code = "ignition-arguments"
)

// The faults of what a pool's MachineConfigs add up to.
const (
	KernelDevel    fault.Code = "kernel-devel"
	InheritedGzip  fault.Code = "inherited-gzip"
	ImageAndStream fault.Code = "image-and-stream"
	RuncDropIn     fault.Code = "runc-drop-in"
	TooLarge       fault.Code = "too-large"
)

// The faults of the objects that MachineConfigs are generated from.
const (
	PidsLimit         fault.Code = "pids-limit"
	LogSize           fault.Code = "log-size"
	OverlaySize       fault.Code = "overlay-size"
	LogLevel          fault.Code = "log-level"
	DefaultRuntime    fault.Code = "default-runtime"
	Mirror            fault.Code = "mirror"
	BlockedMirror     fault.Code = "blocked-mirror"
	MirrorPolicies    fault.Code = "mirror-policies"
	RegistryScope     fault.Code = "registry-scope"
	AllowedAndBlocked fault.Code = "allowed-and-blocked"
)

// The faults that only Refusals returns, since other packages' rules say more about them.
const (
	unparsable   fault.Code = "unparsable"
	noBase       fault.Code = "no-base"
	kubeletValue fault.Code = "kubelet-value"
)
