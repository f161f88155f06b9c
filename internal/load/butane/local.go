package butane

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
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
	var places, neighbours []string
	for _, folder := range t.folders {
		info, err := fs.Stat(folder.FS, name)
		if err == nil {
			return folder, name, info
		}
		if !errors.Is(err, fs.ErrNotExist) {
			t.unreadable(local, local.Value, err)
			return folder, name, nil
		}
		entries, _ := fs.ReadDir(folder.FS, path.Dir(name))
		for _, entry := range entries {
			neighbours = append(neighbours, entry.Name())
		}
		places = append(places, folder.Name+"/")
	}
	f := missing(Absent, local, local.Value, "does not exist in "+cmp.Or(strings.Join(places, " or "), "any files directory"))
	f.Hint = "add the file, or give --files-dir as you do to butane"
	if nearest, found := spelling.Nearest(path.Base(name), slices.Values(neighbours)); found {
		f.Meant = path.Join(path.Dir(name), nearest)
		f.Hint = say.Correct(name, f.Meant)
	}
	t.add(f)
	return folder, name, nil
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
	f.Hint = "put the file itself in the files directory; no link out of it is followed"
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
	data, err := fs.ReadFile(folder.FS, name)
	if err != nil {
		t.unreadable(local, name, err)
		return nil
	}
	t.budget -= info.Size()
	t.Read = append(t.Read, file)
	// Butane copies the bytes as they are, a byte-order mark too.
	return &source.Text{File: file, Data: string(data)}
}

// planter copies the local trees of one source into its storage section.
type planter struct {
	*translator
	storage *source.Node
	// existing has the files, links and directories by their paths.
	existing map[string]map[string]*source.Node
}

func (t *translator) expandTrees(storage *source.Node) {
	trees := take(storage, "trees").List()
	if len(trees) == 0 {
		return
	}
	p := planter{t, storage, map[string]map[string]*source.Node{}}
	for _, list := range [...]string{"files", "links", "directories"} {
		p.existing[list] = index(storage.Get(list), "path")
	}
	for _, tree := range trees {
		t.Incomplete = !p.plant(tree) || t.Incomplete
	}
}

// plant reports whether all of the tree could be listed.
func (p planter) plant(tree *source.Node) bool {
	local := tree.Get("local")
	if local.Str() == "" {
		p.refuse(tree.Nearest("path"), "", "a tree needs local", "add local, with the folder to copy")
		return false
	}
	folder, top, info := p.locate(local)
	if info == nil {
		return false
	}
	if !info.IsDir() {
		p.refuse(local.Span(), local.Value, "is not a folder, as the root of a tree must be", "name a folder, or use storage.files")
		return false
	}
	err := fs.WalkDir(folder.FS, top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			inside := name
			if top != "." {
				inside = strings.TrimPrefix(name, top)
			}
			p.copy(tree, folder, name, info, path.Join(cmp.Or(tree.Get("path").Str(), "/"), inside))
		}
		return err
	})
	if err != nil {
		p.unreadable(local, local.Value, err)
	}
	return err == nil
}

func (p planter) copy(tree *source.Node, folder Folder, name string, info fs.FileInfo, to string) {
	local := tree.Get("local")
	switch {
	case info.IsDir():
		if cmp.Or(tree.Get("dirMode"), tree.Get("user"), tree.Get("group")) != nil {
			if entry := p.entry(tree, "directories", to, local.Span(), "path"); entry != nil {
				fill(entry, "mode", cmp.Or(tree.Get("dirMode"), mode(0o755, local.Span())))
			}
		}
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := fs.ReadLink(folder.FS, name)
		if err != nil {
			p.unreadable(local, name, err)
		} else if entry := p.entry(tree, "links", to, local.Span(), "target"); entry != nil {
			put(entry, "target", text(target, local.Span()))
		}
	default:
		// Findings about the file as a whole point at its start, so that each file has its own.
		content, at := p.read(local, folder, name, info), local.Span()
		if content != nil {
			at = content.Span(0, 0)
		}
		entry := p.entry(tree, "files", to, at, "contents", "source")
		if entry == nil {
			return
		}
		put(entry, "contents", entry.Get("contents").With("source", p.dataURL(content, at)))
		permissions := 0o644
		if info.Mode()&0o111 != 0 {
			permissions = 0o755
		}
		fill(entry, "mode", cmp.Or(tree.Get("fileMode"), mode(permissions, at)))
	}
}

func mode(bits int, at source.Span) *source.Node {
	return source.New(source.Int, strconv.Itoa(bits), at)
}

// entry returns the item of a list for a path, which the source may have begun.
// It is nil if the source has the path as another type, or gives what the tree would.
func (p planter) entry(tree *source.Node, list, to string, at source.Span, given ...string) *source.Node {
	for other, items := range p.existing {
		if item := items[to]; item != nil && (other != list || item.Get(given...).Str() != "") {
			p.refuse(tree.Get("local").Span(), to, "is in this tree, and also has contents or another type elsewhere in the source", "keep one of the two")
			return nil
		}
	}
	if p.existing[list][to] == nil {
		item := source.New(source.Map, "", at).With("path", text(to, at)).With("user", tree.Get("user")).With("group", tree.Get("group"))
		p.existing[list][to] = item
		push(p.storage, list, item, tree.Get("local").Span())
	}
	return p.existing[list][to]
}
