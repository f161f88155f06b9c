package shell

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Option is one option of a command. Switches that share a dash, as in -it, are each one.
type Option struct {
	Name string
	// Word is the argument that holds the name.
	Word, Value source.Word
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' && word != "--" }

// takeOption reads the options in the first word as getopt does, and returns the words after them and their value.
func takeOption(options []Option, words []source.Word, takesValue func(string) bool) ([]Option, []source.Word) {
	word, rest := words[0], words[1:]
	text := word.Value
	withValue := func(name string, start int) ([]Option, []source.Word) {
		option := Option{Name: name, Word: word}
		if start < len(text) {
			value := strings.TrimPrefix(text[start:], "=")
			option.Value = word.Slice(len(text)-len(value), len(text))
		} else if takesValue(name) && len(rest) > 0 {
			option.Value, rest = rest[0], rest[1:]
		}
		return append(options, option), rest
	}
	if text[1] == '-' {
		name, _, _ := strings.Cut(text, "=")
		return withValue(name, len(name))
	}
	for i := 1; ; i++ {
		name := "-" + text[i:i+1]
		// What is no letter starts a value that the option may have, as in -i.bak.
		if i+1 == len(text) || takesValue(name) || !isLetter(text[i+1]) {
			return withValue(name, i+1)
		}
		options = append(options, Option{Name: name, Word: word})
	}
}

func isLetter(c byte) bool { return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' }

// leadingOptions returns the options up to the first operand, and the words from there on.
func (p *program) leadingOptions(words []source.Word) (options []Option, rest []source.Word) {
	for len(words) > 0 && isOption(words[0].Value) {
		options, words = takeOption(options, words, p.takesValue)
	}
	if len(words) > 0 && words[0].Value == "--" {
		words = words[1:]
	}
	return options, words
}

// arguments sorts words into options and operands, which may come in any order.
// It appends to the two lists that it is given.
func (p *program) arguments(words []source.Word, options []Option, operands []source.Word) ([]Option, []source.Word) {
	for len(words) > 0 {
		switch {
		case words[0].Value == "--":
			return options, append(operands, words[1:]...)
		case isOption(words[0].Value):
			options, words = takeOption(options, words, p.takesValue)
		default:
			operands, words = append(operands, words[0]), words[1:]
		}
	}
	return options, operands
}

func hasOption(options []Option, names ...string) bool {
	for i := range options {
		if slices.Contains(names, options[i].Name) {
			return true
		}
	}
	return false
}

func hasValue(words []source.Word, value string) bool {
	for i := range words {
		if words[i].Value == value {
			return true
		}
	}
	return false
}

// TakesFile reports whether an option's name says that its value is a file to read, as --config-file does.
func TakesFile(option string) bool {
	words := wordsOfOption(option)
	return len(words) > 0 && lists.Get("file-options").Has(words[len(words)-1])
}

// TakesOptions reports whether an option's name says that its value is a list of options, as --extra-args does.
func TakesOptions(option string) bool {
	return slices.ContainsFunc(wordsOfOption(option), lists.Get("list-options").Has)
}

// wordsOfOption splits --extra-args, --extra_args or --extraArgs into words. What is no option has none.
func wordsOfOption(option string) []string {
	if !isOption(option) || strings.Contains(option, "=") {
		return nil
	}
	if len(option) == 2 {
		return []string{option[1:]}
	}
	return slices.Collect(spelling.Words(option))
}
