package systemd

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/target"
)

var generated = flag.Int("units", 1000, "how many units of each kind to put to systemd-analyze")

// analyzer is the machine's own systemd-analyze.
type analyzer struct {
	path  string
	build Builds
}

func findAnalyzer(t *testing.T) analyzer {
	path, err := exec.LookPath("systemd-analyze")
	if err != nil {
		t.Skip("systemd-analyze is not installed, so the model is not compared with a real systemd")
	}
	out, err := exec.Command(path, "--version").Output()
	if err != nil {
		t.Fatal(err)
	}
	version, err := target.ParseSystemd(strings.Fields(string(out))[1])
	if err != nil || version != version.Measured() || version < 252 {
		t.Skipf("systemd-analyze is version %s, which is not one of the model's builds", strings.Fields(string(out))[1])
	}
	return analyzer{path, BuildOf(version)}
}

type sample struct {
	name Name
	text string
}

// verify loads the units, and returns their dumps and the log.
func (a analyzer) verify(t *testing.T, samples []sample, level string) (dumps, log string) {
	dir := t.TempDir()
	args := []string{"verify", "--man=no", "--generators=no"}
	for _, s := range samples {
		if err := os.WriteFile(filepath.Join(dir, string(s.name)), []byte(s.text), 0o644); err != nil {
			t.Fatal(err)
		}
		args = append(args, "./"+string(s.name))
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(a.path, args...)
	cmd.Dir = dir
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.Env = []string{"SYSTEMD_UNIT_PATH=" + dir, "SYSTEMD_LOG_LEVEL=" + level, "SYSTEMD_LOG_TARGET=console"}
	// It exits with 1 for any fault in any unit.
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != 1 {
		t.Fatalf("%v: %s", err, stderr.String()[max(stderr.Len()-500, 0):])
	}
	return stdout.String(), stderr.String()
}

// compareVerdicts checks the model against what systemd logs of each unit.
func (a analyzer) compareVerdicts(t *testing.T, all []sample) {
	subject := regexp.MustCompile(`\bu\d+\.[a-z]+`)
	refusal := regexp.MustCompile(`bad unit file setting|failed to load properly`)
	// These are about starting the unit on this machine, and not about loading it.
	afterLoad := regexp.MustCompile(`is not executable|Failed to create .*/start|socket cannot be started|Failed to start|not supported by the kernel`)
	for samples := range slices.Chunk(all, 500) {
		_, log := a.verify(t, samples, "info")
		said := map[Name]string{}
		for line := range strings.Lines(log) {
			if !afterLoad.MatchString(line) {
				said[Name(subject.FindString(line))] += line
			}
		}
		for _, s := range samples {
			want := "ok"
			if refusal.MatchString(said[s.name]) {
				want = "refused"
			} else if said[s.name] != "" {
				want = "ignored"
			}
			u := diskOf(s.name, s.text, nil).load(s.name, a.build)
			// That message does not name its unit.
			u.Problems = slices.DeleteFunc(u.Problems, func(p Problem) bool { return p.Kind == OddUserName })
			if got := verdictOf(u); got != want {
				t.Errorf("%s %q: %s, want %s: %q", s.name, s.text, got, want, said[s.name])
			}
		}
	}
}

// soundUnit returns a unit that loads, and ends in a section where the directive may follow.
func soundUnit(number int, section string) sample {
	own := section
	if section == "Unit" || section == "Install" {
		own = "Service"
	}
	minimal := map[string]string{
		"Service": "ExecStart=/bin/true", "Socket": "ListenStream=80", "Timer": "OnBootSec=1", "Path": "PathExists=/a", "Mount": "What=/dev/a",
	}
	return sample{Name(fmt.Sprintf("u%d.%s", number, strings.ToLower(own))), fmt.Sprintf("[%s]\n%s\n[%s]\n", own, minimal[own], section)}
}

// isComparable leaves out what depends on the vendor's build or on the machine.
func isComparable(d *Directive, value string) bool {
	switch d.Name {
	case "RestartMode", "ReloadSignal", "PIDFile", "KillMode", "SmackProcessLabel", "AppArmorProfile", "SmackLabel",
		"SmackLabelIPIn", "SmackLabelIPOut", "Personality", "RestrictNetworkInterfaces", "RestrictFileSystems", "ExitType":
		return false
	case "StandardInputText", "Timestamping", "ConfigurationDirectory":
		// The model is more lenient than systemd with these.
		return !strings.ContainsAny(value, `\:`) && !isBool(value)
	}
	if value == "4294967295" && strings.HasSuffix(d.Grammar.Kind(), "-list") || value == "%n" && strings.HasPrefix(d.Grammar.Kind(), "user") {
		return false
	}
	return d.Grammar != "any" && d.Sections[0] != "Scope" && value != "notify-reload" && !strings.HasPrefix(value, "/var/run/")
}

func TestValuesAgreeWithSystemdAnalyze(t *testing.T) {
	a := findAnalyzer(t)
	pool, err := os.ReadFile("testdata/values.txt")
	if err != nil {
		t.Fatal(err)
	}
	var lines [][2]string
	for _, name := range slices.Sorted(DirectiveNames()) {
		for d := range DirectivesNamed(name) {
			values := strings.Split(string(pool), "\n")
			for choice := range d.Grammar.Choices() {
				values = append(values, choice)
			}
			for _, value := range values {
				if isComparable(d, value) && d.Builds&a.build != 0 {
					lines = append(lines, [2]string{d.Sections[0], name + "=" + value + "\n"})
				}
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	var samples []sample
	for number, i := range random.Perm(len(lines))[:min(*generated, len(lines))] {
		s := soundUnit(number, lines[i][0])
		samples = append(samples, sample{s.name, s.text + lines[i][1]})
	}
	a.compareVerdicts(t, samples)
}

func pick(random *rand.Rand, choices []string, most int) string {
	var text strings.Builder
	for range 1 + random.IntN(most) {
		text.WriteString(choices[random.IntN(len(choices))])
	}
	return text.String()
}

func generatedCommands() []sample {
	programs := []string{"/bin/true", "/bin/true", "/bin/true", "-/bin/true", "@/bin/true", "+-/bin/true", "true", "bin/true", `"/bin/true"`, "!!/bin/true"}
	pieces := []string{
		" ", " ", " ", "a", "--b=", `"`, `'`, `"c d"`, `'e f'`, `\`, `\\`, `\n`, `\x41`, `\101`, `\u00e9`, `\.`, `\"`, " ; ", ` \; `, "%%", "%n", "%p", "%z", "% ",
		"$A", "${A}", "#", " \\\n", " \\\n", " \\\n\n", " \\\n# g\n", " \\\n  ; h \\\n", "\r\n", "\t", "é", ">", "\nRestart=always\n", "\nExecStart=/bin/true ",
	}
	random := rand.New(rand.NewPCG(2, 2))
	samples := make([]sample, *generated)
	for i := range samples {
		text := "[Service]\nType=oneshot\nExecStart=" + pick(random, programs, 1) + " " + pick(random, pieces, 8) + "\n"
		samples[i] = sample{Name(fmt.Sprintf("u%d.service", i)), text}
	}
	return samples
}

func TestCommandVerdictsAgreeWithSystemdAnalyze(t *testing.T) {
	findAnalyzer(t).compareVerdicts(t, generatedCommands())
}

func TestCommandLinesAgreeWithSystemdAnalyze(t *testing.T) {
	a := findAnalyzer(t)
	compared := 0
	for samples := range slices.Chunk(generatedCommands(), 500) {
		dumps, _ := a.verify(t, samples, "debug")
		real := commandLines(dumps)
		for _, s := range samples {
			var got [][]string
			if u := diskOf(s.name, s.text, nil).load(s.name, a.build); !u.Refused() {
				for _, command := range u.Exec("ExecStart") {
					got = append(got, valuesOf(command.Args))
				}
			}
			compared += len(got)
			if !reflect.DeepEqual(got, real[s.name]) {
				t.Errorf("%q: %q, want %q", s.text, got, real[s.name])
			}
		}
	}
	if compared == 0 {
		t.Error("no generated unit had a command")
	}
}

func valuesOf(args []Arg) (values []string) {
	for _, arg := range args {
		values = append(values, arg.Value)
	}
	return values
}

// commandLines reads the commands of each unit from its dump, where special words are quoted as for a shell.
func commandLines(dumps string) map[Name][][]string {
	word := regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[^ ]+`)
	unescape := strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, "$", "\\`", "`", `\n`, "\n", `\t`, "\t", `\r`, "\r", `\a`, "\a", `\b`, "\b", `\f`, "\f", `\v`, "\v")
	commands := map[Name][][]string{}
	var name Name
	for line := range strings.Lines(dumps) {
		line = strings.Trim(line, "\t\n")
		if rest, found := strings.CutPrefix(line, "-> Unit "); found {
			name = Name(strings.TrimSuffix(rest, ":"))
		} else if rest, found := strings.CutPrefix(line, "Command Line: "); found {
			words := word.FindAllString(rest, -1)
			for i, w := range words {
				if w[0] == '"' {
					words[i] = unescape.Replace(w[1 : len(w)-1])
				}
			}
			commands[name] = append(commands[name], words)
		}
	}
	return commands
}
