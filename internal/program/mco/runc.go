package mco

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

const (
	crioDropIns = "/etc/crio/crio.conf.d/"
	// chosenRuntime is the drop-in that a ContainerRuntimeConfig's defaultRuntime becomes.
	chosenRuntime = crioDropIns + "01-ctrcfg-defaultRuntime"
)

// runcFaults finds a drop-in that leaves runc as CRI-O's default in a pool whose RHEL has none.
func (p *Pool) runcFaults() []draft {
	newest := p.Target.NewestRelease()
	if !checksRunc.In(newest) {
		return nil
	}
	d := draft{code: RuncDropIn, response: noRender, field: "default_runtime", value: "runc", reason: "is not available on RHEL 10"}
	switch stream := p.imageStream(); {
	case lists.Get("streams.without-runc").Has(stream):
		d.in = checksRunc.In
	case stream != "":
		return nil
	default:
		d.in = LacksRunc.In
		// A cluster that was upgraded keeps the RHEL that it had.
		if !p.cluster.Install {
			d.doubt = fault.Unsure
		}
	}
	for _, name := range slices.Backward(p.crioDropIns()) {
		if name < chosenRuntime && slices.ContainsFunc(p.RuntimeConfigs, choosesRuntime) {
			return nil
		}
		writer, text := p.writerOf(name, newest)
		runtime, at := defaultRuntime(text)
		if runtime == "runc" && !IsGenerated(writer) {
			d.object, d.at, d.path = writer, at, name
			return []draft{d}
		}
		if runtime != "" || text == nil {
			return nil
		}
	}
	return nil
}

func (p *Pool) imageStream() string {
	if p.Object == nil {
		return ""
	}
	return p.Object.Root.Get("spec", "osImageStream", "name").Str()
}

// crioDropIns returns the paths of the pool's drop-ins, in the order in which CRI-O reads them.
func (p *Pool) crioDropIns() (names []string) {
	for _, file := range p.files() {
		if name := file.Get("path").Str(); strings.HasPrefix(name, crioDropIns) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func choosesRuntime(o *input.Object) bool {
	return RuntimeSettings(o.Root).Get("defaultRuntime").Str() != ""
}

// defaultRuntime returns the runtime that a drop-in sets, if it parses, and where its name is last written.
func defaultRuntime(text *source.Text) (name string, at source.Span) {
	var file struct {
		Crio struct {
			Runtime struct {
				Default string `toml:"default_runtime"`
			}
		}
	}
	if text == nil || toml.Unmarshal([]byte(text.Data), &file) != nil {
		return "", source.Span{}
	}
	name = file.Crio.Runtime.Default
	at = text.All()
	end := 0
	for line := range strings.Lines(text.Data) {
		key, value, _ := strings.Cut(line, "=")
		if i := strings.Index(value, name); strings.TrimSpace(key) == "default_runtime" && i >= 0 {
			start := end + len(key) + len("=") + i
			at = text.Span(start, start+len(name))
		}
		end += len(line)
	}
	return name, at
}
