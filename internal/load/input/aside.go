package input

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/load/boundary"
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

func (l *loader) noteFound(m member) {
	if l.found == nil {
		l.found = map[string]bool{}
	}
	l.found[m.name] = !m.named
}

// IsPublished reports whether a walk came upon a file that a repository shows to readers, who bring their own keys and addresses.
// What Git ignores was built for use.
func (c *Cluster) IsPublished(file string) bool {
	if !c.loader.found[file] || c.loader.Complete || c.IsBeingInstalled() {
		return false
	}
	isAtTop := func(name string) bool { return c.RepositoryHas(file, name) }
	isRepository := boundary.Of(c.loader.FS).WorkTree(file) != "" || hasFrontPage(isAtTop)
	return isRepository && !c.loader.supplyIn(path.Dir(file)).git.Ignores(path.Base(file), false)
}

// IsRetired reports whether a walk came upon a file as a backup, or in a folder such as old or archive.
func (c *Cluster) IsRetired(file string) bool {
	if c.Kustomized {
		// A file is in use if the root that pulls it in is.
		return c.isFoundBelow(c.Name, isRetiredFolder)
	}
	return !c.Install && c.loader.found[file] && isBackup(file) || c.isFoundBelow(path.Dir(file), isRetiredFolder)
}

func isRetiredFolder(folder string) bool {
	name := path.Base(folder)
	words := slices.Collect(spelling.Words(name))
	return len(words) == 1 && lists.Get("aside.folders").Has(words[0]) || isBackup(name)
}

// isSample reports whether a file is named as node.bu.example or oauth-sample.yaml is, and node.example.com.bu is not.
func isSample(name string) bool {
	// Tutorials call the config example.bu, and people keep their own under that name.
	return strings.TrimSuffix(path.Base(name), path.Ext(name)) != "example" && hasSampleWord(name)
}

func hasSampleWord(name string) bool {
	words := slices.Collect(spelling.Words(path.Base(name)))
	return slices.ContainsFunc(words, lists.Get("aside.sample-words").Has) && !slices.ContainsFunc(words, lists.Get("aside.domains").Has)
}

// IsSample reports whether a walk came upon a file that is there to be copied and filled in.
func (c *Cluster) IsSample(file string) bool {
	return c.loader.found[file] && isSample(file) || c.isFoundBelow(path.Dir(file), hasSampleWord)
}

// IsFixture reports whether a walk came upon a file in a folder of tests. A test beside a prod is an environment.
func (c *Cluster) IsFixture(file string) bool {
	folder := path.Dir(file)
	if c.Kustomized {
		folder = c.Name
	}
	return c.isFoundBelow(folder, func(folder string) bool {
		return isCalled(lists.Get("aside.tests"))(folder) && !c.loader.isEnvironment(folder)
	})
}

func (l *loader) isEnvironment(folder string) bool {
	parent := path.Dir(folder)
	return isCalled(lists.Get("aside.environment-folders"))(parent) || l.supplyIn(parent).hasEnvironment
}

// isCalled returns a test of whether a folder's own name is in a list.
func isCalled(names table.Words) func(folder string) bool {
	return func(folder string) bool { return names.Has(path.Base(folder)) }
}

// isUnusedBase reports whether a root kustomization lies among bases, so that none of those around it builds it.
func (c *Cluster) isUnusedBase(root string) bool {
	return c.isFoundBelow(path.Dir(root), isCalled(lists.Get("kustomize.base-folders")))
}

// IsBeingInstalled reports whether the user named an install directory, or a file in it, or called it complete.
// An agent's files beside a README are a repository's copy, since openshift-install deletes those that it reads.
func (c *Cluster) IsBeingInstalled() bool {
	l := c.loader
	if !c.Install || l.Complete {
		return c.Install
	}
	isBeside := func(name string) bool { return l.has(path.Join(c.Name, name)) }
	return l.given[path.Clean(c.Name)] && (!c.Agent || !l.found[path.Join(c.Name, installConfig)] || !hasFrontPage(isBeside))
}

func hasFrontPage(has func(name string) bool) bool {
	return slices.ContainsFunc(slices.Collect(lists.Get("aside.front-pages").All()), has)
}

// isFoundBelow reports whether the walk went through a matching folder on its way to a folder.
func (c *Cluster) isFoundBelow(folder string, matches func(folder string) bool) bool {
	found := false
	for folder = path.Clean(folder); !c.loader.given[folder]; folder = path.Dir(folder) {
		if path.Dir(folder) == folder {
			return false
		}
		found = found || matches(folder)
	}
	return found
}
