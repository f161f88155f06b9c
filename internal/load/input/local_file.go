package input

import (
	"path"
	"strings"
)

// LocalFile returns the file that the source has read for a clean local path, or "". For a merged config that is
// its own source, if it has one, and for a tree the first file in it.
func (s *Source) LocalFile(local string) (found string) {
	for _, child := range s.Children {
		if made := s.children[child.Source]; made != nil && path.Clean(child.Local.Value) == local {
			return made.File.Text.File
		}
	}
	for _, folder := range s.folders {
		name := path.Join(folder.Name, local)
		for _, read := range s.Read {
			if read == name || strings.HasPrefix(read, name+"/") {
				return read
			}
		}
	}
	return ""
}
