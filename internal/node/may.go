package node

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/shell"
)

// IsNamed reports whether a script, a command or a file of settings has the word, or runs a program of that name.
func (n *Node) IsNamed(word string) bool {
	return n.Effects().May(shell.Names, word) || !path.IsAbs(word) && n.Effects().May(shell.Runs, word)
}

// NamesAny reports whether IsNamed holds for one of the words.
func (n *Node) NamesAny(words table.Words) bool {
	for word := range words.All() {
		if n.IsNamed(word) {
			return true
		}
	}
	return false
}

// IsNamedByOthers reports whether any script or command but the entry itself names its path.
func (n *Node) IsNamedByOthers(entry *config.Entry) bool {
	return n.Effects().OthersMay(shell.Names, entry.Path, entry.Path)
}

// IsRun reports whether a unit runs the entry.
func (n *Node) IsRun(entry *config.Entry) bool { return n.Effects().run[entry] }

// Writers yields the effects that name a path, its last part or one of its folders, and so may write it at boot.
func (n *Node) Writers(name string) iter.Seq[*Effect] {
	return func(yield func(*Effect) bool) {
		for _, word := range append(n.pathAndFolders(name), path.Base(name)) {
			for effect := range n.Effects().Matching(shell.Names, word) {
				if !yield(effect) {
					return
				}
			}
		}
	}
}

// MayWrite reports whether a path has any Writers.
func (n *Node) MayWrite(name string) bool {
	for range n.Writers(name) {
		return true
	}
	return false
}

// pathAndFolders returns a path and the folders that it is in, in each way that the OS's links let them be spelt.
func (n *Node) pathAndFolders(name string) (paths []string) {
	for _, spelling := range [...]string{name, n.Landing(n.LikelyOS(), name), strings.TrimPrefix(name, "/var")} {
		for ; len(spelling) > 1; spelling = path.Dir(spelling) {
			paths = append(paths, spelling)
		}
	}
	return paths
}

// mayChange reports whether a verb is done to a path or one of its folders, or to
// something unknown while the path is named.
func (n *Node) mayChange(verb shell.Verb, name string) bool {
	e := n.Effects()
	return slices.ContainsFunc(n.pathAndFolders(name), func(object string) bool { return e.May(verb, object) }) ||
		e.May(verb, Unknown) && n.MayWrite(name)
}

// mayDo reports whether a verb is done to a name, or to something unknown while the name is in use.
func (n *Node) mayDo(verb shell.Verb, name string) bool {
	return n.Effects().May(verb, name) || n.Effects().May(verb, Unknown) && n.IsNamed(name)
}

// ChangesMode reports whether a script, a command or tmpfiles.d may change a path's mode at boot.
func (n *Node) ChangesMode(name string) bool { return n.mayChange(shell.SetsMode, name) }

// ChangesOwners reports whether a script, a command or tmpfiles.d may change a folder's owner at boot.
// A node that names the folder and runs chown at all is taken to look after its owners.
func (n *Node) ChangesOwners(folder string) bool {
	return n.mayChange(shell.SetsOwner, folder) || n.Effects().May(shell.Runs, "chown") && n.MayWrite(folder)
}

// MakesAccount reports whether a script or sysusers.d may create a user or group at boot.
func (n *Node) MakesAccount(name string) bool { return n.mayDo(shell.MakesAccount, name) }

// Installs reports whether software may be added to the node in a way that cannot be followed.
func (n *Node) Installs() bool { return n.Effects().May(shell.Installs, Anything) }

// RunsContainers reports whether the node's own scripts or units start containers, which may write to the host.
func (n *Node) RunsContainers() bool { return n.Effects().May(shell.RunsContainer, Anything) }

// Unlocks reports whether something may make a read-only part of the OS writable.
func (n *Node) Unlocks() bool { return n.Effects().May(shell.Unlocks, Anything) }

// SetsForAllServices reports whether the node may put a variable in the environment that systemd gives to every service.
func (n *Node) SetsForAllServices(variable string) bool {
	e := n.Effects()
	return e.May(shell.SetsManagerVariable, variable) || e.May(shell.SetsManagerVariable, Unknown)
}

// ChangesImage reports whether programs may be added under /usr. To unpack an archive adds none there.
func (n *Node) ChangesImage() bool {
	for effect := range n.Effects().Matching(shell.Installs, Anything) {
		if !lists.Get("unpackers").Has(effect.Tool) {
			return true
		}
	}
	// Of one file or unit only the first effect is listed.
	return n.Installs() && (n.Unlocks() || n.NamesAny(lists.Get("image-changers")))
}
