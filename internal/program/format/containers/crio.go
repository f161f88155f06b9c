package containers

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var (
	crioKeys     = check.LazyKeys(tables, "crio")
	operatorKeys = check.LazyKeys(tables, "crio-operator")
)

// operatorFile is the drop-in of the Machine Config Operator.
const operatorFile = "/etc/crio/crio.conf.d/00-default"

func crio() check.Format {
	return check.Format{
		Program:     "CRI-O",
		Refusal:     "CRI-O will not start",
		Outcome:     fault.Fails,
		SkipsBOM:    true,
		ReadsHidden: true,
		Read:        readCRIO,
	}
}

// crioReading is one of the files that CRI-O merges. It decodes each, but checks the values only of what is left at the end.
type crioReading struct {
	*check.Reading
	layers *check.Layers
	// own is the file's [crio] table, and kept that less what later files replace.
	own, kept *source.Node
}

func readCRIO(r *check.Reading) {
	root := check.ReadTOML(r)
	amend(r, func() { decodeLeniently(r, crioKeys(), "", root) }, func(f *fault.Fault) {
		// The operator's own file has a leftover.
		if r.Path == operatorFile && f.Outcome == fault.Harmless {
			f.Outcome = fault.Nothing
		}
	})
	c := crioReading{Reading: r, layers: r.Node.Layers(crioFile.usual, crioFolder.usual), own: root.Get("crio")}
	c.kept = c.lessReplaced(c.own, "crio")
	c.checkOperatorReplaces()
	c.checkValues()
	c.checkRuntimes()
	crioFile.checkIsRead(r)
	crioFolder.checkIsRead(r)
	if r.OnlyOn("flatcar").Extent == target.Surely && !r.Node.Uses("crio.service", r.Path) && !r.Node.MayBring("crio", r.Path) {
		r.NeverReadOn(r.OnlyOn("flatcar"), "the operating system does not ship CRI-O",
			"use containerd, or add CRI-O as a system extension")
	}
}

// lessReplaced returns a table without the settings that a later file gives too.
// The table of a runtime or a workload counts as one setting, since it is replaced whole.
func (c crioReading) lessReplaced(tree *source.Node, section ...string) *source.Node {
	if !tree.Is(source.Map) {
		return tree
	}
	const sectionsWithSettings = 3
	kept := *tree
	kept.Fields = nil
	for _, entry := range tree.Fields {
		key := append(section[:len(section):len(section)], entry.Key.Value)
		if entry.Value.Is(source.Map) && len(key) <= sectionsWithSettings {
			entry.Value = c.lessReplaced(entry.Value, key...)
		} else if c.isReplaced(key) {
			continue
		}
		kept.Fields = append(kept.Fields, entry)
	}
	return &kept
}

func (c crioReading) isReplaced(key []string) bool {
	last := c.layers.Last(key...).Path
	isLayer := c.Path == crioFile.usual || isAtOrBelow(c.Path, crioFolder.usual)
	return isLayer && last != "" && last != c.Path || c.operatorReplaces(key)
}

// operatorReplaces reports whether the operator's drop-in is read later, and sets the key on every release that is left.
func (c crioReading) operatorReplaces(key []string) bool {
	set := c.Node.Target()
	isEarlier := c.Path == crioFile.usual || isAtOrBelow(c.Path, crioFolder.usual) && c.Path < operatorFile
	if !isEarlier || !set.OpenShift || c.Node.Delivers("00-default") {
		return false
	}
	section := operatorKeys().Field(key[:len(key)-1]...)
	if section == nil || section.Key(key[len(key)-1]) == nil {
		return false
	}
	const firstWithDropIn = 405
	versions := section.Key(key[len(key)-1]).Versions
	isTable := len(key) > 3
	lacks := set.OnRelease(func(release target.Release) bool {
		return release < firstWithDropIn || versions != nil && !versions.Has(target.Version(release))
	})
	return lacks.Extent == target.Nowhere && !isTable
}

// checkOperatorReplaces reports the settings that never apply, because the operator's drop-in has the last word.
func (c crioReading) checkOperatorReplaces() {
	var replaced []source.Field
	settings := 0
	for _, section := range c.own.Entries() {
		for _, entry := range section.Value.Entries() {
			settings++
			if c.operatorReplaces([]string{"crio", section.Key.Value, entry.Key.Value}) {
				replaced = append(replaced, entry)
			}
		}
	}
	if len(replaced) == 0 {
		return
	}
	names := make([]string, len(replaced))
	for i, entry := range replaced {
		names[i] = entry.Key.Value
	}
	f := c.Suspects(check.NoEffect, replaced[0].Key.Span(), "the operator's 00-default is read later, and also sets "+say.List(names),
		"CRI-O takes the operator's values", "move what you change to a file such as "+crioFolder.usual+"/99-custom.conf")
	// A copy of the whole file mostly repeats the operator's values.
	if strings.HasSuffix(c.Path, "/crio.conf") && len(replaced) < settings {
		f.Outcome = fault.Harmless
	}
}
