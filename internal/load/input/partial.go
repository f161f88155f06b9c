package input

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/exception"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// This file decides what is only a part of an object. A kustomization or a wrapper that says so comes first.

// isPartial reports whether an object shows by its form or its name that it is laid over another.
func (l *loader) isPartial(c *Cluster, o *Object) bool {
	if o.File.IsInstalled() {
		return false
	}
	if isRemediation(o) {
		return true
	}
	// With either flag the user says that each object is applied as it stands.
	if l.Complete || l.Target.Named.Stage && l.Target.Stages[0] == target.Install && !c.Install {
		return false
	}
	spec := o.Root.Get("spec")
	if o.Kind == "CustomResourceDefinition" && spec.Get("group") == nil && spec.Get("names") == nil {
		return true
	}
	// A patch has no need to repeat the version of the config.
	return isNamedAsPatch(o.File.Text.File) && spec.Get("config", "ignition", "version") == nil
}

// isNamedAsPatch reports whether a file is in a folder named patches, or has the whole word in its name.
func isNamedAsPatch(name string) bool {
	return path.Base(path.Dir(name)) == "patches" || hasPatchWord(path.Base(name))
}

func hasPatchWord(name string) bool {
	for word := range spelling.Words(name) {
		if lists.Get("patch.words").Has(word) {
			return true
		}
	}
	return false
}

// IsPartialFile reports whether a file on a node is laid over another, as a drop-in or one of kubeadm's patches is.
func IsPartialFile(name string) bool { return path.Ext(path.Dir(name)) == ".d" || isNamedAsPatch(name) }

// isRemediation reports whether an object is one of the Compliance Operator's
// remediations, which get their name and their pool when they are applied.
func isRemediation(o *Object) bool {
	if o.Group != MCOGroup || o.Name != "" {
		return false
	}
	return slices.ContainsFunc(o.File.Documents, hasRemediationAnnotation) || hasRemediationHeader(o.File.Text.Data)
}

func hasRemediationAnnotation(document *source.Node) bool {
	return slices.ContainsFunc(document.Get("metadata", "annotations").Entries(), func(f source.Field) bool {
		domain, _, _ := strings.Cut(f.Key.Value, "/")
		return exception.RemediationAnnotation.Covers(domain)
	})
}

// hasRemediationHeader looks among the "# name = value" directives that stand before the first document.
func hasRemediationHeader(data string) bool {
	for line := range strings.Lines(data) {
		line = strings.TrimSpace(line)
		comment, isComment := strings.CutPrefix(line, "#")
		if !isComment && line != "" && line != "---" {
			break
		}
		name, _, isDirective := strings.Cut(comment, "=")
		if isDirective && exception.RemediationHeader.Covers(strings.TrimSpace(name)) {
			return true
		}
	}
	return false
}
