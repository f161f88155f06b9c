package input

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/jinja"
	"github.com/bootvet/bootvet/internal/text/source"
)

// ansiblePlace is what the surroundings of a folder of templates say of how they are rendered.
type ansiblePlace struct {
	folder    string
	isAnsible bool
	// tasks has the text of the tasks and playbooks nearby that render some template.
	tasks []string
}

// roleOf returns the Ansible role in whose templates folder a file lies, if any.
func (l *loader) roleOf(name string) string {
	at := strings.LastIndex("/"+name, "/templates/")
	if at < 0 {
		return ""
	}
	role := path.Clean(name[:at])
	if l.exists(role, "Chart.yaml") || path.Base(path.Dir(role)) != "roles" && !l.exists(role, "tasks") {
		return ""
	}
	return role
}

func (l *loader) exists(folder, name string) bool {
	_, err := fs.Stat(l.FS, path.Join(folder, name))
	return err == nil
}

func (l *loader) ansiblePlaceOf(name string) *ansiblePlace {
	folder, role := path.Dir(name), l.roleOf(name)
	if l.jinja.places[folder] != nil {
		return l.jinja.places[folder]
	}
	place := &ansiblePlace{folder: folder, isAnsible: role != ""}
	above := l.foldersAbove(folder)
	// A sign further up says little: one repository may have both playbooks and scripts that render.
	if at := strings.LastIndex("/"+name, "/templates/"); at >= 0 {
		for sign := range lists.Get("ansible.signs").All() {
			place.isAnsible = place.isAnsible || l.exists(path.Clean(name[:at]), sign)
		}
	}
	near := slices.Clone(above[:min(2, len(above))])
	if role != "" {
		near = []string{role}
	}
	for _, folder := range near {
		place.tasks = slices.Concat(place.tasks, l.templateTasks(folder), l.templateTasks(path.Join(folder, "tasks")))
	}
	if l.jinja.places == nil {
		l.jinja.places = map[string]*ansiblePlace{}
	}
	l.jinja.places[folder] = place
	return place
}

// templateTasks returns the YAML files of a folder that call Ansible's template module.
func (l *loader) templateTasks(folder string) (tasks []string) {
	entries, _ := fs.ReadDir(l.FS, folder)
	for _, entry := range entries {
		if claimOf(entry.Name()) != claimsYAML || !entry.Type().IsRegular() {
			continue
		}
		text, _ := ReadText(l.FS, path.Join(folder, entry.Name()))
		if text != nil && strings.Contains(text.Data, "template:") && strings.Contains(text.Data, "dest") {
			tasks = append(tasks, text.Data)
		}
	}
	return tasks
}

func (p *ansiblePlace) hasTaskWith(words ...string) bool {
	return slices.ContainsFunc(p.tasks, func(task string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(task, word) })
	})
}

func (p *ansiblePlace) setsDelimiters(name string) bool {
	return p.hasTaskWith("_start_string:", path.Base(name))
}

// whitespace returns the settings that a template may be rendered with, likeliest first.
// Ansible's come first only where they are sure to apply.
func (p *ansiblePlace) whitespace(name string, text *source.Text) []jinja.Whitespace {
	isOverridden := p.hasTaskWith("trim_blocks") || p.hasTaskWith("lstrip_blocks")
	isAnsibles := p.isAnsible || p.hasTaskWith(path.Base(name))
	switch {
	case isAnsibles && !isOverridden:
		return []jinja.Whitespace{jinja.Ansible}
	case strings.Contains(text.Data, "{%-") || strings.Contains(text.Data, "-%}"):
		// The marks are mostly for want of trim_blocks.
		return []jinja.Whitespace{jinja.Plain, jinja.Lenient, jinja.Tidy, jinja.Ansible}
	}
	return []jinja.Whitespace{jinja.Lenient, jinja.Plain, jinja.Tidy, jinja.Ansible}
}
