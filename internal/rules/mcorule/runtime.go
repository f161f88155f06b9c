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

const crioDropIn = "--openshift 5.0\n" + workerFile + `path: /etc/crio/crio.conf.d/50-runtime
        mode: 420
        contents: {source: "data:,%5Bcrio.runtime%5D%0Adefault_runtime%20%3D%20%22`

var runcOnRHEL10 = &rule.Rule{
	ID:       "mco/runc-on-rhel10",
	Severity: fault.Warning,
	Summary:  "A CRI-O drop-in chooses runc in a pool whose RHEL has none",
	Explanation: `The operator reads the drop-ins in /etc/crio/crio.conf.d as CRI-O does, and does not render a pool on RHEL 10 if
the last default_runtime is runc. That is an error at an install of OpenShift 5, or if the pool's osImageStream
names RHEL 10. Otherwise it is a warning, since an upgraded cluster keeps its RHEL.`,
	Bad:  crioDropIn + `runc%22%0A"}`,
	Good: crioDropIn + `crun%22%0A"}`,
	Check: forFaults(func(_ *target.Set, f *mco.ObjectFault) {
		f.Hint = "write crun, or remove the setting"
	}, mco.RuncDropIn),
}
