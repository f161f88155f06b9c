package input

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/gotemplate"
	"github.com/bootvet/bootvet/internal/load/kustomize"
	"github.com/bootvet/bootvet/internal/text/source"
)

// This file says what a comparison must watch beside a cluster's objects. It is noted only with Options.AsGiven.

// Unseen is input whose effect on nodes cannot be worked out.
type Unseen struct {
	File string
	// At is zero if the file was not read.
	At     source.Span
	Reason string
	// Content is all that is here of what decides it. While that stays the same, so does the effect.
	Content string
	// IsFile is set when that is the whole file.
	IsFile bool
	// Kind is that of the objects which it changes, if that is known.
	Kind string
}

// Unseen returns the cluster's gaps, and what else is not followed.
func (c *Cluster) Unseen() []Unseen {
	all := slices.Clone(c.unseen)
	for _, gap := range c.Gaps {
		u := Unseen{File: gap.File, At: gap.At, Reason: gap.Reason}
		switch {
		case gap.ofKustomize:
			continue
		case gap.about != nil:
			u.Content = jsonOf(gap.about...)
		case gap.At.IsZero():
			u.Content, _ = fs.ReadLink(c.loader.FS, gap.File)
		case gap.Cause == GapRemote || gap.Cause == GapLocalFile || gap.Cause == GapOutside:
			u.Content = gap.At.String()
		default:
			u.Content, u.IsFile = c.loader.contentOf(gap.File, gap.At.InFile().Text), true
		}
		if gap.Cause == GapTemplate {
			u.Content += strings.Join(c.chartInputs, "\x00")
		}
		all = append(all, u)
	}
	return all
}

// contentOf returns a file less its comments and layout, if it parses. The text, if it is not empty, is the file's.
func (l *loader) contentOf(name string, text *source.Text) string {
	if text == nil || text.Data == "" {
		text, _ = readRegular(l.FS, name)
	}
	if text == nil {
		return ""
	}
	if claimOf(name) == claimsNothing || strings.Contains(text.Data, "{{") {
		return text.Data
	}
	documents, err := source.Parse(source.Builtin("", text.Data))
	if err != nil {
		return text.Data
	}
	return jsonOf(documents...)
}

func jsonOf(nodes ...*source.Node) string {
	var data []byte
	for _, n := range nodes {
		if n != nil {
			data = n.AppendJSON(data)
		}
	}
	return string(data)
}

// noteUnbuilt notes what a build left out, with what the kustomization says of it.
func (l *loader) noteUnbuilt(c *Cluster, built *kustomize.Result) {
	for _, f := range built.Faults {
		if _, isGap := kustomizeGaps[f.Code]; !isGap {
			continue
		}
		if content, matters := l.decides(f, built.Unrun[f.At]); matters {
			c.unseen = append(c.unseen, Unseen{File: f.At.File(), At: f.At, Reason: f.Message, Content: content})
		}
	}
	for _, p := range built.Stray {
		c.unseen = append(c.unseen, Unseen{File: p.Operations.Span().File(), At: p.Operations.Span(), Kind: p.Target.Get("kind").Str(),
			Reason: "this patch is for an object that is not here", Content: jsonOf(p.Target, p.Operations)})
	}
}

// decides returns what decides the output of a base, a plugin or a chart, and whether that may be for nodes and is not read anyway.
func (l *loader) decides(f fault.Fault, unrun kustomize.Unrun) (content string, matters bool) {
	if len(unrun.Configs) == 0 {
		return f.At.String(), true
	}
	isOpened := func(n *source.Node) bool {
		group, _, _ := strings.Cut(n.Get("apiVersion").Str(), "/")
		return wrappings()[groupKind{group, n.Get("kind").Str()}] != nil
	}
	if !slices.ContainsFunc(unrun.Configs, func(n *source.Node) bool { return !isOpened(n) }) {
		return "", false
	}
	content = jsonOf(unrun.Configs...)
	for _, name := range unrun.Values {
		content += l.contentOf(name, nil)
	}
	var chart strings.Builder
	if unrun.Chart == "" {
		return content, true
	}
	_ = fs.WalkDir(l.FS, unrun.Chart, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && path.Ext(name) != ".md" {
			chart.WriteString(l.contentOf(name, nil) + "\x00")
		}
		return nil
	})
	// A chart that is here shows whether it has anything for nodes.
	content += chart.String()
	return content, chart.Len() == 0 || hasNodeConfig(source.Builtin("", content))
}

// noteDependencies notes the subcharts that Helm would download.
func (r chartReading) noteDependencies() {
	document := func(name string) *source.Node {
		text, _ := readRegular(r.FS, path.Join(r.folder, name))
		if text == nil {
			return nil
		}
		documents, _ := source.Parse(text)
		return cmp.Or(documents...)
	}
	for _, d := range document(gotemplate.ChartFile).Get("dependencies").List() {
		name, values := d.Get("name").Str(), document(gotemplate.ValuesFile)
		if _, err := fs.Stat(r.FS, path.Join(r.folder, gotemplate.ChartsFolder, name, gotemplate.ChartFile)); err == nil {
			continue
		}
		content := jsonOf(d, values.Get(cmp.Or(d.Get("alias").Str(), name)), values.Get("global"))
		r.cluster.unseen = append(r.cluster.unseen,
			Unseen{File: d.Span().File(), At: d.Span(), Reason: "the subchart " + name + " is not here", Content: content})
	}
}

// ValuesFile is a file that is named as Helm's values are.
type ValuesFile struct {
	Name string
	// InChart is set for one at the top of a chart, and IsDefault for the one that Helm reads without being asked.
	InChart, IsDefault bool
}

// ValuesFiles returns those of the group.
func (g *Group) ValuesFiles() (all []ValuesFile) {
	for _, m := range g.members {
		if base := path.Base(m.name); isChartsOwn(m.name) && base != gotemplate.ChartFile && (m.chart == nil || !m.chart.isTemplate()) {
			all = append(all, ValuesFile{m.name, m.chart != nil, m.chart != nil && base == gotemplate.ValuesFile})
		}
	}
	return all
}

// Values returns what one of the job's files of values holds, or nil.
func (j Job) Values(file ValuesFile) *source.Node {
	text, _ := readRegular(j.files.Beneath(j.Options.FS), file.Name)
	if text == nil {
		return nil
	}
	documents, _ := source.Parse(text)
	if root := cmp.Or(documents...); root.Get("apiVersion") == nil {
		return root
	}
	return nil
}

// noteTemplates records that a file may be a template, of which Options.AsGiven leaves some or all out.
func (l *loader) noteTemplates(m member, text *source.Text) {
	isTemplate := m.chart != nil || OutputName(m.name) != m.name ||
		text != nil && slices.ContainsFunc([]string{"{{", "{%", "%{"}, func(s string) bool { return strings.Contains(text.Data, s) })
	l.clusters[0].HasTemplates = l.clusters[0].HasTemplates || isTemplate || m.module != nil
}
