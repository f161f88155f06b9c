package tuning

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/cpuset"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/kubelet"
	"github.com/bootvet/bootvet/internal/text/source"
)

func (k *checker) checkCPUs() {
	cpu := k.spec.Get("cpu")
	if !cpu.Is(source.Map) || cpu.Unknown {
		return
	}
	type namedSet struct {
		name string
		cpus cpuset.CPUSet
	}
	var earlier []namedSet
	for key := range lists.Get("cpu-sets").All() {
		written := cpu.Get(key)
		if written == nil && k.Partial || written != nil && written.Unknown {
			continue
		}
		name := "spec.cpu." + key
		p := problem{code: kubelet.BadCPUList, at: k.spec.Nearest("cpu", key), unchecked: bootstrapFails, fatal: true}
		subject := name
		if written.IsSet() && written.Value != "" {
			subject += " " + say.Quote(written.Value)
		}
		cpus, reason, hint := kubelet.CPUList(written.Str())
		switch {
		case written.IsSet() && !written.Is(source.String):
			reason, hint = "must be a string", "put the list of CPUs in quotes"
		case reason == "" && cpus.IsEmpty() && lists.Get("cpu-sets.required").Has(key):
			reason, hint = "is required, and may not be empty", `list the CPUs, such as "0-1"`
			p.unchecked = "the nodes are tuned for no such CPUs, or the profile is never created"
		}
		if written == nil {
			p.doubt = fault.Unsure
		}
		if reason != "" {
			p.message, p.hint = subject+" "+reason, hint
			k.refuse(p)
			continue
		}
		for _, other := range earlier {
			if both := cpus.Intersection(other.cpus); !both.IsEmpty() {
				p.message = subject + " overlaps " + other.name + " in the CPUs " + say.Value(both.String())
				p.hint = "put each CPU in one set only"
				p.unchecked = "the nodes boot with those CPUs in both roles, and each later change to the profile is refused"
				k.refuse(p)
			}
		}
		earlier = append(earlier, namedSet{name, cpus})
	}
}

func (k *checker) checkSelectors() {
	for _, key := range [...]string{"nodeSelector", "machineConfigLabel", "machineConfigPoolSelector"} {
		if labels := k.spec.Get(key); len(labels.Entries()) > 1 && !labels.HasUnknown() {
			k.refuse(problem{
				code:      BadSelector,
				at:        labels.Fields[1].Key.Span(),
				message:   fmt.Sprintf("spec.%s has %d labels, and may have only one", key, len(labels.Fields)),
				hint:      "keep the one that names the pool",
				unchecked: "it is used as it is",
			})
		}
	}
	nodes := k.spec.Get("nodeSelector")
	isAimed := k.spec.Get("machineConfigLabel").IsSet() && k.spec.Get("machineConfigPoolSelector").IsSet()
	if isAimed || len(nodes.Entries()) != 1 || nodes.HasUnknown() {
		return
	}
	key := nodes.Fields[0].Key
	if _, found := roleIn(key.Value); !found {
		k.refuse(problem{
			code:      BadSelector,
			at:        key.Span(),
			doubt:     k.doubtOfOmission(),
			message:   "the nodeSelector " + say.Quote(key.Value) + " is not of the form domain/role, so no pool follows from it",
			hint:      "select " + label.NodeRole + "POOL, or set both machineConfigLabel and machineConfigPoolSelector",
			unchecked: "what is generated may lack its role, and reach no pool",
		})
	}
}

func (k *checker) checkKernelPages() {
	size := k.spec.Get("kernelPageSize")
	if !isText(size) {
		return
	}
	p := problem{code: BadPages, at: size.Span(), in: knowsARM.in, age: fault.Invalid, unchecked: "the nodes keep pages of 4k"}
	subject := "kernelPageSize " + say.Quote(size.Value)
	switch {
	case !lists.Get("kernel-pages").Has(size.Value):
		p.message, p.hint = subject+" is no size that a kernel has", "write 4k, or on ARM 64k"
	case size.Value == "4k":
		return
	case k.installedArchitecture() == x86:
		p.message, p.hint = subject+" is for ARM, and the control plane is "+x86, "remove it"
		p.unchecked, p.fatal = "the nodes fail to install a kernel that x86 lacks", true
	case k.spec.Get("realTimeKernel", "enabled").IsTrue():
		p.message, p.hint = subject+" cannot be had with the real-time kernel", "keep one of the two"
	default:
		return
	}
	k.refuse(p)
}

