package input

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/gitignore"
	"github.com/bootvet/bootvet/internal/text/source"
)

// This file decides what a walk leaves out because it is not the repository's own.

const (
	ignoredByGit   = "ignored by Git"
	borrowedFolder = "a folder of dependencies or test data"
	danglingLink   = "a symbolic link that leads nowhere"
)

// IsLeftOut reports whether the reason for skipping a path is that it is not the repository's own.
func IsLeftOut(reason string) bool { return reason == ignoredByGit || reason == borrowedFolder }

// gitFolder returns what Git ignores in a folder, or nil outside a work tree.
func gitFolder(fsys fs.FS, folder string) *gitignore.Folder {
	if _, isOS := fsys.(OS); isOS {
		// The work tree is the one that holds the folder itself, and not a link to it.
		for _, step := range [...]func(string) (string, error){filepath.Abs, filepath.EvalSymlinks} {
			if next, err := step(folder); err == nil {
				folder = next
			}
		}
	}
	return gitignore.At(fsys, filepath.ToSlash(folder))
}

// gitIn returns what Git ignores in a folder of the walk, given the same for the folder that holds it.
func (w *walker) gitIn(outer *gitignore.Folder, folder string, entries []fs.DirEntry) *gitignore.Folder {
	if !w.given[folder] {
		return outer.Enter(w.fsys, folder, func(name string) bool {
			return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
		})
	}
	// Whoever names a folder of which Git keeps nothing, such as a build's output, wants it checked.
	git := gitFolder(w.fsys, folder)
	isKept := func(e fs.DirEntry) bool {
		return !strings.HasPrefix(e.Name(), ".") && !git.Ignores(e.Name(), e.IsDir())
	}
	if !slices.ContainsFunc(entries, isKept) {
		return nil
	}
	return git
}

// foreignReason says why an entry of a folder is not the repository's own, if it is not.
func foreignReason(git *gitignore.Folder, entry fs.DirEntry) string {
	switch {
	case entry.IsDir() && lists.Get("borrowed.folders").Has(entry.Name()):
		return borrowedFolder
	case git.Ignores(entry.Name(), entry.IsDir()):
		return ignoredByGit
	}
	return ""
}

// isBuildOutput reports whether Git ignores a file that another pulls in. The next build writes it anew.
func (l *loader) isBuildOutput(name string) bool {
	return gitFolder(l.FS, path.Dir(name)).Ignores(path.Base(name), false)
}

// noteSkipped lists what the walk passed over. A dangling link with the name of a config is a gap.
func (c *Cluster) noteSkipped(skipped []Skipped) {
	for _, s := range skipped {
		if s.Reason == danglingLink && claimOf(outputName(s.File)) != claimsNothing {
			c.Gaps = append(c.Gaps, Gap{Cause: GapLink, File: s.File, Reason: s.Reason})
		} else {
			c.Skipped = append(c.Skipped, s)
		}
	}
}

// passOver lists a file that is not worth parsing, unless it is a generator of node config and so a gap.
func (l *loader) passOver(c *Cluster, m member, reason string) {
	if reason != notOurs || !isGenerator(m.name) || !l.noteGenerator(c, m.name) {
		c.skip(m.name, reason)
	}
}

// A file larger than largeFile is read only if its first largeHead bytes may be ours.
const (
	largeFile = 1 << 20
	largeHead = 64 << 10
)

var errNotOurs = errors.New(notOurs)

// readOwn reads a member, unless it is a large file whose start shows that it is another program's.
func (l *loader) readOwn(m member) (*source.Text, error) {
	if m.named || m.installPath != "" || claimOf(m.name) == claimsIgnition || hasButaneExtension(m.name) {
		return ReadText(l.FS, m.name)
	}
	text, err := readPart(l.FS, m.name, largeFile, true)
	if !errors.Is(err, errTooLarge) {
		return text, err
	}
	head, err := readText(l.FS, m.name, largeHead)
	switch {
	case err != nil:
		return nil, err
	case claimOf(m.name) != claimsNothing && !startsAsOurs(head):
		return nil, errNotOurs
	}
	text, err = ReadText(l.FS, m.name)
	if errors.Is(err, errTooLarge) && !looksMeantForNodes(head) && !looksLikeManifest(head) && !isLoose(m, head) {
		return nil, errNotOurs
	}
	return text, err
}
