// Package validate tells why a node will not boot. It reads Ignition configs,
// MachineConfig manifests and openshift-install directories, and judges them
// as the target's Ignition, systemd, kubelet and Machine Config Operator will.
// It never runs what it reads, and never uses the network.
package validate

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bootvet/bootvet/internal/base/ahead"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/fix"
	"github.com/bootvet/bootvet/internal/focus"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Options adjust a check. The zero value assumes as little as possible.
type Options struct {
	Target Target
	// Complete says that the input is all that the cluster gets, so that what
	// is absent from it is missing.
	Complete bool
	// OneCluster judges all the input together, and not folder by folder.
	OneCluster bool
	// Remote maps the URL of a remote source to a file that stands in for it.
	Remote map[string]string
	// FilesDir is where the local files of Butane sources lie, if not beside them. It wins over the config file.
	FilesDir string
	// Values are the paths in fsys of files that override the values of each Helm chart, as with helm --values.
	Values []string
	// Root is the folder in fsys outside which nothing is read or fixed, but for what the paths and these options name.
	// It defaults to the Git work tree of the paths. With neither, reading has no bound, and fixes stay below the paths.
	Root string
	// Stdin is read for the path "-".
	Stdin io.Reader
	// Now is the time by which certificates are judged. Zero means the present.
	Now time.Time
	// ShellCheck also runs the shellcheck program on each delivered script.
	ShellCheck bool
	// Config is the path in fsys of a config file, such as .bootvet.yaml. Check
	// looks for none by itself. Target and Complete win over what the file says.
	Config string
	// Ignore leaves findings out, beside those that the config file and the input itself ignore.
	Ignore []Ignore
	// Exclude leaves out files and folders, beside those that the config file does. Each is a glob
	// from the top of fsys, or the working folder. One with no slash matches a name in any folder.
	Exclude []string
	// MayFix, if set, says of each finding of a report whether Fix may mend it. The others are still
	// looked for, so that no fix brings one.
	MayFix func(*Report) ([]bool, error)
	// Progress, if set, is called from any goroutine each time a folder or cluster is done.
	Progress func(done, total int)

	// keepFixes makes findings keep their edits, and with those their cluster's texts.
	keepFixes bool
	// watch keeps the clusters that fixes reach.
	watch *watch
}

// Check judges the files and folders at the paths in fsys. A nil fsys is the
// operating system's, where a path may be absolute. A file that does not parse
// is a finding. An error means that there is no report: an option is wrong, a
// path does not exist, or ctx ended. Check is safe for concurrent use.
func Check(ctx context.Context, fsys fs.FS, paths []string, options Options) (*Report, error) {
	said, err := target.New(target.Flags(options.Target))
	if err != nil {
		return nil, err
	}
	if options.ShellCheck {
		if _, err := exec.LookPath("shellcheck"); err != nil {
			return nil, fmt.Errorf("ShellCheck was asked for, but is not installed: %w", err)
		}
	}
	go table.Preload()
	if options.Now.IsZero() {
		options.Now = time.Now()
	}
	load := input.Options{FS: fsys, Stdin: options.Stdin,
		Target: said, Complete: options.Complete, Remote: options.Remote, FilesDir: options.FilesDir, Values: options.Values}
	load.Memo = memoOf(ctx)
	files, err := load.Confine(options.Root, options.Config)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	config, err := readPolicy(load.FS, paths, options)
	if err != nil {
		return nil, err
	}
	config.given, err = parseIgnores(options.Ignore)
	if err != nil {
		return nil, err
	}
	r := &run{paths, options, load, config}
	report, err := r.report(ctx)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	confineFixes(report.Findings, files, paths)
	return report, nil
}

// run is one call of Check.
type run struct {
	paths   []string
	options Options
	load    input.Options
	config  *policy
}

func (r *run) report(ctx context.Context) (*Report, error) {
	if changes, isNarrowed := focus.ChangesOf(ctx); isNarrowed {
		return r.checkChanged(ctx, changes)
	}
	_, jobs, err := r.findJobs(ctx, r.load.FS)
	if err != nil {
		return nil, err
	}
	results := r.checkWhole(ctx, jobs)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return assemble(results, r.config), nil
}

