package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
)

const defaultCommand = "check"

// ownFlags are those that every command takes, and that cli never sees.
var ownFlags = []cli.Flag{
	&cli.BoolFlag{Name: "help", Aliases: []string{"h"}, Usage: "show a command's help"},
	&cli.BoolFlag{Name: "version", Aliases: []string{"V"}, Usage: "print bootvet's version"},
}

// givenFlag is a flag as it was typed.
type givenFlag struct {
	name, value string
	hasValue    bool
}

// orderArguments puts the command first, then its flags by their long names, then the rest,
// since cli stops reading flags at the first path. With no command it is check.
func orderArguments(commands []*cli.Command, args []string) ([]string, error) {
	flags, words, literal := splitArguments(commands, args)
	command, named := commandNamed(commands, defaultCommand), []string{}
	if len(words) > 0 && commandNamed(commands, words[0]) != nil {
		command, named, words = commandNamed(commands, words[0]), words[:1], words[1:]
	} else if err := misspeltCommand(commands, words); err != nil {
		return nil, err
	}
	for _, given := range flags {
		switch given.name {
		case "help", "h":
			return append([]string{"help"}, named...), nil
		case "version", "V":
			return []string{"version"}, nil
		}
	}
	ordered := []string{command.Name}
	for _, given := range flags {
		flag := flagNamed(command.Flags, given.name)
		if flag == nil {
			return nil, unknownFlag(commands, command, given.name)
		}
		word := "--" + flag.Names()[0]
		if given.hasValue {
			word += "=" + given.value
		} else if takesValue(flag) {
			return nil, fmt.Errorf("%s needs a value", dashed(given.name))
		}
		ordered = append(ordered, word)
	}
	return slices.Concat(ordered, []string{"--"}, words, literal), nil
}

// splitArguments tells flags from words before the command is known. Literal are the words after "--".
func splitArguments(commands []*cli.Command, args []string) (flags []givenFlag, words, literal []string) {
	all := slices.Clone(ownFlags)
	for _, command := range commands {
		all = append(all, command.Flags...)
	}
	for i := 0; i < len(args); i++ {
		switch {
		case args[i] == "--":
			return flags, words, args[i+1:]
		case args[i] == "-" || !strings.HasPrefix(args[i], "-"):
			words = append(words, args[i])
			continue
		}
		flags = append(flags, flagsIn(all, args[i])...)
		last := &flags[len(flags)-1]
		if flag := flagNamed(all, last.name); flag != nil && takesValue(flag) && !last.hasValue && i+1 < len(args) {
			i++
			last.value, last.hasValue = args[i], true
		}
	}
	return flags, words, nil
}

// flagsIn returns the flags of one word. Short ones may be joined, as in -vq and -ojson, and a long one may have one dash.
func flagsIn(all []cli.Flag, word string) []givenFlag {
	var whole givenFlag
	whole.name, whole.value, whole.hasValue = strings.Cut(strings.TrimLeft(word, "-"), "=")
	_, isMisspelt := spelling.Nearest(whole.name, slices.Values(longNames(all)))
	if strings.HasPrefix(word, "--") || flagNamed(all, whole.name) != nil || isMisspelt {
		return []givenFlag{whole}
	}
	var joined []givenFlag
	for i := 1; i < len(word); i++ {
		name, rest := word[i:i+1], word[i+1:]
		switch flag := flagNamed(all, name); {
		case flag == nil:
			return []givenFlag{whole}
		case takesValue(flag):
			return append(joined, givenFlag{name, strings.TrimPrefix(rest, "="), rest != ""})
		}
		joined = append(joined, givenFlag{name: name})
	}
	return joined
}

func commandNamed(commands []*cli.Command, name string) *cli.Command {
	if i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(name) }); i >= 0 {
		return commands[i]
	}
	return nil
}

func commandNames(commands []*cli.Command) (names []string) {
	for _, command := range commands {
		names = append(names, command.Name)
	}
	return names
}

func flagNamed(flags []cli.Flag, name string) cli.Flag {
	if i := slices.IndexFunc(flags, func(f cli.Flag) bool { return slices.Contains(f.Names(), name) }); i >= 0 {
		return flags[i]
	}
	return nil
}

func takesValue(flag cli.Flag) bool { return flag.(cli.DocGenerationFlag).TakesValue() }

// longNames returns the names of the flags that take two dashes, without those.
func longNames(flags []cli.Flag) (names []string) {
	for _, flag := range flags {
		names = append(names, flag.Names()...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return len(name) == 1 })
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

// misspeltCommand returns an error if the first word is no path, and is like a command, or is a flag without its dashes.
func misspeltCommand(commands []*cli.Command, words []string) error {
	if len(words) == 0 {
		return nil
	}
	meant := nearest(words[0], commandNames(commands))
	if flagNamed(commandNamed(commands, defaultCommand).Flags, words[0]) != nil && meant == "" {
		meant = dashed(words[0])
	}
	if meant == "" || isFile(words[0]) {
		return nil
	}
	return fmt.Errorf("there is no command or path %s: did you mean %s?", words[0], meant)
}

// isFile reports whether a word names a file of any kind.
func isFile(word string) bool {
	_, err := os.Lstat(word)
	return err == nil
}

func unknownFlag(commands []*cli.Command, command *cli.Command, name string) error {
	others := slices.DeleteFunc(slices.Clone(commands), func(c *cli.Command) bool { return flagNamed(c.Flags, name) == nil })
	if len(others) > 0 {
		return fmt.Errorf("%s takes no %s, which is for %s", command.Name, dashed(name), say.And(commandNames(others)))
	}
	if meant := nearest(name, longNames(slices.Concat(command.Flags, ownFlags))); meant != "" {
		return fmt.Errorf("there is no flag %s: did you mean --%s?", dashed(name), meant)
	}
	return fmt.Errorf("there is no flag %s: see bootvet %s --help", dashed(name), command.Name)
}

// unknownName is the error for a name that is none of the known ones, with the nearest of those.
func unknownName(what, name string, known []string) error {
	if meant := nearest(name, known); meant != "" {
		return fmt.Errorf("there is no %s %s: did you mean %s?", what, name, meant)
	}
	return fmt.Errorf("there is no %s %s: use one of %s", what, name, say.List(known))
}

// nearest returns the known name that was misspelt, or else the only one that was cut short, or "".
func nearest(name string, known []string) string {
	meant, _ := spelling.Nearest(name, slices.Values(known))
	longer := slices.DeleteFunc(slices.Clone(known), func(other string) bool { return !strings.HasPrefix(other, name) })
	if len(longer) == 1 && len(name) > 1 {
		return cmp.Or(meant, longer[0])
	}
	return meant
}

// orWorkingFolder returns the paths, or with none the working folder.
func orWorkingFolder(paths []string) []string {
	if len(paths) == 0 {
		return []string{"."}
	}
	return paths
}
