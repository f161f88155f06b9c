package quadlet

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/testkit/faulttest"
	"github.com/bootvet/bootvet/internal/testkit/property"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Whatever the text, each fault has a place in it, and says what to do.
func TestAnyTextIsJudgedAtAPlace(t *testing.T) {
	pieces := slices.Concat(slices.Collect(keys().Key("Container").Type.Names()), strings.Fields(
		`= = = \ " ' [ ] [Container] [Service] [Unit] : , . / % # ; a.network a.container type= src= \x \u00 {{a}} é`),
		[]string{"\n", "\n", "\n", " ", "\r", "\x00", "\xff"})
	property.Check(t, func(r *rapid.T) {
		text := "[Container]\nImage=a\n" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(r, "text"), "")
		in := folder{name: "a", files: []txtar.File{{Name: "a.container", Data: []byte(text)}}}.input(t)
		for text, faults := range Generate(in).Faults {
			for _, f := range faults {
				if text != in.Files[0].Text || f.At.Text != text || f.Message == "" || f.Hint == "" {
					r.Fatalf("got %+v", f)
				}
			}
		}
	})
}

func TestEscapingUndoesSplitting(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		word := rapid.StringOfN(rapid.RuneFrom([]rune("a \t\n\"'\\é\x01$")), 1, 12, -1).Draw(r, "word")
		writer := &run{version: target.Version(rapid.SampledFrom([]int{504, 508}).Draw(r, "version"))}
		written := writer.escaped(source.NewFile("a", word).All().Word())
		if words := splitWords(written, asCommand).words; len(words) != 1 || words[0].Value != word {
			r.Fatalf("%q is written as %q, and read as %v", word, written.Value, words)
		}
	})
}

func TestMostInputNeedsOneRun(t *testing.T) {
	files := []txtar.File{{Name: "a.container", Data: []byte("[Container]\nImage=quay.io/a/b\nPublishPort=80:80\nEnvironment=A=1\n")}}
	if r := generate(folder{name: "a", files: files}.input(t), newest.since()); r.alikeFrom != 0 {
		t.Errorf("versions before %s need another run", r.alikeFrom)
	}
}

// FuzzGenerate takes a folder of files, as a txtar archive.
func FuzzGenerate(f *testing.F) {
	for seed := range 100 {
		f.Add(txtar.Format(&txtar.Archive{Files: invent(seed).files}))
	}
	f.Fuzz(func(t *testing.T, archive []byte) {
		for _, faults := range Generate(folder{name: "a", files: txtar.Parse(archive).Files}.input(t)).Faults {
			faulttest.Placed(t, faults...)
		}
	})
}
