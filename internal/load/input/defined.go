package input

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/spelling"
)

// This file asks where a template's variables may come from. The files are only searched for words.

// variableKeys are the keys, at any depth, of the variable files in one folder.
type variableKeys struct {
	has   map[string]bool
	index *spelling.Index
}

// definedNear returns the keys of the variable files beside a template and above it.
func (l *loader) definedNear(file string) []*variableKeys {
	folder := path.Dir(file)
	if l.jinja.defined[folder] != nil {
		return l.jinja.defined[folder]
	}
	var all []*variableKeys
	for _, above := range l.foldersAbove(folder) {
		all = append(all, answerOnce(l, keysIn(above), readVariableKeys))
	}
	if l.jinja.defined == nil {
		l.jinja.defined = map[string][]*variableKeys{}
	}
	l.jinja.defined[folder] = all
	return all
}

var variableKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[ -]*([A-Za-z_]\w*) *[:=]`) })

// readVariableKeys reads a folder's own YAML files that are no manifests, and all in its folders of variables.
func readVariableKeys(fsys fs.FS, folder string) *variableKeys {
	has := map[string]bool{}
	add := func(_, data string) {
		if startsLine(data, "apiVersion:") {
			return
		}
		for line := range strings.Lines(data) {
			if match := variableKey().FindStringSubmatch(line); match != nil {
				has[match[1]] = true
			}
		}
	}
	entries, _ := fs.ReadDir(fsys, folder)
	for _, entry := range entries {
		isYAML := entry.Type().IsRegular() && claimOf(entry.Name()) == claimsYAML
		if isYAML || entry.IsDir() && lists.Get("variable.folders").Has(entry.Name()) {
			eachText(fsys, path.Join(folder, entry.Name()), add)
		}
	}
	return &variableKeys{has, spelling.NewIndex(maps.Keys(has))}
}

// mostSearched bounds the bytes that one search reads. Each file counts for a block at least.
const mostSearched, blockSize = 64 << 20, 4 << 10

// eachText calls back with each text file at or below a path, and reports whether that was all of them.
func eachText(fsys fs.FS, top string, use func(name, data string)) (isAll bool) {
	size := 0
	// A file that cannot be read defines nothing for whoever runs this.
	_ = fs.WalkDir(fsys, top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case size > mostSearched:
			return fs.SkipAll
		case entry.IsDir() && lists.Get("foreign.folders").Has(entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular():
			size += blockSize
			if text, err := readText(fsys, name, largeFile); err == nil && !strings.Contains(text.Data, "\x00") {
				size += len(text.Data)
				use(name, text.Data)
			}
		}
		return nil
	})
	return size <= mostSearched
}

// severalFiles stands for the file of a word that more than one has.
const severalFiles = "/"

// isWrittenElsewhere reports whether another file of the repository has a word, other than where it only prints a variable.
// It does for any word if the repository is too large to search.
func (l *loader) isWrittenElsewhere(file, word string) bool {
	folders := l.foldersAbove(path.Dir(file))
	top := folders[len(folders)-1]
	words := answerOnce(l, wordsBelow(top), readWords)
	return words == nil || words[word] != "" && words[word] != path.Clean(file)
}

var printingTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{[^{}=:]*\}\}`) })

// readWords returns the file in which each word stands, or nil if there are too many.
func readWords(fsys fs.FS, top string) map[string]string {
	words := map[string]string{}
	partsNames := func(r rune) bool { return r != '_' && (r < '0' || r > '9') && (r|' ' < 'a' || r|' ' > 'z') }
	isAll := eachText(fsys, top, func(name, data string) {
		// A manual that shows a variable in use tells people to set it.
		if !lists.Get("foreign.extensions").Has(path.Ext(name)) {
			data = printingTag().ReplaceAllString(data, " ")
		}
		for word := range strings.FieldsFuncSeq(data, partsNames) {
			if first, seen := words[word]; !seen {
				words[strings.Clone(word)] = name
			} else if first != name && first != severalFiles {
				words[strings.Clone(word)] = severalFiles
			}
		}
	})
	if !isAll {
		return nil
	}
	return words
}
