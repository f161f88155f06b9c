package lsp

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"
)

// editsBetween returns small edits that turn one text into another. They leave the cursor and the marks where they
// are, and do not repeat what lies between two fixes, which may be a secret.
func editsBetween(before *ruler, after string) []textEdit {
	old, now := slices.Collect(strings.Lines(before.text)), slices.Collect(strings.Lines(after))
	edits := []textEdit{}
	// line and newLine are the next of each text, and offset is where the former starts.
	var line, newLine, offset int
	var removed, added strings.Builder
	keep := func(count int) {
		if removed.Len()+added.Len() > 0 {
			edits = append(edits, smallest(before, offset-removed.Len(), removed.String(), added.String()))
			removed.Reset()
			added.Reset()
		}
		for ; count > 0; count-- {
			offset, line, newLine = offset+len(old[line]), line+1, newLine+1
		}
	}
	_, hunks, _ := strings.Cut(string(diff.Diff("old", []byte(before.text), "new", []byte(after))), "+++ new\n")
	for each := range strings.Lines(hunks) {
		switch each[0] {
		case '@':
			first, _, _ := strings.Cut(each[len("@@ -"):], ",")
			number, _ := strconv.Atoi(first)
			keep(number - 1 - line)
		case ' ':
			keep(1)
		case '-':
			removed.WriteString(old[line])
			offset, line = offset+len(old[line]), line+1
		case '+':
			added.WriteString(now[newLine])
			newLine++
		}
	}
	keep(0)
	return edits
}

// smallest returns the edit that replaces text at an offset, less what stays the same at either end.
func smallest(in *ruler, offset int, old, now string) textEdit {
	// A position can lie neither inside a character nor inside a line end.
	isBetween := func(at int) bool {
		return at == 0 || at == len(in.text) || utf8.RuneStart(in.text[at]) && in.text[at-1:at+1] != "\r\n"
	}
	head, tail := 0, 0
	for head < min(len(old), len(now)) && old[head] == now[head] {
		head++
	}
	for head > 0 && !isBetween(offset+head) {
		head--
	}
	for head+tail < min(len(old), len(now)) && old[len(old)-1-tail] == now[len(now)-1-tail] {
		tail++
	}
	for tail > 0 && !isBetween(offset+len(old)-tail) {
		tail--
	}
	return textEdit{in.rangeOf(offset+head, offset+len(old)-tail), now[head : len(now)-tail]}
}
