package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Host is what a command line starts with.
type Host struct {
	Scripts *Cache
	// Env may be nil. Closed is set if a variable that it lacks is not set at all.
	Env    Environment
	Closed bool
	// Folder is the working folder, or "" if that is not known.
	Folder string
	// Open returns the shell script that a call runs or reads, if it can be seen. It may be nil.
	Open func(call Effect) (Script, bool)
}

// Run is the way that a command line takes through its code and the scripts that it calls.
type Run struct {
	Steps []*Step
	// Unset are the variables that are expanded while nothing has set them, each where it first is.
	Unset []source.Word
	// Whole is false if some code did not parse, or there was more than mostWork allows.
	Whole bool
}

// Functions and scripts that call each other multiply, so following one command line has these bounds.
const (
	mostWork  = 20_000
	mostDepth = 24
)

// Follow returns the commands that a command line comes to, in order. Each branch is taken once.
func (h Host) Follow(argv []source.Word) Run {
	run := &following{Host: h, Run: Run{Whole: true}, left: mostWork}
	p := process{following: run, folder: h.Folder, expander: expander{env: h.Env}}
	if len(argv) > 0 {
		p.command(argv, nil, place{tail: true})
	}
	return run.Run
}

// following is the state of one Follow.
type following struct {
	Host
	Run
	left, depth int
	said        map[string]bool
	// unused are steps that were allocated together.
	unused []Step
}

// stepsAtOnce is small, since most commands come to few steps, and a step is large.
const stepsAtOnce = 5

func (f *following) newStep() *Step {
	if len(f.unused) == 0 {
		f.unused = make([]Step, min(len(f.Steps)+1, stepsAtOnce))
	}
	step := &f.unused[0]
	f.unused, f.Steps = f.unused[1:], append(f.Steps, step)
	return step
}

func (f *following) spend(work int) bool {
	f.left -= work
	f.Whole = f.Whole && f.left >= 0
	return f.left >= 0
}

// process is one shell, or whatever runs the command line.
type process struct {
	*following
	expander
	inShell   bool
	script    string
	folder    string
	user      source.Word
	functions map[string]function
	// changed has each variable as it is assigned, so that what a branch assigns can be forgotten after it.
	changed []string
	// exitsOnError is set -e, and ignored is set if the shell's own status counts for nothing.
	exitsOnError, ignored bool
	// guarded is set once a branch has had a way out of the script or the function.
	guarded bool
}

type function struct {
	body   *syntax.Stmt
	code   source.Word
	script string
}

// place is where a statement stands.
type place struct {
	Course
	// tail is set if its status is that of the script. spared is set where set -e does not apply.
	tail, spared bool
}

func (at place) inBranch() place { at.Conditional = true; return at }

func (at place) inCondition() place { at.Optional, at.spared, at.tail = true, true, false; return at }

func (at place) aside() place { at.spared, at.tail = true, false; return at }

// command adds a step, and those of the code that it runs.
func (p *process) command(argv []source.Word, redirected []Effect, at place) {
	step := p.newStep()
	call := &step.Invocation
	step.program = call.unwrap(argv)
	step.Course, step.Script, step.Folder, step.User, step.InShell = at.Course, p.script, p.folder, p.user, p.inShell
	step.Guarded = step.Guarded || p.guarded
	step.Fatal = !p.ignored && !at.Optional && (at.tail || p.exitsOnError && !at.spared)
	step.Does = append(step.does(), redirected...)
	step.prefix, step.shell = argv[:len(argv)-len(call.Argv)], &p.expander
	if len(call.Wrappers) > 0 || step.program.is(changesUser) {
		step.User = userOf(argv, p.user)
	}
	if !p.spend(len(argv)) || call.Elsewhere {
		return
	}
	if code, name, found := p.codeOf(step); found && p.depth < mostDepth {
		step.Followed = true
		p.start(step, code, name)
	}
}

