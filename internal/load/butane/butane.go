// Package butane reads a Butane source into the Ignition config or MachineConfig
// that Butane would write, as a tree whose values keep their places in the source.
package butane

import (
	"cmp"
	"io/fs"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Folder is a place where local files may lie. Its FS must lead nowhere else.
type Folder struct {
	Name string
	FS   fs.FS
}

// Result is what a source stands for.
type Result struct {
	// Config is in the shape of spec 3. It is nil if the variant is not known.
	Config *source.Node
	// MachineConfig holds Config, and is nil but for the openshift variant.
	MachineConfig *source.Node
	// OS and Release are what the variant and its version show, or zero.
	OS      target.OS
	Release target.Release
	// Payloads gives the content of each source that stands for inline or local.
	Payloads map[*source.Node]*source.Text
	// Children are the local names of the configs that it merges, by their sources.
	Children []Child
	// Read are the local files that were read.
	Read []string
	// Incomplete is set when Butane would write files that are not in Config.
	Incomplete bool
	Problems   []Problem
}

// Child is a local config that a source merges, or is replaced by.
type Child struct {
	Local, Source *source.Node
}

// ProblemKind tells the problems apart.
type ProblemKind uint8

// The kinds of problem.
const (
	// Refused is something that makes Butane write nothing.
	Refused ProblemKind = iota
	// UnusedKey is a key that Butane ignores.
	UnusedKey
	// Outside is a local path that leaves the files directory.
	Outside
	// Absent is a local file that could not be read.
	Absent
	// Unchecked is sugar that Butane expands, and bootvet does not.
	Unchecked
)

// Problem is something that Butane refuses or ignores, or that could not be followed.
type Problem struct {
	Kind ProblemKind
	At   source.Span
	// Field is the entry at fault, if all that is under it is lost.
	Field source.Field
	// Subject is the key or value at fault, if there is one, and Reason goes on from it.
	Subject, Reason string
	// Instead says what to write, and Fix does so where there is one answer.
	Instead string
	Fix     []source.Edit
}

type translator struct {
	Result
	dialect
	// guessed is set when the source's version is not that of the dialect.
	guessed bool
	folders []Folder
	// budget is how many more bytes of local files may be read.
	budget int64
}

// Translate reads a source. Local files come from the first folder that has them.
func Translate(root *source.Node, folders []Folder) *Result {
	t := &translator{folders: folders, budget: source.MaxSize}
	if !t.chooseDialect(root) {
		return &t.Result
	}
	t.OS, t.Payloads = t.os, map[*source.Node]*source.Text{}
	tree := t.decode(source.Field{Value: root}, t.rootType(), "")
	for _, sugar := range [...]source.Field{tree.Field("bootDevice"), tree.Field("grub"), tree.Get("systemd").Field("quadlets")} {
		if sugar.Key != nil {
			t.skip(sugar.Key.Span(), "Butane's "+snake(sugar.Key.Value)+", which bootvet does not expand")
			t.Incomplete = t.Incomplete || sugar.Key.Value == "quadlets"
		}
	}
	t.checkLimits(tree)
	t.Config = t.expand(tree)
	version := source.New(source.String, t.spec.String(), root.Nearest("version"))
	t.Config = t.Config.With("ignition", t.Config.Get("ignition").With("version", version))
	if slices.Contains(t.has, "openshift") {
		t.wrap(tree)
	}
	return &t.Result
}

// wrap puts the config into a MachineConfig.
func (t *translator) wrap(tree *source.Node) {
	if !t.guessed {
		t.Release, _ = target.ParseRelease(t.version)
	}
	at := tree.Nearest("variant")
	object := *tree
	object.Fields = nil
	t.MachineConfig = object.With("apiVersion", text("machineconfiguration.openshift.io/v1", at)).With("kind", text("MachineConfig", at))
	if metadata := tree.Field("metadata"); metadata.Key != nil {
		t.MachineConfig.Fields = append(t.MachineConfig.Fields, metadata)
	}
	spec := cmp.Or(tree.Get("openshift"), source.New(source.Map, "", at))
	t.MachineConfig = t.MachineConfig.With("spec", spec.With("config", t.Config))
}

func (t *translator) refuse(at source.Span, subject, reason, instead string) {
	t.Problems = append(t.Problems, Problem{Kind: Refused, At: at, Subject: subject, Reason: reason, Instead: instead})
}

func (t *translator) skip(at source.Span, reason string) {
	t.Problems = append(t.Problems, Problem{Kind: Unchecked, At: at, Reason: reason})
}

func text(value string, at source.Span) *source.Node { return source.New(source.String, value, at) }

// scalarText returns a scalar as Butane reads it into a string: as it is written, whatever its type.
func scalarText(n *source.Node) string {
	if n.Is(source.Bool) || n.Is(source.Int) || n.Is(source.Float) {
		return n.Span().String()
	}
	return n.Str()
}
