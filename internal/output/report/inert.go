package report

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

var runnerCommands = strings.NewReplacer("##[", `##\[`, "##vso[", `##vso\[`)

// Inert returns users' text in a form that neither a terminal nor a CI runner
// obeys: control characters are escaped, and so is the start of a workflow command.
func Inert(text string) string {
	if isPlain(text) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			out.WriteString("    ")
		case unicode.IsPrint(r):
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return runnerCommands.Replace(out.String())
}

// isPlain reports whether a text is printable ASCII that starts no runner's command, as nearly all is.
func isPlain(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return !strings.Contains(text, "##")
}

// displayWidth returns how many terminal cells the inert form of the text takes.
func displayWidth(text string) int {
	cells := 0
	for _, r := range Inert(text) {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			cells += 2
		case !unicode.Is(unicode.Mn, r):
			cells++
		}
	}
	return cells
}

// InertLine is Inert for text that starts a line, where a CI runner also obeys "::", even after blanks.
func InertLine(text string) string {
	text = Inert(text)
	if startsCommand(text) {
		return strings.Replace(text, "::", `\::`, 1)
	}
	return text
}

func startsCommand(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "::") }

// HasCommand reports whether a CI runner would obey a line of the text.
func HasCommand(text string) bool {
	return runnerCommands.Replace(text) != text || slices.ContainsFunc(strings.Split(text, "\n"), startsCommand)
}

// InertLines is InertLine for text of several lines.
func InertLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = InertLine(line)
	}
	return strings.Join(lines, "\n")
}

// Backticks returns a run of at least that many, which the text does not hold and so cannot end as Markdown's code.
func Backticks(text string, least int) string {
	run := 0
	for _, c := range []byte(text) {
		run++
		if c != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
