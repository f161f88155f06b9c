package input

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/butane"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Gap is something that looks like node config, and was not checked.
type Gap struct {
	Cause GapCause
	File  string
	// At is zero if the file was not read at all.
	At     source.Span
	Reason string
	// ofKustomize is set for what a build left out.
	ofKustomize bool
	// about are the parts of the file that it concerns, if that is not all of it.
	about []*source.Node
}

// Line returns the line of the gap in its file, or 0.
func (g Gap) Line() int {
	if g.At.IsZero() {
		return 0
	}
	at := g.At.InFile()
	return at.Text.LineOf(at.Start)
}

// GapCause is why there is a gap. Reports show it, so none may be renamed.
type GapCause string

// The causes. docs/input.md explains each.
const (
	GapRemote       GapCause = "remote"
	GapTemplate     GapCause = "template"
	GapLocalFile    GapCause = "local-file"
	GapLink         GapCause = "link"
	GapOutside      GapCause = "outside"
	GapWrapper      GapCause = "wrapper"
	GapGenerator    GapCause = "generator"
	GapButane       GapCause = "butane"
	GapUnrecognised GapCause = "unrecognised"
)

var gapHeadings = map[GapCause]string{
	GapRemote:       "remote bases and configs, which are not fetched",
	GapTemplate:     "templates that cannot be followed",
	GapLocalFile:    "local files that are not here",
	GapLink:         "symbolic links that lead nowhere",
	GapOutside:      "files outside the work tree or --root",
	GapWrapper:      "wrappers that could not be opened",
	GapGenerator:    "generators, which are not run",
	GapButane:       "parts of Butane sources that bootvet does not expand",
	GapUnrecognised: "files that only resemble a node's config",
}

// Heading names several gaps of the cause, after their number.
func (cause GapCause) Heading() string { return gapHeadings[cause] }

func (c *Cluster) noteGap(cause GapCause, at source.Span, reason string) {
	c.Gaps = append(c.Gaps, Gap{Cause: cause, File: at.File(), At: at, Reason: reason})
}

// gap notes a template that cannot be followed.
func (c *Cluster) gap(at source.Span, reason string) { c.noteGap(GapTemplate, at, reason) }

// IsGap reports whether a fault of the source says only that a local file was not checked. A build may make the file,
// or keep it out of Git, unless the user has said where the files are or one that is not its template has nearly its name.
func (s *Source) IsGap(f fault.Fault) bool {
	switch {
	case s.FilesKnown:
		return false
	case f.Code == butane.Absent:
		isRenderedFromMeant := path.Base(OutputName(f.Meant)) == path.Base(f.Subject) && OutputName(f.Meant) != f.Meant
		return (f.Meant == "" || isRenderedFromMeant) && !s.HasFreshCopy()
	}
	return f.Code == butane.Unreadable
}

// HasFreshCopy reports whether the input has a file that was generated from the source as it is now.
func (s *Source) HasFreshCopy() bool { return s.Generated != nil && s.Stale == "" }

// noteGaps adds the gaps that show only when all of a cluster is read.
func (c *Cluster) noteGaps() {
	// A merged local file that is missing is also a config that was not followed.
	named := map[*source.Node]bool{}
	for _, s := range c.Sources {
		for _, f := range s.Faults {
			switch {
			case f.Code == butane.Unchecked:
				c.noteGap(GapButane, f.At, f.Message)
			case f.Code == butane.BeyondBoundary:
				c.noteGap(GapOutside, f.At, f.Message)
			case f.Code == butane.LinkedOut, s.IsGap(f):
				c.noteGap(GapLocalFile, f.At, f.Message)
			}
		}
		for _, child := range s.Children {
			named[child.Source] = true
		}
	}
	for _, each := range c.Configs.All {
		for _, from := range each.Unfollowed {
			if !named[from] {
				c.noteUnfollowed(from)
			}
		}
	}
}

// noteUnfollowed adds the gap for a merged or replacing config, unless its source is broken and so has a finding.
func (c *Cluster) noteUnfollowed(from *source.Node) {
	address, err := url.Parse(from.Str())
	switch {
	case isConfigServer(from.Str()):
		// What the machine config server gives is made from the MachineConfigs.
	case from.Unknown || template.Holds(from.Str()):
		c.gap(from.Span(), "the source of a merged config is a placeholder")
	case err == nil && address.Scheme != "" && address.Scheme != "data":
		// The rest of a URL may be a secret.
		c.noteGap(GapRemote, from.Span(), "the merged config at "+address.Scheme+"://"+address.Host+" is remote, and is not fetched")
	}
}

// ConfigServerPort is where the machine config server gives new machines their pool's config.
const ConfigServerPort = "22623"

// isConfigServer takes the URL apart by hand, since its host is often a placeholder.
func isConfigServer(address string) bool {
	server := strings.TrimSuffix(path.Dir(address), "/config")
	return slices.Contains([]string{ConfigServerPort, "22624"}, server[strings.LastIndexByte(server, ':')+1:])
}
