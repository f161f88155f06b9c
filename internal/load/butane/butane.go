// Package butane reads a Butane source into the Ignition config or MachineConfig
// that Butane would write, as a tree whose values keep their places in the source.
package butane

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Folder is a place where local files may lie. Its FS must lead nowhere else.
type Folder struct {
	Name string
	FS   fs.FS
	// Source is the folder of the source, where this one was chosen from those above it.
	Source *Folder
	// Listed, unless nil, keeps a folder from being listed again for each file that is missing there.
	Listed Listings
}

// ErrLinkedOut is what a Folder's FS answers for a link that leaves it.
var ErrLinkedOut = errors.New("a symbolic link leads outside the folder")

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
	// Compressible gives the content for each value of compression that Butane chooses.
	Compressible map[*source.Node]*source.Text
	// Children are the local names of the configs that it merges, by their sources.
	Children []Child
	// Read are the local files that were read.
	Read []string
	// Incomplete is set when Butane would write files that are not in Config.
	Incomplete bool
	// Partial is set for a fragment, which is not asked for what it leaves out.
	Partial bool
	// Faults are what Butane refuses or ignores, and what could not be followed.
	Faults []fault.Fault
}

// Child is a local config that a source merges, or is replaced by.
type Child struct {
	Local, Source *source.Node
}

// The codes of a source's faults.
const (
	// Refused is something that makes Butane write nothing.
	Refused fault.Code = "butane-refused"
	// UnusedKey is a key that Butane ignores.
	UnusedKey fault.Code = "butane-unused-key"
	// Outside is a local path that leaves the files directory.
	Outside fault.Code = "local-outside"
	// Absent is a local file that does not exist.
	Absent fault.Code = "local-absent"
	// Unreadable is a local file that exists, and could not be read.
	Unreadable fault.Code = "local-unreadable"
	// LinkedOut is a local file behind a link that leaves the files directory. Butane follows it, and bootvet does not.
	LinkedOut fault.Code = "local-linked-out"
	// BeyondBoundary is the same, where the link also leaves the work tree.
	BeyondBoundary fault.Code = "local-beyond-boundary"
	// Unchecked is something that Butane expands, and bootvet does not.
	Unchecked fault.Code = "butane-unchecked"
)

type translator struct {
	Result
	dialect
	// guessed is set when the source's version is not that of the dialect.
	guessed bool
	folders []Folder
	// budget is how many more bytes of local files may be read.
	budget int64
	// costs has what it takes to copy each local file again, and repeated what has been spent so.
	costs    map[string]int
	repeated int
}

// Translate reads a source. Local files come from the first folder that has them.
func Translate(root *source.Node, folders []Folder) *Result {
	t := &translator{folders: folders, budget: source.MaxSize}
	if t.chooseDialect(root) {
		t.translate(root)
	}
	return &t.Result
}

func (t *translator) translate(root *source.Node) {
	t.OS = t.os
	t.Payloads = map[*source.Node]*source.Text{}
	t.Compressible = map[*source.Node]*source.Text{}
	tree := t.decode(root)
	t.checkLimits(tree)
	t.Config = t.expand(tree)
	if t.isPastLimit() {
		t.Config = nil
		return
	}
	version := source.New(source.String, t.spec.String(), root.Nearest("version"))
	t.Config = t.Config.With("ignition", t.Config.Get("ignition").With("version", version))
	if slices.Contains(t.has, "openshift") {
		t.wrap(tree)
	}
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

// add notes a fault. All that is under its Field is lost, so later faults there are only echoes.
func (t *translator) add(f fault.Fault) {
	f.Cause = f.Field.Value.Span()
	t.Faults = append(t.Faults, f)
}

// refusal returns a fault for which Butane writes nothing. The reason goes on from the subject, if there is one.
func refusal(at source.Span, subject, reason, hint string) fault.Fault {
	if subject != "" {
		reason = say.Quote(subject) + " " + reason
	}
	return fault.Fault{
		Code:    Refused,
		At:      at,
		Subject: subject,
		Outcome: fault.Fails,
		Message: reason,
		Effect:  config.ButaneRefuses,
		Hint:    hint,
	}
}

func (t *translator) refuse(at source.Span, subject, reason, hint string) {
	t.add(refusal(at, subject, reason, hint))
}

func (t *translator) skip(at source.Span, reason string) {
	t.add(fault.Fault{Code: Unchecked, At: at, Message: reason})
}

func text(value string, at source.Span) *source.Node { return source.New(source.String, value, at) }

// scalarText returns a scalar as Butane reads it into a string: as it is written, whatever its type.
func scalarText(n *source.Node) string {
	if n.Is(source.Bool) || n.Is(source.Int) || n.Is(source.Float) {
		return n.Span().String()
	}
	return n.Str()
}
