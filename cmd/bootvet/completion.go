package main

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/output/project"
	"github.com/bootvet/bootvet/internal/output/report"
)

// The scripts only pass the command line to "bootvet __complete", so they never go out of date.
//
//go:embed completion
var completionScripts embed.FS

var shells = []string{"bash", "zsh", "fish"}

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print the completion script for bash, zsh or fish",
		ArgsUsage: "bash|zsh|fish",
		Action: func(c *cli.Context) error {
			script, err := completionScripts.ReadFile("completion/" + c.Args().First())
			if err != nil || c.NArg() != 1 {
				return usage(c)
			}
			_, err = c.App.Writer.Write(script)
			return err
		},
	}
}

func programName(path string) string { return strings.TrimSuffix(filepath.Base(path), ".exe") }

// invokedAs returns what the user types to run this program. kubectl and oc both run kubectl-NAME as a plugin.
func invokedAs(path string) string {
	if tool, isPlugin := strings.CutSuffix(programName(path), "-bootvet"); isPlugin && (tool == "kubectl" || tool == "oc") {
		return tool + " bootvet"
	}
	return "bootvet"
}

// completion answers a shell's script, or kubectl's and oc's own completion, if it is one of those that asks.
func completion(args []string) (answer string, asked bool) {
	words, forPlugin := args[1:], strings.HasSuffix(programName(args[0]), "_complete-bootvet")
	if !forPlugin {
		if len(words) == 0 || words[0] != "__complete" {
			return "", false
		}
		words = words[1:]
	}
	if len(words) == 0 {
		words = []string{""}
	}
	current := words[len(words)-1]
	for _, word := range candidates(words[:len(words)-1], current) {
		if strings.HasPrefix(word, current) {
			answer += word + "\n"
		}
	}
	if forPlugin && answer != "" {
		// This is kubectl's directive not to add file names.
		answer += ":4\n"
	}
	return answer, true
}

// candidates returns what may come after the words. With none, the shell offers files.
func candidates(before []string, current string) []string {
	all := commands()
	command, arguments := commandNamed(all, defaultCommand), 0
	var pending cli.Flag
	for _, word := range before {
		named := commandNamed(all, word)
		switch {
		case pending != nil:
			pending = nil
		case strings.HasPrefix(word, "-") && word != "-":
			pending = flagWithValue(command, word)
		case arguments == 0 && named != nil:
			command, arguments = named, 1
		default:
			arguments++
		}
	}
	flag, value, hasValue := strings.Cut(current, "=")
	switch {
	case pending != nil:
		return flagValues(pending, current)
	case hasValue && flagWithValue(command, flag) != nil:
		return each(flag+"=%s", flagValues(flagWithValue(command, flag), value))
	case strings.HasPrefix(current, "-"):
		return each("--%s", longNames(slices.Concat(command.Flags, ownFlags)))
	case arguments == 0:
		return commandsOrFiles(all, current)
	case command.Name == "explain" && arguments == 1:
		return project.RuleIDs()
	case command.Name == "help" && arguments == 1:
		return commandNames(all)
	case command.Name == "completion" && arguments == 1:
		return shells
	}
	return nil
}

// commandsOrFiles leaves the word to the shell if a file starts so too, since check is the default command.
func commandsOrFiles(all []*cli.Command, current string) []string {
	entries, _ := os.ReadDir(".")
	if current != "" && slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), current) }) {
		return nil
	}
	return commandNames(all)
}

func flagWithValue(command *cli.Command, word string) cli.Flag {
	if f := flagNamed(command.Flags, strings.TrimLeft(word, "-")); f != nil && word[0] == '-' && takesValue(f) {
		return f
	}
	return nil
}

// osValues offers the releases of an OS once its colon is typed.
func osValues(current string) []string {
	name, releases, hasReleases := strings.Cut(current, ":")
	if !hasReleases {
		return []string{string(target.RHCOS), string(target.FCOS), string(target.Flatcar)}
	}
	start := name + ":"
	if first, _, isRange := strings.Cut(releases, ".."); isRange {
		start += first + ".."
	}
	return each(strings.ReplaceAll(start, "%", "%%")+"%v", target.OS(name).Releases())
}

func flagValues(flag cli.Flag, current string) []string {
	if c, isChoice := flag.(choice); isChoice {
		return c.choices
	}
	switch flag.Names()[0] {
	case "openshift":
		if first, _, isRange := strings.Cut(current, ".."); isRange {
			return each(strings.ReplaceAll(first, "%", "%%")+"..%v", target.Releases())
		}
		return each("%v", target.Releases())
	case "os":
		return osValues(current)
	case "stage":
		return []string{string(target.Install), string(target.Day2)}
	case "systemd":
		return each("%v", target.MeasuredSystemd())
	case "kubelet":
		var versions []string
		for version := target.OldestKubelet; version <= target.NewestKubelet; version++ {
			versions = append(versions, version.String())
		}
		return versions
	case "select", "ignore":
		before := current[:strings.LastIndexByte(current, ',')+1]
		return each(strings.ReplaceAll(before, "%", "%%")+"%s", append(project.Families(), project.RuleIDs()...))
	case "report":
		if !strings.Contains(current, "=") {
			return each("%s=", report.Formats())
		}
	}
	return nil
}

func each[T any](format string, values []T) (words []string) {
	for _, value := range values {
		words = append(words, fmt.Sprintf(format, value))
	}
	return words
}
