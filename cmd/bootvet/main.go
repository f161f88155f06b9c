// Command bootvet tells why a node will not boot, before anyone boots it.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/internal/text/secret"
)

// Exit statuses.
const (
	exitClean    = 0
	exitFindings = 1
	exitFailure  = 2
)

// errFindings ends a command that did its job, and found what it fails on.
var errFindings = errors.New("findings")

func main() {
	collectRarely()
	os.Exit(run(context.Background(), os.Args, os.Stdin, os.Stdout, os.Stderr))
}

func commands() []*cli.Command {
	all := []*cli.Command{
		checkCommand(),
		argvCommand(),
		lsCommand(),
		catCommand(),
		extractCommand(),
		journalCommand(),
		renderCommand(),
		diffCommand(),
		lspCommand(),
		rulesCommand(),
		explainCommand(),
		versionCommand(),
		completionCommand(),
		helpCommand(),
	}
	for _, command := range all {
		command.Flags, command.Before = append(command.Flags, colorFlag()), obeyColor
		command.HideHelp = true
		command.OnUsageError = func(_ *cli.Context, err error, _ bool) error {
			return fmt.Errorf("%w; see bootvet %s --help", err, command.Name)
		}
	}
	return all
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			shown := report.Inert(secret.Prose(fmt.Sprint(cause)))
			_, _ = fmt.Fprintln(stderr, "bootvet: a fault in bootvet itself, not in your files:", shown)
			status = exitFailure
		}
	}()
	if answer, asked := completion(args); asked {
		_, _ = io.WriteString(stdout, answer)
		return exitClean
	}
	app := &cli.App{
		Name:                      invokedAs(args[0]),
		Commands:                  commands(),
		Reader:                    stdin,
		Writer:                    stdout,
		ErrWriter:                 stderr,
		HideHelp:                  true,
		HideVersion:               true,
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	ordered, err := orderArguments(app.Commands, args[1:])
	if err == nil {
		err = app.RunContext(ctx, append(args[:1:1], ordered...))
	}
	switch {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	}
	_, _ = fmt.Fprintln(stderr, report.Wrap("bootvet: "+report.Inert(secret.Prose(err.Error())), widthOf(stderr), "  "))
	return exitFailure
}
