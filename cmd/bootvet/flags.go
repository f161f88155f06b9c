package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/node"
)

// inputFlags returns the flags of every command that reads configs, with its own after them.
func inputFlags(own ...cli.Flag) []cli.Flag {
	return append([]cli.Flag{
		&cli.StringFlag{Name: "openshift", Usage: "the OpenShift `RELEASE`, such as 4.16, or a range such as 4.16..4.19"},
		&cli.StringFlag{Name: "os", Usage: "the `OS`: rhcos, fcos or flatcar, or a release such as fcos:42"},
		&cli.StringFlag{Name: "systemd", Usage: "systemd's `VERSION`, such as 252"},
		&cli.StringFlag{Name: "kubelet", Usage: "the kubelet's `VERSION`, such as 1.29"},
		&cli.StringFlag{Name: "stage", Usage: "the `STAGE`: install or day2"},
		&cli.BoolFlag{Name: "complete", Usage: "the input is all that the cluster gets, so what is absent is missing"},
		&cli.StringSliceFlag{Name: "remote", Usage: "read a remote source from a local file, as `URL=FILE`", KeepSpace: true},
		&cli.StringFlag{
			Name:    "files-dir",
			Aliases: []string{"d"},
			Usage:   "look for the local files of Butane sources in `DIR`, and then beside each source",
			Action:  checkFilesDir,
		},
		&cli.StringSliceFlag{
			Name:      "values",
			Usage:     "override the values of Helm charts with those in `FILE`",
			KeepSpace: true,
			Action:    checkValues,
		},
		rootFlag(),
		configFlag(),
		noConfigFlag(),
	}, own...)
}

func rootFlag() cli.Flag {
	return &cli.StringFlag{Name: "root", Usage: "read and fix nothing outside `DIR`, in place of the Git work tree"}
}

func checkFilesDir(_ *cli.Context, folder string) error {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return fmt.Errorf("--files-dir takes a folder, and %s is none", folder)
	}
	return nil
}

func checkValues(_ *cli.Context, names []string) error {
	for _, name := range names {
		if _, err := os.Stat(name); err != nil {
			return fmt.Errorf("--values: %w", err)
		}
	}
	return nil
}

func nodeFlag() cli.Flag {
	return &cli.StringFlag{Name: "node", Aliases: []string{"pool", "n", "p"}, Usage: "the pool or Ignition file to look at, by `NAME`"}
}

func formatFlag(formats ...string) cli.Flag {
	flag := choiceFlag("format", "the output `FORMAT`", formats...)
	// oc and kubectl call it -o.
	flag.(choice).Aliases = []string{"f", "o"}
	return flag
}

// choice is a flag that takes one of a few words.
type choice struct {
	*cli.StringFlag
	choices []string
}

// choiceFlag returns a flag that takes one of the choices, the first by default.
func choiceFlag(name, usage string, choices ...string) cli.Flag {
	list := strings.Join(choices, ", ")
	return choice{&cli.StringFlag{Name: name, Value: choices[0], Usage: usage + ": " + list,
		Action: func(_ *cli.Context, value string) error {
			if !slices.Contains(choices, value) {
				return fmt.Errorf("--%s takes one of %s, not %q", name, list, value)
			}
			return nil
		}}, choices}
}

func targetFlags(c *cli.Context) target.Flags {
	return target.Flags{OpenShift: c.String("openshift"), OS: c.String("os"),
		Systemd: c.String("systemd"), Kubelet: c.String("kubelet"), Stage: c.String("stage")}
}

func remotes(c *cli.Context) (map[string]string, error) {
	files := map[string]string{}
	for _, pair := range c.StringSlice("remote") {
		// A URL may hold = in its query, and a file name seldom does.
		cut := strings.LastIndexByte(pair, '=')
		if cut <= 0 {
			return nil, errors.New("--remote takes URL=FILE")
		}
		if _, err := os.Stat(pair[cut+1:]); err != nil {
			return nil, fmt.Errorf("--remote: %w", err)
		}
		files[pair[:cut]] = pair[cut+1:]
	}
	return files, nil
}

// inputOptions returns how to read files, and what the config file and the flags say of each.
func inputOptions(c *cli.Context) (input.Options, *input.Scope, error) {
	said, err := target.New(targetFlags(c))
	if err != nil {
		return input.Options{}, nil, err
	}
	remote, err := remotes(c)
	if err != nil {
		return input.Options{}, nil, err
	}
	options := input.Options{Stdin: c.App.Reader, Target: said, Complete: c.Bool("complete"), Remote: remote,
		FilesDir: c.String("files-dir"), Values: c.StringSlice("values")}
	config, err := configToShowWith(c)
	if err != nil {
		return options, nil, err
	}
	files, err := options.Confine(c.String("root"), config)
	if err != nil {
		return options, nil, err
	}
	files.OnOutside = func(file, reason string) { sayUnread(c, file, reason) }
	scope, err := input.ReadScope(options.FS, config, targetFlags(c), options.Complete, nil)
	return options, scope, err
}

// sayUnread names a gap on standard error, where the output has no place for it.
func sayUnread(c *cli.Context, file, reason string) {
	tell(c, "not read: "+file+": "+reason)
}

// loadNodes reads the paths as one cluster, and returns the machines that --node leaves.
func loadNodes(c *cli.Context, paths []string) ([]*node.Node, error) {
	options, scope, err := inputOptions(c)
	if err != nil {
		return nil, err
	}
	nodes, err := node.Load(c.Context, orWorkingFolder(paths), scope, options)
	if err != nil {
		return nil, err
	}
	return node.Named(nodes, c.String("node"))
}

func usage(c *cli.Context) error {
	return errors.New("usage: " + synopsis(c.App.Name, c.Command))
}
