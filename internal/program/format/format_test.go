package format_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/format/script"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/testkit/property"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// lone is a node that has no other file.
type lone struct{ set *target.Set }

func (n lone) Target() *target.Set              { return n.set }
func (lone) Scripts() *shell.Cache              { return nil }
func (lone) Names(string) bool                  { return false }
func (lone) Sets(string, string) bool           { return false }
func (lone) Uses(_, _ string) bool              { return false }
func (lone) May(shell.Verb, string) bool        { return false }
func (lone) MayBring(_, _ string) bool          { return false }
func (lone) Delivers(string) bool               { return false }
func (lone) MeantSibling(string) string         { return "" }
func (lone) SurelyLacks(string) bool            { return false }
func (lone) QuadletFaults(string) []fault.Fault { return nil }

// What depends on other files, units and accounts is tested through the command, in runtimes.txtar.

func (lone) IsComplete() bool                        { return false }
func (lone) Service(systemd.Name) *systemd.Unit      { return nil }
func (lone) Layers(...string) *check.Layers          { return &check.Layers{} }
func (lone) LacksAccount(_, _ string) (string, bool) { return "", false }
func (lone) DropIns(string) []*source.Text           { return nil }
func (lone) FirewallFaults(string) []fault.Fault     { return nil }
func (lone) UsersWithKeys() []string                 { return nil }
func (lone) LacksGID(int, string) bool               { return false }

// sample is a file of testdata/*.txtar. Its name is a path and then, in any
// order, a mode, an OS or release, owner=NAME, and the faults that it has.
// Each of those is KIND@LINE, with a ! if it is fatal; line 0 is the file itself.
// In its content, ␍ is a carriage return, ␛BOM a byte-order mark, and a final ␄ removes the last newline.
type sample struct {
	name, path, content, owner string
	mode                       int
	flags                      target.Flags
	want                       []string
}

func samples(t testing.TB) []sample {
	t.Helper()
	archives, _ := filepath.Glob("testdata/*.txtar")
	var all []sample
	for _, name := range archives {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range txtar.Parse(data).Files {
			words := strings.Fields(file.Name)
			s := sample{name: file.Name, path: words[0], mode: 0o644,
				content: strings.NewReplacer("␍", "\r", "␛BOM", "\uFEFF", "␄\n", "", "␠", " ").Replace(string(file.Data))}
			for _, word := range words[1:] {
				s.describe(word)
			}
			all = append(all, s)
		}
	}
	if len(all) == 0 {
		t.Fatal("there are no samples")
	}
	return all
}

func (s *sample) describe(word string) {
	mode, err := strconv.ParseInt(word, 8, 32)
	owner, isOwner := strings.CutPrefix(word, "owner=")
	switch {
	case err == nil:
		s.mode = int(mode)
	case isOwner:
		s.owner = owner
	case strings.Contains(word, "@"):
		s.want = append(s.want, word)
	case strings.Contains(word, "."):
		s.flags.OpenShift = word
	default:
		s.flags.OS = word
	}
}

func (s sample) result(t testing.TB) format.Result {
	set, err := target.New(s.flags)
	if err != nil {
		t.Fatal(err)
	}
	// Through an encoding, as content reaches a reader.
	config := source.NewFile("config.ign", s.path).All()
	text := config.Decoded(source.Base64, s.content)
	file := check.File{Path: s.path, PathAt: config, Text: text, Mode: s.mode, User: s.owner}
	file.SetMode = func(mode int) []source.Edit { return check.Replace(config, strconv.FormatInt(int64(mode), 8)) }
	return format.Read(file, lone{set}, new(script.Cache))
}

func (s sample) read(t testing.TB) []fault.Fault {
	return slices.DeleteFunc(s.result(t).Faults, func(f fault.Fault) bool { return f.Severity() == fault.None })
}

