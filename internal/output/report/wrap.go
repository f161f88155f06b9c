package report

import (
	"regexp"
	"strings"
	"sync"
)

// narrowest is the fewest cells that are worth wrapping to.
const narrowest = 20

var paints = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*m") })

// Wrap breaks an inert line between words, so that it fits the width, and starts each later line with the
// indent. A word that is too long stays whole, so that a path can be copied. With no width it does nothing.
func Wrap(line string, width int, indent string) string {
	if width < narrowest || len(line) <= width {
		return line
	}
	var out strings.Builder
	column, gap, hasWord := 0, "", false
	for word := range strings.SplitSeq(line, " ") {
		size := cells(word)
		if word == "" {
			gap += " "
			continue
		}
		// A CI runner obeys a line that starts as its commands do.
		if hasWord && column+len(gap)+size > width && !startsCommand(word) {
			out.WriteString("\n" + indent)
			column, gap = cells(indent), ""
		}
		out.WriteString(gap + word)
		column, gap, hasWord = column+len(gap)+size, " ", true
	}
	return out.String()
}

// Beside writes text in a column that starts at the end of the lead, and wraps it there.
func Beside(lead, text string, width int) string {
	indent := cells(lead)
	if width-indent < narrowest {
		return Wrap(lead+text, width, "      ")
	}
	return lead + strings.ReplaceAll(Wrap(text, width-indent, ""), "\n", "\n"+strings.Repeat(" ", indent))
}

// reflow wraps each paragraph anew.
func reflow(text string, width int) string {
	if width < narrowest {
		return text
	}
	paragraphs := strings.Split(text, "\n\n")
	for i, paragraph := range paragraphs {
		paragraphs[i] = Wrap(strings.ReplaceAll(paragraph, "\n", " "), width, "")
	}
	return strings.Join(paragraphs, "\n\n")
}

// cells is displayWidth for text that may be painted.
func cells(text string) int {
	if strings.Contains(text, "\x1b") {
		text = paints().ReplaceAllString(text, "")
	}
	return displayWidth(text)
}

// window cuts a line of an excerpt to the room, around its characters from start to end, and says where those then are.
// A terminal would fold it, and leave the carets under another part.
func window(line []rune, start, end, room int) (shown []rune, newStart, newEnd int) {
	size := func(from, to int) int { return displayWidth(string(line[from:to])) }
	if room < narrowest || size(0, len(line)) <= room {
		return line, start, end
	}
	// Each end keeps a cell for its ellipsis.
	from, to := 0, len(line)
	for from < start && size(from, start) > room/3 && size(from, to) > room-1 {
		from++
	}
	if from > 0 {
		shown = []rune{'…'}
	}
	for len(shown)+size(from, to)+min(len(line)-to, 1) > room {
		to--
	}
	shift := len(shown) - from
	shown = append(shown, line[from:to]...)
	if to < len(line) {
		shown = append(shown, '…')
	}
	return shown, start + shift, min(end, to) + shift
}
