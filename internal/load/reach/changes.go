// Package reach works out which clusters a change of some files can reach. In doubt, it reaches them.
package reach

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/load/revision"
	"github.com/bootvet/bootvet/internal/load/settings"
)

// Request says which files have changed.
type Request struct {
	// Since is the Git revision that the working tree is compared with.
	Since string
	// Files have changed too, whatever Git says.
	Files []string
	// OnlyFiles leaves out the other changes since the revision, but for those that a list of files
	// cannot show: what was deleted, links and submodules. The revision need then not exist.
	OnlyFiles bool
	// Settings are files that bear on every cluster, as a baseline does.
	Settings []string
}

// Changes is what differs from a revision. Its names are real ones.
type Changes struct {
	// files are the changed files. True stands for one of which Git has the earlier content, or knows that it had none.
	files map[string]bool
	// hasEarlier is set if that goes for all of them.
	hasEarlier bool
	// cameOrWent has the files and folders that only one side has.
	cameOrWent map[string]bool
	// revision is nil if there is none.
	revision *revision.Revision
	disk     *boundary.Files
	settings []string
	// opaque is a change whose reach is not worked out, such as that of a link.
	opaque string
}

// Find asks Git for the changes in the repository that a path lies in. The caller closes them.
func Find(ctx context.Context, near string, request Request) (*Changes, error) {
	c := &Changes{files: map[string]bool{}, cameOrWent: map[string]bool{}, disk: boundary.Of(nil), settings: request.Settings}
	for _, name := range request.Files {
		real := c.realEntry(name)
		c.files[real] = false
		if info, err := c.disk.Lstat(real); err != nil {
			c.cameOrWent[real] = true
		} else if info.Mode()&fs.ModeSymlink != 0 {
			c.files[c.disk.Real(real)] = false
		}
	}
	r, err := revision.Open(ctx, near, request.Since)
	switch {
	case err == nil:
		c.addRevision(r, request.OnlyFiles)
	case !request.OnlyFiles:
		return nil, err
	default:
		// Nothing shows which of the files are new.
		for name := range c.files {
			c.cameOrWent[name] = true
		}
	}
	return c, nil
}

// realEntry returns a name with no link in it but its last step.
func (c *Changes) realEntry(name string) string {
	return path.Join(c.disk.Real(path.Dir(name)), path.Base(name))
}

func (c *Changes) addRevision(r *revision.Revision, onlyFiles bool) {
	c.revision = r
	for _, name := range r.Changed() {
		_, isGiven := c.files[name]
		now, err := c.disk.Lstat(name)
		if onlyFiles && !isGiven && err == nil && now.Mode().IsRegular() {
			continue
		}
		c.files[name] = true
		if isLink(c.disk, name) || isLink(r.Files(), name) {
			c.opaque = name
		}
	}
	holders := map[string]bool{}
	for name := range c.files {
		for ; !holders[name]; name = path.Dir(name) {
			holders[name] = true
		}
	}
	for _, name := range r.CameOrWent() {
		if holders[name] {
			c.cameOrWent[name] = true
		}
	}
	for _, unread := range r.Unread() {
		c.files[unread.Name], c.opaque = false, unread.Name
	}
	c.hasEarlier = !slices.Contains(slices.Collect(maps.Values(c.files)), false)
}

func isLink(fsys fs.FS, name string) bool {
	info, err := fs.Lstat(fsys, name)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// Count returns how many files have changed.
func (c *Changes) Count() int { return len(c.files) }

// Close lets go of Git. It returns the first failure to read a file of the revision.
func (c *Changes) Close() error {
	if c.revision == nil {
		return nil
	}
	return c.revision.Close()
}

// bearsOnAll returns a changed file that may reach any cluster, or "". The others are settings of the run too.
func (c *Changes) bearsOnAll(others []string) string {
	for _, name := range slices.Concat(c.settings, others) {
		if _, isChanged := c.files[c.disk.Real(name)]; isChanged && name != "" {
			return c.disk.Real(name)
		}
	}
	// The config file that applied may be gone.
	for at := c.disk.Real("."); at != path.Dir(at); at = path.Dir(at) {
		if name := path.Join(at, settings.Name); c.cameOrWent[name] {
			return name
		}
	}
	return c.opaque
}

// surroundings returns the folders below which a change may alter findings though no loader reads it, each with one such file.
func (c *Changes) surroundings() map[string]string {
	below := map[string]string{}
	add := func(name string, hasEarlier bool) {
		var before fs.FS
		if hasEarlier {
			before = c.revision.Files()
		}
		if folder := input.Surroundings(name, c.cameOrWent[name], before, c.disk); folder != "" {
			below[folder] = max(below[folder], name)
		}
	}
	for name, hasEarlier := range c.files {
		add(name, hasEarlier)
	}
	for name := range c.cameOrWent {
		if _, isFile := c.files[name]; !isFile {
			add(name, c.revision != nil)
		}
	}
	return below
}

func bearsOn(name, what string) string {
	return fmt.Sprintf("%s has changed, and may bear on %s", name, what)
}
