package mco

import (
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// largestRendered is etcd's limit on a request, which the operator checks itself from 4.22.
const largestRendered = 1536 << 10

// kernelFaults finds kernel-devel beside a kernel that it is not for.
func (p *Pool) kernelFaults() []Fault {
	var kernel *input.Object
	for _, o := range p.MachineConfigs {
		if kind := o.Root.Get("spec", "kernelType").Str(); kind == "realtime" || kind == "64k-pages" {
			kernel = o
		}
	}
	var faults []Fault
	for _, o := range p.MachineConfigs {
		extensions := o.Root.Get("spec", "extensions").List()
		if i := slices.IndexFunc(extensions, func(n *source.Node) bool { return n.Value == "kernel-devel" }); i >= 0 && kernel != nil {
			faults = append(faults, Fault{Kind: KernelDevel, Object: o, Other: kernel, At: extensions[i].Span(), in: checksExtensions.In,
				Field: "extension", Value: "kernel-devel", Reason: "is not supported with kernelType " + kernel.Root.Get("spec", "kernelType").Value})
		}
	}
	return faults
}

// compressionFaults finds plain contents that the merge lays over an entry which says gzip.
func (p *Pool) compressionFaults() []Fault {
	var faults []Fault
	var gzipped map[string]*input.Object
	for _, o := range p.MachineConfigs {
		if o.Config == nil {
			continue
		}
		for _, file := range o.Config.Tree.Get("storage", "files").List() {
			name, contents := file.Get("path").Str(), file.Get("contents")
			switch url, compression := contents.Get("source"), contents.Get("compression"); {
			case compression.Str() == "gzip":
				if gzipped == nil {
					gzipped = map[string]*input.Object{}
				}
				gzipped[name] = o
			case compression != nil:
				delete(gzipped, name)
			case url != nil && gzipped[name] != nil && gzipped[name].Name != o.Name && isDataURL(url):
				faults = append(faults, Fault{Kind: InheritedGzip, Effect: Degrades, Object: o, Other: gzipped[name], At: file.Nearest("contents"),
					Field: "contents", Path: name, Reason: "are plain, but inherit compression gzip", in: inheritsCompression.In, Age: Changing})
			}
		}
	}
	return faults
}

func (p *Pool) imageFaults() []Fault {
	if p.Object == nil || p.Object.Root.Get("spec", "osImageStream", "name").Str() == "" {
		return nil
	}
	var faults []Fault
	for _, o := range p.MachineConfigs {
		if image := o.Root.Get("spec", "osImageURL"); image.Str() != "" && !IsGenerated(o) {
			faults = append(faults, Fault{Kind: ImageAndStream, Object: o, Other: p.Object, At: image.Span(), Field: "osImageURL",
				Reason: "cannot be set together with osImageStream", in: hasImageStreams.In})
		}
	}
	return faults
}

// sizeFaults blames the largest file of a pool that renders past the limit, without counting what the input lacks.
func (p *Pool) sizeFaults() []Fault {
	fault, total, largest := Fault{Kind: TooLarge, Field: "contents.source"}, 0, 0
	for _, o := range p.MachineConfigs {
		if o.Config == nil {
			continue
		}
		for _, file := range o.Config.Tree.Get("storage", "files").List() {
			url := file.Get("contents", "source")
			if !isDataURL(url) {
				continue
			}
			if total += len(url.Value); len(url.Value) > largest {
				largest, fault.Object, fault.At, fault.Path = len(url.Value), o, url.Span(), file.Get("path").Str()
			}
		}
	}
	// Units and overridden files are only worth a real merge near the limit.
	if total < largestRendered/2 {
		return nil
	}
	size := len(p.Render(p.Target.NewestRelease()).Manifest().AppendJSON(nil))
	if size <= largestRendered {
		return nil
	}
	fault.Reason = fmt.Sprintf("takes %d bytes, and the rendered config of pool %s is too large: at least %d bytes, where etcd's size limit is %d",
		largest, p.Name, size, largestRendered)
	return []Fault{fault}
}
