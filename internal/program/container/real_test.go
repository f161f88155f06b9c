package container

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/testkit/debian"
)

var (
	update = flag.Bool("update", false, "keep the real programs' answers in testdata")
	count  = flag.Int("lines", 60, "how many command lines each real program is given")
	all    = flag.Bool("all", false, "read the help of every command, and not only of those that units use")
	seed   = flag.Uint64("seed", 1, "the seed of those lines")
)

// debianVersions are those that tools/debian-root unpacks.
var debianVersions = map[Tool]target.Version{Podman: 504, Docker: 2601}

const answersFile = "testdata/answers.tsv"

// refusedOn reports whether the model has a version refuse a line while it parses it.
func refusedOn(t *testing.T, line string) bool {
	t.Helper()
	c := Parse(argvOf(line))
	v := debianVersions[c.Tool]
	k := checker{Command: c, on: func(fails func(target.Version) bool) target.Reach {
		if fails(v) {
			return target.Reach{Extent: target.Surely}
		}
		return target.Reach{}
	}}
	k.parses()
	return len(k.faults) > 0
}

func TestAgreesWithTheKeptAnswers(t *testing.T) {
	data, err := os.ReadFile(answersFile)
	if err != nil {
		t.Fatal(err)
	}
	verdicts := map[string]int{}
	for row := range table.Rows(string(data)) {
		line, verdict := row.Get("command"), row.Get("verdict")
		verdicts[verdict]++
		if refusedOn(t, line) != (verdict == "refused") {
			t.Errorf("%s: really %s", line, verdict)
		}
	}
	if verdicts["refused"] < 50 || verdicts["ok"] < 50 {
		t.Errorf("the sample has only %v", verdicts)
	}
}

// Each line ends in --help, so the programs parse it and do nothing.
func TestAgreesWithTheRealParsers(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 0))
	var lines []string
	for _, tool := range []Tool{Podman, Docker} {
		for range *count {
			lines = append(lines, generatedLine(random, tool))
		}
	}
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "lines"), []byte(strings.Join(lines, "\n")+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	const script = `set -f; while read -r line; do if $line >/dev/null 2>&1 </dev/null; then echo ok; else echo refused; fi; done <lines`
	verdicts := strings.Fields(debian.Run(t, folder, script))
	if len(verdicts) != len(lines) {
		t.Fatalf("%d answers to %d lines", len(verdicts), len(lines))
	}
	kept := "# What podman 5.4.2 and docker 26.1.5 said to generated lines. go test -update -lines 200 writes it.\nverdict\tcommand\n"
	for i, line := range lines {
		kept += verdicts[i] + "\t" + line + "\n"
		if refusedOn(t, line) != (verdicts[i] == "refused") {
			t.Errorf("%s: really %s", line, verdicts[i])
		}
	}
	if *update {
		if err := os.WriteFile(answersFile, []byte(kept), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

var usedVerbs = []string{
	"run", "run", "run", "run", "create", "container run", "exec", "stop", "rm", "pull", "start", "kill", "cp", "load", "tag",
	"login", "logs", "wait", "ps", "network create", "volume create", "image prune", "system prune",
}

var podmanVerbs = []string{"pod create", "pod rm", "pod start", "kube play", "build", "auto-update", "secret create", "system service"}

var someValues = []string{
	"1", "0", "true", "no", "-1", "70000", "0x10", "1.5", "500m", "30s", "word", "192.0.2.1", "192.0.2.0/24", "a,b", "--rm", "",
}

// generatedLine draws options from every version, and spoils some of them.
func generatedLine(random *rand.Rand, tool Tool) string {
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	verb := pick(usedVerbs)
	if tool == Podman && random.IntN(3) == 0 {
		verb = pick(podmanVerbs)
	}
	command := string(tool) + " " + verb
	options := tool.tree().scope(command)
	words := []string{command}
	for range 1 + random.IntN(2) {
		names := slices.Sorted(maps.Keys(options[0].options))
		if len(names) == 0 || random.IntN(12) == 0 {
			names = slices.Sorted(maps.Keys(tool.tree().spec(string(tool) + " run").options))
		}
		name := pick(names)
		long, kind := options.latest(name)
		// docker checks much of its text while it parses.
		if long == "--help" || tool == Docker && kind == "text" && !slices.Contains([]string{"--name", "--user", "--workdir"}, long) {
			continue
		}
		if len(name) > len("--rm") && random.IntN(8) == 0 {
			name = pick([]string{name[:len(name)-1], name + "x", strings.ToUpper(name)})
			words = append(words, name+"=1")
			continue
		}
		switch value := pick(someValues); {
		case kind == "list":
			words = append(words, name+"=1")
		case (kind == "bool" || kind == "optional") && random.IntN(3) > 0:
			words = append(words, name)
		case kind == "bool" || kind == "optional" || value == "" || random.IntN(2) == 0:
			words = append(words, name+"="+value)
		default:
			words = append(words, name, value)
		}
	}
	return strings.Join(append(words, "--help"), " ")
}

var helpLine = regexp.MustCompile(`^ +(?:(-\w), )?(--[\w-]+)( \S+)?`)

// This finds what the generator missed, which no line that is drawn from its tables can.
func TestTablesHaveAllThatTheHelpShows(t *testing.T) {
	var script strings.Builder
	for tool, v := range debianVersions {
		var visit func(path string)
		visit = func(path string) {
			s := tool.tree().spec(path)
			_, verb, _ := strings.Cut(path, " ")
			if !s.open && (*all || verb == "" || slices.Contains(usedVerbs, verb) || slices.Contains(podmanVerbs, verb)) {
				fmt.Fprintf(&script, "echo '== %s'; %[1]s --help 2>&1 || true\n", path)
			}
			for name, m := range s.commands {
				if m.on(v) != nil && m.on(v).standsFor == "" {
					visit(path + " " + name)
				}
			}
		}
		visit(string(tool))
	}
	seen := 0
	for _, help := range strings.Split(debian.Run(t, t.TempDir(), script.String()), "== ")[1:] {
		path, text, _ := strings.Cut(help, "\n")
		tool := Tool(strings.Fields(path)[0])
		for line := range strings.Lines(text) {
			match := helpLine.FindStringSubmatch(line)
			if match == nil || strings.HasPrefix(line, strings.Repeat(" ", 10)) {
				continue
			}
			seen++
			options, v := tool.tree().scope(path), debianVersions[tool]
			kind := options.kindOn(match[2], v)
			isSwitch := kind == "bool" || kind == "optional"
			if kind == "" || match[1] != "" && options.kindOn(match[1], v) != kind || match[3] == "" && !isSwitch {
				t.Errorf("%s has %q for %s", path, kind, strings.TrimSpace(match[0]))
			}
		}
	}
	t.Logf("%d options", seen)
	if seen < 1000 {
		t.Errorf("the help shows only %d options", seen)
	}
}
