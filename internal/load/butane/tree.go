package butane

import (
	"cmp"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/load/jinja"
	"github.com/bootvet/bootvet/internal/text/source"
)

// treeCopier copies the local trees of one source into its storage section.
type treeCopier struct {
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
	c := treeCopier{t, storage, map[string]map[string]*source.Node{}}
	for _, list := range [...]string{"files", "links", "directories"} {
		c.existing[list] = index(storage.Get(list), "path")
	}
	for _, tree := range trees {
		if t.isPastLimit() {
			return
		}
		t.Incomplete = !c.copyTree(tree) || t.Incomplete
	}
}

// copyTree reports whether all of the tree could be listed.
func (c treeCopier) copyTree(tree *source.Node) bool {
	local := tree.Get("local")
	if local.Str() == "" {
		c.refuse(tree.Nearest("path"), "", "a tree needs local", "add local, with the folder to copy")
		return false
	}
	folder, top, info := c.locate(local)
	if info == nil {
		return false
	}
	if !info.IsDir() {
		c.refuse(local.Span(), local.Value, "is not a folder, as the root of a tree must be", "name a folder, or use storage.files")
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
			c.copy(tree, folder, name, info, path.Join(cmp.Or(tree.Get("path").Str(), "/"), inside))
		}
		return err
	})
	if err != nil {
		c.unreadable(local, local.Value, err)
	}
	return err == nil
}

func (c treeCopier) copy(tree *source.Node, folder Folder, name string, info fs.FileInfo, to string) {
	local := tree.Get("local")
	switch {
	case info.IsDir():
		if cmp.Or(tree.Get("dirMode"), tree.Get("user"), tree.Get("group")) != nil {
			if entry := c.entry(tree, "directories", to, local.Span(), "path"); entry != nil {
				fill(entry, "mode", cmp.Or(tree.Get("dirMode"), mode(0o755, local.Span())))
			}
		}
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := fs.ReadLink(folder.FS, name)
		if err != nil {
			c.unreadable(local, name, err)
		} else if entry := c.entry(tree, "links", to, local.Span(), "target"); entry != nil {
			put(entry, "target", text(target, local.Span()))
		}
	case isRenderedToo(name, local):
		c.Incomplete = true
		entry := c.entry(tree, "files", strings.TrimSuffix(to, path.Ext(to)), local.Span(), "contents", "source")
		if entry != nil {
			put(entry, "contents", entry.Get("contents").With("source", c.dataURL(nil, local.Span())))
		}
	default:
		// Findings about the file as a whole point at its start, so that each file has its own.
		content := c.read(local, folder, name, info)
		at := local.Span()
		if content != nil {
			at = content.Span(0, 0)
		}
		entry := c.entry(tree, "files", to, at, "contents", "source")
		if entry == nil {
			return
		}
		put(entry, "contents", c.resource(entry.Get("contents"), content, at))
		permissions := 0o644
		if info.Mode()&0o111 != 0 {
			permissions = 0o755
		}
		fill(entry, "mode", cmp.Or(tree.Get("fileMode"), mode(permissions, at)))
	}
}

// isRenderedToo reports whether a source and a file of its tree are both Jinja templates. Butane then sees neither, but their output.
func isRenderedToo(name string, local *source.Node) bool {
	return jinja.IsNamed(name) && jinja.IsNamed(local.Span().File())
}

func mode(bits int, at source.Span) *source.Node {
	return source.New(source.Int, strconv.Itoa(bits), at)
}

// entry returns the item of a list for a path, which the source may have begun.
// It is nil if the source has the path as another type, or gives what the tree would.
func (c treeCopier) entry(tree *source.Node, list, to string, at source.Span, given ...string) *source.Node {
	for other, items := range c.existing {
		if item := items[to]; item != nil && (other != list || item.Get(given...).Str() != "") {
			reason := "is in this tree, and also has contents or another type elsewhere in the source"
			c.refuse(tree.Get("local").Span(), to, reason, "keep one of the two")
			return nil
		}
	}
	if c.existing[list][to] == nil {
		item := source.New(source.Map, "", at).With("path", text(to, at)).With("user", tree.Get("user")).With("group", tree.Get("group"))
		c.existing[list][to] = item
		push(c.storage, list, item, tree.Get("local").Span())
	}
	return c.existing[list][to]
}
