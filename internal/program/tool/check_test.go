package tool_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/tool"
	"github.com/bootvet/bootvet/internal/testkit/debian"
	"github.com/bootvet/bootvet/internal/testkit/faulttest"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

func stepsOf(line string) []*shell.Step {
	word := func(text string) source.Word { return source.Builtin("", text).All().Word() }
	return shell.Host{Scripts: new(shell.Cache)}.Follow([]source.Word{word("sh"), word("-c"), word(line)}).Steps
}

// check returns the fault of a line of shell code that is one command. An info is none.
func check(t *testing.T, line string) *fault.Fault {
	t.Helper()
	steps := stepsOf(line)
	c := tool.Parse(steps[len(steps)-1].Argv)
	if c == nil {
		t.Fatalf("%s: not read", line)
	}
	if f := c.Check(tool.Streams{NoInput: true}); f != nil && f.Severity() > fault.Info {
		return f
	}
	return nil
}

func TestCommands(t *testing.T) {
	for line := range strings.Lines(readFile(t, "testdata/commands.txt")) {
		command, want, _ := strings.Cut(strings.TrimSpace(line), "  => ")
		if command == "" || command[0] == '#' {
			continue
		}
		got := ""
		if f := check(t, command); f != nil {
			got = f.Message + "; " + f.Hint
		}
		if (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

// Each line only reads its arguments, or works on the files of a scratch folder.
func TestTheRealProgramsRefuseTheSame(t *testing.T) {
	var commands []string
	script := ""
	for line := range strings.Lines(readFile(t, "testdata/real.txt")) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			commands = append(commands, line)
			script += fmt.Sprintf("rm -rf /tmp/t; cp -r /mnt /tmp/t; (cd /tmp/t; %s) </dev/null >/dev/null 2>&1; echo $?\n", line)
		}
	}
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "f"), []byte("a/b\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	statuses := strings.Fields(debian.Run(t, folder, "mkdir d; cp f g; tar -czf a.tgz f\n"+script))
	for i, command := range commands {
		if f := check(t, command); (f != nil) != (statuses[i] != "0") {
			t.Errorf("%s: exits with %s, and the model says %+v", command, statuses[i], f)
		}
	}
}

func TestRealSedReadsTheSameExpressions(t *testing.T) {
	pieces := []string{"s/a/b/", "s|a|b|", "s/", "/a/", "/", "a", "d", "p", "g", ";", " ", "1", "$", "!", "{", "}", "[/]", `\/`, "y/a/b/", "x"}
	generator := rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 5)
	var commands []string
	script := ""
	for seed := range 600 {
		commands = append(commands, "sed -n --sandbox -e '"+strings.Join(generator.Example(seed), "")+"' /dev/null")
		script += commands[seed] + " 2>/dev/null; echo $?\n"
	}
	refused, found := 0, 0
	for i, status := range strings.Fields(debian.Run(t, t.TempDir(), script)) {
		f := check(t, commands[i])
		if status == "0" && f != nil {
			t.Errorf("%s works, and the model says %s", commands[i], f.Message)
		}
		if status != "0" {
			refused++
		}
		if f != nil {
			found++
		}
	}
	// The model does not judge the regular expressions, nor which commands take an address.
	if found*10 < refused*9 {
		t.Errorf("the model refuses %d of the %d that sed does", found, refused)
	}
}

func TestNoWordsPanic(t *testing.T) {
	programs := strings.Fields("sed tar curl wget nmcli rpm-ostree bootc systemctl setsebool sysctl modprobe chmod udevadm")
	pieces := append(strings.Fields(`- -- -e -f -i -o x s / \ [ [: ] = : , c m add rebase switch override 1 é $X`), " ", "\n", "")
	word := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 4), func(parts []string) string { return strings.Join(parts, "") })
	for seed := range 5000 {
		var argv []source.Word
		for _, text := range append([]string{programs[seed%len(programs)]}, rapid.SliceOfN(word, 0, 4).Example(seed)...) {
			argv = append(argv, source.Builtin("", text).All().Word())
		}
		if f := tool.Parse(argv).Check(tool.Streams{NoInput: true, Unread: true}); f != nil && (f.Message == "" || f.Hint == "") {
			t.Errorf("%v: %+v", argv, f)
		}
	}
}

// FuzzCommand takes a line of shell code.
func FuzzCommand(f *testing.F) {
	for line := range strings.Lines(readFile(f, "testdata/commands.txt") + readFile(f, "testdata/real.txt")) {
		command, _, _ := strings.Cut(strings.TrimSpace(line), "  => ")
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, step := range stepsOf(line) {
			if c := tool.Parse(step.Argv); c != nil {
				if found := c.Check(tool.Streams{NoInput: true, Unread: true}); found != nil {
					faulttest.Placed(t, *found)
				}
			}
		}
	})
}

func readFile(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