func (r *run) findJobs(ctx context.Context, fsys fs.FS) ([]*input.Group, []input.Job, error) {
	groups, err := findGroups(ctx, fsys, r.paths, r.config.leavesOut)
	if err != nil {
		return nil, nil, err
	}
	jobs, err := r.config.jobs(groups, r.load, r.options.OneCluster)
	return groups, jobs, err
}

func (r *run) checkWhole(ctx context.Context, jobs []input.Job) []result {
	results := checkAll(ctx, jobs, r.options)
	r.options.watch.gather(results)
	surveys := make([]input.Survey, len(results))
	for i := range results {
		surveys[i] = results[i].survey
	}
	recheckParts(ctx, jobs, results, input.FindParts(append(surveys, surveysBeyondFocus(ctx)...)), r.options)
	return results
}

func checkAll(ctx context.Context, jobs []input.Job, options Options) []result {
	hasIdleCore := len(jobs) < runtime.GOMAXPROCS(0)
	results := make([]result, len(jobs))
	var done atomic.Int64
	scripts := scriptsOfRun(ctx)
	ahead.Each(ctx, len(jobs), func(i int) {
		load := jobs[i].Options
		load.HasIdleCore = hasIdleCore
		results[i].checkGroup(ctx, jobs[i].Group, load, options, scripts)
		if options.Progress != nil {
			options.Progress(int(done.Add(1)), len(jobs))
		}
	})
	return results
}

// result is all that is kept of a group once it is checked.
type result struct {
	findings []pending
	gaps     []pendingGap
	inPlace  []inPlace
	summary  Summary
	survey   input.Survey
	watched  []fix.Cluster
	// isLeftOut is set if the report is not about the group, and has only what is folded with the findings of others.
	isLeftOut bool
	reading
}

func (r *result) checkGroup(ctx context.Context, group *input.Group, load input.Options, options Options, scripts *focus.Scripts) {
	defer r.survive("loading", group.Name)
	for _, cluster := range group.Open(load) {
		pass := &rule.Pass{Context: ctx, Cluster: cluster, Pools: mco.Pools(cluster), Now: options.Now, ShellCheck: options.ShellCheck,
			Scripts: &scripts.Checked, RuleIDs: ruleIDs()}
		parsed := &shell.Cache{Shared: &scripts.Parsed}
		pass.AllNodes = node.All(cluster, pass.Pools, parsed)
		pass.Nodes = slices.DeleteFunc(slices.Clone(pass.AllNodes), func(n *node.Node) bool { return n.RepeatsWorkers })
		r.count(cluster)
		options.watch.note(r, pass, load.FS)
		r.survey.Add(cluster)
		if cluster.IsEmpty() {
			continue
		}
		if load.HasIdleCore {
			parsed.ParseAhead(scriptsOf(pass))
		}
		before := len(r.findings)
		for _, each := range rulesFor(pass) {
			if ctx.Err() != nil {
				return
			}
			r.run(pass, each)
		}
		r.collect(pass, options)
		r.trace(cluster, r.findings[before:])
		r.traceLoose(cluster, r.findings[before:])
	}
}

func scriptsOf(pass *rule.Pass) []*source.Text {
	var texts []*source.Text
	for _, file := range pass.Files() {
		if shell.IsScript(file.Path, file.Text.Data) {
			texts = append(texts, file.Text)
		}
	}
	return texts
}

func (r *result) run(pass *rule.Pass, each *rule.Rule) {
	defer r.survive(each.ID, pass.Cluster.Name)
	pass.Run(each)
}

// survive turns a panic into a fault in the summary, so that the other findings still come.
func (r *result) survive(step, cluster string) {
	if cause := recover(); cause != nil {
		r.summary.Faults = append(r.summary.Faults, fmt.Sprintf("%s failed on %s: %v (%s)", step, cluster, cause, panicSite()))
	}
}

// panicSite names the function that is panicking, for a bug report.
func panicSite() string {
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		frame, more := frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") || !more {
			return fmt.Sprintf("%s:%d", path.Base(frame.Function), frame.Line)
		}
	}
}
