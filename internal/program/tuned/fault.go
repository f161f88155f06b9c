package tuned

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The codes of the faults.
const (
	Syntax             fault.Code = "tuned-syntax"
	LostSetting        fault.Code = "tuned-lost-setting"
	UnknownPlugin      fault.Code = "tuned-unknown-plugin"
	UnknownOption      fault.Code = "tuned-unknown-option"
	InvalidValue       fault.Code = "tuned-invalid-value"
	InvalidFunction    fault.Code = "tuned-invalid-function"
	UndefinedVariable  fault.Code = "tuned-undefined-variable"
	InvalidSysctl      fault.Code = "tuned-invalid-sysctl"
	SysctlSetAgain     fault.Code = "tuned-sysctl-set-again"
	MissingProfile     fault.Code = "tuned-missing-profile"
	ConflictingProfile fault.Code = "tuned-conflicting-profile"
	WrongNamespace     fault.Code = "tuned-wrong-namespace"
	NeverChosen        fault.Code = "tuned-never-chosen"
	WrongPool          fault.Code = "tuned-wrong-pool"
	UnusedArguments    fault.Code = "tuned-unused-arguments"
)

// What comes of a fault. The operator marks a node's Profile Degraded for any error that TuneD logs.
const (
	loadsNothing = "TuneD loads neither this profile nor its parents, and the node's Profile is Degraded"
	logsError    = "TuneD logs an error and does not apply it, and the node's Profile is Degraded"
	isIgnored    = "TuneD ignores it, and the node's Profile looks healthy"
)

// faults gathers them. What its methods return is valid until the next one is added.
type faults []fault.Fault

func (all *faults) warn(code fault.Code, at source.Span, message, effect, hint string) *fault.Fault {
	*all = append(*all, fault.Fault{Code: code, At: at, Outcome: fault.Unintended, Message: message, Effect: effect, Hint: hint})
	return &(*all)[len(*all)-1]
}

func (all *faults) fail(code fault.Code, at source.Span, message, effect, hint string) *fault.Fault {
	f := all.warn(code, at, message, effect, hint)
	f.Outcome = fault.Fails
	return f
}
