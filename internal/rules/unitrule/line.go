package unitrule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var malformedLine = &rule.Rule{
	ID:       "unit/malformed-line",
	Severity: fault.Warning,
	Summary:  "A line of a unit is not a setting, a section header or a comment",
	Explanation: `A unit holds [Section] headers, Key=value lines, and comments that start with # or ;.
systemd refuses a unit for a broken header, for text that is not UTF-8 and for a line of
1 MiB. A line without "=" is ignored from systemd 243, and refuses the unit before that.`,
	Bad: `
-- /etc/systemd/system/app.service --
[Service]
ExecStart=/usr/bin/sleep infinity
Restart: always`,
	Good: `
-- /etc/systemd/system/app.service --
[Service]
ExecStart=/usr/bin/sleep infinity
Restart=always`,
	Check: forProblems(func(p problem) fault.Fault {
		f := fault.Fault{At: p.At}
		switch p.Kind {
		case systemd.MalformedHeader:
			f.Message, f.Hint = p.setting()+" is an invalid section header", "write the [Section] header alone on its line, with both brackets"
		case systemd.LineTooLong:
			f.Message = fmt.Sprintf("this line is too long: systemd reads at most %d MiB", systemd.MaxLine>>20)
			f.Hint = "move the text into a file"
		case systemd.InvalidUTF8:
			f.Message, f.Hint = "this line is not valid UTF-8", "save the unit as UTF-8"
		case systemd.Include:
			f.Message, f.Hint = ".include is deprecated, and newer systemd does not read it", "extend the other unit with a drop-in"
		default:
			f.Message, f.Hint = p.setting()+` is missing "="`, "write Key=value, or start a comment with #"
			if key, value, found := strings.Cut(p.Value, ":"); found && systemd.FindDirective(p.Line.Section, key) != nil {
				f.Hint = "write " + key + "= and not a colon"
				f.Fix = []source.Edit{{At: p.At.Slice(len(key), len(p.Value)-len(strings.TrimLeft(value, " "))), New: "="}}
			}
		}
		return f
	}, systemd.MalformedHeader, systemd.MissingEquals, systemd.LineTooLong, systemd.InvalidUTF8, systemd.Include),
}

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
		f := fault.Fault{At: p.At, Message: p.setting() + " is outside of any section", Hint: "remove it, or put a [Section] header above it",
			Effect: "systemd ignores all that comes before the first section header"}
		if strings.HasPrefix(p.Value, "#") {
			f.Outcome, f.Hint = fault.Harmless, "save the unit without a byte-order mark"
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
		name, section := p.unit.Name, p.Line.Section
		f := fault.Fault{At: p.At, Message: "unknown section " + p.setting() + " in a ." + name.Type() + " unit",
			Effect: "systemd ignores every setting in it", Hint: "use [" + strings.Join(sectionsOf(name), "], [") + "]"}
		if nearest := nearestSection(name, section); nearest != "" {
			if f.Hint = "write [" + nearest + "]"; strings.EqualFold(strings.TrimSpace(section), nearest) {
				f.Fix = []source.Edit{{At: p.At, New: "[" + nearest + "]"}}
			}
		} else if section == "Manager" {
			f.Hint = "[Manager] belongs in /etc/systemd/system.conf.d; in a unit, write Environment= and the like under [Service]"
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
		if home := homeOf(p.unit.Name, p.Value); home != "" {
			f.Hint, f.Fix = "move it to ["+home+"]", move(p, home)
		} else {
			f.Hint = "it belongs in the [" + owner.Sections[0] + "] section of a ." + strings.ToLower(owner.Sections[0]) + " unit"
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
	first, last := text.LineOf(p.At.Start), text.LineOf(p.Line.Text.At(len(p.Line.Text.Value)-1).Start)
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
		return []source.Edit{removal, {At: text.Span(end, end), New: newline + newline + "[Install]" + newline + whole.String()}}
	}
	return []source.Edit{removal, {At: text.Span(0, 0), New: "[" + section + "]" + newline + whole.String() + newline + newline}}
}

var unknownDirective = &rule.Rule{
	ID:       "unit/unknown-directive",
	Severity: fault.Warning,
	Summary:  "A unit has a directive that the target's systemd does not know",
	Explanation: `systemd logs an unknown key and goes on without it. Names are case-sensitive, and each
version adds some. A key that starts with X- is ignored on purpose.`,
	Bad: `
-- app.service --
[Service]
ExecStart=/usr/bin/sleep infinity
RestartSecs=5`,
	Good: `
-- app.service --
[Service]
ExecStart=/usr/bin/sleep infinity
RestartSec=5`,
	Check: forProblems(func(p problem) fault.Fault {
		if misplaced(p) != nil {
			return fault.Fault{}
		}
		f := fault.Fault{At: p.At, Message: "unknown key " + say.Quote(p.Value) + " in section [" + p.Line.Section + "]",
			Hint: "remove it, or start its name with X-"}
		if d := systemd.FindDirective(p.Line.Section, p.Value); d != nil {
			f.Hint = "remove it: " + availability(d.Builds)
		} else if nearest, found := spelling.Nearest(p.Value, directivesOf(p.unit.Name)); found {
			f.Hint = "write " + nearest + "="
			if systemd.FindDirective(p.Line.Section, nearest) == nil {
				f.Hint += " under [" + homeOf(p.unit.Name, nearest) + "]"
			} else if strings.EqualFold(nearest, p.Value) {
				f.Fix = []source.Edit{{At: p.At, New: nearest}}
			}
		} else if p.Value == "" {
			f.At, f.Message = p.Line.Text.Span(), p.setting()+` has no key before the "="`
		} else if p.Value == strings.ToUpper(p.Value) && p.Line.Section == "Service" {
			f.Hint = "to set a variable, write Environment=" + p.Value + "=…"
		} else if p.Value == "DefaultEnvironment" {
			f.Hint = "write Environment="
		}
		return f
	}, systemd.UnknownDirective),
}

func directivesOf(name systemd.Name) func(yield func(string) bool) {
	sections := sectionsOf(name)
	return func(yield func(string) bool) {
		for key := range systemd.DirectiveNames() {
			has := func(section string) bool { return systemd.FindDirective(section, key) != nil }
			if slices.ContainsFunc(sections, has) && !yield(key) {
				return
			}
		}
	}
}

// availability says which versions have something that the target lacks.
func availability(builds systemd.Builds) string {
	versions := target.MeasuredSystemd()
	since := len(versions)
	for since > 0 && builds.Has(versions[since-1]) {
		since--
	}
	if since == len(versions) {
		return "systemd no longer has it"
	}
	if early := systemd.Early(); builds&early.Builds == 0 && builds.Has(early.Version) {
		major, _, _ := strings.Cut(early.RHEL, ".")
		upstream := versions[max(since, slices.Index(versions, early.Version)+1)]
		return fmt.Sprintf("it needs the systemd %s of a later RHEL %s, or systemd %s", early.Version, major, upstream)
	}
	return "systemd " + versions[since].String() + " and later have it"
}
