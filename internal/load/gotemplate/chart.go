package gotemplate

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The files and folders of a chart.
const (
	ChartFile       = "Chart.yaml"
	ValuesFile      = "values.yaml"
	TemplatesFolder = "templates"
	ChartsFolder    = "charts"
)

// Folder is where a chart lies. Its names are relative to that.
type Folder struct {
	// FS lists the files, and leads to none outside.
	FS fs.FS
	// Read returns a file that the chart uses, or nil. It gives one text for one name.
	Read func(name string) *source.Text
}

// Chart is a Helm chart with its subcharts.
type Chart struct {
	Folder
	// Unread says which values files and subcharts were left out.
	Unread []render.Error
	// Packed are the subcharts that are archives.
	Packed []string

	// releases has the charts by their folder. Aliases give one folder several.
	releases map[string][]*release
	defines  map[string]definition
	parsed   map[string]parsed
	// isWhole is set if every named template that Helm would have is here.
	isWhole bool
	// valuesLost is set if a values file could not be read, so that no value is known.
	valuesLost bool
}

type parsed struct {
	file *file
	err  *render.Error
}

// release is a chart or a subchart, with the values that it gets.
type release struct {
	folder string
	// name is what its files are called under, as in parent/charts/child.
	name string
	// scope is the name of its values.
	scope            string
	metadata, values *source.Node
	// off is set for a subchart that its condition switches off.
	off bool
}

// maxReleases bounds the subcharts of a chart, which aliases multiply at each level.
const maxReleases = 256

// Load reads a chart. given are values files that override its own, each those before it.
// isSubchart says that it lies in another chart, whose named templates it may use.
func Load(folder Folder, given []*source.Text, isSubchart bool) *Chart {
	c := &Chart{Folder: folder, releases: map[string][]*release{}, defines: map[string]definition{}, parsed: map[string]parsed{}}
	c.isWhole = !isSubchart
	var values *source.Node
	for _, text := range given {
		values = mergeValues(values, c.valuesIn(text), false)
	}
	top := &release{folder: ".", scope: ".Values", metadata: c.metadataIn("."), values: values}
	top.name = top.metadata.Get("name").Str()
	budget := maxReleases
	c.add(top, &budget)
	return c
}

func (c *Chart) metadataIn(folder string) *source.Node {
	if text := c.Read(path.Join(folder, ChartFile)); text != nil {
		if documents, _ := source.ParseYAML(text); len(documents) > 0 {
			return documents[0]
		}
	}
	return nil
}

func (c *Chart) valuesIn(text *source.Text) (values *source.Node) {
	if text == nil {
		return nil
	}
	documents, err := source.Parse(text)
	if err != nil {
		c.valuesLost = true
		reason := "these values are not valid YAML, so the chart was checked without any"
		c.Unread = append(c.Unread, render.Error{At: err.At, Cause: render.NotFollowed, Reason: reason})
		return nil
	}
	for _, document := range documents {
		if document.Is(source.Map) {
			values = mergeValues(values, document, false)
		}
	}
	return values
}

// mergeValues lays values over others: maps key by key, and all else whole. Over a chart's own, a null takes a key out.
func mergeValues(base, over *source.Node, nullRemoves bool) *source.Node {
	if over == nil {
		return base
	}
	if !base.Is(source.Map) || !over.Is(source.Map) {
		return over
	}
	merged := source.New(source.Map, "", over.Span())
	rest := map[string]*source.Node{}
	for _, f := range base.Fields {
		rest[f.Key.Value] = f.Value
	}
	for _, f := range over.Fields {
		old := rest[f.Key.Value]
		delete(rest, f.Key.Value)
		if f.Value.IsSet() || old == nil || !nullRemoves {
			merged.Fields = append(merged.Fields, source.Field{Key: f.Key, Value: mergeValues(old, f.Value, nullRemoves)})
		}
	}
	for _, f := range base.Fields {
		if rest[f.Key.Value] != nil {
			merged.Fields = append(merged.Fields, f)
		}
	}
	return merged
}

// add lays a release's values over its own, and reads its subcharts and then its templates, whose names win.
func (c *Chart) add(r *release, budget *int) {
	*budget--
	c.releases[r.folder] = append(c.releases[r.folder], r)
	r.values = mergeValues(c.valuesIn(c.Read(path.Join(r.folder, ValuesFile))), r.values, true)
	declared := r.metadata.Get("dependencies").List()
	// A dependency that was not fetched has named templates too. Charts of apiVersion v1 list theirs in another file.
	_, err := fs.Stat(c.FS, path.Join(r.folder, "requirements.yaml"))
	c.isWhole = c.isWhole && len(declared) == 0 && err != nil
	entries, _ := fs.ReadDir(c.FS, path.Join(r.folder, ChartsFolder))
	for _, entry := range entries {
		folder := path.Join(r.folder, ChartsFolder, entry.Name())
		if !entry.IsDir() {
			c.isWhole = false
			if path.Ext(folder) == ".tgz" {
				c.Packed = append(c.Packed, folder)
			}
		} else if metadata := c.metadataIn(folder); metadata != nil {
			c.addSubchart(r, folder, metadata, budget)
		}
	}
	c.addTemplates(r)
}

