package mcorule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/exception"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/kernel"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var extension = &rule.Rule{
	ID:       "mco/extension",
	Severity: fault.Error,
	Summary:  "RHCOS does not offer this extension",
	Explanation: `extensions takes the few names that the release lists, and not the names of packages. kernel-devel
goes with the default kernel only. OKD on Fedora CoreOS takes any package, so pass --os fcos there.
With no release known, only a near miss of a listed name is an error.`,
	Bad:   "--openshift 4.18\n" + workerSpec + "extensions: [kata-containers]",
	Good:  "--openshift 4.18\n" + workerSpec + "extensions: [sandboxed-containers]",
	Check: forFaults(adviseExtension, mco.Extension, mco.KernelDevel),
}

func adviseExtension(t *target.Set, f *mco.ObjectFault) {
	if f.Code == mco.KernelDevel {
		f.Hint = "remove kernel-devel, or use the default kernel"
		return
	}
	offered := func(r target.Release) []string { return r.Facts().Extensions }
	suggestOffered(t, f, offered, "other packages need a layered image in osImageURL")
	if f.Meant != "" || t.Known.Release {
		return
	}
	// OKD names no release, so without one any package may be meant.
	f.Doubted(fault.Unsure)
	f.Effect = "except on OKD, " + f.Effect
	if exception.OKDExtensions.Covers(f.Object.Name) {
		f.Outcome = fault.Nothing
	}
}

var kernelType = &rule.Rule{
	ID:       "mco/kernel-type",
	Severity: fault.Error,
	Summary:  "kernelType is none that the release has",
	Explanation: `It is default, realtime, or from OpenShift 4.15 64k-pages, which is for aarch64 only. Letter case
counts.`,
	Bad:  workerSpec + "kernelType: rt",
	Good: workerSpec + "kernelType: realtime",
	Check: forFaults(func(t *target.Set, f *mco.ObjectFault) {
		offered := func(r target.Release) []string { return r.Facts().KernelTypes }
		suggestOffered(t, f, offered, "or leave it out")
	}, mco.KernelType),
}

// suggestOffered hints at the names that the first release to refuse the value offers.
// It sets Meant if the value is a near miss of one.
func suggestOffered(t *target.Set, f *mco.ObjectFault, offered func(target.Release) []string, otherwise string) {
	release := t.NewestRelease()
	if t.Known.Release {
		refuses := func(r target.Release) bool { return !slices.Contains(offered(r), f.Subject) }
		release = t.Releases[slices.IndexFunc(t.Releases, refuses)]
	}
	names := offered(release)
	f.Meant, _ = spelling.Nearest(f.Subject, slices.Values(names))
	switch {
	case len(names) == 0:
		f.Hint = "remove it: OpenShift " + release.String() + " does not have this field"
	case f.Meant == "":
		f.Hint = "use " + say.Or(names) + "; " + otherwise
	default:
		f.Hint = say.Correct(f.Subject, f.Meant)
		if spelling.Same(f.Subject, f.Meant) {
			f.Fix = []source.Edit{{At: f.At, New: f.Meant}}
		}
	}
}

var kernelArgument = &rule.Rule{
	ID:       "mco/kernel-argument",
	Severity: fault.Warning,
	Summary:  "A kernel argument does not reach the kernel as written",
	Explanation: `The daemon splits each item at the spaces outside double quotes, and appends the words to the command
line. A space after a comma or around = makes separate arguments, an open quote swallows those that follow, and single
quotes mean nothing there. OpenShift 4.12 and 4.13 drop an item that repeats an earlier one, which breaks pairs such
as hugepagesz and hugepages. The names and values of the common arguments are checked too.`,
	Bad:  workerSpec + "kernelArguments:\n  - isolcpus=2, 4",
	Good: workerSpec + "kernelArguments:\n  - isolcpus=2,4",
	Check: func(p *rule.Pass) {
		for o := range written(p, "MachineConfig") {
			arguments := o.Root.Get("spec", "kernelArguments").List()
			checkArguments(p, arguments)
			checkRepeatedPages(p, arguments)
		}
		// What the tuning operator generates has the arguments of a PerformanceProfile or a Tuned.
		for _, n := range p.Nodes {
			for _, o := range n.MachineConfigs() {
				if o.MadeFrom() != nil {
					checkArguments(p, o.Root.Get("spec", "kernelArguments").List())
				}
			}
		}
	},
}

