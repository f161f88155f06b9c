package system

import (
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// columnLine is a line of tmpfiles.d or sysusers.d.
type columnLine struct {
	*check.Reading
	systemd.Columns
	at source.Span
	// layout is the hint that shows the form of a line.
	layout string
}

// splitLine takes the six columns off a line, or records why it cannot.
func splitLine(r *check.Reading, line source.Span, escapes bool, layout string) (columnLine, bool) {
	const columns = 6
	l := columnLine{r, systemd.SplitColumns(line.Word(), columns, escapes, r.Node.Target().NewestSystemd()), line, layout}
	switch {
	case l.OpenQuote.Value != "":
		r.Refuses(check.Syntax, l.OpenQuote.Span(), "the quote is not closed", "close it")
	case l.BadEscape.Value != "":
		l.badEscape(l.BadEscape)
	default:
		return l, len(l.Words) > 0
	}
	return l, false
}

func (l columnLine) badEscape(escape source.Word) {
	l.Refuses(check.Syntax, escape.Span(), say.Quote(escape.Value)+" is not an escape", `write \\ for a backslash`)
}

// field returns a column, or "" if it is absent or a dash.
func (l columnLine) field(i int) string {
	if i >= len(l.Words) || l.Words[i].Value == "-" {
		return ""
	}
	return l.Words[i].Value
}

// refuse records that a column is wrong. The noun stands before its value, and the reason after it.
func (l columnLine) refuse(i int, noun, reason string) {
	l.Refuses(check.BadValue, l.Words[i].Span().Or(l.at), noun+say.Quote(l.Words[i].Value)+" "+reason, l.layout)
}

// checkSpecifiers reports whether each specifier in a text is among the letters, and records the first that is not.
func (l columnLine) checkSpecifiers(text source.Word, letters string) bool {
	for at := 0; at+1 < len(text.Value); at++ {
		if text.Value[at] != '%' {
			continue
		}
		at++
		if letter := rune(text.Value[at]); check.IsAlphanumeric(letter) && !strings.ContainsRune(letters, letter) {
			l.Refuses(check.BadValue, text.Slice(at-1, at+1).Span(), "%"+string(letter)+" is not a specifier of "+l.Program,
				"write %% for a literal %")
			return false
		}
	}
	return true
}

// isID accepts the number of a user or a group, as systemd writes it.
func isID(text string) bool {
	id, err := strconv.ParseUint(text, 10, 32)
	return err == nil && strconv.FormatUint(id, 10) == text && id != 1<<16-1 && id != 1<<32-1
}
