package report

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

var runnerCommands = strings.NewReplacer("##[", `##\[`, "##vso[", `##vso\[`)

// Inert returns users' text in a form that neither a terminal nor a CI runner
// obeys: control characters are escaped, and so is the start of a workflow command.
func Inert(text string) string {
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

// InertLines is Inert for text of several lines.
func InertLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Inert(line)
	}
	return strings.Join(lines, "\n")
}
