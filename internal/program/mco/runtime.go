package mco

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

const (
	fewestPids = 20
	// smallestLog is CRI-O's read buffer, which the limit on a log must exceed.
	smallestLog = 8192
	// runcUntilRHEL is the last RHEL that ships runc.
	runcUntilRHEL = 9
)

// RuntimeSettings returns the settings of a ContainerRuntimeConfig's root.
func RuntimeSettings(root *source.Node) *source.Node {
	return root.Get("spec", "containerRuntimeConfig")
}

func (c checker) runtimeConfig() {
	for _, f := range RuntimeSettings(c.object.Root).Entries() {
		fault := Fault{Kind: RuntimeValue, Effect: Rejected, At: f.Value.Span(), Field: f.Key.Value, Value: f.Value.Value}
		switch f.Key.Value {
		case "pidsLimit":
			fault.judgePids(f.Value)
		case "logSizeMax", "overlaySize":
			fault.judgeSize()
		case "logLevel":
			fault.judgeLogLevel(f.Value.Str())
		case "defaultRuntime":
			fault.judgeRuntime(f.Value.Str())
		}
		if fault.Reason != "" {
			c.add(fault)
		}
	}
}

func (f *Fault) judgePids(value *source.Node) {
	if limit, _ := value.Int(); limit != 0 && limit < fewestPids {
		f.Reason = "is invalid: it cannot be less than 20"
		if limit < 0 {
			f.in, f.Age = checksRuntimeSigns.In, Invalid
		}
	}
}

// longestQuantity keeps a huge exponent away from the parser, which would work it out.
const longestQuantity = 24

func (f *Fault) judgeSize() {
	if f.Value == "" || len(f.Value) > longestQuantity || strings.ContainsAny(strings.TrimRight(f.Value, "Ei"), "eE") {
		return
	}
	size, err := resource.ParseQuantity(f.Value)
	switch {
	case err != nil:
		f.Reason = "is not a quantity"
	case f.Field == "overlaySize" && size.Sign() < 0:
		f.Reason, f.in = "is invalid: it cannot be less than 0", checksRuntimeSigns.In
	case f.Field == "logSizeMax" && size.Sign() > 0 && size.Value() <= smallestLog:
		f.Reason = "is invalid: it must be more than 8kB (8192 bytes)"
	}
}

func (f *Fault) judgeLogLevel(level string) {
	if level == "trace" {
		f.Reason, f.in, f.Age = "is invalid", takesTrace.notIn, TooNew
	} else if level != "" && !slices.Contains([]string{"fatal", "panic", "error", "warn", "info", "debug"}, level) {
		f.Reason = "is invalid"
	}
}

func (f *Fault) judgeRuntime(runtime string) {
	switch runtime {
	case "":
	case "crun":
		f.Reason, f.Effect, f.in, f.Age = "is ignored", Dropped, setsRuntime.notIn, TooNew
	case "runc":
		f.Reason, f.Effect, f.Age = "is not available on RHEL 10", NoRender, Changing
		f.in = func(r target.Release) bool { return r.Facts().RHEL > runcUntilRHEL }
	default:
		f.Reason = "is invalid"
	}
}
