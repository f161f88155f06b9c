package diff

import (
	"cmp"
	"crypto/sha256"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/load/kustomize"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
)

// unseen is input whose effect is not known. If the two versions differ in it, that is said.
type unseen struct {
	input.Unseen
	// failure is set for what cannot be read or built. It ends the comparison if it is new, since the answer would lack it.
	failure error
	// isAlternative is set for what a template gives with other values. It is named only if the values at hand show no change.
	isAlternative bool
	// isPlacement is set for what picks a policy's clusters, and isIdle too if that policy applies nothing.
	isPlacement, isIdle bool
}

func unseenIn(c *input.Cluster) (all []unseen) {
	for _, u := range c.Unseen() {
		if u.Kind == "" || mco.IsNodeKind(u.Kind) {
			all = append(all, unseen{Unseen: u})
		}
	}
	for _, f := range c.Unread() {
		if f.Code == input.Outside || f.Code == input.Template && !c.Install {
			// It is a gap too.
			continue
		}
		u := unseen{Unseen: input.Unseen{File: f.At.File(), At: f.At, Reason: f.Message, Content: f.At.InFile().Text.Data}}
		if f.Code == kustomize.Missing || f.Code == kustomize.BadPatch {
			// The rest of the kustomization is built, and compared.
			u.Content = string(f.Code) + f.At.String()
		}
		if u.Content == "" {
			// Nothing shows that it is the same.
			u.Content = f.At.File()
		}
		if f.Code != input.Template && (f.Doubt == fault.Sure || f.Code == input.BadSyntax || f.Code == config.PastLimit) {
			u.failure = input.AsError(f)
		}
		all = append(all, u)
	}
	return all
}

// superseded returns the files of a cluster that another stands in for.
func superseded(c *input.Cluster) (all []unseen) {
	for _, file := range c.Files {
		reason := "it differs from its Butane source, which was compared in its place"
		if file.Butane {
			reason = "some of what it takes is not here, so the file that was made from it was compared in its place"
		}
		u := input.Unseen{File: file.Text.File, Reason: reason, Content: file.Text.Data, IsFile: true}
		all = append(all, unseen{Unseen: u, isAlternative: file.Butane})
	}
	return all
}

// alternatives reads a job again as check does, and returns what only that reading has for nodes.
func alternatives(job input.Job, given []*input.Cluster) (all []unseen) {
	const reason = "the template's output depends on values that are not here"
	seen := map[string]bool{}
	each := func(clusters []*input.Cluster, do func(at source.Span, content string)) {
		for _, c := range clusters {
			for _, o := range c.Objects {
				if mco.ReachesNodes(o) {
					do(o.At(), canonical(mco.SettingsOf(c, o))+payloadsOf(c, o.Config))
				}
			}
			for _, machine := range c.Ignitions {
				do(machine.Config.Root.Span(), canonical(machine.Config.Tree)+payloadsOf(c, machine.Config))
			}
		}
	}
	each(given, func(_ source.Span, content string) { seen[content] = true })
	job.Options.AsGiven = false
	each(job.Clusters(), func(at source.Span, content string) {
		if !seen[content] && at.IsRendered() {
			seen[content] = true
			all = append(all, unseen{Unseen: input.Unseen{File: at.File(), Reason: reason, Content: content}, isAlternative: true})
		}
	})
	return all
}

// payloadsOf returns the contents of a config's files, which for a Butane source are not in its tree.
func payloadsOf(c *input.Cluster, of *config.Config) string {
	var all strings.Builder
	if of != nil {
		for _, entry := range c.Configs.Merge(of).Entries {
			if entry.Text != nil {
				all.WriteString(entry.Text.Data)
			}
		}
	}
	return all.String()
}

