package secret

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
)

//go:embed tokens.tsv
var tokensTable string

type tokenForm struct {
	start string
	least int
}

var tokenForms = sync.OnceValue(func() (all []tokenForm) {
	for row := range table.Rows(tokensTable) {
		for _, start := range row.List("starts") {
			all = append(all, tokenForm{start, table.Must(strconv.Atoi(row.Get("least")))})
		}
	}
	return all
})

func isTokenByte(c byte) bool { return isNameByte(c) || isOneOf(c, "/$=+~") }

// tokens finds the secrets that their own form gives away.
func (s *scanner) tokens() {
	for _, form := range tokenForms() {
		s.after(form.start, func(token extent) bool {
			glued := isAlnum(form.start[0]) && isAlnum(byteAt(s.data, token.start-len(form.start)-1))
			return !glued && token.end-token.start >= form.least
		})
	}
	const shortestCredential = 8
	for _, scheme := range [...]string{"Bearer ", "Basic "} {
		s.after(scheme, func(token extent) bool {
			text := token.of(s.data)
			return len(text) >= shortestCredential && !isPlainWord(text[1:]) && !isReference(text)
		})
	}
	s.bootstrapTokens()
}

// after finds the token after each occurrence of a prefix, and takes those that pass the test.
func (s *scanner) after(prefix string, test func(token extent) bool) {
	for at := 0; ; {
		i := strings.Index(s.data[at:], prefix)
		if i < 0 {
			return
		}
		token := extent{at + i + len(prefix), runEnd(s.data, at+i+len(prefix), isTokenByte)}
		if test(token) {
			s.add(token)
		}
		at = token.end
	}
}

func isPlainWord(text string) bool { return runEnd(text, 0, isLower) == len(text) }

// bootstrapTokens finds Kubernetes' tokens of the form abcdef.0123456789abcdef, whose first part is public.
func (s *scanner) bootstrapTokens() {
	const idLength, secretLength = 6, 16
	isPart := func(c byte) bool { return isLower(c) || isDigit(c) }
	for dot := until(s.data, 0, "."); dot < len(s.data); dot = until(s.data, dot+1, ".") {
		start, end := runStart(s.data, dot, isPart), runEnd(s.data, dot+1, isPart)
		alone := !isWordByte(byteAt(s.data, start-1)) && !isWordByte(byteAt(s.data, end))
		if alone && dot-start == idLength && end-dot-1 == secretLength {
			s.add(extent{dot + 1, end})
		}
	}
}

// privateKeys finds the body of each PEM or PGP private key, however its line breaks are written.
func (s *scanner) privateKeys() {
	const label = "PRIVATE KEY"
	for at := 0; ; {
		i := strings.Index(s.data[at:], label)
		if i < 0 {
			return
		}
		before := s.data[max(at+i-len("BEGIN OPENSSH ENCRYPTED "), 0) : at+i]
		at += i + len(label)
		if !strings.Contains(before, "BEGIN ") || s.isEncoded(at) {
			continue
		}
		rest := strings.TrimLeft(strings.TrimPrefix(s.data[at:], " BLOCK"), "-")
		body, _, closed := strings.Cut(rest, "--END")
		if !closed {
			// A key that is cut short ends with the string that holds it.
			body = rest[:until(rest, 0, quotes)]
		}
		at = len(s.data) - len(rest)
		s.add(extent{at, at + len(strings.TrimRight(body, "-"))})
		at += len(body)
	}
}
