package node

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// several stands for more than one script or unit.
const several = "*"

// mentions are the words in a node's scripts, commands and settings. Whatever
// they name may be made, started or changed at boot.
type mentions struct {
	// by holds the path of the file, or the name of the unit, that has the word.
	by map[string]string
	// run holds the entries that a unit runs.
	run map[*config.Entry]bool
	// unseen is set if something that cannot be read runs, or adds to the OS.
	unseen bool
}

func (n *Node) mentioned() *mentions {
	if n.mentions != nil {
		return n.mentions
	}
	m := &mentions{by: map[string]string{}, run: map[*config.Entry]bool{}, unseen: n.layersImage()}
	n.mentions = m
	for _, entry := range n.Config.Entries {
		switch {
		case extendsOS(entry.Path):
			m.unseen = true
		case entry.Kind != config.File || n.unitOf(entry) != "" && entry.Mode&0o111 == 0:
		case entry.IsText() && mayAct(entry):
			m.add(entry.Text.Data, entry.Path)
		case entry.Text == nil && strings.HasSuffix(entry.Path, ".sh"):
			m.unseen = true
		}
	}
	for _, u := range n.Units() {
		m.unseen = m.unseen || u.Main.Path != "" && u.Main.Text == nil
		for _, command := range u.Newest().Commands {
			m.addCommand(n, command, string(u.Name))
		}
	}
	return m
}

// extendsOS reports whether a path is that of a system extension or a generator.
func extendsOS(name string) bool {
	return strings.Contains(name, "/extensions/") || strings.Contains(name, "/system-generators/") || strings.HasSuffix(name, "/enabled-sysext.conf")
}

// layersImage reports whether a MachineConfig adds packages to the OS, or replaces it.
func (n *Node) layersImage() bool {
	objects := []*input.Object{n.MachineConfig}
	if n.Pool != nil {
		objects = n.Pool.MachineConfigs
	}
	return slices.ContainsFunc(objects, func(o *input.Object) bool {
		return o != nil && (len(o.Root.Get("spec", "extensions").List()) > 0 ||
			o.Root.Get("spec", "osImageURL").Str() != "" && o.Annotation(input.GeneratedBy) == nil)
	})
}

// mayAct reports whether a file is a script, or settings that may make or start things.
func mayAct(entry *config.Entry) bool {
	switch path.Ext(entry.Path) {
	case ".crt", ".pem", ".key":
		return false
	case ".sh":
		return true
	}
	return entry.Mode&0o111 != 0 || strings.HasPrefix(entry.Text.Data, "#!") || strings.HasPrefix(entry.Path, "/etc/")
}

func (m *mentions) addCommand(n *Node, command *systemd.Command, unit string) {
	script := Script(command)
	for _, program := range [...]source.Word{command.Path, script} {
		if entry := n.Reached(program.Value); entry != nil {
			m.run[entry] = true
			m.unseen = m.unseen || entry.Kind == config.File && !entry.IsText()
		}
	}
	m.note(toolPrefix+path.Base(command.Path.Value), unit)
	for _, arg := range command.Argv[min(1, len(command.Argv)):] {
		if arg.Value != script.Value {
			m.add(arg.Value, unit)
		}
	}
}

// toolPrefix marks a program that a unit runs, which says nothing of who makes it.
const toolPrefix = "run "

// Script returns the file that a command hands to an interpreter, if it is plain that it does.
func Script(command *systemd.Command) source.Word {
	switch path.Base(command.Path.Value) {
	case "sh", "bash", "python", "python3", "perl":
		for _, arg := range command.Argv[min(1, len(command.Argv)):] {
			if path.IsAbs(arg.Value) && !arg.Unknown && !strings.ContainsFunc(arg.Value, endsWord) {
				return arg
			}
			if !strings.HasPrefix(arg.Value, "-") || strings.ContainsAny(arg.Value, "cm") {
				break
			}
		}
	}
	return source.Word{}
}

func endsWord(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '-' || r > '9') && r != '_' && r != '@'
}

