package unitrule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/source"
)

var brokenContinuation = &rule.Rule{
	ID:       "unit/broken-continuation",
	Severity: fault.Warning,
	Summary:  "A continued line ends early and strands its arguments, or runs on into the next setting",
	Explanation: `A line continues only if its very last character is a backslash. A space or a
carriage return after the backslash, a blank line, and up to systemd 239 a comment
all end it. The arguments after that stand on a line of their own: systemd drops
them, or up to 242 refuses the unit if they hold no "=". A backslash too many takes
the next setting into the value.`,
	Bad: `
-- /etc/systemd/system/app.service --
[Service]
ExecStart=/usr/bin/podman run --rm \
  --name=app
  --network=host quay.io/example/app`,
	Good: `
-- /etc/systemd/system/app.service --
[Service]
ExecStart=/usr/bin/podman run --rm \
  --name=app \
  --network=host quay.io/example/app`,
	Check: forCauses(func(p problem, refusal *systemd.Problem) { p.report(continuationFault(p), refusal) }),
}

// continuationFault describes a problem that a backslash, or the lack of one, has caused. Any other gives no finding.
func continuationFault(p problem) fault.Fault {
	switch line := p.Line; {
	case p.Kind == systemd.NoCommand || p.Kind == systemd.NoTrigger || p.Kind == systemd.NoWhat:
		return lostSetting(p)
	case line == nil || p.Kind >= systemd.BadName || p.Effect == systemd.Logged && p.Kind != systemd.UnknownEscape:
	case isStranded(p):
		return stranded(line)
	case p.Kind == systemd.UnknownDirective || p.Kind == systemd.OutsideSection:
		return lostHeader(line)
	default:
		if s, found := swallowsNear(line); found && (p.At.End > s.Text.Start) {
			f := s.Fault(line)
			f.Effect = "systemd ignores what it then cannot parse, and the swallowed setting does not apply"
			return f
		}
		f := spoiledBackslash(line)
		if p.At.End > f.At.Start && (p.Kind != systemd.UnknownEscape || p.At.Start == f.At.Start) {
			return f
		}
	}
	return fault.Fault{}
}

// longestSearched bounds the work for each of the many problems that one huge line may have.
const longestSearched = 500

func swallowsNear(line *systemd.Line) (unitpass.Swallowed, bool) {
	if len(line.Parts) > longestSearched || len(line.Text.Value) > 100*longestSearched {
		return unitpass.Swallowed{}, false
	}
	return unitpass.Swallows(line)
}

// lostSetting finds the backslash that took away what the unit cannot do without.
func lostSetting(p problem) fault.Fault {
	for _, file := range p.unit.Files {
		for i := range file.Lines {
			line := &file.Lines[i]
			if s, found := unitpass.Swallows(line); found {
				f := s.Fault(line)
				f.Message += ", so " + reason(p)
				return f
			}
			if (line.Kind == systemd.Comment || line.Kind == systemd.Unfinished) && slices.ContainsFunc(line.Parts, setsExecStart) {
				return unitpass.LostLine(line)
			}
		}
	}
	return fault.Fault{}
}

func setsExecStart(physical source.Span) bool {
	key, _, assigns := strings.Cut(physical.String(), "=")
	return assigns && strings.TrimSpace(key) == "ExecStart"
}

// lostHeader finds the backslash that swallowed the header which a line belongs under.
func lostHeader(line *systemd.Line) fault.Fault {
	const lookBack = 30
	before := line.Previous
	for range lookBack {
		if before == nil || before.Kind == systemd.Header {
			break
		}
		if s, found := swallowsNear(before); found && systemd.FindDirective(s.Section, line.Key) != nil {
			f := s.Fault(before)
			f.Effect = "the settings below it are in the wrong section, and systemd ignores them"
			return f
		}
		before = before.Previous
	}
	return fault.Fault{}
}

