package input

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/gotemplate"
	"github.com/bootvet/bootvet/internal/text/source"
)

// chartFile is a file's place in a Helm chart.
type chartFile struct {
	// folder is the chart's, or for a subchart its parent's if that is in the input. name is below it.
	folder, name string
	// asked is set if the user named the chart, or something in it.
	asked bool
}

func (f chartFile) isTemplate() bool {
	return slices.Contains(strings.Split(path.Dir(f.name), "/"), gotemplate.TemplatesFolder)
}

// groupCharts moves the templates and the values of each chart into the group of the chart's folder.
func (w *walker) groupCharts() {
	walked := map[string]bool{}
	for _, g := range w.groups {
		if slices.ContainsFunc(g.members, func(m member) bool { return path.Base(m.name) == gotemplate.ChartFile }) {
			walked[g.Name] = true
		}
	}
	var moved []member
	for _, g := range w.groups {
		if g.install || g.Name == Stdin {
			continue
		}
		folder, below := w.chartAround(g.Name, walked)
		if folder == "" {
			continue
		}
		inTemplates, asked := below != "", w.given[g.Name] || w.given[folder]
		for path.Base(path.Dir(folder)) == gotemplate.ChartsFolder && walked[path.Join(folder, "../..")] {
			below = path.Join(gotemplate.ChartsFolder, path.Base(folder), below)
			folder = path.Join(folder, "../..")
		}
		g.members = slices.DeleteFunc(g.members, func(m member) bool {
			if !inTemplates && !isChartsOwn(m.name) {
				return false
			}
			m.chart = &chartFile{folder, path.Join(below, path.Base(m.name)), asked || w.given[folder]}
			m.unlisted, m.unused, m.partial = false, false, false
			moved = append(moved, m)
			return true
		})
	}
	for _, m := range moved {
		g := w.folder(m.chart.folder)
		g.members = append(g.members, m)
	}
}

// isChartsOwn reports whether a file at the top of a chart describes it or has values for it.
func isChartsOwn(name string) bool {
	base := path.Base(name)
	words := strings.FieldsFunc(base, func(r rune) bool { return r == '.' || r == '-' || r == '_' })
	return base == gotemplate.ChartFile || slices.Contains(words, "values") && claimOf(base) == claimsYAML
}

// chartAround returns the chart whose top or whose templates a folder is, if any, and the folder's name below that.
func (w *walker) chartAround(folder string, walked map[string]bool) (chart, below string) {
	isChart := func(folder string) bool {
		_, err := fs.Stat(w.fsys, path.Join(folder, gotemplate.ChartFile))
		return err == nil
	}
	if walked[folder] || w.given[folder] && isChart(folder) {
		return folder, ""
	}
	for ; ; folder = path.Dir(folder) {
		base := path.Base(folder)
		if base == "." || base == ".." || base == "/" {
			break
		}
		below = path.Join(base, below)
		if base == gotemplate.TemplatesFolder && isChart(path.Dir(folder)) {
			return path.Dir(folder), below
		}
	}
	// The path does not show that the working folder is a chart's templates.
	if above := path.Join(folder, ".."); w.given[folder] && isChart(above) {
		here, _ := fs.Stat(w.fsys, folder)
		if templates, _ := fs.Stat(w.fsys, path.Join(above, gotemplate.TemplatesFolder)); os.SameFile(here, templates) {
			return above, path.Join(gotemplate.TemplatesFolder, below)
		}
	}
	return "", ""
}

// chartReading is one chart that is being read.
type chartReading struct {
	*loader
	cluster *Cluster
	folder  string
	// texts has each file that was asked for, by its name in the chart. One that cannot be read is nil.
	texts map[string]*source.Text
}

// addCharts renders the charts among the members, and returns the members that are left to read as they stand.
func (l *loader) addCharts(c *Cluster, members []member) []member {
	if !slices.ContainsFunc(members, func(m member) bool { return m.chart != nil }) {
		return members
	}
	var rest []member
	var folders []string
	byChart := map[string][]member{}
	for _, m := range members {
		if m.chart == nil {
			rest = append(rest, m)
			continue
		}
		if byChart[m.chart.folder] == nil {
			folders = append(folders, m.chart.folder)
		}
		byChart[m.chart.folder] = append(byChart[m.chart.folder], m)
	}
	for _, folder := range folders {
		r := chartReading{l, c, folder, map[string]*source.Text{}}
		left := r.add(byChart[folder])
		// In one cluster, an object that a template takes from a file would otherwise be there twice.
		rest = slices.DeleteFunc(rest, func(m member) bool { return r.hasBrought(m.name) })
		rest = append(rest, left...)
	}
	return rest
}

