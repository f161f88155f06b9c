package mco

import (
	"strconv"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/text/source"
)

const (
	fewestPids = 20
	// smallestLog is CRI-O's read buffer, which the limit on a log must exceed.
	smallestLog = 8192
)

// RuntimeSettings returns the settings of a ContainerRuntimeConfig's root.
func RuntimeSettings(root *source.Node) *source.Node {
	return root.Get("spec", "containerRuntimeConfig")
}

func (c checker) runtimeConfig() {
	for _, f := range RuntimeSettings(c.object.Root).Entries() {
		d := draft{at: f.Value.Span(), response: rejected, field: f.Key.Value, value: f.Value.Value}
		switch f.Key.Value {
		case "pidsLimit":
			d.judgePids(f.Value)
		case "logSizeMax":
			d.judgeSize(LogSize)
		case "overlaySize":
			d.judgeSize(OverlaySize)
		case "logLevel":
			d.judgeLogLevel(f.Value.Str())
		case "defaultRuntime":
			d.judgeRuntime(f.Value.Str())
		}
		if d.reason != "" {
			c.add(d)
		}
	}
}

func (d *draft) judgePids(value *source.Node) {
	d.code = PidsLimit
	limit, _ := value.Int()
	if limit != 0 && limit < fewestPids {
		d.reason = "is invalid: it cannot be less than 20"
	}
	if limit < 0 {
		d.in = checksRuntimeSigns.In
		d.age = fault.Invalid
	}
}

func (d *draft) judgeSize(code fault.Code) {
	d.code = code
	if d.value == "" {
		return
	}
	size, valid := schema.ParseQuantity(d.value)
	switch {
	case !valid:
		d.reason = "is not a quantity"
	case code == OverlaySize && size.Sign() < 0:
		d.reason = "is invalid: it cannot be less than 0"
		d.in = checksRuntimeSigns.In
		d.age = fault.Invalid
	case code == LogSize && size.Sign() > 0 && size.CmpInt64(smallestLog) <= 0:
		d.reason = "is invalid: it must be more than 8kB (8192 bytes)"
	}
}

func (d *draft) judgeLogLevel(level string) {
	d.code = LogLevel
	if level == "" || LogLevels().Has(level) {
		return
	}
	d.reason = "is invalid"
	if level == "trace" {
		d.in = TakesTrace.NotIn
		d.age = fault.TooNew
	}
}

// LogLevels returns the values of logLevel that every release takes.
func LogLevels() table.Words { return lists.Get("runtime.log-levels") }

func (d *draft) judgeRuntime(runtime string) {
	d.code = DefaultRuntime
	switch runtime {
	case "":
	case "crun":
		d.response = dropped
		d.reason = "is ignored"
		d.in = SetsRuntime.NotIn
		d.age = fault.TooNew
	case "runc":
		d.response = noRender
		d.reason = "is not available on RHEL " + strconv.Itoa(LacksRunc.Since().Facts().RHEL)
		d.in = LacksRunc.In
	default:
		d.reason = "is invalid"
	}
}
