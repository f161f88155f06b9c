package mco

import (
	_ "embed"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/tuning"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Cause is why a running cluster's operator has stopped.
type Cause string

// The causes, as conditions.tsv names them. An unknown one is empty.
const (
	ContentDrift    Cause = "content"
	ModeDrift       Cause = "mode"
	AbsentFile      Cause = "absent-file"
	UnitDrift       Cause = "unit-state"
	ArgumentDrift   Cause = "arguments"
	ImageDrift      Cause = "booted-image"
	FailedPull      Cause = "pull"
	FailedEnable    Cause = "enable"
	FailedService   Cause = "service"
	FailedDrain     Cause = "drain"
	ChangedSection  Cause = "section"
	ChangedUsers    Cause = "users"
	ChangedFIPS     Cause = "fips"
	RefusedFile     Cause = "file"
	BadExtension    Cause = "extension"
	BadKernel       Cause = "kernel"
	BadVersion      Cause = "version"
	BadConfig       Cause = "parse"
	Oversized       Cause = "size"
	SelectsNoConfig Cause = "no-configs"
	LostConfig      Cause = "lost-config"
	SelectsNoPool   Cause = "no-pool"
	TooMany         Cause = "too-many"
	BadSetting      Cause = "setting"
)

// Failure is something that a running cluster reports as degraded.
type Failure struct {
	// Of is the pool, the node whose pool is not in the input, or the object that an operator refused.
	Of *input.Object
	// Nodes are those that report it. There are none where no config could be made.
	Nodes []string
	// Said is the operator's message, and SaidAt where it stands.
	Said   string
	SaidAt source.Span
	Cause  Cause
	// Subject is the path, unit or value that the message names.
	Subject string
	// Culprit is the object behind it and At the place there, if the input has them.
	Culprit *input.Object
	At      source.Span
	// Updated is set when the input changes what the pool gets, and so may be the repair.
	Updated bool
}

//go:embed conditions.tsv
var conditionsTSV string

type causePattern struct {
	cause   Cause
	pattern *regexp.Regexp
}

var causePatterns = sync.OnceValue(func() (all []causePattern) {
	for row := range table.Rows(conditionsTSV) {
		all = append(all, causePattern{Cause(row.Get("cause")), regexp.MustCompile(row.Get("pattern"))})
	}
	return all
})

func newFailure(of *input.Object, said string, at source.Span) *Failure {
	f := &Failure{Of: of, Said: said, SaidAt: at}
	// Each layer that passes a message on quotes it again.
	plain := strings.ReplaceAll(said, `\"`, `"`)
	for _, row := range causePatterns() {
		if match := row.pattern.FindStringSubmatch(plain); match != nil {
			f.Cause = row.cause
			if len(match) > 1 {
				f.Subject = match[1]
			}
			break
		}
	}
	return f
}

// isRunning reports whether an object's status is that of a running cluster now, and no leftover in a repository.
func isRunning(o *input.Object) bool {
	return o != nil && o.Origin != input.Written && o.Replaces == nil
}

// running returns the running cluster's copy of an object, or nil.
func running(o *input.Object) *input.Object {
	switch {
	case isRunning(o):
		return o
	case o != nil:
		return o.Replaces
	}
	return nil
}

// condition returns the condition of a type if it has the status, or nil.
func condition(o *input.Object, kind, status string) *source.Node {
	for _, c := range o.Root.Get("status", "conditions").List() {
		if c.Get("type").Str() == kind && strings.EqualFold(c.Get("status").Str(), status) {
			return c
		}
	}
	return nil
}

func saidBy(c *source.Node) (string, source.Span) {
	// Early releases put the message in the reason.
	for _, key := range [...]string{"message", "reason"} {
		if said := c.Get(key); said.Str() != "" {
			return said.Value, said.Span()
		}
	}
	return "", c.Nearest("type")
}

var nodeReport = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`Node (\S+) is reporting: ("(?:[^"\\]|\\.)*")`) })

