package mco

import (
	"fmt"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// forceFile makes the daemon skip its checks, so a config may not write it.
const forceFile = "/run/machine-config-daemon-force"

func (c checker) file(file *source.Node) {
	name := file.Get("path").Str()
	if name == forceFile {
		c.add(draft{
			code:      ForceFile,
			at:        file.Get("path").Span(),
			response:  degrades,
			field:     "path",
			value:     name,
			reason:    "cannot be created by a MachineConfig",
			in:        refusesForceFile.In,
			atInstall: never,
		})
	}
	c.mode(file.Get("mode"), name)
	if appended := file.Field("append"); len(appended.Value.List()) > 0 {
		c.add(draft{
			code:      Append,
			at:        appended.Key.Span(),
			response:  degrades,
			field:     "append",
			path:      name,
			reason:    "is not supported in a MachineConfig",
			atInstall: checksAppendOnDisk.In,
			age:       fault.Invalid,
		})
		return
	}
	c.contents(file, name)
}

func (c checker) mode(written *source.Node, name string) {
	mode, given := written.Int()
	if !given || mode <= 0o777 {
		return
	}
	// The operator validates spec 2 before it translates it, and spec 3 after.
	maskable := lists.Get("specs.masking-special-bits").Has(c.object.Config.Spec.String())
	c.add(draft{
		code:   SpecialMode,
		at:     written.Span(),
		field:  "mode " + written.Span().String(),
		path:   name,
		reason: fmt.Sprintf("is octal %#o, and cannot exceed 0777 in a MachineConfig", mode),
		in:     func(r target.Release) bool { return !maskable || !masksSpecialBits.In(r) },
	})
}

func (c checker) contents(file *source.Node, name string) {
	contents := file.Get("contents")
	url := contents.Get("source")
	payload := c.cluster.Configs.Payload(contents)
	d := draft{at: url.Span(), response: degrades, field: "contents.source", path: name}
	switch {
	case url == nil && c.object.Partial:
		return
	case url == nil:
		d.code = EmptySource
		d.at = file.Nearest("path")
		d.reason = "is missing"
		d.in = needsSource.In
		d.age = fault.TooNew
	case payload.Remote:
		d.code = RemoteSource
		d.value = url.Value
		d.reason = "is a remote source, and the Machine Config Operator reads only data URLs"
	case url.Value == "" && url.Text() == payload.Text:
		d.code = EmptySource
		d.reason = "is an empty string, which is no data URL"
	case payload.Gzipped:
		d.code = Gzip
		d.at = contents.Get("compression").Span()
		d.field = "compression"
		d.value = "gzip"
		d.reason = "is not supported by the Machine Config Operator"
		d.in = decompresses.NotIn
		d.age = fault.TooNew
	default:
		return
	}
	c.add(d)
}
