package butane

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Clean returns a local path as Butane joins it to the files directory, and whether it stays there.
func Clean(local string) (name string, inside bool) {
	name = path.Clean("./" + local)
	return name, fs.ValidPath(name)
}

// locate finds the folder that has a local path. If none does, it notes why and returns no info.
func (t *translator) locate(local *source.Node) (folder Folder, name string, info fs.FileInfo) {
	name, inside := Clean(local.Value)
	if template.Holds(local.Value) {
		return folder, name, nil
	}
	if !inside {
		t.add(fault.Fault{
			Code:    Outside,
			At:      local.Span(),
			Subject: local.Value,
			Outcome: fault.Fails,
			Message: fmt.Sprintf("the local path %s traverses outside the files directory", say.Quote(local.Value)),
			Effect:  config.ButaneRefuses,
			Hint:    "give a --files-dir that holds the file, and write the path from there",
		})
		return folder, name, nil
	}
	var places []string
	for _, folder := range t.folders {
		info, err := fs.Stat(folder.FS, name)
		if err == nil {
			return folder, name, info
		}
		if !errors.Is(err, fs.ErrNotExist) {
			t.unreadable(local, local.Value, err)
			return folder, name, nil
		}
		places = append(places, folder.Name+"/")
	}
	searched := strings.Join(places, " or ")
	f := missing(Absent, local, local.Value, "does not exist in "+cmp.Or(searched, "any files directory"))
	f.Hint = "give --files-dir as you do to butane, or have the build write the file; keep a secret out of Git"
	if nearest, found := t.namesIn(listing{searched, path.Dir(name)}).Nearest(path.Base(name), nil); found {
		f.Meant = path.Join(path.Dir(name), nearest)
		f.Hint = say.Correct(name, f.Meant)
	}
	if len(t.folders) == 1 && t.folders[0].besideSource(name) != "" {
		f.Meant = t.folders[0].besideSource(name)
		f.Hint = "write " + f.Meant + ", since the other local paths start from " + t.folders[0].Name + "/"
	}
	t.add(f)
	return folder, name, nil
}

// Listings has the names in the folders in which a local file was missing. Sources may share one.
type Listings map[listing]*spelling.Index

// listing is a folder below some files directories, as a message names them.
type listing struct{ below, folder string }

// namesIn returns the names in a folder of any of the files directories.
func (t *translator) namesIn(key listing) *spelling.Index {
	if len(t.folders) == 0 {
		return &spelling.Index{}
	}
	listed := t.folders[0].Listed
	if listed[key] != nil {
		return listed[key]
	}
	var names []string
	for _, folder := range t.folders {
		entries, _ := fs.ReadDir(folder.FS, key.folder)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	index := spelling.NewIndex(slices.Values(names))
	if listed != nil {
		listed[key] = index
	}
	return index
}

// missing returns the fault of a local file that gave no content. A build may make it, or keep it elsewhere.
func missing(code fault.Code, local *source.Node, name, reason string) fault.Fault {
	return fault.Fault{
		Code:    code,
		At:      local.Span(),
		Subject: name,
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		Message: "the local file " + say.Quote(name) + " " + reason,
		Effect:  "its content was not checked, and Butane fails if it is missing",
	}
}

func (t *translator) unreadable(local *source.Node, name string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	f := missing(Unreadable, local, name, "cannot be read: "+err.Error())
	f.Hint = "make it a regular file that can be read"
	switch {
	case errors.Is(err, boundary.ErrOutside):
		f.Code = BeyondBoundary
	case errors.Is(err, ErrLinkedOut):
		f.Code = LinkedOut
	}
	t.add(f)
}

// readLocal returns the content of a local file, or nil.
func (t *translator) readLocal(local *source.Node) *source.Text {
	folder, name, info := t.locate(local)
	if info == nil {
		return nil
	}
	if info.IsDir() {
		t.refuse(local.Span(), local.Value, "is a folder, where a file is needed", "name a file, or use storage.trees")
		return nil
	}
	return t.read(local, folder, name, info)
}

func (t *translator) read(local *source.Node, folder Folder, name string, info fs.FileInfo) *source.Text {
	file := path.Join(folder.Name, name)
	if !info.Mode().IsRegular() {
		t.unreadable(local, name, errors.New("it is not a regular file"))
		return nil
	}
	if info.Size() > t.budget {
		t.skip(local.Span(), fmt.Sprintf("%s takes the local files past the limit of %d MiB", file, source.MaxSize>>20))
		return nil
	}
	if !t.mayRepeat(local, file) {
		return nil
	}
	data, err := fs.ReadFile(folder.FS, name)
	if err != nil {
		t.unreadable(local, name, err)
		return nil
	}
	t.budget -= info.Size()
	t.Read = append(t.Read, file)
	t.costs[file] = fileValues + bytes.Count(data, []byte("\n"))/source.LinesPerValue
	// Butane copies the bytes as they are, a byte-order mark too.
	return &source.Text{File: file, Data: string(data)}
}

// fileValues is what a file that is copied once more costs beside its lines, in the values that an alias repeats.
const fileValues = 20

// mayRepeat charges a file that was copied before as an alias of it would be, and reports whether that is within the limit.
func (t *translator) mayRepeat(local *source.Node, file string) bool {
	if t.isPastLimit() {
		return false
	}
	if t.costs == nil {
		t.costs = map[string]int{}
	}
	t.repeated += t.costs[file]
	if t.isPastLimit() {
		t.add(config.Limit(local.Span(), fmt.Sprintf("local files are repeated past the limit of %d values", source.MaxAliased)))
	}
	return !t.isPastLimit()
}

func (t *translator) isPastLimit() bool { return t.repeated > source.MaxAliased }
