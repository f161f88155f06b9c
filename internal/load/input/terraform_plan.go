package input

import (
	_ "embed"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/load/terraform"
	"github.com/bootvet/bootvet/internal/text/source"
)

//go:embed terraform.tsv
var terraformTable string

var terraformLists = table.Lists{Table: terraformTable}

// module is what the walk has found of a Terraform module.
type module struct {
	folder string
	// files are all its .tf files, and asked those among them that are to be checked.
	files, asked []string
	// templates are the files that its calls render and that are to be checked, by their place in the repository.
	templates map[string]member
	// top is the top of the repository, and below the module's folder in it.
	top, below string
}

func isTerraform(name string) bool {
	return terraformLists.Get("extensions").Has(strings.ToLower(path.Ext(name)))
}

// mostAboveTemplate is how far above the paths a module is looked for that renders what is in them.
const mostAboveTemplate = 2

// groupModules makes one member of each module, and takes the templates that it renders out of the groups of their folders.
func (w *walker) groupModules() {
	modules := w.modules()
	if len(modules) == 0 {
		return
	}
	here, _ := filepath.Abs(".")
	absolute := func(name string) string {
		if filepath.IsAbs(name) {
			return filepath.Clean(name)
		}
		return filepath.Join(here, name)
	}
	members := map[string]member{}
	for _, g := range w.groups {
		for _, m := range g.members {
			if !g.install {
				members[absolute(m.name)] = m
			}
		}
	}
	taken := map[string]bool{}
	for _, m := range modules {
		above := (&loader{Options: Options{FS: w.fsys}, given: w.given}).foldersAbove(m.folder)
		m.top = above[len(above)-1]
		below, _ := filepath.Rel(absolute(m.top), absolute(m.folder))
		m.below = filepath.ToSlash(below)
		opened := m.open(w.from(m.folder))
		for _, d := range opened.Documents(opened.mentioning("calls")) {
			if !d.IsFile {
				continue
			}
			name := d.Template.Text.File
			template, walked := members[absolute(name)]
			if !walked {
				template = member{name: name}
			}
			if walked || slices.Contains(m.asked, d.In.File) && w.leftOut(name) == "" {
				m.templates[opened.places[d.Template.Text]] = template
				taken[template.name] = true
				w.build.addTemplate(template.name)
			}
		}
		for _, name := range m.asked {
			taken[name] = true
		}
	}
	for _, g := range w.groups {
		g.members = slices.DeleteFunc(g.members, func(m member) bool { return taken[m.name] && !g.install })
	}
	for _, m := range modules {
		if len(m.asked)+len(m.templates) > 0 {
			g := w.folder(m.folder)
			g.members = append(g.members, member{name: m.files[0], module: m})
		}
	}
}

// modules returns those that have a file among the paths, and those just above the paths.
func (w *walker) modules() []*module {
	asked := map[string][]string{}
	for _, g := range w.groups {
		for _, m := range g.members {
			if isTerraform(m.name) {
				asked[path.Dir(m.name)] = append(asked[path.Dir(m.name)], m.name)
			}
		}
	}
	for folder := range w.given {
		near, _ := upToTop(w.fsys, folder, mostAboveTemplate)
		for _, folder := range near {
			if _, known := asked[folder]; !known {
				asked[folder] = nil
			}
		}
	}
	var modules []*module
	for _, folder := range slices.Sorted(maps.Keys(asked)) {
		m := &module{folder: folder, asked: asked[folder], files: slices.Clone(asked[folder]), templates: map[string]member{}}
		entries, _ := fs.ReadDir(w.fsys, folder)
		for _, entry := range entries {
			isAsked := func(name string) bool { return path.Base(name) == entry.Name() }
			if isTerraform(entry.Name()) && !entry.IsDir() && !slices.ContainsFunc(m.asked, isAsked) {
				m.files = append(m.files, path.Join(folder, entry.Name()))
			}
		}
		if len(m.files) > 0 {
			modules = append(modules, m)
		}
	}
	return modules
}

// openModule is a module with the texts of one reading.
type openModule struct {
	*terraform.Module
	files []*source.Text
	// places has the name in the repository of each file that a call has read.
	places map[*source.Text]string
}

func (m *module) open(fsys fs.FS) openModule {
	opened := openModule{places: map[*source.Text]string{}}
	for _, name := range m.files {
		if text, err := readRegular(fsys, name); err == nil {
			opened.files = append(opened.files, text)
		}
	}
	repository := confined{fsys, m.top}
	read := func(place string) *source.Text {
		text, err := readRegular(repository, place)
		if err != nil {
			return nil
		}
		relative, _ := filepath.Rel(m.below, place)
		text.File = path.Join(m.folder, filepath.ToSlash(relative))
		if template, found := m.templates[place]; found {
			text.File = template.name
		}
		opened.places[text] = place
		return text
	}
	opened.Module = terraform.NewModule(terraform.Folder{FS: repository, Path: m.below, Read: read}, opened.files)
	return opened
}

// mentioning returns the files that have a word of one of some lists. No other need be parsed.
func (m openModule) mentioning(names ...string) []*source.Text {
	return slices.DeleteFunc(slices.Clone(m.files), func(text *source.Text) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return mentions(text.Data, name) })
	})
}

func mentions(data, list string) bool {
	for word := range terraformLists.Get(list).All() {
		if strings.Contains(data, word) {
			return true
		}
	}
	return false
}
