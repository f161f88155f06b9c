package systemd

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Presence is what is known of a path on the node.
type Presence uint8

// The degrees of presence.
const (
	// Absent is surely not there.
	Absent Presence = iota
	// Unsure is not delivered, but may be there or be written at boot.
	Unsure
	// Opaque is there, with contents that cannot be known.
	Opaque
	// Present is there, and its text is known.
	Present
)

// Files is the file system of a node.
type Files interface {
	// Open returns the text at an absolute path, which is nil unless the file is
	// Present. A link to /dev/null is an empty text.
	Open(path string) (*source.Text, Presence)
	// List returns the sorted names of what is known to be in a folder.
	List(folder string) []string
	// HasFoldersIn reports whether List may have anything for a folder that is directly in this one.
	HasFoldersIn(folder string) bool
}

// Folders returns the folders that hold units, from the highest priority down.
func Folders() []string {
	return []string{
		"/etc/systemd/system.control", "/etc/systemd/system", "/run/systemd/system",
		"/usr/local/lib/systemd/system", "/usr/lib/systemd/system",
	}
}

// File is a unit file or a drop-in.
type File struct {
	Path string
	// Text is nil if the contents cannot be known.
	Text *source.Text
	// readBy are the builds that look in the file's folder.
	readBy Builds
	// made holds the lines of a file that a generator wrote.
	made *[]MadeLine
}

// Sources are the files that a unit is made from.
type Sources struct {
	Name Name
	// Manager is nil for a unit of the system.
	Manager *Manager
	// Main is the unit's own file or its template's. Its Path is empty if there is none.
	Main File
	// DropIns are in order of file name, and of priority among equal names.
	DropIns []File
}

// Locate finds the files of a unit of the system.
func Locate(name Name, files Files) Sources { return (*Manager)(nil).Locate(name, files) }

// Locate finds the files of one of the manager's units.
func (m *Manager) Locate(name Name, files Files) Sources {
	roots := m.Folders()
	found := Sources{Name: name, Manager: m, Main: locateMain(name, roots, files)}
	if template := name.Template(); found.Main.Path == "" && template != "" {
		found.Main = locateMain(template, roots, files)
	}
	if !slices.ContainsFunc(roots, files.HasFoldersIn) {
		return found
	}
	own := dropInFolders(name)
	for _, group := range [][]dropInFolder{own, {{name.Type() + ".d", typeDropIns}}} {
		for _, root := range roots {
			for _, folder := range group {
				found.addDropIns(root+"/"+folder.name, folder.readBy, files)
			}
		}
	}
	slices.SortStableFunc(found.DropIns, func(a, b File) int { return strings.Compare(a.name(), b.name()) })
	return found
}

func (f File) name() string { return f.Path[strings.LastIndexByte(f.Path, '/')+1:] }

func locateMain(name Name, roots []string, files Files) File {
	for _, root := range roots {
		path := root + "/" + string(name)
		if text, presence := files.Open(path); presence >= Opaque {
			return File{Path: path, Text: text, readBy: every}
		}
	}
	return File{}
}

type dropInFolder struct {
	name   string
	readBy Builds
}

// dropInFolders returns the folders named after the unit, the most specific first.
func dropInFolders(name Name) []dropInFolder {
	folders := []dropInFolder{{string(name) + ".d", every}}
	if template := name.Template(); template != "" {
		folders = append(folders, dropInFolder{string(template) + ".d", every})
	}
	prefix := name.Prefix()
	for dash := min(len(prefix)-2, MaxName); dash > 0; dash-- {
		if prefix[dash] == '-' {
			folders = append(folders, dropInFolder{prefix[:dash+1] + "." + name.Type() + ".d", prefixDropIns})
		}
	}
	return folders
}

func (s *Sources) addDropIns(folder string, readBy Builds, files Files) {
	for _, name := range files.List(folder) {
		if strings.HasSuffix(name, ".conf") && name[0] != '.' {
			path := folder + "/" + name
			if text, presence := files.Open(path); presence >= Opaque {
				s.DropIns = append(s.DropIns, File{Path: path, Text: text, readBy: readBy})
			}
		}
	}
}

// Equal reports whether both are the very same texts at the same paths.
func (s Sources) Equal(other Sources) bool {
	return s.Name == other.Name && s.Manager == other.Manager && s.Main == other.Main && slices.Equal(s.DropIns, other.DropIns)
}
