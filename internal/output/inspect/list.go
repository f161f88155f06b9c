// Package inspect shows what is inside a config: as a listing, as one file, or as a tree on disk.
package inspect

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/bootvet/bootvet/ignition"
	"github.com/bootvet/bootvet/internal/output/report"
)

// List writes a table of each install's hosts, and a tree of what each node gets, and which config brought it.
func List(out io.Writer, contents *ignition.Contents) error {
	var page strings.Builder
	for _, install := range contents.Installs {
		if page.Len() > 0 {
			page.WriteString("\n")
		}
		writeInstall(&page, install)
	}
	for _, n := range contents.Nodes {
		if page.Len() > 0 {
			page.WriteString("\n")
		}
		if n.Pool {
			page.WriteString("pool ")
		}
		page.WriteString(report.InertLine(n.Name) + "\n")
		l := listing{node: n.Name}
		l.files(n.Files)
		l.units(n.Units)
		l.users(n.Users)
		l.settings("kernel arguments", n.KernelArguments)
		l.settings("disks", n.Disks)
		l.settings("merges, not read", n.Remote)
		l.certificates(n)
		l.write(&page)
	}
	_, err := io.WriteString(out, page.String())
	return err
}

type listing struct {
	node     string
	sections []*section
}

type section struct {
	title string
	rows  []string
}

// add puts a row of cells under a title, with its origin unless that is the node's own file.
func (l *listing) add(title string, origin ignition.Origin, cells ...string) {
	if len(l.sections) == 0 || l.sections[len(l.sections)-1].title != title {
		l.sections = append(l.sections, &section{title: title})
	}
	if origin.Config != l.node {
		cells = append(cells, strings.TrimPrefix(origin.Config, "MachineConfig "))
	}
	last := l.sections[len(l.sections)-1]
	last.rows = append(last.rows, tableRow(cells...))
}

func (l *listing) write(page *strings.Builder) {
	for i, s := range l.sections {
		branch, trunk := "├── ", "│   "
		if i == len(l.sections)-1 {
			branch, trunk = "└── ", "    "
		}
		page.WriteString(branch + s.title + "\n")
		writeTable(page, trunk, s.rows)
	}
}

// tableRow joins cells, none of which can then end a cell or a line.
func tableRow(cells ...string) string {
	for i := range cells {
		cells[i] = report.Inert(cells[i])
	}
	return strings.Join(cells, "\t")
}

func writeTable(page *strings.Builder, indent string, rows []string) {
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	// A strings.Builder does not fail.
	_, _ = io.WriteString(columns, strings.Join(rows, "\n")+"\n")
	_ = columns.Flush()
	for row := range strings.Lines(table.String()) {
		page.WriteString(report.InertLine(strings.TrimRight(indent+row, " \n")) + "\n")
	}
}

func (l *listing) files(files []ignition.File) {
	files = slices.Clone(files)
	slices.SortStableFunc(files, func(a, b ignition.File) int { return strings.Compare(path.Dir(a.Path), path.Dir(b.Path)) })
	folder := ""
	for _, f := range files {
		if parent := path.Dir(f.Path); parent != folder {
			folder = parent
			l.add("files", ignition.Origin{}, strings.TrimSuffix(folder, "/")+"/", "", "", "")
		}
		name, size := "  "+path.Base(f.Path), fmt.Sprintf("%d B", f.Size)
		switch {
		case f.Type == ignition.Directory:
			name, size = name+"/", ""
		case f.Type != ignition.Regular:
			name, size = name+" -> "+f.Target, ""
		case f.Unknown:
			size = "not known"
		case f.Appended:
			size = "+" + size
		}
		l.add("files", f.Origin, name, fmt.Sprintf("%04o", f.Mode), f.User+":"+f.Group, size)
	}
}

func (l *listing) units(units []ignition.Unit) {
	for _, u := range units {
		start := "nothing starts it"
		switch {
		case u.Path == "" && u.State == "":
			start = "as the OS has it"
		case u.Starts:
			start = "starts"
		}
		dropIns := ""
		if len(u.DropIns) > 0 {
			dropIns = fmt.Sprintf("drop-ins: %d", len(u.DropIns))
		}
		title := "units"
		switch u.User {
		case "":
		case "*":
			title = "units of every user"
		default:
			title = "units of user " + report.Inert(u.User)
		}
		l.add(title, u.Origin, u.Name, cmp.Or(u.State, "-"), start, dropIns)
	}
}

func (l *listing) users(users []ignition.User) {
	for _, u := range users {
		facts := []string{fmt.Sprintf("SSH keys: %d", u.SSHKeys)}
		if u.HasPassword {
			facts = append(facts, "has a password")
		}
		if len(u.Groups) > 0 {
			facts = append(facts, "in "+strings.Join(u.Groups, " "))
		}
		l.add("users", u.Origin, u.Name, strings.Join(facts, ", "))
	}
}

func (l *listing) settings(title string, settings []ignition.Setting) {
	for _, s := range settings {
		l.add(title, s.Origin, s.Value)
	}
}

// certificates gives one row to a file, with the first of its certificates to expire.
func (l *listing) certificates(n ignition.Node) {
	add := func(where string, origin ignition.Origin, all []ignition.Certificate) {
		if len(all) == 0 {
			return
		}
		first := slices.MinFunc(all, func(a, b ignition.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
		if len(all) > 1 {
			first.Subject += fmt.Sprintf(" (and %d more)", len(all)-1)
		}
		l.add("certificates", origin, where, "until "+first.NotAfter.UTC().Format(time.RFC3339), first.Subject)
	}
	add("trusted by Ignition", ignition.Origin{}, n.Authorities)
	for _, f := range n.Files {
		add(f.Path, f.Origin, f.Certificates)
	}
}