// allowedSizes returns the sizes of huge pages that a release's webhook takes once the profile has nodes.
func (k *checker) allowedSizes(release target.Release) []string {
	sizes := lists.Get("pages.arm-4k")
	switch {
	case !knowsARM.in(release) || k.installedArchitecture() == x86:
		sizes = lists.Get("pages.x86")
	case k.spec.Get("kernelPageSize").Str() == "64k":
		sizes = lists.Get("pages.arm-64k")
	case k.spec.Get("kernelPageSize").HasUnknown() || k.Partial:
		sizes = lists.Get("pages.any")
	}
	return slices.Collect(sizes.All())
}

func (k *checker) checkHugePages() {
	for _, size := range k.pageSizes() {
		k.checkPageSize(size)
	}
	seen := map[[2]string]bool{}
	for _, page := range k.pages() {
		size := page.Get("size")
		if !isText(size) || page.Get("node").HasUnknown() {
			continue
		}
		place := "with no NUMA node"
		if node := page.Get("node"); node.IsSet() {
			place = "for NUMA node " + say.Name(node.Value)
		}
		if key := [2]string{size.Value, place}; seen[key] {
			k.refuse(problem{
				code:      BadPages,
				at:        size.Span(),
				message:   "huge pages of the size " + say.Quote(size.Value) + " are given twice " + place,
				hint:      "add the counts up in one entry, or give each its own node",
				unchecked: "the counts do not add up",
			})
		} else {
			seen[key] = true
		}
	}
	if len(k.pages()) > 0 && !k.spec.Get("hugepages", "defaultHugepagesSize").IsSet() && !k.Partial {
		k.refuse(problem{
			code:      BadPages,
			at:        k.spec.Nearest("hugepages"),
			in:        needsDefaultSize.in,
			doubt:     k.doubtOfOmission(),
			message:   "spec.hugepages has pages and no defaultHugepagesSize",
			hint:      "set defaultHugepagesSize; x86 has 2M without it",
			unchecked: bootstrapFails,
			fatal:     true,
		})
	}
}

func (k *checker) checkPageSize(size *source.Node) {
	refuses := func(r target.Release) bool { return !slices.Contains(k.allowedSizes(r), size.Value) }
	i := slices.IndexFunc(k.target.Releases, refuses)
	if i < 0 {
		return
	}
	release := k.target.Releases[i]
	if refuses(k.target.NewestRelease()) {
		release = k.target.NewestRelease()
	}
	p := problem{
		code:      BadPages,
		at:        size.Span(),
		in:        refuses,
		age:       fault.TooNew,
		message:   "the huge page size " + say.Quote(size.Value) + " is not " + say.Or(k.allowedSizes(release)),
		hint:      "write one of those; x86 has 2M and 1G",
		unchecked: "the kernel gets it as it is, and allocates no pages of a size that it lacks",
	}
	if knowsARM.in(release) && lists.Get("pages.any").Has(size.Value) && k.installedArchitecture() == "" {
		// The webhook takes any architecture's size while no node matches.
		p.doubt = fault.Unsure
		p.hint = "write one of those; on ARM the sizes depend on kernelPageSize"
	}
	k.refuse(p)
}

func isHexID(id string) bool {
	digits, prefixed := strings.CutPrefix(id, "0x")
	_, err := strconv.ParseUint(digits, 16, 16)
	return prefixed && err == nil && len(digits) <= 4
}

