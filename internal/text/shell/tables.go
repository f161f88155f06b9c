package shell

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
)

var (
	//go:embed programs.tsv
	programsTable string
	//go:embed tools.tsv
	toolsTable string
	//go:embed lists.tsv
	listsTable string

	lists = table.Lists{Table: listsTable}
)

// Trait is a way in which a program treats its arguments. programs.tsv explains each.
type Trait uint16

// The traits.
const (
	Bash Trait = 1 << iota
	Wrapper
	Container
	Expands
	Joins
	TakesFiles
	Builtin
	Optional
	isShell
	isInterpreter
	runsElsewhere
	downloads
	prints
	takesData
	ignoresAll
	changesUser
)

// program is what the tables say of one. The zero value is a program that they do not know.
type program struct {
	traits         Trait
	skips          int
	valued, unless []string
	actions        []action
}

// action is a row of tools.tsv.
type action struct {
	verb       Verb
	when       []condition
	unless, to []string
}

// condition is a word that a command must have, or two.
type condition struct{ first, second string }

func (p *program) is(trait Trait) bool { return p.traits&trait != 0 }

// callsOthers reports whether the program is known to run code or a command that it is given.
func (p *program) callsOthers() bool {
	return p.is(Wrapper|isShell|isInterpreter) || slices.ContainsFunc(p.actions, runsCode)
}

func (p *program) takesValue(option string) bool { return slices.Contains(p.valued, option) }

// Has reports whether a program, given by its name or path, has a trait.
func Has(program string, trait Trait) bool { return lookUp(program).is(trait) }

// RunsNothing reports whether a program is known only to work on its arguments, as mkdir does, and to run no other.
func RunsNothing(program string) bool {
	p := lookUp(program)
	return p.is(takesData|ignoresAll) && !slices.ContainsFunc(p.actions, func(a action) bool { return a.verb == StartsUnit })
}

var unknownProgram program

func lookUp(file string) *program {
	name := baseName(file)
	if p := programs()[name]; p != nil {
		return p
	}
	unversioned := strings.TrimRightFunc(name, func(r rune) bool { return r == '.' || r >= '0' && r <= '9' })
	if unversioned != name && unversioned != "" {
		if p := programs()[unversioned]; p != nil && p.is(isInterpreter) {
			return p
		}
	}
	return &unknownProgram
}

func baseName(file string) string { return file[strings.LastIndexByte(file, '/')+1:] }

var programs = table.Lazy(func() map[string]*program {
	traits := map[string]Trait{
		"bash": Bash, "wrapper": Wrapper, "container": Container, "expands": Expands, "joins": Joins, "files": TakesFiles,
		"builtin": Builtin, "optional": Optional, "shell": isShell, "interpreter": isInterpreter,
		"elsewhere": runsElsewhere, "downloads": downloads, "prints": prints, "data": takesData, "ignores": ignoresAll,
		"user": changesUser,
	}
	verbs := map[string]Verb{
		"sources": Sources, "evaluates": evaluates, "looks-for": LooksFor, "writes": Writes, "copies": Copies,
		"sets-mode": SetsMode, "sets-owner": SetsOwner, "makes-account": MakesAccount, "starts-unit": StartsUnit,
		"sets-manager-variable": SetsManagerVariable, "installs": Installs, "runs-container": RunsContainer,
		"unlocks": Unlocks, "tests": Tests, "adds-package": AddsPackage, "sets-up": SetsUp,
		"needs": Needs, "removes": Removes, "makes-parents": MakesParents, "makes-folder": MakesFolder, "fills": Fills,
		"downloads": Downloads, "creates": Creates, "registers": Registers, "occupies": Occupies, "unregisters": Unregisters,
		"needs-unit": NeedsUnit, "disables-unit": DisablesUnit, "needs-user": NeedsUser, "needs-group": NeedsGroup,
		"layers": Layers, "needs-root": NeedsRoot, "needs-network": NeedsNetwork, "waits": Waits, "reboots": Reboots,
		"probes": Probes,
	}
	all := map[string]*program{}
	for row := range table.Rows(programsTable) {
		p := program{valued: row.List("valued"), unless: row.List("unless")}
		if row.Get("skips") != "" {
			p.skips = table.Must(strconv.Atoi(row.Get("skips")))
		}
		for _, trait := range row.List("traits") {
			p.traits |= listed(traits, trait)
		}
		for _, name := range row.List("program") {
			all[name] = new(p)
		}
	}
	for row := range table.Rows(toolsTable) {
		does := action{listed(verbs, row.Get("does")), nil, row.List("unless"), row.List("to")}
		for _, words := range row.List("when") {
			first, second, _ := strings.Cut(words, "+")
			does.when = append(does.when, condition{first, second})
		}
		for _, name := range row.List("program") {
			if all[name] == nil {
				all[name] = &program{}
			}
			all[name].actions = append(all[name].actions, does)
		}
	}
	return all
})

func listed[T Trait | Verb](known map[string]T, name string) T {
	value, found := known[name]
	if !found {
		panic("malformed table: " + name)
	}
	return value
}

// IsBuiltin reports whether bash runs a command of the name by itself.
func IsBuiltin(name string) bool { return lists.Get("builtins").Has(name) }
