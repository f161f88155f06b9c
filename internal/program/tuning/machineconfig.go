package tuning

import (
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

const (
	ignitionVersion = "3.2.0"
	// unknownContent stands for the text of each file and unit.
	unknownContent = "(written by the Node Tuning Operator)"
)

// writer makes the values that the operator writes into the object that it names.
type writer string

// text returns a string that leads back to what it is made from. No finding is reported in it.
func (w writer) text(value string, from source.Span) *source.Node {
	text := from.Generate(string(w), value)
	return source.NewString(text, text.All())
}

func (w writer) unknown(from source.Span) *source.Node {
	n := w.text(unknownContent, from)
	n.Unknown = true
	return n
}

func (w writer) file(path string, mode int, from source.Span) *source.Node {
	name := w.text(path, from)
	return mapOf("path", name).
		With("mode", source.New(source.Int, strconv.Itoa(mode), name.Span())).
		With("contents", mapOf("source", w.unknown(from)))
}

func (w writer) unit(name string, enabled bool, from source.Span) *source.Node {
	unit := mapOf("name", w.text(name, from)).With("contents", w.unknown(from))
	if enabled {
		unit = unit.With("enabled", source.New(source.Bool, "true", unit.Span()))
	}
	return unit
}

// ConfigName returns the name of the generated MachineConfig.
func (p *Profile) ConfigName() string { return "50-performance-" + p.Name }

// MachineConfig returns the one that a release generates. The content of its files and units is unknown.
func (p *Profile) MachineConfig(release target.Release) *input.Object {
	w := writer("MachineConfig " + p.ConfigName())
	var files []*source.Node
	units := p.pageUnits(w)
	traits := p.traits(release)
	for _, row := range outputs() {
		if !row.holds(release, traits) {
			continue
		}
		switch row.form {
		case "script":
			files = append(files, w.file(row.text, 0o700, p.At()))
		case "file":
			files = append(files, w.file(row.text, 0o644, p.At()))
		case "unit", "template":
			units = append(units, w.unit(row.text, row.form == "unit", p.At()))
		}
	}
	version := w.text(ignitionVersion, p.At())
	tree := mapOf("ignition", mapOf("version", version)).
		With("storage", mapOf("files", listOf(files))).
		With("systemd", mapOf("units", listOf(units)))
	spec := mapOf("config", tree).With("kernelType", p.kernelType(w, release))
	o := newObject("MachineConfig", p.ConfigName(), p.Object, p.ConfigLabels(), spec)
	o.Config = &config.Config{Root: tree, Tree: tree, Version: version, Spec: table.Must(target.ParseSpec(ignitionVersion))}
	return o
}

// Alone returns the MachineConfig with the kernel arguments in it, for a profile whose pool the input lacks.
func (p *Profile) Alone(release target.Release) *input.Object {
	o := p.MachineConfig(release)
	o.Root = o.Root.With("spec", o.Root.Get("spec").With("kernelArguments", listOf(p.KernelArguments(release, p.Role()))))
	return o
}

func (p *Profile) kernelType(w writer, release target.Release) *source.Node {
	if enabled := p.spec.Get("realTimeKernel", "enabled"); enabled.IsTrue() {
		return w.text("realtime", enabled.Span())
	}
	if size := p.spec.Get("kernelPageSize"); size.Str() == "64k" && knowsARM.in(release) {
		return w.text("64k-pages", size.Span())
	}
	return w.text("default", p.At())
}

// pageUnits returns the units that allocate the huge pages of one NUMA node, which no kernel argument can.
func (p *Profile) pageUnits(w writer) (units []*source.Node) {
	seen := map[string]bool{}
	for _, page := range p.pages() {
		node, onNode := page.Get("node").Int()
		kilobytes, known := pageKilobytes(page.Get("size").Str())
		name := fmt.Sprintf("hugepages-allocation-%dkB-NUMA%d.service", kilobytes, node)
		if onNode && known && !seen[name] {
			seen[name] = true
			units = append(units, w.unit(name, true, page.Get("node").Span()))
		}
	}
	return units
}

func pageKilobytes(size string) (kilobytes int64, known bool) {
	switch {
	case !lists.Get("pages.any").Has(size):
		return 0, false
	case size == "64k":
		return 64, true
	}
	bytes := resource.MustParse(size + "i")
	return bytes.Value() >> 10, true
}

// Unmodelled returns the parts of the profile that reboot its pool when they change, and that the objects made here do
// not show. If those objects are a dump's own, which show no change at all, that is every part that reboots it.
func (p *Profile) Unmodelled(inDump bool) (parts *source.Node) {
	for _, f := range p.spec.Entries() {
		key := f.Key.Value
		if lists.Get("spec.in-files").Has(key) || inDump && !lists.Get("spec.without-reboot").Has(key) {
			parts = parts.With(key, f.Value)
		}
	}
	if snippet := p.Annotation(snippetAnnotation); inDump && snippet != nil {
		parts = parts.With(snippetAnnotation, snippet)
	}
	return parts
}

// Live returns the parts of the spec that only TuneD applies, or nil.
func (p *Profile) Live() (parts *source.Node) {
	for key := range lists.Get("spec.without-reboot").All() {
		if value := p.spec.Get(key); value.IsSet() && !value.IsFalse() {
			parts = parts.With(key, value)
		}
	}
	return parts
}

// Settings returns all of the profile that reaches nodes.
func (p *Profile) Settings() *source.Node {
	return p.spec.With(snippetAnnotation, p.Annotation(snippetAnnotation))
}