func (r chartReading) add(members []member) (rest []member) {
	if r.AsGiven {
		r.noteDependencies()
		r.noteTemplates(members[0], nil)
	}
	given := r.givenValues()
	forNodes := slices.ContainsFunc(given, hasNodeConfig) ||
		slices.ContainsFunc(members, func(m member) bool { return hasNodeConfig(r.readMember(m)) })
	r.clusters[0].HasChartForNodes = r.clusters[0].HasChartForNodes || forNodes
	hasTemplates := slices.ContainsFunc(members, func(m member) bool { return m.chart.isTemplate() })
	if !hasTemplates || !forNodes && !slices.ContainsFunc(members, func(m member) bool { return m.chart.asked }) {
		return r.leave(members)
	}
	_, noParent := fs.Stat(r.FS, path.Join(r.folder, "../..", gotemplate.ChartFile))
	folder := gotemplate.Folder{FS: confined{r.FS, r.folder}, Read: r.read}
	chart := gotemplate.Load(folder, given, noParent == nil)
	for _, text := range given {
		r.cluster.borrow(text.File, true)
		r.cluster.chartInputs = append(r.cluster.chartInputs, text.Data)
	}
	for _, unread := range chart.Unread {
		r.cluster.gap(unread.At, unread.Reason)
	}
	for _, name := range chart.Packed {
		if forNodes {
			r.cluster.gap(source.NewFile(path.Join(r.folder, name), "").All(), "a packed subchart is not opened")
		}
	}
	for _, m := range members {
		switch {
		case !m.chart.isTemplate() && r.isManifest(m), m.chart.isTemplate() && r.readMember(m) == nil:
			rest = append(rest, m)
		case m.chart.isTemplate():
			r.render(chart, m)
		default:
			r.cluster.skip(m.name, chartsOwn)
		}
	}
	return rest
}

// hasBrought reports whether a file is one that the chart has read, and has objects from.
func (r chartReading) hasBrought(name string) bool {
	judged, borrowed := r.cluster.Borrowed[path.Clean(name)]
	isFromFile := func(o *Object) bool { return o.At().File() == path.Clean(name) }
	return judged || borrowed && slices.ContainsFunc(r.cluster.Objects, isFromFile)
}

const chartsOwn = "a Helm chart's description or values"

// leave returns the files of a chart that is not rendered. Those that parse as they stand are still judged.
func (r chartReading) leave(members []member) []member {
	return slices.DeleteFunc(members, func(m member) bool {
		isOwn := !m.chart.isTemplate() && !r.isManifest(m)
		if isOwn {
			r.cluster.skip(m.name, chartsOwn)
		}
		return isOwn
	})
}

// isManifest tells an object with "values" in its file's name from a values file.
func (r chartReading) isManifest(m member) bool {
	text := r.readMember(m)
	return text != nil && path.Base(m.name) != gotemplate.ValuesFile &&
		strings.Contains("\n"+text.Data, "\nkind:") && strings.Contains("\n"+text.Data, "\napiVersion:")
}

func (r chartReading) render(chart *gotemplate.Chart, m member) {
	text := r.readMember(m)
	ours := false
	for _, result := range chart.Render(m.chart.name) {
		rendered := rendering{Result: result.Result, template: text.All(), tool: "Helm"}
		ours = r.addGoResult(r.cluster, m, rendered, result) || ours || result.Err != nil
		r.cluster.noteUnrendered(rendered)
	}
	if !ours {
		r.cluster.skip(m.name, "a template that gives no manifest")
	}
	if len(r.Values) == 0 {
		// A file that --values gives may lie outside the repository, and define more.
		r.noteMisspelt(r.cluster, m.name, chart.Variables(m.chart.name))
	}
}

func (r chartReading) givenValues() []*source.Text {
	var texts []*source.Text
	for _, name := range r.Values {
		text, err := readRegular(r.FS, name)
		r.cluster.noteFailure(name, err)
		if text != nil {
			texts = append(texts, text)
		}
	}
	return texts
}

// readMember reads a file that the walk found, under the name that the user knows it by.
func (r chartReading) readMember(m member) *source.Text {
	if _, done := r.texts[m.chart.name]; !done {
		r.texts[m.chart.name], _ = readRegular(r.FS, m.name)
	}
	return r.texts[m.chart.name]
}

// read returns a file that the chart uses. One without actions is also judged by itself, since
// the chart may only carry it, as a ConfigMap does a Butane source.
func (r chartReading) read(name string) *source.Text {
	if _, done := r.texts[name]; !done {
		r.texts[name] = nil
		if resolved, err := (confined{r.FS, r.folder}).resolve(name); err == nil {
			r.texts[name], _ = readRegular(r.FS, resolved)
		}
	}
	text := r.texts[name]
	if text != nil {
		isOwn := name == gotemplate.ChartFile || name == gotemplate.ValuesFile
		r.cluster.borrow(text.File, isOwn || strings.Contains(text.Data, "{{"))
		if strings.HasPrefix(path.Base(name), "_") || !(chartFile{name: name}).isTemplate() {
			r.cluster.chartInputs = append(r.cluster.chartInputs, text.Data)
		}
	}
	return text
}

// hasNodeConfig reports whether a template or values name a kind that is for nodes, or that carries such.
func hasNodeConfig(text *source.Text) bool {
	return text != nil && slices.ContainsFunc(nodeSigns[:], func(sign string) bool { return strings.Contains(text.Data, sign) })
}

// nodeSigns are what such a text has. A group has its version after it, since a role may name the group alone.
var nodeSigns = [...]string{
	MCOGroup + "/v", performanceGroup + "/v", "tuned.openshift.io/v", "KubeletConfiguration",
	"ImageContentSourcePolicy", "ImageDigestMirrorSet", "ImageTagMirrorSet",
	"ran.openshift.io/v", "siteconfig.open-cluster-management.io/v", "agent-install.openshift.io/v", policyGroup + "/v",
	"variant: fcos", "variant: flatcar", "variant: openshift", `"ignition"`, "ignition:",
}
