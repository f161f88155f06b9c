package terraform

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// HCL's parser recurses without a limit, and joins the lines of a literal in quadratic time. docs/limits.md states these.
const (
	mostBytes   = 1 << 20
	mostTokens  = 100_000
	mostNesting = 1000
	mostCopying = 1 << 30
	// harmless is a size at which no text can do either.
	harmless = 16 << 10
)

type lexer func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

func isTooLarge(data []byte, lex lexer) bool {
	if len(data) <= harmless || len(data) > mostBytes {
		return len(data) > mostBytes
	}
	tokens, _ := lex(data, "", hcl.InitialPos)
	var nesting, literal, copying int
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenStringLit, hclsyntax.TokenQuotedLit:
			literal += len(token.Bytes)
			copying += literal + len(tokens)
			continue
		case hclsyntax.TokenOParen, hclsyntax.TokenOBrack, hclsyntax.TokenOBrace,
			hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			nesting++
		case hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenCBrace, hclsyntax.TokenTemplateSeqEnd:
			nesting = max(nesting-1, 0)
		}
		literal = 0
		if nesting > mostNesting {
			return true
		}
	}
	return len(tokens) > mostTokens || copying > mostCopying
}

// guarded runs one of HCL's parsers, and returns why it failed if it did.
func guarded(text *source.Text, lex lexer, parse func([]byte) hcl.Diagnostics) (err *render.Error) {
	defer func() {
		if recover() != nil {
			err = render.NotFollowed.At(text.Span(0, 0), "HCL's parser fails on it")
		}
	}()
	data := []byte(text.Data)
	if isTooLarge(data, lex) {
		return render.NotFollowed.At(text.Span(0, 0), "it is too large or too deeply nested for HCL's parser")
	}
	for _, d := range parse(data) {
		if d.Severity == hcl.DiagError && d.Subject != nil {
			return syntaxError(text, d)
		}
	}
	return nil
}

func parseFile(text *source.Text) (body *hclsyntax.Body, err *render.Error) {
	err = guarded(text, hclsyntax.LexConfig, func(data []byte) hcl.Diagnostics {
		file, diagnostics := hclsyntax.ParseConfig(data, "", hcl.InitialPos)
		body, _ = file.Body.(*hclsyntax.Body)
		return diagnostics
	})
	return body, err
}

func parseTemplate(text *source.Text) (template hclsyntax.Expression, err *render.Error) {
	err = guarded(text, hclsyntax.LexTemplate, func(data []byte) (diagnostics hcl.Diagnostics) {
		template, diagnostics = hclsyntax.ParseTemplate(data, "", hcl.InitialPos)
		return diagnostics
	})
	return template, err
}

func syntaxError(text *source.Text, d *hcl.Diagnostic) *render.Error {
	at := spanOf(text, *d.Subject)
	err := &render.Error{At: at, Reason: "this is not a valid Terraform template: " + strings.ToLower(d.Summary[:1]) + d.Summary[1:]}
	// HCL has no codes. These are its words for an end, an else or an end of the template that comes out of turn.
	if strings.HasPrefix(d.Summary, "Unexpected e") {
		err.Hint = "close each %{ if } with %{ endif }, and each %{ for } with %{ endfor }"
		return err
	}
	// HCL points at the token where it gave up. What needs changing is the sequence around it.
	line := strings.LastIndexByte(text.Data[:at.Start], '\n') + 1
	before := text.Data[line:at.End]
	if open := max(strings.LastIndex(before, "${"), strings.LastIndex(before, "%{")); open >= 0 {
		err.At.Start = line + open
		err.Hint = fmt.Sprintf("if this is meant for a shell, systemd or another program, write %[1]c%[1]c{ for %[1]c{", before[open])
	}
	return err
}

// HasDirectives reports whether a text has the end of an if or a for, as only Terraform writes it.
func HasDirectives(data string) bool {
	for {
		_, rest, found := strings.Cut(data, "%{")
		if !found {
			return false
		}
		data = strings.TrimLeft(rest, "~ ")
		if strings.HasPrefix(data, "endif") || strings.HasPrefix(data, "endfor") {
			return true
		}
	}
}

func spanOf(text *source.Text, r hcl.Range) source.Span { return text.Span(r.Start.Byte, r.End.Byte) }

// literal returns the text of a literal, with each part pointing at where it is written. HCL gives only the
// result, from which it has taken the escapes, the margin of a heredoc, and the space beside a ~.
func literal(text string, written source.Span) render.Output {
	for _, quoted := range [...]bool{false, true} {
		if out, aligned := align(text, written, quoted); aligned {
			return out
		}
	}
	return render.Value(text, written)
}

func align(text string, written source.Span, quoted bool) (out render.Output, aligned bool) {
	raw := written.String()
	start, i := 0, 0
	skip := func(size int) {
		if i > start {
			out = append(out, render.Copy(written.Slice(start, i))...)
		}
		i += size
		start = i
	}
	for text != "" {
		r, size := utf8.DecodeRuneInString(raw[i:])
		switch {
		case size == 0:
			return nil, false
		case quoted && r == '\\':
			escape := written.Slice(i, i+escapeLength(raw[i:]))
			skip(escape.End - escape.Start)
			_, size = utf8.DecodeRuneInString(text)
			out = append(out, render.Value(text[:size], escape)...)
			text = text[size:]
		case strings.HasPrefix(text, raw[i:i+size]):
			i += size
			text = text[size:]
		case unicode.IsSpace(r) || r == '$' || r == '%':
			skip(size)
		default:
			return nil, false
		}
	}
	skip(0)
	return out, true
}

func escapeLength(raw string) int {
	switch {
	case strings.HasPrefix(raw, `\u`):
		return len(`\u0000`)
	case strings.HasPrefix(raw, `\U`):
		return len(`\U00000000`)
	}
	return len(`\n`)
}