func (k *checker) checkDevices() {
	refuse := func(n *source.Node, message, hint string) {
		const unchecked = "it may match other devices than were meant"
		k.refuse(problem{code: BadDevice, at: n.Span(), message: message, hint: hint, unchecked: unchecked})
	}
	for _, device := range k.spec.Get("net", "devices").List() {
		if name := device.Get("interfaceName"); isText(name) && name.Value == "" {
			refuse(name, "a device's interfaceName is empty", "name the interface, or remove the field")
		}
		for _, key := range [...]string{"vendorID", "deviceID"} {
			if id := device.Get(key); isText(id) && !isHexID(id.Value) {
				refuse(id, key+" "+say.Quote(id.Value)+" is not 0x and up to four hexadecimal digits", `write it in quotes, as "0x8086"`)
			}
		}
		if id := device.Get("deviceID"); id.IsSet() && !device.Get("vendorID").IsSet() {
			refuse(device.Field("deviceID").Key, "deviceID is given without vendorID", "add the vendorID, which lspci -nn shows")
		}
	}
}

func (k *checker) checkHints() {
	if hint := k.hint("realTime"); hint.IsFalse() && k.spec.Get("realTimeKernel", "enabled").IsTrue() {
		k.refuse(problem{
			code:      BadHints,
			at:        hint.Span(),
			message:   "workloadHints.realTime is false, and realTimeKernel is enabled",
			hint:      "set the hint to true, or turn the kernel off",
			unchecked: "the nodes get the real-time kernel without its tuning",
		})
	}
	if hint := k.hint("perPodPowerManagement"); hint.IsTrue() && k.hint("highPowerConsumption").IsTrue() {
		k.refuse(problem{
			code:      BadHints,
			at:        hint.Span(),
			in:        checksPowerHints.in,
			age:       fault.Invalid,
			message:   "the hints perPodPowerManagement and highPowerConsumption are both true",
			hint:      "set one of them to false",
			unchecked: bootstrapFails,
			fatal:     true,
		})
	}
	mixed, shared := k.hint("mixedCpus"), k.spec.Get("cpu", "shared")
	if mixed.IsTrue() && shared.Str() == "" && !shared.HasUnknown() && !k.Partial {
		k.refuse(problem{
			code:      BadHints,
			at:        mixed.Span(),
			in:        checksMixedCPUs.in,
			age:       fault.Invalid,
			doubt:     k.doubtOfOmission(),
			message:   "workloadHints.mixedCpus is true, and spec.cpu.shared lists no CPUs",
			hint:      "list the shared CPUs, or remove the hint",
			unchecked: "the hint does nothing",
		})
	}
	if k.mixesCPUs() && k.leavesCPUsToDRA(k.target.NewestRelease()) {
		k.degrade(problem{
			code:    BadHints,
			at:      mixed.Span(),
			in:      hasDRA.in,
			doubt:   fault.Unsure,
			message: "workloadHints.mixedCpus is true, and an annotation leaves the CPUs to dynamic resource allocation",
			hint:    "keep one of the two",
		})
	}
}

func (k *checker) checkFrequencies() {
	frequencies := k.spec.Get("hardwareTuning")
	if !frequencies.Is(source.Map) || frequencies.Unknown {
		return
	}
	for _, key := range [...]string{"isolatedCpuFreq", "reservedCpuFreq"} {
		p := problem{code: BadHints, at: k.spec.Nearest("hardwareTuning", key), in: checksFrequencies.in, age: fault.Invalid,
			hint: "give both frequencies in kHz, or remove hardwareTuning"}
		switch frequency := frequencies.Get(key); {
		case !frequency.IsSet() && !k.Partial:
			p.message, p.doubt = "spec.hardwareTuning lacks "+key, k.doubtOfOmission()
			p.unchecked, p.fatal = bootstrapFails, true
		case frequency.Is(source.Int) && frequency.Value == "0":
			p.message, p.unchecked = "spec.hardwareTuning."+key+" is 0", "TuneD writes 0 as the highest frequency"
		default:
			continue
		}
		k.refuse(p)
	}
}
