package secret

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Hunks hides the secrets in the hunks of a unified diff of two texts. The lines were compared as they are, so
// a changed secret still shows as a change.
func Hunks(hunks string, before, after *source.Text) string {
	var m Masker
	old, current := &side{text: before, masker: &m}, &side{text: after, masker: &m}
	var all []hunkLine
	for line := range strings.Lines(hunks) {
		l := hunkLine{sign: line[0], text: line[1:]}
		switch l.sign {
		case '@':
			// The library wrote this line, so it has all four numbers.
			_, _ = fmt.Sscanf(line, "@@ -%d,%d +%d,", &old.line, new(int), &current.line)
		case '-':
			l.secrets = old.next(true)
		case '+':
			l.secrets = current.next(true)
		case ' ':
			l.secrets = merged(slices.Concat(old.next(false), current.next(false)))
		}
		all = append(all, l)
	}
	// A change may take away what gave a secret away, such as its key, and leave the value.
	hiddenOpposite := map[byte]*strings.Replacer{'-': strings.NewReplacer(current.hidden...), '+': strings.NewReplacer(old.hidden...)}
	var out strings.Builder
	for _, l := range all {
		text := replace(l.text, l.secrets, threeStars)
		if opposite := hiddenOpposite[l.sign]; opposite != nil {
			text = opposite.Replace(text)
		}
		out.WriteByte(l.sign)
		out.WriteString(text)
	}
	return out.String()
}

type hunkLine struct {
	sign    byte
	text    string
	secrets []extent
}

// side is one of the two texts of a diff, read line by line.
type side struct {
	text   *source.Text
	masker *Masker
	line   int
	// hidden pairs each secret of its changed lines with what stands for it.
	hidden []string
}

func (s *side) next(changed bool) []extent {
	line := s.text.Line(s.line)
	s.line++
	secrets := s.masker.extents(line)
	for _, e := range secrets {
		value := strings.Trim(e.of(line.String()), spaces+quotes)
		if changed && len(value) >= shortestPiece && len(value) <= reach {
			s.hidden = append(s.hidden, value, Hidden)
		}
	}
	return secrets
}
