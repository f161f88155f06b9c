package tuning

import (
	"fmt"
	"os"
	"strings"

	"k8s.io/utils/cpuset"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/kubelet"
	"github.com/bootvet/bootvet/internal/text/source"
)

// KernelArguments returns those that the generated TuneD profile gives a pool. The processor is taken to be Intel's
// unless the input shows ARM, and the profile to list every CPU. An argument whose value cannot be known is left out.
func (p *Profile) KernelArguments(release target.Release, pool string) (arguments []*source.Node) {
	w := writer("MachineConfig " + argumentsName(pool))
	traits, values := p.traits(release), p.cpuValues(release)
	for _, row := range outputs() {
		if row.form != "arguments" || !row.holds(release, traits) {
			continue
		}
		for word := range strings.FieldsSeq(row.text) {
			switch word {
			case "$pages":
				arguments = append(arguments, p.pageArguments(w)...)
			case "$additional":
				arguments = append(arguments, p.additionalArguments()...)
			default:
				arguments = append(arguments, p.expand(w, word, values)...)
			}
		}
	}
	return arguments
}

func (p *Profile) expand(w writer, word string, values map[string]string) []*source.Node {
	from, known := p.At(), true
	word = os.Expand(word, func(name string) string {
		from, known = p.spec.Nearest("cpu", "isolated"), values[name] != ""
		return values[name]
	})
	if !known {
		return nil
	}
	return []*source.Node{w.text(word, from)}
}

func (p *Profile) additionalArguments() (arguments []*source.Node) {
	for _, item := range p.spec.Get("additionalKernelArgs").List() {
		if item.Str() != "" {
			arguments = append(arguments, item)
		}
	}
	return arguments
}

// cpus returns the union of some sets under spec.cpu. It is empty if one of them cannot be read.
func (p *Profile) cpus(keys ...string) (all cpuset.CPUSet) {
	for _, key := range keys {
		written := p.spec.Get("cpu", key)
		cpus, reason, _ := kubelet.CPUList(written.Str())
		if reason != "" || written.IsSet() && !isText(written) {
			return cpuset.New()
		}
		all = all.Union(cpus)
	}
	return all
}

// cpuValues returns what the $words of output.tsv stand for. One that cannot be known is "".
func (p *Profile) cpuValues(release target.Release) map[string]string {
	isolated := p.cpus("isolated")
	if hasOVSCPUs.in(release) {
		isolated = p.cpus("isolated", "ovsDpdk")
	}
	others := p.cpus("reserved", "shared")
	interrupts := p.cpus("reserved", "shared", "isolated")
	values := map[string]string{
		"isolated":   isolated.String(),
		"others":     strings.ReplaceAll(strings.Trim(fmt.Sprint(others.List()), "[]"), " ", ","),
		"mask":       mask(others),
		"interrupts": interrupts.String(),
	}
	if !tidiesCPUs.in(release) && !isolated.IsEmpty() {
		values["isolated"] = p.spec.Get("cpu", "isolated").Value
	}
	return values
}

// mask writes CPUs as the kernel's hexadecimal words of 32 bits, the highest first.
func mask(cpus cpuset.CPUSet) string {
	var words []uint32
	for _, cpu := range cpus.List() {
		for len(words) <= cpu/32 {
			words = append(words, 0)
		}
		words[cpu/32] |= 1 << (cpu % 32)
	}
	written := make([]string, len(words))
	for i, word := range words {
		written[len(words)-1-i] = fmt.Sprintf("%08x", word)
	}
	return strings.Join(written, ",")
}

func (p *Profile) pageArguments(w writer) (arguments []*source.Node) {
	usual := p.spec.Get("hugepages", "defaultHugepagesSize")
	if isText(usual) {
		arguments = append(arguments, w.text("default_hugepagesz="+usual.Value, usual.Span()))
	}
	add := func(size *source.Node, count int64, at source.Span) {
		arguments = append(arguments, w.text("hugepagesz="+size.Value, size.Span()), w.text(fmt.Sprint("hugepages=", count), at))
	}
	var smallOnNode *source.Node
	hasSmall := false
	for _, page := range p.pages() {
		size, count := page.Get("size"), page.Get("count")
		isSmall := size.Str() == "2M"
		switch number, isNumber := count.Int(); {
		case page.Get("node").IsSet() && isSmall:
			smallOnNode = size
		case !page.Get("node").IsSet() && isText(size) && (isNumber || !count.IsSet()):
			hasSmall = hasSmall || isSmall
			add(size, number, page.Nearest("count"))
		}
	}
	// The kernel offers a size to the units that allocate by node only if an argument names it.
	if smallOnNode != nil && !hasSmall && usual.Str() == "1G" {
		add(smallOnNode, 0, smallOnNode.Span())
	}
	return arguments
}
