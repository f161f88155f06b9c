package install

import (
	"cmp"
	"regexp"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

func (k *checker) checkCapabilities(section Value) {
	if !section.IsGiven() {
		return
	}
	baseline, added := section.Get("baselineCapabilitySet"), section.Get("additionalEnabledCapabilities")
	if k.Method != Hub {
		k.require(baseline, "capabilities").Hint = "add baselineCapabilitySet: vCurrent, or None"
	}
	// The list is for this release or a later one.
	oldest := max(target.Releases()[0], k.releaseOfImageSet())
	tooNew := func(v Value, first target.Release) {
		oldest = max(oldest, first)
		d := k.refuse(BadCapability, v, say.Quote(v.Text())+", which came with OpenShift "+first.String()+", is unknown", "remove it")
		d.Age = fault.TooNew
		d.where(func(r target.Release) bool { return r < first })
	}
	if first, err := target.ParseRelease(baseline.Text()); err == nil {
		tooNew(baseline, first)
	}
	for _, v := range added.Items() {
		if first, found := discovery.CapabilitySince(v.Text()); found {
			tooNew(v, first)
		}
	}
	if names, known := added.texts(); known && baseline.Text() != "" {
		k.checkNeededCapabilities(section, &discovery.Features{Baseline: baseline.Text(), Capabilities: names}, oldest)
	}
}

func (k *checker) checkNeededCapabilities(section Value, chosen *discovery.Features, oldest target.Release) {
	needs := func(capability, by string, holds func(target.Release) bool) {
		fails := func(r target.Release) bool { return chosen.LeavesOut(capability, r) && holds(r) }
		d := k.refuse(BadCapability, section, by+" needs the capability "+capability+", which is left out",
			"add "+capability+" to additionalEnabledCapabilities").where(fails)
		if !k.in.Target.Known.Release && !fails(oldest) {
			d.Doubted(fault.Unlikely)
		}
	}
	always := func(target.Release) bool { return true }
	enabledOn := func(capability, behaviour string) func(target.Release) bool {
		return func(r target.Release) bool {
			return behaviours.Get(behaviour).In(r) && !chosen.LeavesOut(capability, r)
		}
	}
	needs("Ingress", "every cluster", always)
	needs("OperatorLifecycleManager", "marketplace", enabledOn("marketplace", "marketplace-needs-olm"))
	needs("MachineAPI", "the capability baremetal", enabledOn("baremetal", "baremetal-needs-machine-api"))
	platform := "platform " + k.Platform
	if k.Platform == bareMetal {
		needs("baremetal", platform, behaviours.Get("platform-needs-baremetal").In)
	}
	if k.Platform != "" && !lists.Get("platforms.no-cloud-credential").Has(k.Platform) {
		needs("CloudCredential", platform, always)
	}
	if k.provisions() && k.Workers.Known && k.Workers.N > 0 {
		k.fail(BadCapability, k.Workers.Value.At(), "there are workers to install, but the capability MachineAPI is left out",
			"nothing boots them", "add MachineAPI to additionalEnabledCapabilities").unsure().
			where(func(r target.Release) bool { return chosen.LeavesOut("MachineAPI", r) })
	}
	hasManager := k.Config.Get("platform", external, "cloudControllerManager").Text() == "External"
	if k.Platform != "" && !lists.Get("platforms.no-cloud-controller").Has(k.Platform) || hasManager {
		needs("CloudControllerManager", platform, always)
	}
}

// releaseOfImageSet returns the release in the name of the cluster's image set, as in openshift-4.16, or 0.
func (k *checker) releaseOfImageSet() target.Release {
	name := cmp.Or(k.Spec.Get("clusterImageSetNameRef").Text(), k.Spec.Get("imageSetRef", "name").Text(), k.siteImageSet)
	release, _ := target.ParseRelease(releaseInName().FindString(name))
	return release
}

var releaseInName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d\.\d+`) })
