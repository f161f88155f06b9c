package tuned

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// configParser reads each text with the settings that TuneD gives Python's parser, and writes null for one that is refused.
const configParser = `
import configparser, io, json, sys
def read(text):
    parser = configparser.ConfigParser(delimiters=("=",), inline_comment_prefixes=("#",), strict=False)
    parser.optionxform = str
    try:
        parser.read_file(io.StringIO(text, newline=None))
    except configparser.Error:
        return None
    rows = []
    for name in parser.sections():
        rows.append([name])
        rows += [[key, parser.get(name, key, raw=True)] for key in parser.options(name)]
    return rows
json.dump([read(text) for text in json.load(sys.stdin)], sys.stdout)
`

func randomProfile(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var text strings.Builder
	if random.IntN(10) > 0 {
		text.WriteString("[main]\n")
	}
	for range random.IntN(9) {
		text.WriteString(pick("", "", "", "", " ", "  ", "\t", "\u00a0"))
		switch random.IntN(12) {
		case 0, 1:
			text.WriteString(pick("[main]", "[vm]", "[ vm ]", "[DEFAULT]", "[vm] more", "[vm]=1", "[a=b]"))
		case 2:
			text.WriteString(pick("", "", "# a=1", "; b", "#"))
		case 3:
			text.WriteString(pick("", "", "", "word", "a: 1", "[]", "[vm", "[x=1", "=1"))
		default:
			text.WriteString(pick("a", "A", "b", "c d", "e:f", "é") + pick("=", " = ", "==", "=\t") + pick("", "1", "x y", `"q"`, "a#b", "%s", "[v]"))
		}
		text.WriteString(pick("", "", "", " ", " # note", "\t#", " ; kept", "#kept") + pick("\n", "\n", "\n", "\r\n", "\r", "\n\n"))
	}
	return text.String()
}

// rowsOf returns what configParser does.
func rowsOf(d *document) [][]string {
	if len(d.faults) > 0 {
		return nil
	}
	rows := [][]string{}
	for name, s := range d.sections.all() {
		rows = append(rows, []string{name})
		for key, one := range s.settings.all() {
			rows = append(rows, []string{key, one.value.Value})
		}
	}
	return rows
}

func TestParseAgreesWithPython(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not installed")
	}
	random := rand.New(rand.NewPCG(1, 1))
	texts := make([]string, 2000)
	for i := range texts {
		texts[i] = randomProfile(random)
	}
	input, err := json.Marshal(texts)
	if err != nil {
		t.Fatal(err)
	}
	python := exec.Command("python3", "-c", configParser)
	python.Stdin = bytes.NewReader(input)
	output, err := python.Output()
	if err != nil {
		t.Fatal(err)
	}
	var answers [][][]string
	if err := json.Unmarshal(output, &answers); err != nil {
		t.Fatal(err)
	}
	refused := 0
	for i, text := range texts {
		if got := rowsOf(parse(source.Builtin("profile", text))); !reflect.DeepEqual(got, answers[i]) {
			t.Fatalf("%q:\n got %q\nwant %q", text, got, answers[i])
		}
		if answers[i] == nil {
			refused++
		}
	}
	if refused < len(texts)/10 || refused > len(texts)/2 {
		t.Errorf("%d of %d texts are refused, which tests one outcome too little", refused, len(texts))
	}
}

func TestValuesKeepTheirPlaces(t *testing.T) {
	const text = "[main]\r\ninclude = one, # first\r\n\r\n   two;${f:exec:a,b}\r\n"
	var names []string
	for _, name := range parse(source.Builtin("profile", text)).includes() {
		names = append(names, name.Value)
		if at := name.Span(); text[at.Start:at.End] != name.Value {
			t.Errorf("%q is placed at %q", name.Value, at)
		}
	}
	if want := []string{"one", "two", "${f:exec:a,b}"}; !reflect.DeepEqual(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

func FuzzProfile(f *testing.F) {
	f.Add("[main]\ninclude=a,\n ${f:x:${y}}\n[variables]\ny=1\n[bootloader]\ncmdline=+a=${y}\n[sysctl]\nvm.a=\">1\"\n[service]\nservice.a=,\n")
	f.Fuzz(func(t *testing.T, text string) {
		d := parse(source.Builtin("profile", text))
		c := checker{model: &model{cluster: &input.Cluster{Target: table.Must(target.New(target.Flags{}))}}}
		c.checkText(d)
		d.includes()
		m := merged{takenBack: map[string]bool{}}
		for name, s := range d.sections.all() {
			m.add(name, s)
		}
		c.checkReferences(&m)
		m.arguments(nil)
		for _, f := range c.faults {
			if f.Hint == "" || f.At.IsZero() {
				t.Errorf("%q has no hint or no place", f.Message)
			}
		}
	})
}
