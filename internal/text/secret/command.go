package secret

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/text/source"
)

//go:embed commands.tsv
var commandsTable string

// secretOption is one option of a row in commands.tsv.
type secretOption struct{ holds, option string }

// secretOptions gives the options that count after each word, and under "*" those that always do.
var secretOptions = sync.OnceValue(func() map[string][]secretOption {
	all := map[string][]secretOption{}
	for row := range table.Rows(commandsTable) {
		options := row.List("options")
		if len(options) == 0 {
			options = []string{""}
		}
		for _, word := range row.List("after") {
			for _, option := range options {
				all[word] = append(all[word], secretOption{row.Get("holds"), option})
			}
		}
	}
	return all
})

// commands finds the arguments that are secret for the program that gets them.
func (s *scanner) commands() {
	known := secretOptions()
	always := slices.Clip(known["*"])
	options, previous := always, 0
	// printed is what the last echo of this line writes, and piped is set once that goes into a pipe.
	var printed extent
	piped := false
	for word := range runs(s.data, func(c byte) bool { return !isSpace(c) && !isQuote(c) }) {
		if strings.Contains(s.data[previous:word.start], "\n") && !isOneOf(byteAt(s.data, previous-1), `\|`) {
			options, printed, piped = always, extent{}, false
		}
		previous = word.end
		text := word.of(s.data)
		program := text[strings.LastIndexAny(text, "/=(|")+1:]
		switch {
		case s.isEncoded(word.start):
			continue
		case program == "echo" || program == "printf":
			printed, piped = extent{word.end, word.end}, false
		case text == "&&" || text == "||" || text == ";":
			options, printed = always, extent{}
		case strings.Contains(text, "|") && !piped && printed.start > 0:
			printed.end, piped = word.start+strings.IndexByte(text, '|'), true
		}
		for _, o := range options {
			s.option(o, word)
		}
		for _, o := range known[program] {
			if o.holds == "input" && piped {
				s.input(printed)
				printed = extent{}
			}
			if !slices.Contains(options, o) {
				options = append(options, o)
			}
		}
	}
}

// option takes the value of a word, if that is the option.
func (s *scanner) option(o secretOption, word extent) {
	if o.holds == "input" {
		o.option = "<<<"
	}
	text := word.of(s.data)
	// Short options may be run together, as in -sSu.
	if o.holds == "pair" && len(o.option) == len("-u") && text[0] == '-' && runEnd(text, 1, isLetter) == len(text) {
		text = "-" + text[len(text)-1:]
	}
	rest, found := strings.CutPrefix(text, o.option)
	if !found || s.prose && o.option[0] != '-' {
		return
	}
	var value extent
	switch at := word.end - len(rest); {
	case rest == "" && (o.holds != "attached" || isQuote(byteAt(s.data, at))):
		value = s.argument(at)
	case strings.HasPrefix(rest, "="):
		value = s.argument(at + 1)
	case rest != "" && (len(o.option) == len("-p") || o.holds == "input"):
		value = s.argument(at)
	}
	if o.holds == "pair" {
		value = s.afterUser(value)
	}
	s.add(value)
}

// afterUser returns the password of USER:PASSWORD. It is empty for a container's user and group.
func (s *scanner) afterUser(pair extent) extent {
	user, password, _ := strings.Cut(pair.of(s.data), ":")
	isGroup := password == user || runEnd(user, 0, isDigit) == len(user) || password == "0"
	if isGroup || isReference(password) || strings.HasPrefix(password, "//") {
		return extent{}
	}
	return extent{pair.end - len(password), pair.end}
}

// input takes the arguments of an echo, unless they only refer to the secret.
func (s *scanner) input(arguments extent) {
	for word := range runs(arguments.of(s.data), func(c byte) bool { return !isSpace(c) && !isQuote(c) }) {
		word = word.moved(arguments.start)
		text := word.of(s.data)
		_, afterUser, _ := strings.Cut(text, ":")
		if !hasPrefix(text, "-", "%s", `\`) && !isReference(text) && !isReference(afterUser) {
			s.add(word)
		}
	}
}

// Words returns the words of a command with their secrets hidden: those that the command itself shows, and those
// that came into it from a secret variable or file.
func (m *Masker) Words(words []source.Word) []string {
	var command strings.Builder
	places := make([]extent, len(words))
	for i, word := range words {
		quote := ""
		if strings.ContainsAny(word.Value, blanks) && !strings.ContainsAny(word.Value, quotes) {
			quote = "'"
		}
		command.WriteString(" " + quote)
		places[i] = extent{command.Len(), command.Len() + len(word.Value)}
		command.WriteString(word.Value + quote)
	}
	found := scanner{data: command.String()}.scan()
	masked := make([]string, len(words))
	for i, word := range words {
		for len(found) > 0 && found[0].end <= places[i].start {
			found = found[1:]
		}
		secrets := m.inWord(word)
		for _, e := range found {
			if e.start >= places[i].end {
				break
			}
			secrets = append(secrets, extent{max(e.start, places[i].start), min(e.end, places[i].end)}.moved(-places[i].start))
		}
		masked[i] = replace(word.Value, merged(secrets), threeStars)
	}
	return masked
}

// inWord returns the parts of a word that were written as a secret.
func (m *Masker) inWord(word source.Word) []extent {
	var found []extent
	for at := 0; at < len(word.Value); {
		written, size := word.At(at), 1
		for ; at+size < len(word.Value); size++ {
			next := word.At(at + size)
			if next.Text != written.Text || next.Start != written.End || next.End-written.Start != size+1 {
				break
			}
			written.End = next.End
		}
		for _, e := range m.extents(written) {
			found = append(found, extent{min(e.start, size-1), min(e.end, size)}.moved(at))
		}
		at += size
	}
	return merged(found)
}