// add notes each word of a text, and the last part of each path, which a script may join to a variable.
func (m *mentions) add(text, by string) {
	m.unseen = m.unseen || runsDownload(text)
	for word := range strings.FieldsFuncSeq(text, endsWord) {
		if len(word) > 1 {
			word = strings.TrimSuffix(word, "/")
		}
		m.note(word, by)
		if slash := strings.LastIndexByte(word, '/'); slash >= 0 {
			m.note(word[slash+1:], by)
		}
	}
}

// runsDownload reports whether a script pipes a download into a shell.
func runsDownload(text string) bool {
	if !strings.Contains(text, "curl") && !strings.Contains(text, "wget") {
		return false
	}
	for line := range strings.Lines(text) {
		download, rest, piped := strings.Cut(line, "|")
		if piped && (strings.Contains(download, "curl") || strings.Contains(download, "wget")) &&
			slices.ContainsFunc(strings.FieldsFunc(rest, endsWord), func(word string) bool { return path.Base(word) == "sh" || path.Base(word) == "bash" }) {
			return true
		}
	}
	return false
}

func (m *mentions) note(word, by string) {
	switch m.by[word] {
	case "":
		m.by[word] = by
	case by, several:
	default:
		m.by[word] = several
	}
}

// IsNamed reports whether a script, a command or a file of settings has the word, or runs a program of that name.
func (n *Node) IsNamed(word string) bool {
	return n.mentioned().by[word] != "" || n.mentioned().by[toolPrefix+word] != ""
}

func (n *Node) namesAny(words ...string) bool { return slices.ContainsFunc(words, n.IsNamed) }

// IsNamedByOthers reports whether any script or command but the entry itself names its path.
func (n *Node) IsNamedByOthers(entry *config.Entry) bool {
	by := n.mentioned().by[entry.Path]
	return by != "" && by != entry.Path
}

// IsRun reports whether a unit runs the entry.
func (n *Node) IsRun(entry *config.Entry) bool { return n.mentioned().run[entry] }

// Writers returns the scripts and units that name a path, its last part or one of its
// folders, and so may write it at boot. One of them may be "*", for several.
func (n *Node) Writers(name string) []string {
	var writers []string
	add := func(word string) {
		if by := n.mentioned().by[word]; by != "" && !slices.Contains(writers, by) {
			writers = append(writers, by)
		}
	}
	add(path.Base(name))
	for _, spelling := range [...]string{name, n.Landing(n.LikelyOS(), name), strings.TrimPrefix(name, "/var")} {
		for ; len(spelling) > 1; spelling = path.Dir(spelling) {
			add(spelling)
		}
	}
	return writers
}

// Installs reports whether software may be added to the node in a way that cannot be followed.
func (n *Node) Installs() bool {
	return n.mentioned().unseen ||
		n.namesAny("rpm-ostree", "dnf", "yum", "rpm", "bootc", "systemd-sysext", "tar", "unzip", "ansible-pull", "coreos-cloudinit")
}

// RunsContainers reports whether the node's own scripts or units start containers, which may write to the host.
func (n *Node) RunsContainers() bool { return n.namesAny("podman", "docker", "ctr", "Image") }

// MakesAccount reports whether a script or sysusers.d may create a user or group at boot.
func (n *Node) MakesAccount(name string) bool {
	return n.IsNamed(name) && (n.namesAny("useradd", "adduser", "groupadd", "systemd-sysusers") || len(n.Folder("/etc/sysusers.d")) > 0)
}

// ChangesMode reports whether a script, a command or tmpfiles.d may change a path's mode at boot.
func (n *Node) ChangesMode(name string) bool {
	return (n.IsNamed("chmod") || len(n.Folder("/etc/tmpfiles.d")) > 0) && len(n.Writers(name)) > 0
}

// ChangesOwners reports whether a script, a command or tmpfiles.d may change owners at boot.
func (n *Node) ChangesOwners(folder string) bool {
	return n.IsNamed("chown") && len(n.Writers(folder)) > 0 || strings.Contains(n.mentioned().by[folder], "tmpfiles.d")
}