func (c *Chart) addSubchart(parent *release, folder string, metadata *source.Node, budget *int) {
	name := metadata.Get("name").Str()
	uses := slices.DeleteFunc(slices.Clone(parent.metadata.Get("dependencies").List()), func(dependency *source.Node) bool {
		return dependency.Get("name").Str() != name
	})
	if len(uses) == 0 {
		uses = []*source.Node{nil}
	}
	for _, use := range uses {
		if *budget <= 0 {
			c.isWhole = false
			return
		}
		key := cmp.Or(use.Get("alias").Str(), name)
		r := &release{folder: folder, name: path.Join(parent.name, ChartsFolder, key), scope: parent.scope + "." + key, metadata: metadata}
		if alias := use.Get("alias"); alias != nil {
			r.metadata = metadata.With("name", alias)
		}
		if given := parent.values.Get(key); given.Is(source.Map) {
			r.values = given
		}
		if global := parent.values.Get("global"); global.Is(source.Map) {
			r.values = r.values.With("global", mergeValues(r.values.Get("global"), global, false))
		}
		c.add(r, budget)
		if r.values != nil {
			parent.values = parent.values.With(key, r.values)
		}
		r.off = parent.off || isSwitchedOff(parent.values, use.Get("condition").Str())
	}
}

// isSwitchedOff goes by the first of a dependency's conditions that the values have.
func isSwitchedOff(values *source.Node, conditions string) bool {
	for condition := range strings.SplitSeq(conditions, ",") {
		if found := values.Get(strings.Split(strings.TrimSpace(condition), ".")...); found.Is(source.Bool) {
			return found.IsFalse()
		}
	}
	return false
}

func (c *Chart) addTemplates(r *release) {
	folder := path.Join(r.folder, TemplatesFolder)
	// Of two defines with one name, Helm takes the one in the file that sorts first.
	for _, name := range slices.Backward(c.filesIn(folder)) {
		p := c.parse(name)
		if p.file == nil {
			c.isWhole = false
			continue
		}
		maps.Copy(c.defines, p.file.defines)
		c.defines[path.Join(r.name, TemplatesFolder, strings.TrimPrefix(name, folder))] = p.file.definition
	}
}

func (c *Chart) filesIn(folder string) (names []string) {
	// The walk goes on past what it cannot list, and so has no error.
	_ = fs.WalkDir(c.FS, folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return names
}

func (c *Chart) parse(name string) parsed {
	p, done := c.parsed[name]
	if done {
		return p
	}
	if text := c.Read(name); text != nil {
		p.file, p.err = parseFile(text)
	}
	c.parsed[name] = p
	return p
}

// Render returns what a file below a templates folder produces, once for each use of its chart.
func (c *Chart) Render(name string) []Result {
	p := c.parse(name)
	if p.err != nil {
		return []Result{{Result: render.Result{Err: p.err}}}
	}
	if base := path.Base(name); p.file == nil || strings.HasPrefix(base, "_") || base == "NOTES.txt" {
		return nil
	}
	folder := path.Dir(name)
	for c.releases[folder] == nil && folder != "." {
		folder = path.Dir(folder)
	}
	var results []Result
	for _, r := range c.releases[folder] {
		result := p.file.each(c, c.defines, func(e *evaluator) *value { return e.builtins(r, name) })
		result.AsGiven = result.AsGiven && !r.off
		results = append(results, result)
	}
	return results
}

// builtins returns the dot of a chart's template.
func (e *evaluator) builtins(r *release, name string) *value {
	top := e.dict()
	values := e.unknown(r.scope)
	if !e.chart.valuesLost {
		values = fromNode(cmp.Or(r.values, source.New(source.Map, "", e.at)), r.scope)
	}
	e.put(top, "Values", values)
	for _, unknown := range [...]string{"Release", "Capabilities", "Subcharts"} {
		e.put(top, unknown, e.unknown("."+unknown))
	}
	e.put(top, "Files", &value{kind: files, output: render.Value(r.folder, e.at), at: e.at})

	template := e.dict()
	e.put(template, "Name", e.textAt(path.Join(r.name, strings.TrimPrefix(name, r.folder+"/")), e.at))
	e.put(template, "BasePath", e.textAt(path.Join(r.name, TemplatesFolder), e.at))
	e.put(top, "Template", template)

	chart := e.dict()
	for _, key := range [...]string{"Name", "Version", "AppVersion", "Description", "Type", "KubeVersion", "Home"} {
		written := r.metadata.Get(strings.ToLower(key[:1]) + key[1:])
		if written.IsSet() {
			e.put(chart, key, e.textAt(written.Value, written.Span()))
		} else {
			e.put(chart, key, e.text(nil))
		}
	}
	e.put(chart, "Annotations", fromNode(r.metadata.Get("annotations"), ""))
	e.put(top, "Chart", chart)
	return top
}

func overlaid(base, over map[string]definition) map[string]definition {
	all := maps.Clone(base)
	maps.Copy(all, over)
	return all
}
