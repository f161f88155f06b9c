package input

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
)

// This file tells what a repository keeps, and does not use. Whatever the user names is in use.

// IsSetAside reports whether a file's name says that it is not to be used as it is.
func IsSetAside(name string) bool {
	return isBackup(name) || lists.Get("aside.samples").Has(path.Ext(name))
}

// isBackup reports whether one of a file's endings marks an earlier copy, as in node.bu.bak2 or node.old.yaml.
func isBackup(name string) bool {
	isMark := func(ending string) bool {
		return lists.Get("aside.endings").Has(strings.TrimRight(ending, "0123456789"))
	}
	return strings.HasSuffix(name, "~") || slices.ContainsFunc(strings.Split(path.Base(name), ".")[1:], isMark)
}

func (l *loader) noteBackup(m member) {
	if m.named || !isBackup(m.name) {
		return
	}
	if l.backups == nil {
		l.backups = map[string]bool{}
	}
	l.backups[m.name] = true
}

// IsRetired reports whether a walk came upon a file as a backup, or in a folder such as old or archive.
func (c *Cluster) IsRetired(file string) bool {
	if c.Kustomized {
		// A file is in use if the root that pulls it in is.
		return c.isFoundBelow(c.Name, isRetiredFolder)
	}
	return !c.Install && c.loader.backups[file] || c.isFoundBelow(path.Dir(file), isRetiredFolder)
}

func isRetiredFolder(name string) bool {
	words := slices.Collect(spelling.Words(name))
	return len(words) == 1 && lists.Get("aside.folders").Has(words[0])
}

// isUnusedBase reports whether a root kustomization lies among bases, so that none of those around it builds it.
func (c *Cluster) isUnusedBase(root string) bool {
	return c.isFoundBelow(path.Dir(root), lists.Get("kustomize.base-folders").Has)
}

// IsNamed reports whether the user named the cluster's folder, or a file in it, or called the input complete.
func (c *Cluster) IsNamed() bool { return c.loader.Complete || c.loader.given[path.Clean(c.Name)] }

// isFoundBelow reports whether the walk went through a folder with a matching name on its way to a folder.
func (c *Cluster) isFoundBelow(folder string, matches func(name string) bool) bool {
	found := false
	for folder = path.Clean(folder); !c.loader.given[folder]; folder = path.Dir(folder) {
		if path.Dir(folder) == folder {
			return false
		}
		found = found || matches(path.Base(folder))
	}
	return found
}
