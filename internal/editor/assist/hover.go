package assist

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/bootvet/bootvet/internal/editor/workspace"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/validate"
)

// Remark is one part of what is said of a place.
type Remark struct {
	// Title and Prose are bootvet's own words.
	Title, Prose string
	// Verbatim has the user's text, and must be shown as it is.
	Verbatim string
}

var rules = sync.OnceValue(func() map[string]validate.Rule {
	byID := map[string]validate.Rule{}
	for _, rule := range validate.Rules() {
		byID[rule.ID] = rule
	}
	return byID
})

// Hover says what a place in an open file means. Findings are those that lie there.
func Hover(ctx context.Context, w *workspace.Workspace, name, text string, offset int, findings []validate.Finding) ([]Remark, error) {
	v, err := w.View(ctx, name, text)
	if err != nil {
		return nil, err
	}
	defer v.Close()
	remarks := slices.Concat(aboutEntries(v, offset), aboutCommands(v, offset))
	// An ignore names a rule.
	ids := []string{wordAt(text, offset)}
	for _, f := range findings {
		ids = append(ids, f.Rule)
	}
	for _, id := range ids {
		rule, isRule := rules()[id]
		remark := Remark{Title: id, Prose: rule.Summary + ".\n\n" + rule.Explanation}
		if isRule && !slices.Contains(remarks, remark) {
			remarks = append(remarks, remark)
		}
	}
	return remarks, nil
}

// holds reports whether the offset in the open file lies in a span that is written there, and not only encoded.
func holds(v *workspace.View, s source.Span, offset int) bool {
	if s.IsZero() {
		return false
	}
	s = s.Outermost()
	if !s.Text.Parent.IsZero() || !v.Has(s) {
		return false
	}
	// Loading may have dropped a byte-order mark.
	offset -= len(v.Text) - len(s.Text.Data)
	return s.Start <= offset && offset <= s.End
}

// aboutEntries explains a mode or a payload.
func aboutEntries(v *workspace.View, offset int) []Remark {
	isAt := func(f source.Field) bool {
		return f.Value != nil && (holds(v, f.Key.Span(), offset) && !f.Key.IsComputed() || holds(v, f.Value.Span(), offset))
	}
	for _, cluster := range v.Clusters {
		for _, c := range cluster.Configs.All {
			for n := range c.Tree.Walk() {
				if mode := n.Field("mode"); isAt(mode) && isWritten(mode.Value) {
					return aboutMode(mode.Value)
				}
				if url := n.Field("source"); isAt(url) && isWritten(url.Value) {
					return aboutPayload(cluster.Configs.Payload(n))
				}
			}
		}
	}
	return nil
}

func isWritten(n *source.Node) bool { return !n.IsComputed() && !n.Unknown }

// allModeBits are the permissions, with setuid, setgid and sticky.
const allModeBits = 0o7777

func aboutMode(value *source.Node) []Remark {
	mode, isNumber := value.Int()
	if !isNumber || mode < 0 || mode > allModeBits {
		return nil
	}
	letters := []byte(fs.FileMode(mode).Perm().String()[1:])
	for i, special := range [...]string{"sS", "sS", "tT"} {
		if at := 3*i + 2; mode&(0o4000>>i) != 0 && letters[at] == 'x' {
			letters[at] = special[0]
		} else if mode&(0o4000>>i) != 0 {
			letters[at] = special[1]
		}
	}
	return []Remark{{Prose: fmt.Sprintf("Mode %04o in octal, %d in decimal: %s", mode, mode, letters)}}
}

// A hover shows no more of a payload than this.
const (
	mostShownLines = 200
	mostShownBytes = 16 << 10
)

func aboutPayload(payload config.Payload) []Remark {
	text := payload.Text
	if text == nil || text.Data == "" || payload.Remote {
		return nil
	}
	remark := Remark{Prose: fmt.Sprintf("Decoded, %d bytes", len(text.Data))}
	if payload.Gzipped {
		remark.Prose = fmt.Sprintf("Decoded and decompressed, %d bytes", len(text.Data))
	}
	end := min(text.Line(mostShownLines).End, mostShownBytes)
	for end > 0 && end < len(text.Data) && !utf8.RuneStart(text.Data[end]) {
		end--
	}
	shown := text.Span(0, end)
	switch {
	case secret.IsWhole(text):
		remark.Prose += " of secret content, which is not shown"
	case strings.Contains(shown.String(), "\x00") || !utf8.ValidString(shown.String()):
		remark.Prose += " that are not text"
	default:
		remark.Verbatim = new(secret.Masker).Mask(shown)
		if strings.TrimSpace(text.Data[end:]) != "" {
			remark.Prose += ", of which this is the start; bootvet cat prints all"
		}
	}
	return []Remark{remark}
}

// aboutCommands shows the words that an Exec line becomes, or the command that a line of a Quadlet goes into.
func aboutCommands(v *workspace.View, offset int) (remarks []Remark) {
	for _, n := range v.Nodes {
		// A unit that a config delivers from a file of its own is read as a loose one too.
		if n.IsLoose() && len(remarks) > 0 {
			break
		}
		for _, unit := range n.Units() {
			loaded := unit.Newest()
			at := commandAt(v, loaded, offset)
			if at == nil {
				continue
			}
			commands := report.CommandsOf(loaded, n.Target.NewestSystemd()).Only(at)
			var words strings.Builder
			// A strings.Builder takes all that is written.
			_ = commands.Text(&words, false)
			remark := Remark{Verbatim: words.String() + commands.Failure}
			if !slices.Contains(remarks, remark) && len(remarks) < mostReadings {
				remarks = append(remarks, remark)
			}
		}
	}
	return remarks
}

// mostReadings bounds those of one line, which each instance of a template and each pool may read in its own way.
const mostReadings = 4

func commandAt(v *workspace.View, unit *systemd.Unit, offset int) *systemd.Line {
	isAt := func(s source.Span) bool { return holds(v, s, offset) }
	for _, command := range unit.Commands {
		if isAt(command.Line.Text.Span()) || slices.ContainsFunc(command.Line.Parts, isAt) {
			return command.Line
		}
	}
	if len(unit.Files) == 0 || !unit.Files[0].IsGenerated() {
		return nil
	}
	for _, command := range unit.Exec("ExecStart") {
		if slices.ContainsFunc(command.Args, func(arg systemd.Arg) bool { return isAt(wholeLine(arg.Span())) }) {
			return command.Line
		}
	}
	return nil
}

func wholeLine(s source.Span) source.Span {
	if s.IsZero() {
		return s
	}
	return s.Text.LineAt(s.Start)
}
