package mcorule

import (
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var runtimeValue = &rule.Rule{
	ID:       "mco/runtime-value",
	Severity: fault.Error,
	Summary:  "A ContainerRuntimeConfig has a value that the operator refuses",
	Explanation: `pidsLimit is at least 20, logSizeMax is more than 8 KiB or negative, and overlaySize is not negative.
One bad value keeps all of the object from being applied. From OpenShift 4.14 it also stops the pool from rendering.`,
	Bad:   runtimeSpec + "pidsLimit: -1",
	Good:  runtimeSpec + "pidsLimit: 4096",
	Check: forFaults(adviseRuntime, mco.PidsLimit, mco.LogSize, mco.OverlaySize, mco.LogLevel, mco.DefaultRuntime),
}

func adviseRuntime(_ *target.Set, f *mco.ObjectFault) {
	switch f.Code {
	case mco.PidsLimit:
		f.Hint = "write 20 or more, or set podPidsLimit in a KubeletConfig"
	case mco.LogSize:
		f.Hint = "write a quantity such as 50Mi, or -1 for no limit"
	case mco.OverlaySize:
		f.Hint = "write a positive quantity such as 10G"
	case mco.LogLevel:
		levels := say.Or(slices.Collect(mco.LogLevels().All()))
		f.Hint = fmt.Sprintf("write %s, or from OpenShift %s trace", levels, mco.TakesTrace.Since())
	case mco.DefaultRuntime:
		lastWithRunc := mco.LacksRunc.Since().Facts().RHEL - 1
		f.Hint = fmt.Sprintf("write crun from OpenShift %s, or runc up to RHEL %d", mco.SetsRuntime.Since(), lastWithRunc)
	}
}
