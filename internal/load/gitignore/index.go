package gitignore

import (
	"crypto/sha1" //nolint:gosec // only for its size
	"crypto/sha256"
	"encoding/binary"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
)

// workTree is one checkout of a repository.
type workTree struct {
	// exclude is the name of its info/exclude.
	exclude string
	// tracked returns the sorted paths of its index, which is read only once a pattern matches.
	tracked func() []string
}

func openWorkTree(fsys fs.FS, top string) *workTree {
	// In a submodule or a linked work tree, .git is a file that names the folder.
	own := path.Join(top, ".git")
	if link, isLink := strings.CutPrefix(readSmall(fsys, own), "gitdir:"); isLink {
		own = follow(top, link)
	}
	common := follow(own, readSmall(fsys, path.Join(own, "commondir")))
	return &workTree{
		exclude: path.Join(common, "info/exclude"),
		tracked: sync.OnceValue(func() []string {
			index := readSmall(fsys, path.Join(own, "index"))
			if paths := pathsOf(index, sha1.Size); paths != nil {
				return paths
			}
			return pathsOf(index, sha256.Size)
		}),
	}
}

func follow(from, link string) string {
	link = strings.TrimSpace(link)
	if path.IsAbs(link) {
		return link
	}
	return path.Join(from, link)
}

// tracks reports whether the index has the file, or one in the folder.
func (t *workTree) tracks(name string) bool {
	paths := t.tracked()
	if _, found := slices.BinarySearch(paths, name); found {
		return true
	}
	i, _ := slices.BinarySearch(paths, name+"/")
	return i < len(paths) && strings.HasPrefix(paths[i], name+"/")
}

// The layout of an index, from gitformat-index(5).
const (
	headerSize = 12
	// statSize is what an entry has before its hash. Its flags and its path follow that.
	statSize     = 40
	extendedFlag = 0x4000
	lengthMask   = 0xFFF
	// compressed is the version in which each path is given as a change to the one before.
	compressed = 4
)

// pathsOf returns the paths of an index, or nil if it is none with hashes of the size.
func pathsOf(index string, hashSize int) []string {
	if len(index) < headerSize || !strings.HasPrefix(index, "DIRC") {
		return nil
	}
	header := []byte(index[:headerSize])
	version, count := binary.BigEndian.Uint32(header[4:]), binary.BigEndian.Uint32(header[8:])
	var paths []string
	previous, rest := "", index[headerSize:]
	for range count {
		at := statSize + hashSize + 2
		if len(rest) < at+3 {
			return nil
		}
		flags := int(binary.BigEndian.Uint16([]byte(rest[at-2 : at])))
		if flags&extendedFlag != 0 {
			at += 2
		}
		kept := ""
		if version == compressed {
			dropped, size := offsetIn(rest[at:])
			if dropped > len(previous) {
				return nil
			}
			kept, at = previous[:len(previous)-dropped], at+size
		}
		written, _, ended := strings.Cut(rest[at:], "\x00")
		previous = kept + written
		if !ended || len(previous) != flags&lengthMask {
			return nil
		}
		paths = append(paths, previous)
		at += len(written) + 1
		if version != compressed {
			at = (at + 7) &^ 7
		}
		rest = rest[min(at, len(rest)):]
	}
	return paths
}

// offsetIn reads a number in Git's own variable width. Two bytes cover the longest path.
func offsetIn(data string) (value, size int) {
	if data[0] < 0x80 || len(data) < 2 {
		return int(data[0]), 1
	}
	return (int(data[0]&0x7F)+1)<<7 | int(data[1]), 2
}