// Failures returns what the pools, the nodes and the objects that operators make MachineConfigs from report.
func Failures(c *input.Cluster, pools []*Pool) []*Failure {
	var all []*Failure
	nodes := nodesByPool(c, pools)
	for _, pool := range pools {
		for _, f := range pool.failures(nodes[pool]) {
			pool.findCulprit(f)
			all = append(all, f)
		}
	}
	for _, o := range c.Objects {
		if f := refusalOf(o); f != nil {
			all = append(all, f)
		}
	}
	return append(all, (&Pool{}).failures(nodes[nil])...)
}

// failures has one for each thing that is wrong, however many nodes report it.
func (p *Pool) failures(nodes []*input.Object) (all []*Failure) {
	type identity struct {
		cause   Cause
		subject string
	}
	known, reported := map[identity]*Failure{}, map[string]bool{}
	add := func(f *Failure, node string) {
		id := identity{f.Cause, f.Subject}
		if f.Cause == "" {
			id.subject = f.Said
		}
		if known[id] == nil {
			known[id], all = f, append(all, f)
		}
		if node != "" && !reported[node] {
			known[id].Nodes, reported[node] = append(known[id].Nodes, node), true
		}
	}
	pool := running(p.Object)
	for _, c := range degradedConditions(pool) {
		said, at := saidBy(c)
		reports := nodeReport().FindAllStringSubmatch(said, -1)
		for _, report := range reports {
			own, err := strconv.Unquote(report[2])
			if err != nil {
				own = report[2]
			}
			add(newFailure(pool, own, at), report[1])
		}
		if len(reports) == 0 && (said != "" || len(all) == 0) {
			add(newFailure(pool, said, at), "")
		}
	}
	for _, node := range nodes {
		state, reason := node.Annotation(input.MCOGroup+"/state"), node.Annotation(input.MCOGroup+"/reason")
		if (state.Str() == "Degraded" || state.Str() == "Unreconcilable") && !reported[node.Name] {
			of := pool
			if of == nil {
				of = node
			}
			add(newFailure(of, reason.Str(), reason.Span().Or(state.Span())), node.Name)
		}
	}
	return all
}

// degradedConditions returns those of a pool that say why, or else the one that sums them up.
func degradedConditions(pool *input.Object) (all []*source.Node) {
	if pool == nil {
		return nil
	}
	for kind := range lists.Get("pool.degraded").All() {
		if c := condition(pool, kind, "True"); c != nil {
			all = append(all, c)
		}
	}
	if c := condition(pool, "Degraded", "True"); c != nil && len(all) == 0 {
		all = append(all, c)
	}
	return all
}

// refusalOf returns the failure of an object that MachineConfigs are made from, or nil.
func refusalOf(o *input.Object) *Failure {
	if !isRunning(o) {
		return nil
	}
	var failed *source.Node
	if conditions := o.Root.Get("status", "conditions").List(); selectsPools(o) && len(conditions) > 0 {
		// The list is a history.
		last := conditions[len(conditions)-1]
		if kind := last.Get("type").Str(); kind == "Failure" || kind == "Accepted" && last.Get("status").Str() == "False" {
			failed = last
		}
	} else if tuning.IsProfile(o) {
		failed = condition(o, "Degraded", "True")
		if failed.Get("reason").Str() == "MCPDegraded" {
			// It repeats what its pool says.
			return nil
		}
	}
	if failed == nil {
		return nil
	}
	said, at := saidBy(failed)
	f := newFailure(o, strings.TrimPrefix(said, "Error: "), at)
	if f.At = settingBehind(o, f); !f.At.IsZero() {
		f.Culprit = o
	}
	return f
}

// nodesByPool gives each node to its pool: the master pool first, and the worker pool last. Nil has the rest.
func nodesByPool(c *input.Cluster, pools []*Pool) map[*Pool][]*input.Object {
	nodes := map[*Pool][]*input.Object{}
	var selectors []label.Selector
	for _, o := range c.Objects {
		if o.Kind != "Node" || o.Group != "" || !isRunning(o) {
			continue
		}
		for _, pool := range pools[len(selectors):] {
			selectors = append(selectors, pool.forTuning().Nodes())
		}
		var home *Pool
		labels := label.SetOf(o.Labels())
		for i, pool := range pools {
			if (home == nil || home.Name == Worker) && selectors[i].Selects(labels) {
				home = pool
			}
		}
		nodes[home] = append(nodes[home], o)
	}
	return nodes
}
