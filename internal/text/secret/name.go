package secret

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
)

//go:embed names.tsv
var namesTable string

// vocabulary gives the phrases of each role in names.tsv, with a space before and after each word.
var vocabulary = sync.OnceValue(func() map[string][]string {
	all := map[string][]string{}
	for row := range table.Rows(namesTable) {
		for _, phrase := range row.List("words") {
			all[row.Get("role")] = append(all[row.Get("role")], " "+strings.ReplaceAll(phrase, "+", " ")+" ")
		}
	}
	return all
})

// name is the words of a key, a variable, a header or an option, in the form of the vocabulary.
type name string

// longestName is the length past which a word is data.
const longestName = 100

func nameOf(written string) name {
	if len(written) > longestName {
		return " "
	}
	words := append(make([]byte, 0, 2*longestName), ' ')
	for word := range spelling.Words(written) {
		words = append(append(words, word...), ' ')
	}
	return name(words)
}

// ending returns the phrase of a role that ends the name, or "".
func (n name) ending(role string) string {
	for _, phrase := range vocabulary()[role] {
		if strings.HasSuffix(string(n), phrase) {
			return phrase
		}
	}
	return ""
}

func (n name) has(role string) bool {
	return slices.ContainsFunc(vocabulary()[role], func(phrase string) bool { return strings.Contains(string(n), phrase) })
}

// certainty is how surely a name says that its value is a secret.
type certainty uint8

const (
	public certainty = iota
	// likely is for a name that goes on after the secret's word, as PASSWORD_ROOT does. A number there is a setting.
	likely
	sure
)

// telling are the words of which a secret's name has at least one, apart from those that may end a longer word.
var telling = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for _, phrase := range slices.Concat(vocabulary()["last"], vocabulary()["qualified"], vocabulary()["alone"]) {
		parts := strings.Fields(phrase)
		words[parts[len(parts)-1]] = true
	}
	return words
})

// mayBeSecret is a quick test, which nearly all names fail.
func (n name) mayBeSecret() bool {
	words, endings := telling(), vocabulary()["anywhere"]
	for word := range strings.FieldsSeq(string(n)) {
		if words[word] {
			return true
		}
	}
	return slices.ContainsFunc(endings, func(phrase string) bool { return strings.Contains(string(n), phrase[1:]) })
}

func (n name) certainty() certainty {
	if !n.mayBeSecret() {
		return public
	}
	for form := n.ending("form"); form != ""; form = n.ending("form") {
		n = n[:len(n)-len(form)+1]
	}
	found := n.strongest()
	if found != public && (n.ending("public") != "" || n.has("switch")) {
		return public
	}
	return found
}

func (n name) strongest() certainty {
	qualified := n.ending("qualified")
	if n.ending("last") != "" || n.ending("alone") == string(n) || qualified != "" && qualified != string(n) {
		return sure
	}
	found := public
	for _, phrase := range vocabulary()["anywhere"] {
		at := strings.LastIndex(string(n), phrase[1:])
		if at < 0 {
			continue
		}
		rest := n[at+len(phrase)-2:]
		if rest == " " {
			return sure
		}
		if !rest.has("about") {
			found = likely
		}
	}
	return found
}

// IsName reports whether a key, a variable, a header or an option of this name holds a secret.
func IsName(written string) bool { return nameOf(written).certainty() != public }

// isReference reports whether the text starts with a path, a variable or a placeholder, which only says where a secret is.
func isReference(text string) bool {
	if hasPrefix(text, "${", "$(", "$$(", "$${", "`", "{{", "{%", "./", "../", "~/", "%d/", "%h/", "%t/", "file:") {
		return true
	}
	word := text[:runEnd(text, min(1, len(text)), isWordByte)]
	rest := text[len(word):]
	switch {
	case len(word) < 2:
		return false
	case word[0] == '/':
		return topFolders.Has(word[1:]) && (isEnd(rest) || rest[0] == '/')
	case word[0] == '$':
		variable := word == strings.ToUpper(word) || word == strings.ToLower(word) && !strings.ContainsAny(word, digits)
		return variable && (isEnd(rest) || rest[0] == '/') && (len(word) == 2 || !isDigit(word[1]))
	}
	return false
}

const topFolders table.Words = "boot certs config data dev etc home host mnt opt proc root run secrets srv sys sysroot tmp usr var"

// isSetting reports whether a value under a secret's name is a switch or a stand-in, and so no secret.
func isSetting(value string, c certainty) bool {
	if switches.Has(strings.ToLower(value)) || strings.Trim(value, "*…") == "" {
		return true
	}
	if value[0] == '<' && value[len(value)-1] == '>' {
		return true
	}
	return c == likely && strings.Trim(value, digits+"smhd.-") == ""
}

const switches table.Words = "true false yes no on off none null ignore required optional 0 1 md5 sha1 sha256 sha512"
