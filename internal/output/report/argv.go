package report

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/secret"
)

// Commands is what one version of systemd executes for a unit.
type Commands struct {
	// Failure says why it executes nothing, if so.
	Failure string

	heading string
	// commands are in the order in which they run.
	commands []*systemd.Command
	// unknown are the variables and specifiers that only the node knows.
	unknown []string
	partial bool
}

// CommandsOf collects the commands of a loaded unit.
func CommandsOf(u *systemd.Unit, version target.Systemd) Commands {
	c := Commands{heading: fmt.Sprintf("%s on systemd %s", u.Name, version), partial: u.Partial}
	c.Failure = failure(u, version)
	if c.Failure != "" {
		return c
	}
	for _, key := range []string{
		"ExecCondition", "ExecStartPre", "ExecStart", "ExecStartPost", "ExecReload", "ExecReloadPost",
		"ExecStopPre", "ExecStop", "ExecStopPost",
	} {
		c.commands = append(c.commands, u.Exec(key)...)
	}
	c.unknown = unknownIn(c.commands)
	return c
}

func unknownIn(commands []*systemd.Command) (unknown []string) {
	for _, command := range commands {
		for _, reference := range command.References {
			if reference.Certainty == systemd.Unknowable {
				unknown = append(unknown, reference.Name)
			}
		}
		for _, specifier := range command.Specifiers {
			if specifier.Value.Unknown {
				unknown = append(unknown, "%"+string(specifier.Letter))
			}
		}
	}
	slices.Sort(unknown)
	return slices.Compact(unknown)
}

// Only returns the commands that one line gives.
func (c Commands) Only(line *systemd.Line) Commands {
	c.commands = slices.DeleteFunc(slices.Clone(c.commands), func(command *systemd.Command) bool { return command.Line != line })
	c.unknown = unknownIn(c.commands)
	return c
}

func failure(u *systemd.Unit, version target.Systemd) string {
	switch {
	case u.Masked:
		return fmt.Sprintf("%s is masked", u.Name)
	case u.Refused():
		return fmt.Sprintf("systemd %s refuses to load %s; bootvet check --systemd %[1]s says why", version, u.Name)
	case !u.OverBudget.IsZero():
		return fmt.Sprintf("the variables of %s expand past the limit of %d MiB", u.Name, systemd.MaxExpansion>>20)
	}
	return ""
}

// JSON writes the commands by directive, and under "unknown" what was taken as unset.
// The words are exactly those of execve, secrets included, for a program to compare or run.
func (c Commands) JSON(out io.Writer) error {
	byKey := map[string][][]string{}
	for _, command := range c.commands {
		byKey[command.Line.Key] = append(byKey[command.Line.Key], command.Executed())
	}
	object := map[string]json.Marshaler{}
	for key, commands := range byKey {
		object[key] = list[[]string](commands)
	}
	if len(c.unknown) > 0 {
		object["unknown"] = list[string](c.unknown)
	}
	return JSON(out, object)
}

// list lets lists of different things be the values of one object.
type list[T any] []T

func (l list[T]) MarshalJSON() ([]byte, error) {
	var out strings.Builder
	err := JSON(&out, []T(l))
	return []byte(out.String()), err
}

// Text writes each command with one word to a line, quoted if its ends would not show.
func (c Commands) Text(out io.Writer, showSecrets bool) error {
	if c.Failure != "" {
		return nil
	}
	var masker secret.Masker
	lines := []string{"# " + c.heading}
	for _, command := range c.commands {
		lines = append(lines, command.Line.Key+"="+command.Prefixes)
		if strings.Contains(command.Prefixes, "@") {
			lines[len(lines)-1] += command.Path.Value
		}
		words := command.Executed()
		if !showSecrets {
			words = masker.Words(command.ExecutedWords())
		}
		for i, word := range words {
			if word == "" || strings.ContainsFunc(word, func(r rune) bool { return r == ' ' || !strconv.IsPrint(r) }) || word[0] == '"' {
				word = strconv.Quote(word)
			}
			lines = append(lines, fmt.Sprintf("%4d  %s", i, word))
		}
	}
	if len(c.commands) == 0 {
		lines = append(lines, "# it has no commands in the input")
	}
	if c.partial {
		lines = append(lines, "# a part of the unit is not in the input")
	}
	if len(c.unknown) > 0 {
		lines = append(lines, "# only the node knows "+strings.Join(c.unknown, ", ")+"; such variables are shown as unset")
	}
	for _, line := range lines {
		if _, err := fmt.Fprintln(out, Inert(line)); err != nil {
			return err
		}
	}
	return nil
}
