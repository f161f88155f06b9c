package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// roff keeps text as it is typed, so that an example can be copied from the page.
var roff = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "^", `\(ha`, "~", `\(ti`, "`", `\(ga`)

// manPage returns bootvet(1), from the same commands, flags and guides as the help.
func manPage(commands []*cli.Command) string {
	var page strings.Builder
	// \& keeps a leading dot from being a request.
	put := func(request, text string) { fmt.Fprintf(&page, "%s\n\\&%s\n", request, roff.Replace(text)) }
	list := func(rows []row) {
		for _, r := range rows {
			fmt.Fprintf(&page, ".TP\n\\fB%s\\fR\n\\&%s\n", roff.Replace(r.term), roff.Replace(r.meaning))
		}
	}
	fmt.Fprintf(&page, ".TH BOOTVET 1 \"\" \"bootvet %s\"\n.nh\n.ad l\n.SH NAME\nbootvet \\- %s\n", release, purpose)
	put(".SH SYNOPSIS", "bootvet [check] [flags] [PATH...]")
	put(".br", "bootvet COMMAND [flags] [arguments]")
	put(".SH DESCRIPTION", about)
	put(".PP", aboutPaths+" Flags may come before or after the paths.")
	put(".SH OPTIONS", "Every command takes these.")
	list(flagRows(append([]cli.Flag{colorFlag()}, ownFlags...)))
	put(`.SH "INPUT OPTIONS"`, "These say where the input runs, and where its parts lie.")
	list(flagRows(inputFlags()))
	page.WriteString(".SH COMMANDS\n")
	var examples, failures []row
	for _, command := range commands {
		own, forInput := splitFlags(command)
		said := strings.ToUpper(command.Usage[:1]) + command.Usage[1:] + "."
		if forInput != nil {
			said += " It also takes the input options."
		}
		put(`.SS "`+roff.Replace(synopsis("bootvet", command))+`"`, said)
		list(flagRows(slices.DeleteFunc(own, func(f cli.Flag) bool { return f.Names()[0] == "color" })))
		g := guides[command.Name]
		examples = append(examples, g.examples...)
		if g.fails != "" {
			failures = append(failures, row{"1, from " + command.Name, g.fails})
		}
	}
	statuses := guides[defaultCommand].statuses()
	for _, section := range [...]struct {
		heading string
		rows    []row
	}{
		{"EXIT STATUS", append(append(statuses[:1:1], failures...), statuses[2])},
		{"ENVIRONMENT", environment}, {"FILES", filesRead}, {"EXAMPLES", examples},
	} {
		fmt.Fprintf(&page, ".SH %q\n", section.heading)
		list(section.rows)
	}
	return page.String()
}
