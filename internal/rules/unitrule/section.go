package unitrule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var outsideSection = &rule.Rule{
	ID:       "unit/outside-section",
	Severity: fault.Warning,
	Summary:  "A setting comes before any section header",
	Explanation: `systemd ignores all that comes before the first header. Each drop-in needs its own
header, even though the unit that it extends has one.`,
	Bad: `
-- /etc/systemd/system/crio.service.d/10-proxy.conf --
Environment=HTTPS_PROXY=http://proxy.example.com:3128`,
	Good: `
-- /etc/systemd/system/crio.service.d/10-proxy.conf --
[Service]
Environment=HTTPS_PROXY=http://proxy.example.com:3128`,
	Check: forProblems(func(p problem) fault.Fault {
		if p.Line.Previous != nil && p.Line.Previous.Kind == systemd.Assignment {
			// The first line of the run stands for them all.
			return fault.Fault{}
		}
		f := fault.Fault{
			At:      p.At,
			Message: p.setting() + " is outside of any section",
			Effect:  "systemd ignores all that comes before the first section header",
			Hint:    "remove it, or put a [Section] header above it",
		}
		if strings.HasPrefix(p.Value, "#") {
			f.Outcome = fault.Harmless
			f.Hint = "save the unit without a byte-order mark"
		} else if home := homeOf(p.unit.Name, p.Line.Key); home != "" {
			f.Hint = "put the header [" + home + "] above it"
		}
		return f
	}, systemd.OutsideSection),
}

func sectionsOf(name systemd.Name) []string {
	return slices.DeleteFunc([]string{"Unit", name.Section(), "Install"}, func(section string) bool { return section == "" })
}

// homeOf returns the section of this unit that has the directive, or "".
func homeOf(name systemd.Name, key string) string {
	for _, section := range sectionsOf(name) {
		if systemd.FindDirective(section, key) != nil {
			return section
		}
	}
	return ""
}

func nearestSection(name systemd.Name, section string) string {
	if trimmed := strings.TrimSpace(section); name.HasSection(trimmed) {
		return trimmed
	}
	nearest, _ := spelling.Nearest(section, slices.Values(sectionsOf(name)))
	return nearest
}

var unknownSection = &rule.Rule{
	ID:       "unit/unknown-section",
	Severity: fault.Warning,
	Summary:  "A unit has a section that its type does not have",
	Explanation: `A unit has [Unit], [Install] and the section of its own type, in that letter case.
systemd ignores any other section with all that is in it. One whose name starts with X- is
ignored on purpose.`,
	Bad: `
-- crio.service.d/10-proxy.conf --
[Manager]
DefaultEnvironment=HTTPS_PROXY=http://proxy.example.com:3128`,
	Good: `
-- crio.service.d/10-proxy.conf --
[Service]
Environment=HTTPS_PROXY=http://proxy.example.com:3128`,
	Check: forProblems(func(p problem) fault.Fault {
		name := p.unit.Name
		section := p.Line.Section
		f := fault.Fault{
			At:      p.At,
			Message: "unknown section " + p.setting() + " in a ." + name.Type() + " unit",
			Effect:  "systemd ignores every setting in it",
			Hint:    "use [" + strings.Join(sectionsOf(name), "], [") + "]",
		}
		if nearest := nearestSection(name, section); nearest != "" {
			f.Hint = "write [" + nearest + "]"
			if strings.EqualFold(strings.TrimSpace(section), nearest) {
				f.Fix = []source.Edit{{At: p.At, New: "[" + nearest + "]"}}
			}
		} else if section == "Manager" {
			f.Hint = "[Manager] belongs in /etc/systemd/system.conf.d; " +
				"in a unit, write Environment= and the like under [Service]"
		} else if other := strings.ToLower(section); slices.Contains(systemd.Types(), other) {
			f.Hint = "move it to a unit of its own, " + name.Stem() + "." + other
		}
		return f
	}, systemd.UnknownSection),
}

var wrongSection = &rule.Rule{
	ID:       "unit/wrong-section",
	Severity: fault.Warning,
	Summary:  "A directive is in a section that does not have it",
	Explanation: `systemd looks a directive up in its own section only. Ordering, conditions and start
limits go in [Unit], WantedBy= in [Install], and what a process runs with in [Service].`,
	Bad: `
-- app.service --
[Service]
ExecStart=/usr/bin/sleep infinity
StartLimitIntervalSec=0`,
	Good: `
-- app.service --
[Unit]
StartLimitIntervalSec=0

[Service]
ExecStart=/usr/bin/sleep infinity`,
	Check: forProblems(func(p problem) fault.Fault {
		owner := misplaced(p)
		if owner == nil {
			return fault.Fault{}
		}
		f := fault.Fault{At: p.At, Message: p.Value + "= is an unknown key in section [" + p.Line.Section + "]"}
		if lists.Get("defaults").Has(p.Value+"="+p.Line.Value.Value) && p.unit.Get(p.Value) == nil {
			f.Outcome = fault.Harmless
			f.Effect = "systemd ignores it, and has that value by default"
		}
		if home := homeOf(p.unit.Name, p.Value); home != "" {
			f.Hint = "move it to [" + home + "]"
			f.Fix = move(p, home)
		} else {
			f.Hint = "it belongs in the [" + owner.Sections[0] +
				"] section of a ." + strings.ToLower(owner.Sections[0]) + " unit"
		}
		return f
	}, systemd.UnknownDirective),
}

// misplaced returns the directive of that name, if only other sections have one.
func misplaced(p problem) *systemd.Directive {
	if systemd.FindDirective(p.Line.Section, p.Value) == nil {
		for d := range systemd.DirectivesNamed(p.Value) {
			return d
		}
	}
	return nil
}

// move returns the edits that put a line at the top of another section of its file.
func move(p problem, section string) []source.Edit {
	text := p.At.Text
	first := text.LineOf(p.At.Start)
	last := text.LineOf(p.Line.Text.At(len(p.Line.Text.Value) - 1).Start)
	whole := text.Span(text.Line(first).Start, text.Line(last).End)
	newline := "\n"
	if strings.HasPrefix(text.Data[whole.End:], "\r") {
		newline = "\r\n"
	}
	removal := source.Edit{At: text.Span(text.Line(first-1).End, whole.End)}
	for _, file := range p.unit.Files {
		for i := 0; i < min(len(file.Lines), 10*longestSearched) && file.Text == text; i++ {
			if line := &file.Lines[i]; line.Kind == systemd.Header && line.Section == section {
				end := line.Text.Span().End
				return []source.Edit{removal, {At: text.Span(end, end), New: newline + whole.String()}}
			}
		}
	}
	// Giving the line a header where it stands would take the lines after it along.
	if end := text.All().Trim().End; section == "Install" {
		return []source.Edit{removal, {At: text.Span(end, end), New: newline + newline +
			"[Install]" + newline + whole.String()}}
	}
	return []source.Edit{removal, {At: text.Span(0, 0), New: "[" + section + "]" + newline + whole.String() + newline +
		newline}}
}