func TestSamples(t *testing.T) {
	for _, s := range samples(t) {
		var got, details []string
		for _, f := range s.read(t) {
			line := 0
			if f.At.Text.File == "" {
				line = f.At.Text.LineOf(f.At.Start)
			}
			got = append(got, fmt.Sprintf("%s@%d%s", f.Code, line, map[bool]string{true: "!"}[f.Outcome == fault.Fails && f.Doubt == fault.Sure]))
			details = append(details, f.Message)
		}
		if !slices.Equal(got, s.want) {
			t.Errorf("%s: got %v\n%s", s.name, got, strings.Join(details, "\n"))
		}
	}
}

func TestFixesMendWhatTheyAreFor(t *testing.T) {
	fixed := 0
	for _, s := range samples(t) {
		for _, f := range s.read(t) {
			if len(f.Fix) == 0 {
				continue
			}
			mended := s
			for _, edit := range slices.Backward(f.Fix) {
				if f.Code == check.Permissions {
					mended.describe(edit.New)
				} else {
					mended.content = mended.content[:edit.At.Start] + edit.New + mended.content[edit.At.End:]
				}
			}
			fixed++
			if after := mended.read(t); len(after) != len(s.want)-1 {
				t.Errorf("%s: after the fix for %q there are %+v", s.name, f.Message, after)
			}
		}
	}
	if fixed == 0 {
		t.Error("no sample has a fix")
	}
}

func checkWellFormed(t testing.TB, s sample) {
	for _, f := range s.read(t) {
		lacksText := f.Message == "" || f.Effect == "" || f.Hint == ""
		if f.At.IsZero() || f.At.Start > f.At.End || f.At.End > len(f.At.Text.Data) || lacksText {
			t.Fatalf("%s with %q gives the incomplete %+v", s.path, s.content, f)
		}
	}
}

func TestDamagedSamplesGiveWholeFaults(t *testing.T) {
	all := samples(t)
	pieces := []string{"", "\n", "\\\n", "\\", " ", "=", `"`, "'", "[", "]", "{", "}", "#", ",", ":", "-", "\r", "\x00", "\xff"}
	property.Check(t, func(rt *rapid.T) {
		for _, s := range all {
			start := rapid.IntRange(0, len(s.content)).Draw(rt, "start")
			end := min(start+rapid.SampledFrom([]int{0, 1, 3, 10, 1000}).Draw(rt, "length"), len(s.content))
			s.content = s.content[:start] + rapid.SampledFrom(pieces).Draw(rt, "piece") + s.content[end:]
			checkWellFormed(t, s)
		}
	})
}

func FuzzRead(f *testing.F) {
	all := samples(f)
	for i, s := range all {
		f.Add(uint(i), s.content)
	}
	f.Fuzz(func(t *testing.T, i uint, content string) {
		s := all[i%uint(len(all))]
		s.content = content
		checkWellFormed(t, s)
	})
}

func BenchmarkScript(b *testing.B) {
	const part = "sync_%d() {\n  local dir=\"$1\"\n  if [[ -d \"${dir}\" && -n \"$TARGET\" ]]; then\n    cp -a \"${dir}\" \"$(dirname \"$TARGET\")\" || return 1\n  fi\n}\n"
	s := sample{path: "/usr/local/bin/sync.sh", mode: 0o755, content: "#!/bin/bash\n"}
	for i := range 100 {
		s.content += fmt.Sprintf(part, i)
	}
	b.SetBytes(int64(len(s.content)))
	for b.Loop() {
		s.read(b)
	}
}

func TestALargeTOMLFileStillHasItsSyntaxChecked(t *testing.T) {
	const lines = 30_000
	var content strings.Builder
	for i := range lines {
		fmt.Fprintf(&content, "key%d = 1\n", i)
	}
	faults := sample{path: "/etc/app/a.toml", content: content.String() + "last = \"open\n"}.read(t)
	if len(faults) != 1 || faults[0].At.Text.LineOf(faults[0].At.Start) != lines+1 {
		t.Errorf("got %d faults: %.200v", len(faults), faults)
	}
}
