package containers

import (
	"slices"
	"strings"

	"k8s.io/utils/cpuset"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var crioKeys = check.LazyKeys(tables, "crio")

func crio() check.Format {
	return check.Format{
		Program:  "CRI-O",
		Refusal:  "CRI-O will not start",
		Outcome:  fault.Fails,
		SkipsBOM: true,
		Read:     readCRIO,
	}
}

func readCRIO(r *check.Reading) {
	root := check.ReadTOML(r)
	check.Decoder{Keys: crioKeys, AnyCase: true}.Check(r, root)
	runtime := root.Get("crio", "runtime")
	for _, limit := range runtime.Get("default_ulimits").List() {
		checkUlimit(r, limit)
	}
	for _, setting := range runtime.Get("default_sysctls").List() {
		checkDefaultSysctl(r, setting)
	}
	for _, capability := range runtime.Get("default_capabilities").List() {
		checkCapability(r, capability)
	}
	for _, handler := range runtime.Get("runtimes").Entries() {
		checkRuntimeType(r, handler, runtime.Get("default_runtime").Str())
	}
	checkInfraCPUs(r, runtime.Get("infra_ctr_cpuset"))
	checkLogSizeMax(r, runtime.Get("log_size_max"))
}

func checkUlimit(r *check.Reading, limit *source.Node) {
	name, values, _ := strings.Cut(limit.Value, "=")
	soft, hard, hasHard := strings.Cut(values, ":")
	isValid := lists.Get("crio.ulimits").Has(name) && check.IsInteger(soft) && (!hasHard || check.IsInteger(hard))
	if limit.Is(source.String) && !isValid {
		r.Refuses(check.BadValue, limit.Span(), say.Quote(limit.Value)+" in default_ulimits is not a ulimit",
			`write NAME=SOFT:HARD, as in "nofile=1024:2048"`)
	}
}

func checkDefaultSysctl(r *check.Reading, setting *source.Node) {
	key, _, found := strings.Cut(setting.Value, "=")
	if setting.Str() != "" && (!found || strings.HasSuffix(key, " ")) {
		r.Refuses(check.BadValue, setting.Span(), say.Quote(setting.Value)+" in default_sysctls is not KEY=VALUE",
			"write KEY=VALUE, with no space around the =")
	}
}

func checkCapability(r *check.Reading, capability *source.Node) {
	known := lists.Get("crio.capabilities")
	name := strings.TrimPrefix(strings.ToUpper(capability.Str()), "CAP_")
	if name != "" && !known.Has(name) {
		message := say.Quote(capability.Value) + " in default_capabilities is not a capability"
		r.Refuses(check.BadValue, capability.Span(), message, check.Suggest(known, name))
	}
}

func checkInfraCPUs(r *check.Reading, cpus *source.Node) {
	if _, err := cpuset.Parse(cpus.Str()); err != nil {
		r.Refuses(check.BadValue, cpus.Span(), say.Quote(cpus.Value)+" in infra_ctr_cpuset is not a list of CPUs",
			`write it as in "0-1,8-9"`)
	}
}

func checkLogSizeMax(r *check.Reading, limit *source.Node) {
	const readBuffer = 8192
	size, isNumber := limit.Int()
	if isNumber && size >= 0 && size < readBuffer {
		r.Refuses(check.BadValue, limit.Span(), "log_size_max is below 8192 bytes", "write at least 8192, or -1 for no limit")
	}
}

func checkRuntimeType(r *check.Reading, handler source.Field, defaultRuntime string) {
	const types = "oci vm pod"
	kind := handler.Value.Get("runtime_type")
	if kind.Str() == "" || slices.Contains(strings.Fields(types), kind.Value) {
		return
	}
	f := r.Refuses(check.BadValue, kind.Span(), say.Quote(kind.Value)+" is not a runtime_type", check.Suggest(types, kind.Value))
	if handler.Key.Value != defaultRuntime {
		f.Outcome = fault.Unintended
		f.Effect = "CRI-O drops the runtime, and pods that ask for it do not start"
	}
}