// isStranded reports whether a line that is no setting looks like the rest of the one before.
func isStranded(p problem) bool {
	line := p.Line
	before := p.Line.Previous
	isNoSetting := p.Kind == systemd.MissingEquals || p.Kind == systemd.UnknownDirective
	if !isNoSetting || before == nil || before.Kind == systemd.Header {
		return false
	}
	for range systemd.DirectivesNamed(line.Key) {
		return false
	}
	takesWords := strings.HasPrefix(before.Key, "Exec") || before.Key == "Environment" ||
		strings.HasPrefix(before.Text.Value, "-")
	start := line.Text.At(0)
	indented := start.Start > 0 && strings.ContainsAny(start.Text.Data[start.Start-1:start.Start], " \t")
	flag := strings.HasPrefix(line.Text.Value, "-") && strings.Trim(line.Text.Value, "-") != ""
	looksLikeWords := flag || !endedBy(before).IsZero() || indented && !looksLikeKey(line.Key)
	return takesWords && looksLikeWords || !spoiledBackslash(before).At.IsZero()
}

func looksLikeKey(key string) bool {
	return key != "" && key != strings.ToUpper(key) && key[0] >= 'A' && key[0] <= 'Z' && systemd.ValidVariableName(key)
}

// endedBy returns the blank line or comment at which a continued line stops, if it stops at one.
func endedBy(line *systemd.Line) source.Span {
	if len(line.Parts) > 1 {
		last := line.Parts[len(line.Parts)-1]
		if text := last.Trim().String(); text == "" || text[0] == '#' || text[0] == ';' {
			return last
		}
	}
	return source.Span{}
}

func stranded(line *systemd.Line) fault.Fault {
	before := line.Previous
	f := spoiledBackslash(before)
	what := say.Quote(strings.Join(strings.Fields(line.Text.Value[:min(len(line.Text.Value), 400)]), " "))
	end := endedBy(before)
	switch {
	case !f.At.IsZero():
		f.Message += ", and " + what + " stands alone"
		f.Cause = f.At.Text.Span(f.At.Start, line.Text.Span().End)
		return f
	case end.IsZero():
		last := before.Text.At(len(before.Text.Value) - 1)
		f.Message = what + " is no setting, and the line before has no backslash to continue it"
		f.Hint = "end the line before with a backslash"
		f.Fix = []source.Edit{{At: last.Slice(1, 1), New: ` \`}}
		if !strings.HasPrefix(line.Text.Value, "-") {
			f.Fix = nil
		}
	case end.Trim().String() == "":
		f.Message = "a blank line ends the continued line before " + what
		f.Hint = "remove the blank line, or end it with a backslash too"
		f.Fix = []source.Edit{{At: end.Text.Span(end.Start, end.Text.LineAt(line.Text.At(0).Start).Start)}}
	default:
		f.Message = "a comment ends the continued line before " + what
		f.Hint = "move the comment above the setting"
		f.At = end.Trim()
		f.Cause = end.Text.Span(end.Start, line.Text.Span().End)
	}
	f.Effect = "those arguments are dropped"
	if f.At.IsZero() {
		f.At = line.Text.Span()
	}
	return f
}

// spoiledBackslash describes a backslash that would continue the line but for what follows it.
func spoiledBackslash(line *systemd.Line) fault.Fault {
	end := line.Text.At(len(line.Text.Value) - 1)
	tail := end.Text.Span(max(end.End-longestSearched, end.Text.LineAt(end.Start).Start), end.End)
	after := end.Text.Span(end.End, end.End+longestSearched).String()
	after = after[:len(after)-len(strings.TrimLeft(after, " \t\r"))]
	f := fault.Fault{Outcome: fault.Unintended, Label: "this is not the last character of the line"}
	switch comment := strings.LastIndex(tail.String(), `\ #`); {
	case comment >= 0 && !strings.Contains(tail.String()[comment:], `"`):
		f.At = tail.Slice(comment, comment+1)
		f.Message = "a comment follows this backslash, so the line does not continue"
		f.Hint = "move the comment above the setting"
	case end.String() != `\` || after == "" || strings.HasSuffix(tail.String(), `\\`):
		return fault.Fault{}
	case after == "\r":
		f.At = end
		f.Message = "a carriage return follows this backslash, so the line does not continue"
		f.Hint = "save the unit with LF line ends, not CRLF"
	default:
		f.At = end
		f.Message = "trailing whitespace follows this backslash, so the line does not continue"
		f.Hint = "remove the whitespace after the backslash"
		f.Fix = []source.Edit{{At: end.Text.Span(end.End, end.End+len(strings.TrimRight(after, "\r")))}}
	}
	return f
}
