package kubeletrule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/kubelet"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

func (s *survey) add(r road, faults ...*kubelet.Fault) {
	for _, f := range faults {
		reach := r.reach(f)
		// Nobody can act on advice about what a program wrote for its own release.
		advice := f.Effect >= kubelet.Misleads || f.Unsure || f.Age != kubelet.Invalid && !r.target.Known.Kubelet
		if reach.Extent == target.Nowhere || advice && (r.byInstaller && f.Kind != kubelet.BadFlagValue || s.isGenerated(f.At)) {
			continue
		}
		s.findings[f.Kind] = append(s.findings[f.Kind], fault.Fault{
			Outcome: severity(f, reach), At: f.At, Message: message(f), Effect: r.effect(f, reach), Hint: f.Remedy, Fix: f.Fix,
		})
	}
}

// reach returns where a fault holds: on its kubelets, where systemd makes its command line.
func (r road) reach(f *kubelet.Fault) target.Reach {
	t := r.target
	reach := t.OnKubelet(f.On.Has)
	if f.ByRelease && !t.Named.Kubelet {
		reach = t.OnRelease(func(release target.Release) bool { return f.On.Has(release.Facts().Kubelet) })
	}
	switch onNewest := f.On.Has(slices.Max(t.Kubelet)); {
	case f.Age == kubelet.TooNew && !t.Known.Kubelet && !onNewest:
		return target.Reach{}
	case f.Age != kubelet.Withdrawn:
		reach = reach.AsBadValue()
	}
	if f.Unsure {
		reach = reach.AtMostSomewhere()
	}
	return both(reach, r.commandLine)
}

// both returns where a fault holds that needs two conditions.
func both(a, b target.Reach) target.Reach {
	if a.Where != "" && b.Where != "" {
		a.Where += " and"
	}
	return target.Reach{Extent: min(a.Extent, b.Extent), Where: a.Where + b.Where}
}

func severity(f *kubelet.Fault, reach target.Reach) fault.Outcome {
	switch f.Effect {
	case kubelet.Misleads:
		return rule.Loss(reach)
	case kubelet.Noted:
		return fault.Harmless
	}
	return rule.Failure(reach)
}

func message(f *kubelet.Fault) string {
	switch {
	case f.Value == nil || f.At.IsSecret():
		return f.Setting + " " + f.Reason
	case f.Value.Is(source.Int) || f.Value.Is(source.Bool):
		return f.Setting + " " + f.Value.Value + " " + f.Reason
	}
	return f.Setting + " " + say.Quote(f.Value.Value) + " " + f.Reason
}

func (r road) effect(f *kubelet.Fault, reach target.Reach) string {
	will := " will "
	if f.Unsure {
		will = " may "
	}
	fails := "the kubelet" + will + "fail to start" + strings.Replace(reach.Where, " on kubelet ", " on version ", 1)
	switch {
	case f.Effect == kubelet.Rejected:
		return "the operator" + will + "refuse the object" + reach.Where + ", and no node gets its settings"
	case f.Effect == kubelet.Stops && r.throughOperator:
		return "the operator reports success, and then " + fails + ", which stalls the pool"
	case f.Effect == kubelet.Stops:
		return fails
	case reach.Where != "" && reach.Extent == target.Somewhere:
		return "this holds" + reach.Where
	}
	return ""
}
