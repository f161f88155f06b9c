package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/base/spelling"
)

// orderArguments puts the command first, then its flags, then the rest, since
// cli stops reading flags at the first path. With no command it is check.
func orderArguments(commands []*cli.Command, args []string) ([]string, error) {
	if len(args) == 0 {
		return nil, errors.New("name a file or folder to check, or - for standard input; see bootvet --help")
	}
	switch args[0] {
	case "help", "--help", "-h":
		return args, nil
	case "--version":
		return []string{"version"}, nil
	}
	takesValue := map[string]bool{"help": false, "h": false}
	for _, command := range commands {
		for _, flag := range command.Flags {
			for _, name := range flag.Names() {
				takesValue[name] = flag.(cli.DocGenerationFlag).TakesValue()
			}
		}
	}
	var flags, words, literal []string
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		needsValue, known := takesValue[name]
		switch {
		case args[i] == "--":
			literal, i = args[i+1:], len(args)
		case args[i] == "-" || !strings.HasPrefix(args[i], "-"):
			words = append(words, args[i])
		case !known:
			return nil, unknownName("flag", "--"+name, flagNames(takesValue))
		case needsValue && !hasValue && i+1 == len(args):
			return nil, fmt.Errorf("--%s needs a value", name)
		case needsValue && !hasValue:
			flags, i = append(flags, args[i], args[i+1]), i+1
		default:
			flags = append(flags, args[i])
		}
	}
	command := "check"
	if len(words) > 0 && slices.ContainsFunc(commands, func(c *cli.Command) bool { return c.HasName(words[0]) }) {
		command, words = words[0], words[1:]
	}
	return slices.Concat([]string{command}, flags, []string{"--"}, words, literal), nil
}

func flagNames(flags map[string]bool) []string {
	var names []string
	for name := range flags {
		names = append(names, "--"+name)
	}
	return names
}

// unknownName is the error for a name that is none of the known ones, with the nearest of those.
func unknownName(what, name string, known []string) error {
	if nearest, found := spelling.Nearest(name, slices.Values(known)); found {
		return fmt.Errorf("there is no %s %s: did you mean %s?", what, name, nearest)
	}
	return fmt.Errorf("there is no %s %s", what, name)
}