// codeOf returns the shell code that a step runs in a new shell, and the path of its file.
func (p *process) codeOf(step *Step) (code Script, name string, found bool) {
	call := Effect{Verb: Runs, Object: step.Argv[0]}
	inline := step.Objects(evaluates)
	switch {
	case step.Inline.Value != "" && Has(step.Name(), Bash):
		inline = []source.Word{step.Inline}
	case step.File.Value != "":
		call = Effect{Verb: Interprets, Object: resolved(step.File, p.folder), Tool: step.Name()}
	case step.program.is(takesData|Builtin) && len(inline) == 0 && !strings.Contains(call.Object.Value, "/"):
		return code, "", false
	case strings.Contains(call.Object.Value, "/"):
		call.Object = resolved(call.Object, p.folder)
	}
	if len(inline) > 0 && step.Name() != "trap" {
		// What is not known of it has a StandIn in its place.
		inline[0].Unknown = false
		return p.Scripts.Parse(inline[0]), p.script, true
	}
	if p.Open != nil {
		code, found = p.Open(call)
	}
	return code, call.Object.Value, found
}

// start follows code in a shell of its own.
func (p *process) start(by *Step, code Script, name string) {
	child := process{
		following: p.following, inShell: true, script: name, folder: p.folder, user: by.User,
		functions: map[string]function{}, ignored: !by.Fatal,
	}
	child.expander = expander{code: code.Code, env: p.exported(by), standIn: StandIn, variables: map[string]source.Word{}}
	if p.Closed && by.User.Value == "" {
		child.onUnset = p.noteUnset
	}
	if by.Name() == "eval" {
		child.variables, child.functions = maps.Clone(p.variables), p.functions
		p.spend(len(p.variables))
	}
	arguments, options := by.Argv[1:], strings.Fields(firstLine(code.Code.Value))
	if by.Inline.Value != "" || by.File.Value != "" {
		arguments, options = by.Args, valuesOf(by.Argv[:len(by.Argv)-len(by.Args)-1])
	}
	if by.User.Value != p.user.Value && !Has(by.Name(), Bash) {
		// su may well go to the user's home.
		child.folder = ""
	}
	child.setArguments(arguments)
	child.setOptions(options)
	child.run(code, place{Course: by.Course, tail: true})
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	if !strings.HasPrefix(line, "#!") {
		return ""
	}
	return line
}

func valuesOf(words []source.Word) []string {
	values := make([]string, len(words))
	for i, word := range words {
		values[i] = word.Value
	}
	return values
}

// exported returns the environment of a shell that a step starts. Whether a variable was exported is not followed.
func (p *process) exported(by *Step) Environment {
	return func(name string) (source.Word, bool) {
		if by.Assigned(name) || by.User.Value != "" || p.env == nil {
			unknown := by.Argv[0].Span().As(StandIn)
			unknown.Unknown = true
			return unknown, true
		}
		return p.env(name)
	}
}

func (f *following) noteUnset(name source.Word) {
	if f.said == nil {
		f.said = map[string]bool{}
	}
	if !f.said[name.Value] {
		f.said[name.Value] = true
		f.Unset = append(f.Unset, name)
	}
}

func (p *process) run(code Script, at place) {
	statements, whole := code.Tree()
	p.Whole = p.Whole && whole
	p.depth++
	p.statements(statements, at)
	p.depth--
}

// mostArguments is how many can be named as $1 is.
const mostArguments = 9

func (p *process) setArguments(arguments []source.Word) {
	p.args = arguments
	for i := range mostArguments {
		name := strconv.Itoa(i + 1)
		delete(p.variables, name)
		// An unknown word may stand for any number.
		if i < len(arguments) && !slices.ContainsFunc(arguments[:i], func(w source.Word) bool { return w.Unknown }) {
			p.variables[name] = arguments[i]
		}
	}
}

// setOptions reads those of set, or of a shell's own command line.
func (p *process) setOptions(options []string) {
	for i, option := range options {
		switch {
		case option == "errexit" && i > 0:
			p.exitsOnError = options[i-1][0] == '-'
		case len(option) > 1 && option[1] != '-' && (option[0] == '-' || option[0] == '+') && strings.Contains(option, "e"):
			p.exitsOnError = option[0] == '-'
		}
	}
}
