package noderule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

const wantedApp = "-- app.service --\n[Install]\nWantedBy=multi-user.target\n[Service]\n"

const appSettings = "\n-- /etc/app/app.yaml --\nport: 80"

var missingArgument = &rule.Rule{
	ID:       "node/missing-file",
	Severity: fault.Warning,
	Summary:  "A command or condition names a file that will not be there",
	Explanation: `The path is a near miss of a delivered file that nothing else uses, or it is the source of a podman
volume or an --env-file that nothing creates. Unlike docker, podman does not make the source of a volume.`,
	Bad: "\n" + wantedApp +
		"ExecStart=/usr/bin/podman run -v /etc/app/app.yml:/app.yml:z quay.io/example/app" + appSettings,
	Good: "\n" + wantedApp +
		"ExecStart=/usr/bin/podman run -v /etc/app/app.yaml:/app.yml:z quay.io/example/app" + appSettings,
	Check: func(p *rule.Pass) {
		for _, c := range commands(p) {
			if isMain(c.of, c.Command) && c.ContainerRun() == nil {
				c.checkArguments(p)
			}
		}
		for _, c := range containerCalls(p) {
			if isMain(c.of, c.Exec) && !c.InScript && !c.of.hasOwnRoot {
				c.checkHostPaths(p)
			}
		}
		for _, u := range loadedUnits(p) {
			for _, name := range u.conditions(false) {
				if !u.vendored && !u.isTooLong() {
					u.checkCondition(p, name)
				}
			}
		}
	},
}

func isMain(u unit, c *systemd.Command) bool {
	return !u.vendored && c.Line.Key == "ExecStart" && !c.IgnoresFailure() && !unitpass.RunsKubelet(c)
}

func (c command) checkArguments(p *rule.Pass) {
	const effect = "the command does not find it"
	for i, arg := range c.Argv {
		name, value, joined := strings.Cut(arg.Value, "=")
		if joined && shell.TakesFile(name) {
			c.of.checkNearMiss(p, arg.Slice(len(arg.Value)-len(value), len(arg.Value)), effect)
		} else if i > 0 && shell.TakesFile(c.Argv[i-1].Value) {
			c.of.checkNearMiss(p, arg, effect)
		}
	}
}

// checkHostPaths looks for the files and folders that a container is given.
func (c call) checkHostPaths(p *rule.Pass) {
	for _, file := range c.EnvFiles() {
		c.checkHostPath(p, file, "--env-file", path.Ext(file.Value) == ".env")
	}
	for _, file := range c.Recipes() {
		c.checkHostPath(p, file, c.Verb, true)
	}
	for _, m := range c.Mounts() {
		switch {
		case !m.Bind:
		case m.Makes:
			c.of.checkNearMiss(p, m.Source, "docker makes an empty folder in its place")
		default:
			// Nobody relabels what the OS fills.
			c.checkHostPath(p, m.Source, m.Option, m.Relabel.Value != "" || path.Ext(m.Source.Value) == ".env")
		}
	}
}

func (c call) checkHostPath(p *rule.Pass, name source.Word, option string, isOwn bool) {
	if !path.IsAbs(name.Value) || !container.IsPlain(name) || c.of.checkNearMiss(p, name, "the command does not find it") {
		return
	}
	if c.of.neverGets(path.Clean(name.Value), isOwn) {
		c.of.report(p, fault.Fault{
			Outcome: fault.Fails,
			Doubt:   fault.Unsure,
			At:      name.Span(),
			Message: fmt.Sprintf("%s does not exist: nothing creates it, and %s %s does not", say.Quote(name.Value), c.Tool, option),
			Effect:  string(c.Tool) + ` fails with "no such file or directory"`,
			Hint:    "deliver it in storage, or make it in ExecStartPre=",
		})
	}
}

// checkNearMiss reports a path that nothing makes, beside a delivered file that was likely meant.
func (u unit) checkNearMiss(p *rule.Pass, name source.Word, effect string) bool {
	n := u.on
	folder := path.Dir(name.Value)
	if name.Unknown || !path.IsAbs(name.Value) || len(n.Folder(folder)) == 0 || !u.lacksPath(name.Value) {
		return false
	}
	meant := n.NearestSibling(name.Value, func(entry *config.Entry) bool {
		isRelated := strings.HasPrefix(entry.Path, name.Value+".") || spelling.DifferInNumber(entry.Path, name.Value)
		// app.service.env is named after the unit beside it.
		isItsUnit := systemd.Name(path.Base(entry.Path)).Valid() && strings.HasPrefix(name.Value, entry.Path+".")
		return !isRelated && !isItsUnit && n.IsUnused(entry)
	})
	if meant != "" {
		u.report(p, fault.Fault{
			Outcome: fault.Unintended,
			At:      name.Span(),
			Message: say.Quote(name.Value) + " does not exist: no config delivers it",
			Effect:  effect,
			Hint:    say.DidYouMean(meant),
		})
	}
	return meant != ""
}

// lacksPath reports whether neither the configs nor the OS have a path, and nothing names it that might make it.
// A unit that is too long to search may make any.
func (u unit) lacksPath(name string) bool {
	n := u.on
	if u.isTooLong() || n.Entry(name) != nil || n.HasFolder(n.Landing(n.LikelyOS(), path.Clean(name))) || u.isShipped(name) {
		return false
	}
	_, others := u.writersOf(name)
	return !others && !u.writesEarly(name)
}

// neverGets is for the places that only the configs fill, and for a path that is known to be the user's own.
func (u unit) neverGets(name string, isOwn bool) bool {
	n := u.on
	isOwn = isOwn || isInAny(n.Canonical(n.LikelyOS(), name), lists.Get("own-folders")) || u.isInOwnFolder(name)
	if !isOwn || !n.Complete || u.mayWait || u.Partial || u.isTooLong() {
		return false
	}
	mayPrepare := func(c *systemd.Command) bool { return u.mayPrepare(c, name) }
	return !slices.ContainsFunc(u.Exec("ExecStartPre"), mayPrepare) && !n.Installs() && n.IsWanted(u.Name) &&
		u.lacksPath(name) && !u.hasFolder(name)
}

// mayPrepare reports whether an ExecStartPre= command may make a path that it does not name.
func (u unit) mayPrepare(c *systemd.Command, name string) bool {
	if command := container.Parse(c.CommandLine()); command != nil {
		return command.Verb == "run" || command.Verb == "cp"
	}
	// What is given a folder above the path may copy or download anything into it.
	mayLeadThere := func(word source.Word) bool {
		return word.Unknown && !strings.HasPrefix(word.Value, "/run/") || node.IsBelow(name, path.Clean(word.Value))
	}
	isRelative := u.Get("WorkingDirectory") != nil && node.IsBelow(name, u.Value("WorkingDirectory"))
	return !shell.RunsNothing(c.Path.Value) || isRelative || slices.ContainsFunc(c.Argv, mayLeadThere)
}
