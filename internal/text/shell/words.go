package shell

import (
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Reading says which words of a text count, where it is not shell code or does not parse.
type Reading uint8

// The readings. In neither do comments count.
const (
	// Code may do anything to each of its words, and run each.
	Code Reading = iota
	// Settings name only absolute paths and units.
	Settings
)

// IsProse reports whether a file is only for people to read, as /etc/motd is.
func IsProse(file string) bool {
	prose := lists.Get("prose")
	folder := path.Base(path.Dir(file))
	return prose.Has(path.Base(file)) || prose.Has(path.Ext(file)) || path.Ext(folder) == ".d" && prose.Has(folder)
}

// Mentions returns what a text that cannot be followed may do: to name things, and to set variables.
func Mentions(text source.Word, as Reading) iter.Seq[Effect] {
	text.Unknown = false
	return func(yield func(Effect) bool) {
		var r reader
		// A text may be large, so each line's effects are given as soon as they are found.
		flush := func(found []Effect) bool {
			r.found = found[:0]
			return !slices.ContainsFunc(found, func(e Effect) bool { return !yield(e) })
		}
		for start, end := range uncommented(text.Value, as) {
			r.line(text, start, end, as, as == Code)
			if !flush(r.found) {
				return
			}
		}
		flush(r.finish())
	}
}

func (r *reader) text(text source.Word, as Reading) {
	if r.onlyCalls {
		return
	}
	text.Unknown = false
	for start, end := range uncommented(text.Value, as) {
		r.line(text, start, end, as, as == Code)
	}
}

func (r *reader) arguments(words []source.Word, mayRun bool) {
	for _, word := range words {
		r.argument(word, mayRun)
	}
	r.option = ""
}

// argument names each word within an argument, which may be a list, a URL or more code.
func (r *reader) argument(word source.Word, mayRun bool) {
	if r.onlyCalls {
		return
	}
	isWhole := strings.HasPrefix(word.Value, "/") && !word.Unknown
	word.Unknown = false
	if strings.Contains(word.Value, "\n") {
		r.text(word, Code)
		return
	}
	// A path may have characters that end a word.
	if isWhole {
		r.name(word, 0, len(word.Value))
	}
	r.line(word, 0, len(word.Value), Code, mayRun)
}

// printed reads what is only shown. A lone word may be a result for whoever ran
// the script, and the caller of a function may make use of the paths in a sentence.
func (r *reader) printed(words []source.Word, in scope) {
	if len(words) == 1 && !strings.Contains(words[0].Value, " ") {
		r.arguments(words, true)
		return
	}
	if in.inFunction {
		for _, word := range words {
			r.text(word, Settings)
		}
	}
}

// line names the words of text from start to end.
func (r *reader) line(text source.Word, start, end int, as Reading, mayRun bool) {
	if isEncoded(text.Value[start:end]) {
		return
	}
	data := text.Value[:end]
	download := -1
	for from, to := range words(data, start) {
		word := data[from:to]
		after := data[to:]
		if as == Settings {
			after = strings.TrimLeft(after, " \t")
		}
		if strings.HasPrefix(after, "=") && word[0] != '-' {
			r.once(SetsVariable, text, from, to)
			if r.forManager {
				r.once(SetsManagerVariable, text, from, to)
			}
			r.forManager = r.forManager || lists.Get("manager-environment").Has(word)
		}
		if as == Code || isPath(word) || isUnitName(word) {
			r.name(text, from, to)
		}
		r.option = ""
		if isOption(word) {
			r.option = word
		}
		// Where settings give a program's full path, that is for something to run it.
		if !mayRun && (as == Code || !strings.HasSuffix(word, "bin/"+baseName(word))) {
			continue
		}
		p := lookUp(word)
		switch {
		case p.is(downloads):
			download = to
		case p.is(isShell) && download >= 0:
			if strings.Contains(data[download:from], "|") {
				r.addUnknown(Installs, text.Slice(from, to), scope{}.conditional())
			}
			download = from
		}
		isSame := func(other source.Word) bool { return lookUp(other.Value) == p }
		if slices.ContainsFunc(p.actions, isForAll) && !slices.ContainsFunc(r.mayRun, isSame) {
			r.mayRun = append(r.mayRun, text.Slice(from, to))
		}
	}
}

// isEncoded reports whether a line is base64, of which an installer or a bundle of certificates has very many.
func isEncoded(line string) bool {
	const shortest = 60
	line = strings.TrimSpace(line)
	return len(line) >= shortest && strings.ContainsFunc(line, unicode.IsUpper) && !strings.ContainsFunc(line, func(r rune) bool {
		return r > unicode.MaxASCII || !isLetter(byte(r)) && !unicode.IsDigit(r) && r != '+' && r != '/'
	})
}

// name names a word, and the parts that its wildcards leave.
func (r *reader) name(text source.Word, start, end int) {
	if end-start > 1 && text.Value[end-1] == '/' {
		end--
	}
	r.once(Names, text, start, end)
	if !strings.Contains(text.Value[start:end], "*") {
		return
	}
	for part := range strings.SplitSeq(text.Value[start:end], "*") {
		if part != "" {
			r.name(text, start, start+len(part))
		}
		start += len(part) + len("*")
	}
}

func (r *reader) once(verb Verb, text source.Word, start, end int) {
	key := mention{verb: verb, word: text.Value[start:end]}
	// The option matters only for a path.
	if key.word[0] == '/' {
		key.option = r.option
	}
	if r.named[key] {
		return
	}
	if r.named == nil {
		r.named = map[mention]bool{}
	}
	r.named[key] = true
	r.found = append(r.found, Effect{Verb: verb, Object: text.Slice(start, end), Option: key.option})
}

type mention struct {
	verb         Verb
	word, option string
}

// words yields the start and end of each run of the characters that paths, units and accounts are named with.
func words(data string, at int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for ; at < len(data); at++ {
			start := at
			for at < len(data) && isWordByte(data[at]) {
				at++
			}
			// A path may follow the - of an optional file or of a default value, or the // of a URL.
			if strings.HasPrefix(data[start:at], "-/") {
				start++
			} else if strings.HasPrefix(data[start:at], "///") {
				start += len("//")
			}
			if start < at && !yield(start, at) {
				return
			}
		}
	}
}

func isWordByte(c byte) bool {
	return isLetter(c) || c >= '-' && c <= '9' || c == '_' || c == '@' || c == '*'
}

// isPath reports whether a word is an absolute path, or a pattern of files as an include has it.
func isPath(word string) bool {
	return word[0] == '/' && !strings.HasPrefix(word, "//") || strings.Contains(word, "/*")
}

func isUnitName(word string) bool { return lists.Get("unit-suffixes").Has(path.Ext(word)) }
