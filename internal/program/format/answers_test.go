package format_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/testkit/debian"
)

var (
	renewAnswers = flag.Bool("renew-answers", false, "rewrite testdata/answers with what the real programs say")
	answersSeed  = flag.Uint64("answers-seed", 1, "the seed of the files that the real programs are asked about")
)

// What a program makes of a file.
const (
	accepted   = "accepted"
	complained = "complained"
	refused    = "refused"
)

// kept is how many answers of each program are in testdata.
const kept = 100

// checker is a program that can check a file without acting on it.
type checker struct {
	name, path string
	// flags name a target that has about the version that is asked.
	flags target.Flags
	// command checks the file $file, and prints only complaints.
	command string
	// failsIfRefused is set if the exit status tells that the program would not start, and what it prints does not count.
	// failsOrComplains is set if both count. With neither, any output is a complaint.
	failsIfRefused, failsOrComplains bool
	count                            int
	generate                         func(dice) string
}

var checkers = []checker{
	{
		name: "containerd", path: "/etc/containerd/config.toml", flags: target.Flags{OS: "fcos:41"},
		command: `containerd --config $file config dump 2>&1 >/dev/null`, failsIfRefused: true, count: kept, generate: containerdFile,
	},
	{
		name: "dockerd", path: "/etc/docker/daemon.json", flags: target.Flags{OS: "flatcar:4081"},
		command: `dockerd --validate --config-file $file 2>&1`, failsIfRefused: true, count: kept, generate: dockerFile,
	},
	{
		name: "udev", path: "/etc/udev/rules.d/70-a.rules", count: 300, generate: udevFile,
		command: `udevadm verify --no-style --no-summary --resolve-names=late $file 2>&1 | grep -v 'style:\|duplicate expressions\|Reordering\|check failed'`,
	},
	{
		name: "multipath", path: "/etc/multipath.conf", failsOrComplains: true, count: 200, generate: multipathFile,
		command: `cp $file /etc/multipath.conf; timeout 10 multipath -t 2>&1 >/dev/null | { grep 'multipath.conf\|missing wwid' || true; }`,
	},
	{
		name: "tmpfiles", path: "/etc/tmpfiles.d/a.conf", count: 300, generate: tmpfilesFile,
		command: `systemd-tmpfiles --dry-run --boot --clean $file 2>&1`,
	},
	{
		name: "sysusers", path: "/etc/sysusers.d/a.conf", count: 300, generate: sysusersFile,
		command: `systemd-sysusers --dry-run $file 2>&1 | grep "^$file:"`,
	},
}

// answer is what a real program said of a file.
type answer struct {
	Text    string `json:"text"`
	Verdict string `json:"verdict"`
	said    string
}

func (c checker) ask(t *testing.T) []answer {
	t.Helper()
	folder := t.TempDir()
	d := dice{rand.New(rand.NewPCG(*answersSeed, 0))}
	answers := make([]answer, c.count)
	for i := range answers {
		answers[i].Text = c.generate(d)
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%04d.conf", i)), []byte(answers[i].Text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	script := `set -o pipefail; for file in /mnt/*.conf; do ` + c.command + `; echo "status=$?"; echo ====; done`
	outputs := strings.Split(debian.Run(t, folder, script), "====\n")
	if len(outputs) != len(answers)+1 {
		t.Fatalf("got %d answers for %d files", len(outputs)-1, len(answers))
	}
	for i := range answers {
		said, status, _ := strings.Cut(outputs[i], "status=")
		answers[i].said = said
		switch {
		case status != "0\n" && (c.failsIfRefused || c.failsOrComplains):
			answers[i].Verdict = refused
		case said != "" && !c.failsIfRefused:
			answers[i].Verdict = complained
		default:
			answers[i].Verdict = accepted
		}
	}
	return answers
}

func (c checker) compare(t *testing.T, answers []answer) {
	t.Helper()
	verdicts := map[string]int{}
	for _, a := range answers {
		verdicts[a.Verdict]++
		faults := sample{path: c.path, content: a.Text, mode: 0o644, flags: c.flags}.read(t)
		got := accepted
		if slices.ContainsFunc(faults, func(f fault.Fault) bool { return f.Severity() == fault.Error }) {
			got = refused
		} else if len(faults) > 0 && !c.failsIfRefused {
			got = complained
		}
		if got != a.Verdict {
			var messages []string
			for _, f := range faults {
				messages = append(messages, f.Message)
			}
			t.Errorf("%q: bootvet expects it to be %s %q, but it is %s %q", a.Text, got, messages, a.Verdict, a.said)
		}
	}
	if share := verdicts[accepted] * 100 / len(answers); share < 15 || share > 85 {
		t.Errorf("the files are too alike to show much: %v", verdicts)
	}
}

func (c checker) keptFile() string { return filepath.Join("testdata", "answers", c.name+".jsonl") }

func TestGeneratedFilesAgainstTheRealPrograms(t *testing.T) {
	for _, c := range checkers {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			answers := c.ask(t)
			c.compare(t, answers)
			if !*renewAnswers {
				return
			}
			var lines strings.Builder
			encoder := json.NewEncoder(&lines)
			encoder.SetEscapeHTML(false)
			for _, a := range answers[:kept] {
				if err := encoder.Encode(a); err != nil {
					t.Fatal(err)
				}
			}
			if err := os.WriteFile(c.keptFile(), []byte(lines.String()), 0o600); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestKeptAnswersOfTheRealPrograms(t *testing.T) {
	for _, c := range checkers {
		t.Run(c.name, func(t *testing.T) {
			data, err := os.ReadFile(c.keptFile())
			if err != nil {
				t.Fatal(err)
			}
			var answers []answer
			for line := range strings.Lines(string(data)) {
				answers = append(answers, answer{})
				if err := json.Unmarshal([]byte(line), &answers[len(answers)-1]); err != nil {
					t.Fatal(err)
				}
			}
			c.compare(t, answers)
		})
	}
}
