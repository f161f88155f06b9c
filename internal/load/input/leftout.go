package input

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/gitignore"
	"github.com/bootvet/bootvet/internal/load/kustomize"
	"github.com/bootvet/bootvet/internal/text/source"
)

// This file decides what a walk leaves out because it is not the repository's own.

const (
	ignoredByGit   = "ignored by Git"
	borrowedFolder = "a folder of dependencies or test data"
	danglingLink   = "a symbolic link that leads nowhere"
	outwardLink    = "a symbolic link that leads outside the work tree or --root"
	// nodesLink is such as the link that enables a unit, in a tree that mirrors a node's.
	nodesLink = "a symbolic link to an absolute path"
)

// IsLeftOut reports whether the reason for skipping a path is that it is not the repository's own.
func IsLeftOut(reason string) bool { return reason == ignoredByGit || reason == borrowedFolder }

// gitFolder returns what Git ignores in a folder, or nil outside a work tree.
func gitFolder(fsys fs.FS, folder string) *gitignore.Folder {
	files := boundary.Of(fsys)
	top := files.WorkTree(folder)
	if top == "" {
		return nil
	}
	return gitignore.At(files.ForGit(), top, files.Real(folder))
}

// gitIn returns what Git ignores in a folder of the walk, given the same for the folder that holds it.
func (w *walker) gitIn(outer *gitignore.Folder, folder string, entries []fs.DirEntry) *gitignore.Folder {
	if !w.given[folder] {
		return outer.Enter(w.files.ForGit(), folder, func(name string) bool {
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

// linkReason says why a link that could not be followed is passed over.
func (w *walker) linkReason(name string, err error) string {
	if !errors.Is(err, boundary.ErrOutside) {
		return danglingLink
	}
	if target, _ := fs.ReadLink(w.fsys, name); path.IsAbs(target) && looseNameOf(name).kind != "" {
		return nodesLink
	}
	return outwardLink
}

// noteSkipped lists what the walk passed over. A link with the name of a config is a gap, if it could not be followed.
func (c *Cluster) noteSkipped(skipped []Skipped) {
	for _, s := range skipped {
		switch {
		case s.Reason == danglingLink && claimOf(OutputName(s.File)) != claimsNothing:
			c.Gaps = append(c.Gaps, Gap{Cause: GapLink, File: s.File, Reason: s.Reason})
		case s.Reason == outwardLink && isNamedAsConfig(OutputName(s.File)):
			c.Gaps = append(c.Gaps, Gap{Cause: GapOutside, File: s.File, Reason: s.Reason})
		default:
			c.Skipped = append(c.Skipped, s)
		}
	}
}

func isNamedAsConfig(name string) bool {
	return claimOf(name) != claimsNothing || isTerraform(name) || kustomize.IsFile(name) || looseNameOf(name).kind != ""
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
