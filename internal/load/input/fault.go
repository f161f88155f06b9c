package input

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/butane"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The codes of a cluster's faults, beside config.PastLimit and those of kustomize.
const (
	// Unreadable is a file that the operating system would not give.
	Unreadable fault.Code = "unreadable"
	// Outside is a file beyond the boundary. It is a gap, and a fault only to Unread.
	Outside fault.Code = "outside"
	// BadSyntax is a file of ours that does not parse.
	BadSyntax fault.Code = "bad-syntax"
	// StrangeSyntax is a Butane fragment that does not parse by itself.
	StrangeSyntax fault.Code = "strange-syntax"
	// Template is a file of ours that placeholders make unparsable.
	Template fault.Code = "template"
	// NotIgnition is a .ign file that holds YAML.
	NotIgnition fault.Code = "not-ignition"
	// MarkedIgnition is an Ignition file that starts with a byte-order mark.
	MarkedIgnition fault.Code = "marked-ignition"
)

func (c *Cluster) add(f fault.Fault) { c.Faults = append(c.Faults, f) }

// noteFailure adds the fault for an error in reading a file, if there was one.
func (c *Cluster) noteFailure(name string, err error) {
	if err == nil {
		return
	}
	if errors.Is(err, boundary.ErrOutside) {
		c.Gaps = append(c.Gaps, Gap{Cause: GapOutside, File: name, Reason: outwardLink})
		return
	}
	at := source.NewFile(name, "").All()
	if errors.Is(err, errTooLarge) {
		c.add(config.Limit(at, fmt.Sprintf("the file is larger than the limit of %d MiB", source.MaxSize>>20)))
		return
	}
	c.add(fault.Fault{
		Code:    Unreadable,
		At:      at,
		Outcome: fault.Fails,
		Message: "it cannot be read: " + err.Error(),
		Effect:  "nothing in it was checked",
		Hint:    "make it readable, or leave it out of the paths to check",
	})
}

// syntax is a language that a text is parsed as.
type syntax string

const (
	yamlSyntax syntax = "YAML"
	jsonSyntax syntax = "JSON"
)

// badSyntax returns the fault of a text that the parser gave up on.
func badSyntax(err *source.Error, parsedAs syntax) fault.Fault {
	if err.Limit {
		return config.Limit(err.At, err.Reason)
	}
	f := fault.Fault{
		Code:    BadSyntax,
		At:      err.At,
		Outcome: fault.Fails,
		Message: fmt.Sprintf("this is not valid %s: %s", parsedAs, err.Reason),
		Effect:  "whatever reads it will refuse all of it",
		Hint:    "check the indentation, quotes and colons here and on the line before",
	}
	if parsedAs == jsonSyntax {
		f.Hint = "check the commas, quotes and brackets here and just before"
	}
	return f
}

// noteTemplate adds the gap for a file whose placeholders keep it from parsing, or the fault if nothing will render it.
func (c *Cluster) noteTemplate(at source.Span, installed bool) {
	if !installed {
		c.gap(at, "the template does not parse until it is rendered")
		return
	}
	c.add(fault.Fault{
		Code:    Template,
		At:      at,
		Outcome: fault.Fails,
		Message: "this unrendered template does not parse, so it was not checked",
		Effect:  "openshift-install uses the file as it is, and the bootstrap fails on it",
		Hint:    "render it first, and check the result",
	})
}

func notIgnition(at source.Span, holds string) fault.Fault {
	return fault.Fault{
		Code:    NotIgnition,
		At:      at,
		Outcome: fault.Fails,
		Message: "this is " + holds + ", not JSON",
		Effect:  "Ignition refuses it, and the node stops in the emergency shell",
		Hint:    "give the node JSON: transpile a Butane source with `butane --strict config.bu -o config.ign`",
	}
}

func markedIgnition(text *source.Text) fault.Fault {
	message := "the file is UTF-16, with a byte-order mark (BOM)"
	if text.BOM == "\uFEFF" {
		message = "the file starts with a UTF-8 byte-order mark (BOM)"
	}
	return fault.Fault{
		Code:    MarkedIgnition,
		At:      text.Span(0, 0),
		Outcome: fault.Fails,
		Message: message,
		Effect:  `Ignition refuses it with "invalid character", and the node stops in the emergency shell`,
		Hint:    "save it as UTF-8 without a mark; in PowerShell, use butane's -o and not >",
	}
}

// Unread returns why files of ours, templates among them, are missing from the cluster.
func (c *Cluster) Unread() []fault.Fault {
	var unread []fault.Fault
	for _, f := range c.Faults {
		if f.Code != StrangeSyntax && f.Code != MarkedIgnition {
			unread = append(unread, f)
		}
	}
	for _, s := range c.Sources {
		for _, f := range s.Faults {
			if f.Code == butane.Refused || f.Code == config.PastLimit {
				unread = append(unread, f)
			}
		}
	}
	for _, gap := range c.Gaps {
		switch {
		case gap.Cause == GapTemplate && !gap.At.IsZero():
			unread = append(unread, fault.Fault{Code: Template, At: gap.At, Message: gap.Reason})
		case gap.Cause == GapOutside:
			at := cmp.Or(gap.At, source.NewFile(gap.File, "").All())
			unread = append(unread, fault.Fault{Code: Outside, At: at, Message: gap.Reason})
		}
	}
	return unread
}

// AsError words a fault for the commands that report no findings.
func AsError(f fault.Fault) error {
	return fmt.Errorf("%s:%s: %s", f.At.File(), lineOf(f.At), secret.Sentence(f.Message, f.At))
}

// Err returns the first file of ours that could not be read, other than a template or one beyond the boundary.
func (c *Cluster) Err() error {
	for _, f := range c.Unread() {
		if f.Code != Template && f.Code != Outside {
			return AsError(f)
		}
	}
	return c.Ambiguity()
}
