package systemd

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// MadeLine is a logical line that a generator writes. Its bytes lead back to what the generator read.
type MadeLine struct {
	Text source.Word
	// Parts are the physical lines of a continued one that was copied.
	Parts []source.Span
}

// Generated returns the file that a generator writes at a path, for what is named at a place.
// Its settings are read from the lines, and so lie in the generator's input and not in the file's own text.
func Generated(path string, at source.Span, lines []MadeLine) File {
	var data strings.Builder
	for i, line := range lines {
		if i > 0 && strings.HasPrefix(line.Text.Value, "[") {
			data.WriteByte('\n')
		}
		data.WriteString(line.Text.Value)
		data.WriteByte('\n')
	}
	return File{Path: path, Text: at.Decoded(source.Computed, data.String()), readBy: every, made: &lines}
}

// IsGenerated reports whether a generator wrote the file.
func (f File) IsGenerated() bool { return f.made != nil }

func (f File) lines(b *behaviour) []Line {
	if f.made == nil {
		return lex(f.Text, b)
	}
	x := lexer{behaviour: b}
	for _, made := range *f.made {
		// A generator keeps its input in an X- section. Those lines are not the unit's, even as mistakes.
		if !strings.HasPrefix(x.section, "X-") || strings.HasPrefix(made.Text.Value, "[") {
			x.add(Line{Text: trim(made.Text), Parts: made.Parts})
		}
	}
	return x.linked()
}
