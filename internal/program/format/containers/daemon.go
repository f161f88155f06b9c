package containers

import (
	_ "embed"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/systemd"
)

//go:embed daemons.tsv
var daemonsTable string

// daemon is a runtime, and a place from which it takes its settings.
type daemon struct {
	unit    systemd.Name
	program string
	// flags are the spellings of the flag that names another place than the usual one.
	flags table.Words
	usual string
}

var (
	containerdDaemon = daemon{"containerd.service", "containerd", "--config -config -c", "/etc/containerd/config.toml"}
	dockerd          = daemon{"docker.service", "dockerd", "--config-file", "/etc/docker/daemon.json"}
	crioFile         = daemon{"crio.service", "crio", "--config -c", "/etc/crio/crio.conf"}
	crioFolder       = daemon{"crio.service", "crio", "--config-dir -d", "/etc/crio/crio.conf.d"}
)

// argument is a word of a daemon's command line.
type argument struct {
	value string
	// isStock is set if the OS's own unit gives it, and varies if only some releases of that do.
	isStock, varies bool
}

// commandLine is what is known of the arguments of a daemon.
type commandLine struct {
	arguments []argument
	// open is set if there may be more.
	open bool
}

// commandOn returns the daemon's arguments on an OS: those of a delivered ExecStart, or else of the stock unit.
func (d daemon) commandOn(r *check.Reading, os target.OS) commandLine {
	unit := r.Node.Service(d.unit)
	switch {
	case unit != nil && len(unit.Exec("ExecStart")) > 0:
		return d.delivered(unit.Exec("ExecStart"))
	case unit != nil && unit.Masked:
		return commandLine{open: true}
	}
	var line commandLine
	for row := range table.Rows(daemonsTable) {
		if row.Get("unit") == string(d.unit) && row.Get("os") == string(os) {
			line.addStock(row, unit)
		}
	}
	// An extension or a package brings a unit of its own, and a script may rewrite the stock one.
	if len(line.arguments) > 0 && (r.Node.MayBring(d.program, r.Path) || d.mayBeRewritten(r)) {
		return commandLine{open: true}
	}
	return line
}

func (d daemon) mayBeRewritten(r *check.Reading) bool {
	unit := "/etc/systemd/system/" + string(d.unit)
	return r.Node.Names(unit) || r.Node.Names(unit+".d")
}

func (d daemon) delivered(commands []*systemd.Command) commandLine {
	var line commandLine
	started := false
	for _, word := range commands[len(commands)-1].Argv {
		switch {
		case word.Unknown:
			line.open = true
		case started:
			line.arguments = append(line.arguments, argument{value: word.Value})
		default:
			started = path.Base(word.Value) == d.program
		}
	}
	line.open = line.open || !started
	return line
}

// addStock adds the arguments of a row of daemons.tsv, with the variables that the drop-ins set. The unit may be nil.
func (line *commandLine) addStock(row table.Row, unit *systemd.Unit) {
	stockName, stockValue, _ := strings.Cut(row.Get("environment"), "=")
	isUnseen := func(file systemd.EnvFile) bool { return file.Text == nil }
	mayBeSet := unit != nil && slices.ContainsFunc(unit.EnvFiles, isUnseen)
	for _, word := range row.List("arguments") {
		variable := strings.Trim(word, "${}")
		given := argument{value: word, isStock: true, varies: row.Get("varies") != ""}
		if variable != word {
			given.value = ""
			if variable == stockName {
				given.value = stockValue
			}
			if unit != nil {
				if value, isSet := unit.Variables[variable]; isSet {
					given = argument{value: value.Value}
					mayBeSet = mayBeSet || value.Unknown
				}
			}
			if mayBeSet {
				line.open = true
				continue
			}
		}
		for part := range strings.FieldsSeq(given.value) {
			given.value = part
			line.arguments = append(line.arguments, given)
		}
	}
}

// place returns where the daemon looks for its settings, or "" if that cannot be known.
func (d daemon) place(line commandLine) string {
	if line.open {
		return ""
	}
	place := d.usual
	for i, given := range line.arguments {
		flag, value, hasValue := strings.Cut(given.value, "=")
		switch {
		case !d.flags.Has(flag):
		case hasValue:
			place = path.Clean(value)
		case i+1 < len(line.arguments):
			place = path.Clean(line.arguments[i+1].value)
		}
	}
	return place
}

// isPointedAt reports whether the configs tell the daemon to read the file.
func (d daemon) isPointedAt(r *check.Reading) bool {
	return r.Node.Service(d.unit) != nil && slices.ContainsFunc(r.Node.Target().OS, func(os target.OS) bool {
		return isAtOrBelow(r.Path, d.place(d.commandOn(r, os)))
	})
}

func isAtOrBelow(file, place string) bool {
	return place != "" && (file == place || strings.HasPrefix(file, place+"/"))
}

// checkIsRead records that a file in the usual place is never read, if the daemon is told to look elsewhere.
// What is wrong in such a file stops nothing yet, so it is to be called last.
func (d daemon) checkIsRead(r *check.Reading) {
	if !isAtOrBelow(r.Path, d.usual) {
		return
	}
	var elsewhere string
	reach := r.Node.Target().OnOS(func(os target.OS) bool {
		elsewhere = d.place(d.commandOn(r, os))
		return elsewhere != "" && !isAtOrBelow(r.Path, elsewhere)
	})
	if reach.Extent != target.Surely {
		return
	}
	flag, _, _ := strings.Cut(string(d.flags), " ")
	hint := "give " + flag + " " + d.usual + " in the unit's ExecStart, or move the settings to " + elsewhere
	if strings.HasPrefix(elsewhere, "/usr/share/containerd/") {
		hint = "add a drop-in for containerd.service with Environment=CONTAINERD_CONFIG=" + d.usual +
			"; the file then replaces " + elsewhere + ", so start from a copy of that"
	}
	if !r.NeverReadOn(reach, string(d.unit)+" tells "+r.Program+" to read "+elsewhere+" instead", hint) {
		return
	}
	r.DoubtAll()
}

// FormatNamedByUnit returns the name of the format of a file outside the usual places that a runtime is told to read, or "".
func FormatNamedByUnit(r *check.Reading) string {
	switch {
	case containerdDaemon.isPointedAt(r) || containerdImporter(r) != "":
		return "containerd"
	case dockerd.isPointedAt(r):
		return "docker-daemon"
	case crioFile.isPointedAt(r) || crioFolder.isPointedAt(r):
		return "crio"
	}
	return ""
}
