// Package nftables says what nft -f refuses in a file. It checks the structure, the references to chains, sets,
// variables and other files, and the common statements. From a word that it does not know, it lets the rest of a rule be.
package nftables

import (
	_ "embed"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

//go:embed lists.tsv
var listsTable string

//go:embed choices.tsv
var choicesTable string

var (
	lists   = table.Lists{Table: listsTable}
	choices = table.Lists{Table: choicesTable}
)

// Files is the node, as nft sees it.
type Files interface {
	// Open returns a delivered file. Its text is nil if that cannot be known.
	Open(path string) (text *source.Text, found bool)
	// Paths returns those of the files that are delivered to a folder.
	Paths(folder string) []string
	// SurelyLacks reports whether nothing else can put a file at a path that the includer names.
	SurelyLacks(path, includer string) bool
	// MeantSibling returns the delivered file whose name differs from an absent one's by a typo, or "".
	MeantSibling(name string) string
	// Names reports whether another file or a unit names the path.
	Names(path string) bool
}

// bootFiles are loaded by the OS's own units, into an empty ruleset: on RHCOS and Fedora CoreOS, and on Flatcar.
var bootFiles = [...]string{"/etc/sysconfig/nftables.conf", "/var/lib/nftables/rules-save"}

// Firewall is the nftables files of one node. Each is read once, where it is first included.
type Firewall struct {
	files Files
	// faults has an entry for each file that was read.
	faults map[string][]fault.Fault
}

// New reads the files that the OS loads at boot.
func New(files Files) *Firewall {
	w := &Firewall{files: files, faults: map[string][]fault.Fault{}}
	for _, file := range bootFiles {
		if text, _ := files.Open(file); text != nil {
			// A unit of the user's may load it later, or define variables for it.
			outside := nothing
			if files.Names(file) {
				outside = little
			}
			w.load(file, text, outside, fault.Sure)
		}
	}
	return w
}

// Faults returns what nft refuses in the file.
func (w *Firewall) Faults(file string) []fault.Fault {
	_, isRead := w.faults[file]
	if text, _ := w.files.Open(file); !isRead && text != nil && isWhole(text) {
		doubt := fault.Unsure
		if w.files.Names(file) {
			doubt = fault.Sure
		}
		w.load(file, text, anything, doubt)
	}
	return w.faults[file]
}

// isWhole tells a file of commands from a piece of a table or a chain, which only makes sense where it is included.
func isWhole(text *source.Text) bool {
	tokens, _ := lex(text)
	for s := range statements(tokens) {
		switch first := s.words[0]; {
		case first.is("table"), first.is("flush"), first.is("destroy"):
			return true
		case !first.is("define") && !first.is("include"):
			return first.is("add") && s.words.at(1).is("table")
		}
	}
	return false
}

// unseen is how much may be there that the reader has not seen.
type unseen uint8

const (
	nothing unseen = iota
	little
	anything
)

// The bounds of the work on one ruleset. nft itself allows 16 levels of includes.
const (
	maxFaults   = 20
	maxIncludes = 16
	maxRereads  = 4
)

// reader is one run of nft -f.
type reader struct {
	*Firewall
	doubt fault.Doubt
	// open are the files that are being read, and reads counts how often each was.
	open  []string
	reads map[string]int
	count int
	// kernel is for the tables that are there before, and text for what a placeholder or an unknown file may declare.
	kernel, text unseen
	// isAltered is set once a part of a table was deleted, so that what is known of chains and sets may be stale.
	isAltered bool
	variables *scope
	tables    map[tableName]*tableState
	// pending are the references of the present command, which nft looks up at its end.
	pending []reference
}

func (w *Firewall) load(file string, text *source.Text, outside unseen, doubt fault.Doubt) {
	r := reader{Firewall: w, doubt: doubt, kernel: outside, text: outside}
	r.reads, r.tables, r.variables = map[string]int{}, map[tableName]*tableState{}, &scope{}
	r.read(file, text, r.command)
}

// read gives each statement of a file to the handler of the block that includes it.
func (r *reader) read(file string, text *source.Text, handle func(words)) {
	if r.faults[file] == nil {
		r.faults[file] = []fault.Fault{}
	}
	r.reads[file]++
	r.open = append(r.open, file)
	defer func() { r.open = r.open[:len(r.open)-1] }()
	tokens, problem := lex(text)
	if problem != nil {
		r.refuse(check.Syntax, problem.at, problem.message, problem.hint)
		r.text = anything
		return
	}
	for s := range statements(tokens) {
		r.statement(s.words, handle)
		if !s.isEnded && s.words[0].among("include define") {
			r.lastLine(s.words[0].at)
		}
	}
	last := text.Line(text.LineCount()).Trim()
	if strings.HasPrefix(last.String(), "#") && !strings.HasSuffix(text.Data, "\n") {
		r.lastLine(last.Slice(0, 1))
	}
}

// lastLine is for what needs a newline even at the end. An included file may get it from the one around it.
func (r *reader) lastLine(at source.Span) {
	if len(r.open) == 1 {
		r.refuseIn(r.file(), little, fault.Fault{
			Code: check.Syntax, At: at, Message: "no newline ends the last line", Hint: "end the content with a newline",
		})
	}
}

// file returns the path of the file that is being read.
func (r *reader) file() string { return r.open[len(r.open)-1] }

func (r *reader) refuse(code fault.Code, at source.Span, message, hint string) {
	r.refuseIn(r.file(), nothing, fault.Fault{Code: code, At: at, Message: message, Hint: hint})
}

// refuseIn records a fault of a file, unless what was not seen may well put it right.
func (r *reader) refuseIn(file string, outside unseen, f fault.Fault) {
	isSaid := func(other fault.Fault) bool { return other.At == f.At }
	if outside == anything || r.count >= maxFaults || slices.ContainsFunc(r.faults[file], isSaid) {
		return
	}
	f.Outcome, f.Doubt = fault.Fails, r.doubt
	f.Effect = "nft refuses the whole ruleset, and none of its rules is loaded"
	if outside == little {
		f.Doubted(fault.Unsure)
	}
	r.count++
	r.faults[file] = append(r.faults[file], f)
}

// lacks records that something is not declared.
func (r *reader) lacks(outside unseen, at source.Span, message, hint string) {
	r.refuseIn(r.file(), outside, fault.Fault{Code: check.Missing, At: at, Message: message, Hint: hint})
}

func (r *reader) include(w words, handle func(words)) {
	name := w.at(1)
	if name.kind != quoted || len(w) > 2 {
		r.refuse(check.Syntax, w.near(1), "include takes one path in double quotes", `write include "/etc/nftables/NAME.nft"`)
		r.text = anything
		return
	}
	pattern := name.value()
	folder, base := path.Split(pattern)
	switch {
	case !path.IsAbs(pattern) || strings.ContainsAny(folder, "*?[") || base == "":
		// The search path depends on the version and on the command line.
		r.text = anything
	case strings.ContainsAny(base, "*?["):
		if !r.files.SurelyLacks(pattern, r.file()) {
			r.text = anything
		}
		for _, file := range slices.Sorted(slices.Values(r.files.Paths(path.Clean(folder)))) {
			if matches, _ := path.Match(base, path.Base(file)); matches && !strings.HasPrefix(path.Base(file), ".") {
				r.includeFile(file, name, handle)
			}
		}
	default:
		r.includeFile(path.Clean(pattern), name, handle)
	}
}

func (r *reader) includeFile(file string, name token, handle func(words)) {
	text, found := r.files.Open(file)
	switch {
	case slices.Contains(r.open, file):
		r.refuse(check.BadValue, name.at, say.Name(file)+" includes itself", "remove the line, or move the file out of the pattern's reach")
		return
	case text != nil && len(r.open) < maxIncludes && r.reads[file] < maxRereads:
		r.read(file, text, handle)
		return
	case found || lists.Get("stock-files").Has(file):
	default:
		message := "the included file " + say.Name(file) + " is not on the node"
		meant := r.files.MeantSibling(path.Base(file))
		if _, isBeside := r.files.Open(path.Join(path.Dir(file), meant)); meant != "" && isBeside {
			r.lacks(nothing, name.at, message, say.DidYouMean(path.Join(path.Dir(file), meant)))
		} else if r.files.SurelyLacks(file, r.file()) {
			r.lacks(nothing, name.at, message, "deliver the file, or remove the line")
		}
	}
	r.text = anything
}
