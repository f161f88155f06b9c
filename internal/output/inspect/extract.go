package inspect

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/ignition"
)

// Only returns the one node that the input is about: the only one that gets
// any file, not counting those that another's config describes.
func Only(nodes []ignition.Node) (ignition.Node, error) {
	for _, aside := range []func(ignition.Node) bool{
		func(n ignition.Node) bool { return len(n.Files) == 0 },
		func(n ignition.Node) bool { return n.Nested },
	} {
		if rest := slices.DeleteFunc(slices.Clone(nodes), aside); len(rest) > 0 {
			nodes = rest
		}
	}
	if len(nodes) == 1 {
		return nodes[0], nil
	}
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = n.Name
	}
	return ignition.Node{}, fmt.Errorf("the input has several nodes: pick one of %s with --node", strings.Join(names, ", "))
}

// Extraction says what Extract did.
type Extraction struct {
	Written int
	// LeftOut says which entries could not be written, and why.
	LeftOut []string
}

// Extract writes a node's tree into a folder, which must be empty or absent.
// Nothing is written outside it, and no setuid, setgid or sticky bit is set.
func Extract(n ignition.Node, folder string) (Extraction, error) {
	var done Extraction
	// The tree holds secrets with modes that are only safe on the node.
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return done, err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return done, err
	}
	defer func() { _ = root.Close() }()
	if entries, err := fs.ReadDir(root.FS(), "."); err != nil {
		return done, err
	} else if len(entries) > 0 {
		return done, fmt.Errorf("%s is not empty: name a new folder, so that nothing is overwritten", folder)
	}
	// Links come last, so that nothing is written through one.
	for _, kind := range []ignition.FileType{ignition.Directory, ignition.Regular, ignition.HardLink, ignition.Symlink} {
		for _, f := range n.Files {
			if f.Type != kind || f.Path == "/" {
				continue
			}
			switch reason := obstacle(root, n, f); {
			case reason != "":
				done.LeftOut = append(done.LeftOut, f.Path+": "+reason)
			default:
				if err := write(root, f); err != nil {
					return done, err
				}
				done.Written++
			}
		}
	}
	return done, nil
}

// obstacle says why an entry cannot be put into the tree, if it cannot.
func obstacle(root *os.Root, n ignition.Node, f ignition.File) string {
	if f.Unknown {
		return "its contents are not in the input"
	}
	for parent := path.Dir(f.Path); parent != "/"; parent = path.Dir(parent) {
		if info, err := root.Lstat(parent[1:]); err == nil && !info.IsDir() {
			return parent + " is not a folder"
		}
	}
	if info, err := root.Lstat(f.Path[1:]); err == nil && (f.Type != ignition.Directory || !info.IsDir()) {
		return "other entries lie below it"
	}
	target, delivered := find(n, absoluteTarget(f))
	if f.Type == ignition.HardLink && (!delivered || target.Type != ignition.Regular || target.Unknown) {
		return "it is a hard link to " + f.Target + ", which is not in the input"
	}
	return ""
}

func write(root *os.Root, f ignition.File) error {
	name, mode := f.Path[1:], fs.FileMode(f.Mode).Perm()
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	switch f.Type {
	case ignition.Directory:
		// Its owner must be able to fill it, and to remove it later.
		return errors.Join(root.MkdirAll(name, 0o700), root.Chmod(name, mode|0o700))
	case ignition.Symlink:
		return root.Symlink(f.Target, name)
	case ignition.HardLink:
		return root.Link(absoluteTarget(f)[1:], name)
	}
	if err := root.WriteFile(name, []byte(f.Contents), 0o600); err != nil {
		return err
	}
	return root.Chmod(name, mode)
}