func checkArguments(p *rule.Pass, arguments []*source.Node) {
	for _, argument := range arguments {
		if reason, hint := judgeArgument(argument.Str()); reason != "" {
			p.Report(fault.Fault{
				At:      argument.Span(),
				Outcome: fault.Unintended,
				Message: "the kernel argument " + say.Quote(argument.Value) + " " + reason,
				Hint:    hint,
			})
		}
	}
}

func judgeArgument(argument string) (reason, hint string) {
	words := strings.Fields(argument)
	switch {
	case strings.Count(argument, `"`)%2 == 1:
		return "leaves a quote open, which swallows the arguments after it", "close the quote, or remove it"
	case strings.ContainsAny(argument, "“”‘’–—\u00a0"):
		return "has a typographic quote, dash or space, which the kernel takes as part of the word", "type it again in ASCII"
	case strings.Contains(argument, `"`):
		return "", ""
	case strings.Contains(argument, "='") || strings.HasPrefix(argument, "'"):
		return "has single quotes, which the kernel keeps in the value", "remove them, or use double quotes"
	case len(words) > 1 && (strings.Contains(argument, " =") || strings.Contains(argument, ", ") || slices.Contains(words, "-")):
		return "is split at its spaces, into separate arguments", "remove the spaces, and give each argument an item of its own"
	case len(words) == 2 && strings.HasSuffix(words[0], "=") && !strings.Contains(words[1], "="):
		return "is split at its space, so the value is empty", "remove the space after ="
	}
	return kernel.Arguments(argument)
}

// checkRepeatedPages finds a count of huge pages that is dropped because another size has the same count.
func checkRepeatedPages(p *rule.Pass, arguments []*source.Node) {
	if len(arguments) < 2 || !p.Cluster.Target.Known.Release {
		return
	}
	seen := map[string]bool{}
	for _, argument := range arguments {
		if seen[argument.Value] && strings.HasPrefix(argument.Value, "hugepages=") {
			reach := p.Cluster.Target.OnRelease(mco.DropsRepeatedArguments.In)
			p.Report(fault.Fault{
				At:      argument.Span(),
				Outcome: fault.Unintended,
				Reach:   &reach,
				Message: "the repeated kernel argument " + say.Quote(argument.Value) + " is dropped as a duplicate" + reach.Where,
				Effect:  "the page size before it gets no pages",
				Hint:    `give the size and the count in one item, as "hugepagesz=2M hugepages=4"`,
			})
		}
		seen[argument.Value] = true
	}
}

var osImage = &rule.Rule{
	ID:       "mco/os-image",
	Severity: fault.Warning,
	Summary:  "osImageURL is ignored, or conflicts with the pool's image stream",
	Explanation: `A MachineConfig can choose the OS image from OpenShift 4.12. From 4.22 a pool that names an
osImageStream does not render with one.`,
	Bad:  "--openshift 4.10\n" + workerSpec + "osImageURL: registry.example.com/rhcos:site",
	Good: "--openshift 4.16\n" + workerSpec + "osImageURL: registry.example.com/rhcos:site",
	Check: forFaults(func(_ *target.Set, f *mco.ObjectFault) {
		f.Hint = "remove it, or upgrade to OpenShift " + mco.OverridesImage.Since().String()
		if f.Code == mco.ImageAndStream {
			f.Hint = "keep one of the two"
		}
	}, mco.IgnoredImage, mco.ImageAndStream),
}
