package shell_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/testkit/property"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

var (
	// callForms run the program that is put in them, and decoyForms do not.
	callForms = []string{
		"%s", "%s --now", `"%s"`, "'%s' >/dev/null", "A=1 %s", "exec %s", "command %s", "sudo -u core env A=1 %s",
		"timeout 5 nice %s", "sh -ec '%s x'", `bash -o pipefail -c "%s $A"`, "A=$(%s)", "true |\n  %s", ": \"`%s`\"",
	}
	decoyForms = []string{
		"# %s\n:", ": # %s\n:", "echo %s", "A=(\n%s\n)", ": \"\n%s\n\"", ": \\\n%s", "cat <<E\n%s\nE\n:", "A=%s",
		"case x in\n%s) ;;\nesac", "bash %s", "command -v %s", "podman run image %s",
	}
	nestingForms = []string{
		"(\n%s\n)", "{\n%s\n} >/dev/null", "f() {\n%s\n}", "if true; then\n%s\nfi", "if\n%s\nthen :; fi",
		"for a in b; do\n%s\ndone", "case x in *)\n%s\n;; esac", "true && {\n%s\n}", ": $(\n%s\n)",
	}
)

// drawScript returns a script, and the programs in /opt that it calls.
func drawScript(t *rapid.T) (code string, called []string) {
	for i := range rapid.IntRange(1, 6).Draw(t, "statements") {
		program, forms := fmt.Sprint("/opt/program-", i), decoyForms
		if rapid.Bool().Draw(t, "is a call") {
			forms, called = callForms, append(called, program)
		}
		statement := fmt.Sprintf(rapid.SampledFrom(forms).Draw(t, "form"), program)
		for _, form := range rapid.SliceOfN(rapid.SampledFrom(nestingForms), 0, 3).Draw(t, "nesting") {
			statement = fmt.Sprintf(form, statement)
		}
		code += statement + "\n"
	}
	return code, called
}

func TestEachCallAndNothingElseIsFoundInItsPlace(t *testing.T) {
	var shared shell.Shared
	property.Check(t, func(t *rapid.T) {
		code, want := drawScript(t)
		// The third cluster gets the parse of the second.
		for _, before := range []string{"", "some text\n", "some other text\n"} {
			cache := shell.Cache{Shared: &shared}
			text := source.NewFile("test", before+code)
			var got []string
			for call := range cache.Parse(text.Span(len(before), len(text.Data)).Word()).Calls() {
				if call.Verb != shell.Runs || !strings.HasPrefix(call.Object.Value, "/opt/") {
					continue
				}
				got = append(got, call.Object.Value)
				if at := call.Object.Span(); at.Text != text || at.String() != call.Object.Value {
					t.Fatalf("%s is placed at %q in %q", call.Object.Value, at, code)
				}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("got %q, want %q in %q", got, want, code)
			}
		}
	})
}

// drawDamaged returns a script with a few bytes cut out or put in.
func drawDamaged(t *rapid.T) string {
	code, _ := drawScript(t)
	pieces := []string{"", "'", `"`, "`", "(", ")", "((", "{", "}", "$", "${", "[", "[[ ", `\`, ";", "|", "<<", "#", "=", "\r", "\xff", " fi"}
	for range rapid.IntRange(1, 3).Draw(t, "changes") {
		at := rapid.IntRange(0, len(code)).Draw(t, "at")
		end := min(at+rapid.IntRange(0, 3).Draw(t, "cut"), len(code))
		code = code[:at] + rapid.SampledFrom(pieces).Draw(t, "piece") + code[end:]
	}
	return code
}

func TestADamagedScriptIsStillRead(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		script := parse(drawDamaged(t))
		script.Trace(nil, nil)
		host := shell.Host{Closed: true, Open: func(call shell.Effect) (shell.Script, bool) { return script, call.Object.Value == "/main" }}
		for _, step := range host.Follow(argvOf("/main one")).Steps {
			if len(step.Argv) == 0 || step.Argv[0].Span().Text == nil {
				t.Fatalf("%q has a step with no place", script.Code.Value)
			}
		}
		calls := slices.DeleteFunc(slices.Collect(script.Effects()), func(e shell.Effect) bool { return !e.IsCall() })
		if got := slices.Collect(script.Calls()); len(got)+len(calls) > 0 && !reflect.DeepEqual(got, calls) {
			t.Fatalf("the calls of %q are not those among its effects", script.Code.Value)
		}
		for effect := range script.Effects() {
			if effect.Object.Span().Text != script.Code.Span().Text {
				t.Fatalf("%+v is not placed in %q", effect, script.Code.Value)
			}
		}
	})
}

func TestBashRefusesWhatIsSaidToBeRefused(t *testing.T) {
	needBash(t)
	property.Check(t, func(t *rapid.T) {
		code := drawDamaged(t)
		if err := parse(code).SyntaxError(); err != nil && !err.Late && !bashRefuses(code) {
			t.Fatalf("bash takes %q, which is said to have: %s", code, err.Reason)
		}
	})
}
