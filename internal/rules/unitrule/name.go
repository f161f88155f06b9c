package unitrule

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

var badName = &rule.Rule{
	ID:       "unit/bad-name",
	Severity: fault.Error,
	Summary:  "A unit's file has a name that systemd will not load",
	Explanation: `A unit's name is at most 255 letters, digits and :-_.\ and ends in its type, such as
.service. Only services, sockets, targets, timers and paths can have an @. A slice's name
has no dash at an end or two in a row, and a scope cannot come from a file. Ignition writes
a name with a slash into a folder, where systemd does not look.`,
	Bad: `
-- /etc/systemd/system/my app.service --
[Service]
ExecStart=/usr/bin/sleep infinity
-- /etc/systemd/system/app.servce --
[Service]
ExecStart=/usr/bin/sleep infinity`,
	Good: `
-- /etc/systemd/system/app.service --
[Service]
ExecStart=/usr/bin/sleep infinity`,
	Check: func(pass *rule.Pass) {
		for _, file := range pass.Files() {
			if file.On.KeepsNames() && slices.Contains(systemd.Folders(), path.Dir(file.Path)) {
				pass.Report(unloadable(file))
			}
		}
		for _, c := range pass.Cluster.Configs.All {
			for _, unit := range c.Tree.Get("systemd", "units").List() {
				pass.Report(nameWithSlash(unit))
			}
		}
		forProblems(describeName, systemd.BadName, systemd.NotFromFile)(pass)
	},
}

// nameWithSlash describes a unit of a config that Ignition writes into a folder below the units.
func nameWithSlash(unit *source.Node) fault.Fault {
	name := unit.Get("name")
	folder := path.Dir(path.Join("/", name.Str()))
	// Such a name is a way to write into a folder that systemd does read.
	isRead := slices.Contains([]string{".d", ".wants", ".requires", ".upholds"}, path.Ext(folder))
	if folder == "/" || isRead || strings.Contains(name.Str(), "..") || template.Holds(name.Str()) {
		return fault.Fault{}
	}
	f := fault.Fault{
		Outcome: fault.Fails,
		At:      name.Span(),
		Message: say.Quote(name.Value) + " is not a valid unit name, since it has a slash",
		Effect:  "it is written to a folder that systemd does not read, and never starts",
		Hint:    "write " + say.Quote(path.Base(name.Value)),
	}
	if !unit.Get("enabled").IsTrue() {
		// Nothing may depend on it.
		f.Doubt = fault.Unsure
	}
	if slices.Contains([]string{".mount", ".automount", ".swap"}, path.Ext(name.Value)) {
		f.Hint = "name it as systemd-escape --path names its path, with a dash for each slash"
	}
	return f
}

// unloadable describes a file that reads as a unit and lies among the units, but has no unit's name.
func unloadable(file rule.Delivered) fault.Fault {
	name := systemd.Name(path.Base(file.Path))
	data := file.Text.Data
	if name.Valid() || strings.HasPrefix(data, "#!") || name[0] == '.' && name.Stem() != "" {
		return fault.Fault{}
	}
	isUnit := slices.ContainsFunc(append(systemd.Types(), "unit"), func(kind string) bool {
		return systemd.HasSection(file.Text, strings.ToUpper(kind[:1])+kind[1:])
	})
	// A further suffix, as in app.service.in, puts a unit aside on purpose. A stray .conf is a drop-in that is never read.
	if !isUnit || name.Type() == "" && (systemd.Name(name.Stem()).Valid() || strings.HasSuffix(string(name), ".conf")) {
		return fault.Fault{}
	}
	f := fault.Fault{
		Outcome: fault.Fails,
		At:      file.At,
		Message: say.Quote(string(name)) + " is not a valid unit name",
		Effect:  "systemd never loads the file",
		Hint:    fmt.Sprintf(`use at most %d letters, digits and :-_.\ in the name`, systemd.MaxName),
	}
	if name.Type() == "" {
		suffix, _ := spelling.Nearest(strings.TrimPrefix(path.Ext(string(name)), "."), slices.Values(systemd.Types()))
		f.Hint = "end the name in the suffix of its unit type, such as ." + cmp.Or(suffix, "service")
	}
	return f
}

func describeName(p problem) fault.Fault {
	f := fault.Fault{
		At:      p.nameAt(),
		Message: say.Quote(p.fileName()) + " is not a valid name for a ." + p.unit.Name.Type() + " unit",
		Hint:    "remove the @: this type has no templates",
	}
	if p.Kind == systemd.NotFromFile {
		f.Message = say.Quote(p.Value) + " is a scope, which cannot be defined in a file"
		f.Hint = "write a service or a slice"
	} else if !strings.Contains(p.Value, "@") {
		f.Hint = "put single dashes only between the names of the slice and its parents"
	}
	return f
}

// nameAt returns where the unit is named.
func (p problem) nameAt() source.Span {
	if len(p.unit.Files) > 0 {
		if entry := p.unit.Node.Entry(p.unit.Files[0].Path); entry != nil {
			return entry.At
		}
	}
	return p.At
}

var nameMismatch = &rule.Rule{
	ID:       "unit/name-mismatch",
	Severity: fault.Error,
	Summary:  "A mount, automount or swap unit is not named after its path",
	Explanation: `The name must be the path as "systemd-escape --path" gives it: slashes become dashes, and a
dash in the path becomes \x2d. systemd refuses a unit with any other name.`,
	Bad: `
-- var-lib-my-data.mount --
[Mount]
What=/dev/disk/by-label/data
Where=/var/lib/my-data`,
	Good: `
-- var-lib-my\x2ddata.mount --
[Mount]
What=/dev/disk/by-label/data
Where=/var/lib/my-data`,
	Check: forProblems(func(p problem) fault.Fault {
		f := fault.Fault{
			At:      p.At,
			Message: "the unit name " + say.Quote(p.fileName()) + " is not an escaped path",
			Hint:    "name the unit " + p.Value,
		}
		// A name that starts as the path does is meant to be the node's own.
		top, _, _ := strings.Cut(systemd.Name(p.Value).Stem(), "-")
		if !p.unit.Node.KeepsNames() && !strings.HasPrefix(p.fileName(), top+"-") {
			f.Doubt = fault.Unsure
		}
		if p.Line != nil {
			if template.Within(p.Line.Value.Span()) != template.None && !p.unit.Node.Complete {
				return fault.Fault{}
			}
			f.Message = p.setting() + " does not match the unit name " + say.Quote(p.fileName())
		}
		return f
	}, systemd.NameMismatch),
}