// placementOf returns what chooses the clusters that get a wrapper's objects.
func placementOf(f *found, outer *input.Cluster) []unseen {
	holder := outermost(f.Wrapper)
	if len(f.objects) == 0 {
		return nil
	}
	spec, defaults := holder.Root.Get("spec"), holder.Root.Get("policyDefaults")
	parts := []*source.Node{defaults.Get("placement"), spec.Get("bindingRules"), spec.Get("bindingExcludedRules"),
		spec.Get("clusterDeploymentSelector"), spec.Get("clusterDeploymentRefs")}
	for _, policy := range holder.Root.Get("policies").List() {
		parts = append(parts, policy.Get("placement"))
	}
	at := holder.At()
	for _, o := range outer.PlacementsOf(holder) {
		parts, at = append(parts, o.Root.Get("spec"), o.Root.Get("bindingOverrides")), o.At()
	}
	var content strings.Builder
	for _, part := range parts {
		content.WriteString(canonical(part))
	}
	if content.Len() == 0 {
		return nil
	}
	reason := "other clusters may now get the objects of " + holder.String()
	acts := slices.ContainsFunc(f.objects, func(o *input.Object) bool { return o.Delivery() != input.Informs })
	u := input.Unseen{File: at.File(), At: at, Reason: reason, Content: content.String()}
	return []unseen{{Unseen: u, isPlacement: true, isIdle: !acts}}
}

func unseenObject(o *input.Object, part *source.Node, reason string) unseen {
	return unseen{Unseen: input.Unseen{File: o.At().File(), At: o.At(), Reason: o.String() + ": " + reason,
		Content: o.String() + "\n" + canonical(part)}}
}

// changedUnseen names what one version has and the other lacks. Where both have a file's, the new one stands for them.
func (c *comparison) changedUnseen(lists [2][]unseen, showsChange bool) (all []unknown, err error) {
	var has [2]map[string]bool
	for i, list := range lists {
		has[i] = map[string]bool{}
		for _, u := range list {
			has[i][u.Content] = true
		}
	}
	named := map[string]bool{}
	for _, i := range [...]int{1, 0} {
		namedHere := map[string]bool{}
		for _, u := range lists[i] {
			file := c.found[i].of.root.below(u.File)
			if has[1-i][u.Content] || u.IsFile && c.found[1-i].hasFile(u.Content) {
				continue
			}
			if u.isPlacement && (u.isIdle || i == 0 || c.found[0].isEmpty()) {
				// A new policy is shown for what it holds, and a cluster that loses one keeps its objects.
				continue
			}
			if i == 1 {
				err = cmp.Or(err, u.failure)
			}
			isEcho := named[file] || u.isAlternative && (showsChange || namedHere[file])
			if !isEcho && !c.idle {
				namedHere[file] = true
				all = append(all, unknown{notCompared(u.Unseen, i == 0), i, c.found[i].folder, u.identity()})
			}
		}
		named = namedHere
	}
	return all, err
}

// unknown is a change that was not compared, in one of the versions.
type unknown struct {
	NotCompared
	version int
	folder  string
	// identity is the same for a file that has only moved. It is empty for what is no file.
	identity string
}

func (u unseen) identity() string {
	if !u.IsFile {
		return ""
	}
	sum := sha256.Sum256([]byte(u.Content))
	return path.Base(u.File) + string(sum[:])
}

// withoutMoves drops the files that went, as they are, into a new folder or out of one that is gone.
func (p *plan) withoutMoves(all []unknown) (left []NotCompared) {
	folders := [2]map[string]string{{}, {}}
	for _, u := range all {
		folders[u.version][u.identity] = u.folder
	}
	for _, u := range all {
		from, to := folders[0][u.identity], folders[1][u.identity]
		if u.identity == "" || from == "" || to == "" || p.versions[1].has(from) && p.versions[0].has(to) {
			left = append(left, u.NotCompared)
		}
	}
	return left
}

func (f *found) hasFile(data string) bool {
	return slices.ContainsFunc(f.Files, func(file *input.File) bool { return file.Text != nil && file.Text.Data == data })
}

func notCompared(u input.Unseen, isOld bool) NotCompared {
	n := NotCompared{File: u.File, Reason: secret.Prose(u.Reason)}
	if !u.At.IsZero() {
		at := u.At.InFile()
		n.Line, n.Reason = at.Text.LineOf(at.Start), secret.Sentence(u.Reason, u.At)
	}
	if isOld {
		n.Reason = "in the old version, " + n.Reason
	}
	n.Reason = strings.Clone(n.Reason)
	return n
}
