package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"sigs.k8s.io/yaml"

	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
)

func renderCommand() *cli.Command {
	return &cli.Command{
		Name:      "render",
		Usage:     "print a pool's merged MachineConfig, or its kubelet's settings",
		ArgsUsage: "--pool NAME [PATH...]",
		Flags: inputFlags(
			&cli.StringFlag{Name: "pool", Aliases: []string{"node", "p", "n"}, Usage: "the pool to render, by `NAME`"},
			&cli.BoolFlag{Name: "kubelet-config", Usage: "print the kubelet's effective settings instead"},
			formatFlag("yaml", "json"),
		),
		Action: render,
	}
}

func render(c *cli.Context) error {
	if c.String("pool") == "" {
		return usage(c)
	}
	pool, err := loadPool(c)
	if err != nil {
		return err
	}
	rendered := pool.Render(pool.Target.NewestRelease())
	heading := fmt.Sprintf("Pool %s on OpenShift %s, from", pool.Name, rendered.Release)
	if c.Bool("kubelet-config") {
		settings, from := pool.KubeletSettings(rendered.Release)
		err = writeTree(c, settings, heading, from)
	} else {
		err = writeTree(c, rendered.Manifest(), heading, sourceNames(rendered)...)
	}
	for _, f := range pool.Refusals(rendered, pool.Target) {
		at := f.At.InFile()
		tell(c, fmt.Sprintf("bootvet: the operator would refuse this: %s:%d: %s",
			at.Text.File, at.Text.LineOf(at.Start), secret.Sentence(f.Message, f.At)))
		err = cmp.Or(err, errFindings)
	}
	return err
}

func sourceNames(rendered *mco.Rendered) []string {
	var names []string
	for _, o := range rendered.Sources {
		name := o.Name
		if from := o.MadeFrom(); from != nil {
			name += ", generated from " + from.String()
		}
		names = append(names, name)
	}
	switch {
	case len(names) == 0:
		return []string{"nothing: the input has no MachineConfig for this pool"}
	case !slices.ContainsFunc(rendered.Sources, mco.IsGenerated):
		return append(names, "and not the operator's own MachineConfigs, which the input lacks")
	}
	return names
}

func loadPool(c *cli.Context) (*mco.Pool, error) {
	options, scope, err := inputOptions(c)
	if err != nil {
		return nil, err
	}
	paths := orWorkingFolder(c.Args().Slice())
	groups, err := scope.Find(c.Context, options.FS, paths)
	if err != nil {
		return nil, err
	}
	job, err := scope.Joined(groups, options)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, cluster := range job.Clusters() {
		if err := cluster.Err(); err != nil {
			return nil, err
		}
		for _, pool := range mco.LikelyPools(cluster) {
			if pool.Name == c.String("pool") && len(cluster.Objects) > 0 {
				return pool, nil
			}
			names = append(names, pool.Name)
		}
	}
	if len(names) == 0 || slices.Contains(names, c.String("pool")) {
		return nil, errors.New("there is no OpenShift manifest in " + strings.Join(paths, ", "))
	}
	return nil, fmt.Errorf("there is no pool %q: the input has %s", c.String("pool"), strings.Join(names, ", "))
}

// writeTree writes a tree in the chosen format. YAML has room for where it came from.
func writeTree(c *cli.Context, tree *source.Node, heading string, from ...string) error {
	data := tree.AppendJSON(nil)
	if c.String("format") == "json" {
		return report.JSON(c.App.Writer, json.RawMessage(data))
	}
	asYAML, err := yaml.JSONToYAML(data)
	if err != nil {
		return err
	}
	comment := "# " + report.Inert(heading) + "\n"
	for _, name := range from {
		comment += "#   " + report.Inert(name) + "\n"
	}
	if _, err := fmt.Fprint(c.App.Writer, comment); err != nil {
		return err
	}
	if report.HasCommand(string(asYAML)) {
		// JSON is YAML too, and can escape the command and keep the value.
		return report.JSON(c.App.Writer, json.RawMessage(data))
	}
	_, err = c.App.Writer.Write(asYAML)
	return err
}
