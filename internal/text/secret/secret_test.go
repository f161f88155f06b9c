package secret

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/testkit/property"
	"github.com/bootvet/bootvet/internal/text/source"
)

func TestASentenceLosesTheSecretHoweverItIsWritten(t *testing.T) {
	line := source.NewFile("a", `password = s3cr3t "horse"%21 battery-staple`).All()
	for sentence, want := range map[string]string{
		`"s3cr3t \"horse\"%21 battery-staple" is bad`: `"***" is bad`,
		`'s3cr3t "horse"! battery-staple' is bad`:     `'***' is bad`,
		`(s3cr3t "hor…) is bad`:                       `(***…) is bad`,
		"`horse` is an unknown word":                  "`***` is an unknown word",
		`write battery-staple instead`:                `write *** instead`,
		`a horse is no battery, on line 21`:           `a horse is no battery, on line 21`,
		`failed to get the token: it timed out`:       `failed to get the token: it timed out`,
		`--token is unknown`:                          `--token is unknown`,
	} {
		if got := Sentence(sentence, line.Slice(0, 1)); got != want {
			t.Errorf("%s became %s, want %s", sentence, got, want)
		}
	}
}

func TestASecretIsFoundAcrossTheBlocksOfALongText(t *testing.T) {
	const setting = "apiToken: |\n  s3cr3t\n"
	for shift := range len(setting) {
		text := source.NewFile("a", strings.Repeat("\n", blockSize-shift)+setting)
		if got := new(Masker).Mask(text.Line(text.LineCount() - 1)); got != "  ***" {
			t.Errorf("with %d bytes in the first block, got %q", shift, got)
		}
	}
}

func TestMaskingInPlaceOnlyTurnsCharactersIntoStars(t *testing.T) {
	pieces := strings.Split(`password|--token|-u|-p|Environment=|kind: Secret|data|path: /a.key|path: /etc/sssd/a|contents|name|value|`+
		`login|echo|chpasswd|<<<|data:,|%3D|%|\n|\"|\|://|@|BEGIN PRIVATE KEY|${|$|- |&a|*a|é|a|1|=|:|: | |  |"|'|{|}|[|]|,|<|>|#|?`+
		"|\n|\r\n|\\\n|\t", "|")
	property.Check(t, func(t *rapid.T) {
		data := strings.Join(rapid.SliceOfN(rapid.SampledFrom(append(pieces, "|")), 0, 30).Draw(t, "pieces"), "")
		all := source.NewFile("a", data).All()
		masked := []rune(new(Masker).MaskInPlace(all))
		if len(masked) != utf8.RuneCountInString(data) {
			t.Fatalf("%q became %q", data, string(masked))
		}
		for i, r := range []rune(data) {
			if masked[i] != r && (masked[i] != '*' || r == '\n') {
				t.Fatalf("%q became %q", data, string(masked))
			}
		}
		if once := Sentence(data, all); strings.Count(once, "\n") != strings.Count(data, "\n") {
			t.Fatalf("as a sentence, %q became %q", data, once)
		}
	})
}

// BenchmarkMask repeats one piece for 1 MB. No piece may make the rate fall far below the others.
func BenchmarkMask(b *testing.B) {
	for name, piece := range map[string]string{
		"unit": "ExecStart=/usr/bin/agent --v=2 --token s3cr3t\n", "base64": "QUJjZDEy", "references": "token=/etc/",
		"at signs": "a:b@", "brackets": `{"path":"/a.key","contents":`, "colons": "token:", "options": "login -p",
		"continued": "Environment=token=a \\\n", "dots": "abcdef.", "keys": "token: {", "echoes": "echo a|passwd ",
	} {
		text := source.NewFile("a", strings.Repeat(piece, 1<<20/len(piece)))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text.Data)))
			for b.Loop() {
				new(Masker).Mask(text.All())
			}
		})
	}
}
