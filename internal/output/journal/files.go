package journal

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/install"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/validate"
)

// files are those that describe the install. The zero value is for a log that comes alone.
type files struct {
	// cluster is nil unless they describe exactly one.
	cluster  *install.Cluster
	findings []validate.Finding
}

func filesOf(c *input.Cluster, findings []validate.Finding) files {
	own := map[string]bool{}
	for _, f := range c.Files {
		own[f.Text.All().File()] = true
	}
	known := files{findings: slices.DeleteFunc(findings, func(f validate.Finding) bool {
		return !own[f.File] || f.Severity == validate.Info
	})}
	if clusters := install.Read(c); len(clusters) == 1 {
		known.cluster = clusters[0]
	}
	return known
}

// explain says what to change, and where: by the finding that accounts for the cause, or else by the cause's own advice.
func (f *filter) explain(o occurrence, r remark) verdict {
	v := verdict{outlook: o.outlook, subject: o.fill(o.subject), why: o.fill(o.advice)}
	if r.byTag {
		v.outlook = doubtful
	}
	place := f.files.placeOf(o)
	if o.file == "manifest" {
		place = f.placeOfManifest(o.about)
	}
	if place != "" {
		v.why = "in " + place + ", " + v.why
	}
	if finding, found := f.files.findingFor(o); found {
		v.why = fmt.Sprintf("%s:%d: %s; %s", finding.File, finding.Line, finding.Problem, finding.Hint)
		if finding.Severity == validate.Error {
			v.outlook = never
		}
	}
	return v
}

func (f *filter) placeOfManifest(onBootstrap string) string {
	name := path.Base(onBootstrap)
	if m, known := f.manifests[name]; known {
		return m.place
	}
	return name
}

// findingFor returns the first error of the cause's rules that is in the right host or manifest, or else such a warning.
func (known files) findingFor(o occurrence) (best validate.Finding, found bool) {
	for _, f := range known.findings {
		switch {
		case !slices.Contains(o.rules, f.Rule):
		case o.in == inHost && !isWithin(f, known.host(o.about)):
		case o.file == "manifest" && path.Base(f.File) != path.Base(o.about):
		case f.Severity == validate.Error:
			return f, true
		case !found:
			best, found = f, true
		}
	}
	return best, found
}

func isWithin(f validate.Finding, h *install.Host) bool {
	if h == nil {
		return false
	}
	at := h.Entry.Node.Span().InFile()
	return !at.IsZero() && f.File == at.Text.File && at.Text.LineOf(at.Start) <= f.Line && f.Line <= at.Text.LineOf(at.End-1)
}

// host returns the last host that has a name, with or without its domain: of two, that is the one to blame.
func (known files) host(name string) *install.Host {
	if known.cluster == nil {
		return nil
	}
	for _, h := range slices.Backward(known.cluster.Hosts) {
		if written := h.Name.Text(); strings.EqualFold(written, name) || strings.HasPrefix(name, written+".") {
			return h
		}
	}
	return nil
}

// placeOf returns the line of the setting to change, or else the file to add it to.
func (known files) placeOf(o occurrence) string {
	c := known.cluster
	if c == nil {
		return o.file
	}
	var document install.Value
	switch o.file {
	case "install-config.yaml":
		document = c.Config.Or(c.Spec)
	case "agent-config.yaml":
		document = c.AgentConfig.Or(c.Spec)
	}
	h := known.host(o.about)
	for _, key := range o.keys {
		if h != nil && h.Entry.Get(key).IsGiven() {
			return lineOf(h.Entry.Get(key).At())
		}
		if document.Get(key).IsGiven() {
			return lineOf(document.Get(key).At())
		}
	}
	switch {
	case h != nil:
		return lineOf(h.Entry.At())
	case document.Node == nil:
		return o.file
	case c.Spec.Node != nil:
		// The objects keep credentials, trust and mirrors in files of their own.
		return "the counterpart of " + o.file + " beside " + document.At().File()
	}
	return document.At().File()
}

func lineOf(at source.Span) string {
	at = at.InFile()
	return fmt.Sprintf("%s:%d", at.Text.File, at.Text.LineOf(at.Start))
}
