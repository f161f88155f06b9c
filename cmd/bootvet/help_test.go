package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestExamplesAreValidCommandLines(t *testing.T) {
	for name, g := range guides {
		for _, example := range g.examples {
			line := regexp.MustCompile(` [<|] .*`).ReplaceAllString(example.term, "")
			ordered, err := orderArguments(commands(), strings.Fields(line)[1:])
			if err != nil || ordered[0] != name {
				t.Errorf("%s gives %v, %v", example.term, ordered, err)
			}
		}
	}
}

func TestManPageHasEveryFlagAndExample(t *testing.T) {
	need(t, "groff")
	var page, warnings strings.Builder
	groff := exec.Command("groff", "-man", "-Tutf8", "-ww", "-P-cbou")
	groff.Stdin, groff.Stdout, groff.Stderr = strings.NewReader(manPage(commands())), &page, &warnings
	if err := groff.Run(); err != nil || warnings.Len() > 0 {
		t.Fatal(err, &warnings)
	}
	for _, command := range commands() {
		for _, r := range append(flagRows(command.Flags), guides[command.Name].examples...) {
			if want := r.term + " " + r.meaning; !strings.Contains(squeezed(page.String()), want) {
				t.Errorf("the page lacks %q", want)
			}
		}
	}
}

// TestTerminalGetsWholeWords runs the command in a real terminal, and holds it against what a pipe gets.
func TestTerminalGetsWholeWords(t *testing.T) {
	need(t, "script")
	// Excerpts are cut, and command lines, examples and paths stay whole.
	excerpt := regexp.MustCompile(`(?m)^ *\d+ \| .*\n( +\| .*\n)*`)
	whole := regexp.MustCompile(`^ *(-->|bootvet|\S+$)`)
	paint := regexp.MustCompile("\x1b\\[[0-9;]*m|\r")
	for _, arguments := range []string{"-v broken", "--help", "check --help", "rules", "--report yaml=a"} {
		shell := func(name string, args ...string) string {
			command := exec.Command(name, args...)
			command.Dir, command.Env = repository+"/fixtures", append(command.Environ(), "TERM=xterm", "NO_COLOR=")
			out, _ := command.CombinedOutput()
			return paint.ReplaceAllString(string(out), "")
		}
		piped := shell("sh", "-c", "bootvet "+arguments)
		shown := shell("script", "-qec", "stty cols 60; bootvet "+arguments, "/dev/null")
		if shown == piped || squeezed(excerpt.ReplaceAllString(shown, "")) != squeezed(excerpt.ReplaceAllString(piped, "")) {
			t.Errorf("%s: a terminal gets\n%s\nand a pipe\n%s", arguments, shown, piped)
		}
		for _, line := range strings.Split(shown, "\n") {
			if utf8.RuneCountInString(line) > 60 && !whole.MatchString(line) {
				t.Errorf("%s: too long: %s", arguments, line)
			}
		}
	}
}
