package mco

import (
	"fmt"
	"iter"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// largestRendered is etcd's limit on a request.
const largestRendered = 1536 << 10

// files yields each file entry of the pool's MachineConfigs, in the order in which they merge.
func (p *Pool) files() iter.Seq2[*input.Object, *source.Node] {
	return func(yield func(*input.Object, *source.Node) bool) {
		for _, o := range p.MachineConfigs {
			if o.Config == nil {
				continue
			}
			for _, file := range o.Config.Tree.Get("storage", "files").List() {
				if !yield(o, file) {
					return
				}
			}
		}
	}
}

// kernelFaults finds kernel-devel beside a kernel that it is not for.
func (p *Pool) kernelFaults() []draft {
	var kernel *input.Object
	for _, o := range p.MachineConfigs {
		if kind := o.Root.Get("spec", "kernelType").Str(); kind != "" && lists.Get("kernels.without-devel").Has(kind) {
			kernel = o
		}
	}
	if kernel == nil {
		return nil
	}
	var found []draft
	for _, o := range p.MachineConfigs {
		extensions := o.Root.Get("spec", "extensions").List()
		i := slices.IndexFunc(extensions, func(n *source.Node) bool { return n.Value == "kernel-devel" })
		if i < 0 {
			continue
		}
		found = append(found, draft{
			code:   KernelDevel,
			object: o,
			at:     extensions[i].Span(),
			field:  "extension",
			value:  "kernel-devel",
			reason: "is not supported with kernelType " + kernel.Root.Get("spec", "kernelType").Value,
			other:  kernel,
			in:     checksExtensions.In,
			age:    fault.Invalid,
		})
	}
	return found
}

// compressionFaults finds plain contents that the merge lays over an entry which says gzip.
func (p *Pool) compressionFaults() []draft {
	var found []draft
	type setter struct {
		*input.Object
		compression *source.Node
	}
	last := map[string]setter{}
	for o, file := range p.files() {
		name := file.Get("path").Str()
		compression := file.Get("contents", "compression")
		switch earlier := last[name]; {
		case compression != nil:
			last[name] = setter{o, compression}
		case earlier.Object == nil || earlier.Name == o.Name || !isDataURL(file.Get("contents", "source")):
		case p.cluster.Configs.SaysGzip(earlier.compression):
			found = append(found, draft{
				code:     InheritedGzip,
				object:   o,
				at:       file.Nearest("contents"),
				response: degrades,
				field:    "contents",
				path:     name,
				reason:   "are plain, but inherit compression gzip",
				other:    earlier.Object,
				in:       inheritsCompression.In,
			})
		}
	}
	return found
}

func (p *Pool) imageFaults() []draft {
	if p.imageStream() == "" {
		return nil
	}
	var found []draft
	for _, o := range p.MachineConfigs {
		image := o.Root.Get("spec", "osImageURL")
		if image.Str() == "" || IsGenerated(o) {
			continue
		}
		found = append(found, draft{
			code:   ImageAndStream,
			object: o,
			at:     image.Span(),
			field:  "osImageURL",
			reason: "cannot be set together with osImageStream",
			other:  p.Object,
			in:     hasImageStreams.In,
			age:    fault.Invalid,
		})
	}
	return found
}

// sizeFaults blames the largest file of a pool that renders past the limit, without counting what the input lacks.
func (p *Pool) sizeFaults() []draft {
	d := draft{code: TooLarge, field: "contents.source"}
	var total, largest int
	for o, file := range p.files() {
		url := file.Get("contents", "source")
		if !isDataURL(url) {
			continue
		}
		total += len(url.Value)
		if len(url.Value) > largest {
			largest = len(url.Value)
			d.object = o
			d.at = url.Span()
			d.path = file.Get("path").Str()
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
	d.reason = fmt.Sprintf("takes %d bytes, and the rendered config of pool %s is too large: ", largest, p.Name) +
		fmt.Sprintf("at least %d bytes, where etcd's size limit is %d", size, largestRendered)
	return []draft{d}
}
