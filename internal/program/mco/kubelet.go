package mco

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/kubelet"
	"github.com/bootvet/bootvet/internal/text/source"
)

func (p *Pool) kubeletRole() kubelet.Role {
	if base := p.Base(); base == Master || base == Arbiter {
		return kubelet.Master
	}
	return kubelet.Worker
}

// KubeletSettings returns the settings of the pool's kubelets, and says where they come from.
func (p *Pool) KubeletSettings(release target.Release) (settings *source.Node, from string) {
	generated, found := p.Generated(release)[KubeletFile]
	if !found {
		generated.Place = p.StockPlace(KubeletFile, release)
	}
	// A dump has the operator's own file, which knows more of the cluster than the stock settings do.
	if o, text := p.writerOf(KubeletFile, release); o != nil && PlaceOf(o).Compare(generated.Place, release) >= 0 {
		if documents, err := source.Parse(text); err == nil && len(documents) > 0 {
			return documents[0], KubeletFile + " in " + o.String()
		}
	}
	from = "the stock settings, less those that depend on the cluster"
	if found {
		from = generated.From.String() + " over " + from
		if profile := generated.From.MadeFrom(); profile != nil {
			from = profile.String() + ", as " + from
		}
	}
	return p.KubeletSettingsWith(generated.Settings, release), from
}

// KubeletSettingsWith returns the pool's stock settings, with a KubeletConfig's spec on top if it is not nil.
func (p *Pool) KubeletSettingsWith(spec *source.Node, release target.Release) *source.Node {
	return kubelet.PoolSettings(release, p.kubeletRole(), spec)
}

// WriterOf returns the last MachineConfig to give a file known content, or nil.
func (p *Pool) WriterOf(path string, release target.Release) *input.Object {
	o, _ := p.writerOf(path, release)
	return o
}

func (p *Pool) writerOf(path string, release target.Release) (*input.Object, *source.Text) {
	for _, o := range slices.Backward(p.inOrder(release)) {
		if o.Config == nil {
			continue
		}
		for _, file := range slices.Backward(o.Config.Tree.Get("storage", "files").List()) {
			if text := p.cluster.Configs.Payload(file.Get("contents")).Text; text != nil && file.Get("path").Str() == path {
				return o, text
			}
		}
	}
	return nil, nil
}

// kubeletRefusals returns what the operator refuses in the pool's KubeletConfigs.
func (p *Pool) kubeletRefusals(release target.Release) []draft {
	var found []draft
	for _, o := range p.KubeletConfigs {
		for _, f := range kubelet.Refusals(release, p.kubeletRole(), o.Root.Get("spec")) {
			found = append(found, draft{code: kubeletValue, object: o, at: f.At, response: rejected, reason: f.Message})
		}
	}
	return found
}
