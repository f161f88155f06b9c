package containers

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var crioAnnotations = check.LazyKeys(tables, "crio-annotations")

// checkRuntimes checks the tables of runtimes and workloads, and that the default runtime is among them.
func (c crioReading) checkRuntimes() {
	runtime := c.kept.Get("runtime")
	c.checkDefaultRuntime(runtime.Get("default_runtime"))
	for _, handler := range runtime.Get("runtimes").Entries() {
		if c.HasTooManyFaults() {
			return
		}
		amend(c.Reading, func() { c.checkHandler(handler.Value) }, func(f *fault.Fault) { c.weighHandler(f, handler.Key.Value) })
		// conmon_cgroup takes the place of each runtime's own, and the operator sets it.
		isOCI := cmp.Or(handler.Value.Get("runtime_type").Str(), "oci") == "oci"
		if isOCI && !c.isGiven("runtime", "conmon_cgroup") && !c.Node.Target().OpenShift {
			checkCgroup := func() { c.checkMonitorCgroup(handler.Value, "monitor_cgroup") }
			amend(c.Reading, checkCgroup, func(f *fault.Fault) { f.Doubt = fault.Unsure })
		}
	}
	for _, workload := range runtime.Get("workloads").Entries() {
		if !c.HasTooManyFaults() && workload.Value.Is(source.Map) {
			onlyWhere(c.Reading, check.CRIOHasWorkloads, func() { c.checkWorkload(workload) })
			c.checkAnnotations(workload.Value)
		}
	}
}

func (c crioReading) checkDefaultRuntime(name *source.Node) {
	if name.Str() == "" || c.layers.Unknown || c.own.Get("runtime", "runtimes", name.Value) != nil {
		return
	}
	defined := slices.Concat(c.layers.Keys("crio", "runtime", "runtimes"), slices.Collect(lists.Get("crio.stock-runtimes").All()))
	if slices.Contains(defined, name.Value) {
		return
	}
	meant, isNear := spelling.Nearest(name.Value, slices.Values(defined))
	if !isNear && !c.Node.IsComplete() {
		return
	}
	f := c.MayRefuse(check.Missing, name.Span(),
		"default_runtime is "+say.Quote(name.Value)+", and no file has a table for that runtime",
		"add [crio.runtime.runtimes."+say.Value(name.Value)+"], with its runtime_path")
	if isNear {
		f.Hint = say.Correct(name.Value, meant)
	}
	if isNear && c.Node.IsComplete() {
		f.Doubt = fault.Sure
	}
}

// weighHandler says what comes of a fault in a runtime's table, which stops CRI-O only if that is the default runtime.
func (c crioReading) weighHandler(f *fault.Fault, name string) {
	chosen := cmp.Or(c.layers.Last("crio", "runtime", "default_runtime").Value.Str(), c.own.Get("runtime", "default_runtime").Str())
	set := c.Node.Target()
	isStockDefault := func(release target.Release) bool { return release.Facts().Runtime == name }
	switch {
	case chosen == name, c.On(check.CRIODropsBadRuntimes).Extent == target.Nowhere:
	case chosen == "" && (name == "runc" || name == "crun") && (!set.OpenShift || set.OnRelease(isStockDefault).Extent != target.Nowhere):
		// A cluster keeps the default that it was installed with, and a ContainerRuntimeConfig may change it.
		f.Doubted(fault.Unsure)
		f.Effect += " if this is its default runtime"
	default:
		f.Outcome = fault.Unintended
		f.Effect = "CRI-O drops the runtime, and pods that ask for it do not start"
	}
}

func (c crioReading) checkHandler(handler *source.Node) {
	r := c.Reading
	c.checkAnnotations(handler)
	if handler.Get("inherit_default_runtime").IsTrue() {
		return
	}
	kind := cmp.Or(handler.Get("runtime_type").Str(), "oci")
	if !lists.Get("crio.runtime-types").Has(kind) {
		requireChoice(r, handler, "runtime_type", lists.Get("crio.runtime-types"))
		return
	}
	if kind == "vm" {
		onlyWhere(r, check.CRIOChecksShimName, func() {
			requireEach(r, handler, "runtime_path", isShimName, "is not named as the shim of a vm runtime must be",
				"name the program containerd-shim-NAME-v2")
		})
	}
	options := [...]struct{ key, needs string }{{"runtime_config_path", "vm"}, {"no_sync_log", "oci"}, {"stream_websockets", "pod"}}
	for _, option := range options {
		value := handler.Get(option.key)
		if kind == option.needs || value.Str() == "" && !value.IsTrue() {
			continue
		}
		f := r.Refuses(check.BadValue, value.Span(), option.key+" is only for a runtime_type of "+say.Quote(option.needs),
			"remove it, or correct runtime_type")
		versions := crioKeys().Field("crio", "runtime", "runtimes").Elem().Key(option.key).Versions
		f.Reach = new(r.Node.Target().OnComponent(target.CRIO, versions.Has))
		f.Age = fault.Invalid
	}
}

func isShimName(program string) bool {
	_, rest, found := strings.Cut(path.Base(program), "containerd-shim-")
	return found && strings.LastIndex(rest, "-v2") > 0
}

func (c crioReading) checkAnnotations(in *source.Node) {
	for _, name := range stringsIn(in.Get("allowed_annotations")) {
		want, found := check.Lookup{Keys: crioAnnotations()}.Find(c.Reading, name.Word())
		if found == nil || c.HasTooManyFaults() {
			continue
		}
		if want == nil {
			found.Message = say.Quote(name.Value) + " in allowed_annotations is not an annotation that CRI-O knows"
		}
		found.Fix = nil
		found.At = name.Span()
		check.Record(c.Refuses, check.BadValue, *found)
	}
}

func (c crioReading) checkWorkload(workload source.Field) {
	r := c.Reading
	if workload.Value.Get("activation_annotation").Str() == "" && !workload.Value.HasUnknown() {
		r.Refuses(check.Missing, workload.Key.Span(), "the workload "+say.Quote(workload.Key.Value)+" has no activation_annotation",
			"give the whole table here, since it replaces that of any earlier file")
	}
	resources := workload.Value.Get("resources")
	requireEach(r, resources, "cpuset", check.IsCPUList, "is not a list of CPUs", `write it as in "0-1,8-9"`)
	shares, _ := resources.Get("cpushares").Int()
	quota, _ := resources.Get("cpuquota").Int()
	period, _ := resources.Get("cpuperiod").Int()
	const shortestPeriod = 1000
	if quota != 0 && quota < shares {
		r.MayRefuse(check.BadValue, resources.Get("cpuquota").Span(), "cpuquota is less than cpushares",
			"raise it, or write 0 for no quota")
	}
	if period != 0 && period < shortestPeriod {
		r.MayRefuse(check.BadValue, resources.Get("cpuperiod").Span(), "cpuperiod is less than 1000 microseconds",
			"write 1000 or more")
	}
}
