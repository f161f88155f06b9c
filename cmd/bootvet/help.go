package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/output/report"
)

// widestHelp is the width of help that goes to no terminal, or to a wider one.
const widestHelp = 120

func helpCommand() *cli.Command {
	return &cli.Command{
		Name:      "help",
		Usage:     "show a command's help, or write the man page",
		ArgsUsage: "[COMMAND]",
		Flags:     []cli.Flag{formatFlag("text", "man")},
		Action:    help,
	}
}

func help(c *cli.Context) error {
	page := &helpPage{program: c.App.Name, width: min(cmp.Or(widthOf(c.App.Writer), widestHelp), widestHelp)}
	switch command := commandNamed(c.App.Commands, c.Args().First()); {
	case c.String("format") == "man":
		page.WriteString(manPage(c.App.Commands))
	case c.NArg() == 0:
		page.overview(c.App.Commands)
	case command == nil:
		return unknownName("command", c.Args().First(), commandNames(c.App.Commands))
	default:
		page.command(command)
	}
	_, err := io.WriteString(c.App.Writer, strings.TrimPrefix(page.String(), "\n"))
	return err
}

type helpPage struct {
	strings.Builder
	program string
	width   int
}

const helpIndent = "   "

func (p *helpPage) line(text string) { p.WriteString(text + "\n") }

func (p *helpPage) overview(commands []*cli.Command) {
	p.section("NAME", p.program+" - "+purpose)
	p.section("USAGE", p.program+" [check] [flags] [PATH...]", p.program+" COMMAND [flags] [arguments]", "", about, "", aboutPaths)
	var rows []row
	for _, command := range commands {
		rows = append(rows, row{command.Name, command.Usage})
	}
	p.table("COMMANDS", rows)
	p.table("OPTIONS", flagRows(ownFlags))
	p.guide(guides[defaultCommand])
	p.section("SEE ALSO", p.program+" check --help lists the flags of a check.", aboutManual)
}

func (p *helpPage) command(command *cli.Command) {
	p.section("NAME", p.program+" "+command.Name+" - "+command.Usage)
	usage := []string{synopsis(p.program, command)}
	if strings.HasSuffix(command.ArgsUsage, "[PATH...]") {
		usage = append(usage, "", aboutPaths)
	}
	p.section("USAGE", usage...)
	own, forInput := splitFlags(command)
	p.table("OPTIONS", flagRows(append(own, flagNamed(ownFlags, "help"))))
	p.table("INPUT OPTIONS", flagRows(forInput))
	p.guide(guides[command.Name])
}

func (p *helpPage) guide(g guide) {
	if len(g.examples) > 0 {
		p.section("EXAMPLES")
	}
	for _, example := range g.examples {
		// A command line stays whole, to be copied.
		p.line(helpIndent + strings.Replace(example.term, "bootvet", p.program, 1))
		p.line(report.Beside(helpIndent+helpIndent, example.meaning, p.width))
	}
	p.table("EXIT STATUS", g.statuses())
}

func (p *helpPage) section(heading string, paragraphs ...string) {
	p.line("\n" + heading + ":")
	for _, paragraph := range paragraphs {
		p.line(strings.TrimRight(report.Beside(helpIndent, paragraph, p.width), " "))
	}
}

func (p *helpPage) table(heading string, rows []row) {
	if len(rows) == 0 {
		return
	}
	p.section(heading)
	longest := len(slices.MaxFunc(rows, func(a, b row) int { return len(a.term) - len(b.term) }).term)
	for _, r := range rows {
		p.line(report.Beside(fmt.Sprintf("%s%-*s", helpIndent, longest+2, r.term), r.meaning, p.width))
	}
}

func synopsis(program string, command *cli.Command) string {
	return strings.TrimSpace(program + " " + command.Name + " [flags] " + command.ArgsUsage)
}

// splitFlags parts a command's own flags from inputFlags, if it has all of those.
func splitFlags(command *cli.Command) (own, forInput []cli.Flag) {
	forInput = inputFlags()
	own = slices.DeleteFunc(slices.Clone(command.Flags), func(f cli.Flag) bool { return flagNamed(forInput, f.Names()[0]) != nil })
	if len(own)+len(forInput) > len(command.Flags) {
		return slices.Clone(command.Flags), nil
	}
	return own, forInput
}

// flagRows describes flags. The word in backquotes in a flag's usage names its value.
func flagRows(flags []cli.Flag) (rows []row) {
	for _, flag := range flags {
		names := slices.Clone(flag.Names())
		slices.SortStableFunc(names, func(a, b string) int { return min(len(a), 2) - min(len(b), 2) })
		for i, name := range names {
			names[i] = dashed(name)
		}
		usage := flag.(cli.DocGenerationFlag).GetUsage()
		r := row{strings.Join(names, ", "), strings.ReplaceAll(usage, "`", "")}
		if parts := strings.Split(usage, "`"); len(parts) > 2 {
			r.term += " " + parts[1]
		}
		if c, isChoice := flag.(choice); isChoice {
			r.meaning += " (default: " + c.choices[0] + ")"
		}
		rows = append(rows, r)
	}
	return rows
}
