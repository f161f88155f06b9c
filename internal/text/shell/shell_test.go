package shell_test

import (
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

func wordOf(text string) source.Word { return source.NewFile("test", text).All().Word() }

func parse(code string) shell.Script { return new(shell.Cache).Parse(wordOf(code)) }

// argvOf splits at spaces. Within a word ␣ is a space, and ? alone is a variable of which nothing is known.
func argvOf(line string) (argv []source.Word) {
	for field := range strings.FieldsSeq(line) {
		word := wordOf(strings.ReplaceAll(field, "␣", " "))
		if field == "?" {
			word = source.Word{Unknown: true}
		}
		argv = append(argv, word)
	}
	return argv
}

func show(words ...source.Word) string {
	var values []string
	for _, word := range words {
		if word.Unknown {
			word.Value = "?"
		}
		values = append(values, word.Value)
	}
	return strings.Join(values, " ")
}

func objects(script shell.Script, verb shell.Verb) string {
	var words []source.Word
	for effect := range script.Effects() {
		if effect.Verb == verb {
			words = append(words, effect.Object)
		}
	}
	return show(words...)
}

func TestIsScript(t *testing.T) {
	for _, c := range []struct {
		file, data string
		want       bool
	}{
		{"/a", "#!/bin/sh\n", true},
		{"/a", "#!/bin/bash -eu\r\n", true},
		{"/a", "#! /usr/bin/env sh\n", true},
		{"/a", "#!/usr/bin/env -S LC_ALL=C bash -e\n", true},
		{"/a", "\uFEFF\n#!/bin/sh\n", true},
		{"/a", "#/bin/bash\n", true},
		{"/a.sh", "echo\n", true},
		{"/a.sh", "#!/usr/bin/python3\n", false},
		{"/a", "#!/usr/bin/fish\n", false},
		{"/a", "#!/opt/shells/perl\n", false},
		{"/a", "echo\n", false},
	} {
		if got := shell.IsScript(c.file, c.data); got != c.want {
			t.Errorf("IsScript(%q, %q) is %t", c.file, c.data, got)
		}
	}
}

func TestUnwrap(t *testing.T) {
	// Each result is the program, the inline code, the file and the arguments of either.
	for line, want := range map[string]string{
		"app -c x":                                  "app|||",
		"sh -c code zero one":                       "sh|code||one",
		"/bin/sh -ec code":                          "/bin/sh|code||",
		"bash -ce code":                             "bash|code||",
		"bash -c -x -- code":                        "bash|code||",
		"bash -euo pipefail -c code":                "bash|code||",
		"bash -oc pipefail code":                    "bash|code||",
		"bash +O extglob --norc --rcfile /r -lc go": "bash|go||",
		"bash -x /a.sh -c one":                      "bash||/a.sh|-c one",
		"bash -s one":                               "bash|||",
		"bash -c":                                   "bash|||",
		"python3.12 -u /a.py one":                   "python3.12||/a.py|one",
		"python3 -m http.server":                    "python3|||",
		"perl -ne code /a":                          "perl|||",
		"env -u A B=1 sh -c code":                   "sh|code||",
		"env - A=1 app":                             "app|||",
		"sudo -Eu core -- timeout -k 5 10s app":     "app|||",
		"nice -n -5 ionice -c3 chrt -f 10 app":      "app|||",
		"nice -5 taskset -c 0-3 app":                "app|||",
		"nsenter -m/proc/1/ns/mnt -t 1 ? app":       "app|||",
		"flock -w 5 /run/lock app":                  "app|||",
		"flock /run/lock -c code":                   "flock|||",
		"command -v app":                            "command|||",
		"timeout 5":                                 "timeout|||",
	} {
		call := shell.Unwrap(argvOf(line))
		got := fmt.Sprintf("%s|%s|%s|%s", call.Argv[0].Value, call.Inline.Value, call.File.Value, show(call.Args...))
		if got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

// The real wrappers and shells must run the word that is said to be their command or their code.
func TestUnwrapAgreesWithThePrograms(t *testing.T) {
	for _, line := range []string{
		"env -u A -C / B=1 echo ran",
		"timeout -k 5 --signal TERM 10s nice -n 5 echo ran",
		"nohup stdbuf -oL -e 0 echo ran",
		"setsid -w flock -w 5 lock echo ran",
		"bash -ce echo␣ran",
		"bash -c -u -- echo␣ran",
		"bash -euo pipefail -c echo␣ran",
		"bash -oc pipefail echo␣ran",
		"bash --norc --rcfile none +O extglob -c echo␣ran",
	} {
		t.Run(line, func(t *testing.T) {
			argv := argvOf(line)
			call := shell.Unwrap(argv)
			for _, program := range append(call.Wrappers, call.Argv[0]) {
				if _, err := exec.LookPath(program.Value); err != nil {
					t.Skip(err)
				}
			}
			var args []string
			for _, word := range argv[1:] {
				args = append(args, word.Value)
			}
			command := exec.Command(argv[0].Value, args...)
			command.Dir = t.TempDir()
			output, err := command.Output()
			if said := cmp.Or(call.Inline.Value, show(call.Argv...)); said != "echo ran" || string(output) != "ran\n" {
				t.Errorf("it is said to run %q, and prints %q (%v)", said, output, err)
			}
		})
	}
}

func TestFindInline(t *testing.T) {
	for line, want := range map[string]int{
		"sh -c code":                       2,
		"podman exec app /bin/bash -ec go": 5,
		"ssh -c aes host sh -c code":       6,
		"sh /a.sh -c x":                    -1,
		"sh /a.sh bash -c x":               4,
		"sh -c":                            -1,
		"flush -c x":                       -1,
	} {
		if got, _ := shell.FindInline(argvOf(line)); got != want {
			t.Errorf("%s: got %d, want %d", line, got, want)
		}
	}
}

func TestOptionNamesCountByWholeWords(t *testing.T) {
	for option, want := range map[string]bool{
		"--extra-args": true, "--extraArgs": true, "--log-opt": true, "--java_options": true,
		"--target": false, "--adopt": false, "--large": false, "--flags=x": false, "args": false,
	} {
		if shell.TakesOptions(option) != want {
			t.Errorf("TakesOptions(%q) is not %t", option, want)
		}
	}
	for option, want := range map[string]bool{
		"-f": true, "--config.file": true, "--kubeconfig": true, "-configFile": true,
		"-F": false, "--profile": false, "--file-mode": false,
	} {
		if shell.TakesFile(option) != want {
			t.Errorf("TakesFile(%q) is not %t", option, want)
		}
	}
}

func TestEffects(t *testing.T) {
	for _, c := range []struct {
		verb       shell.Verb
		code, want string
	}{
		{shell.Runs, "a && b | c; (d) & { e; }", "a b c d e"},
		{shell.Runs, "if a; then b; elif c; then d; else e; fi", "a b c d e"},
		{shell.Runs, "while a; do b; done; for x in $(c); do d; done; case $(e) in f) g;; esac", "a b c d e g"},
		{shell.Runs, "f() { a; }; f", "a"},
		{shell.Runs, "X=$(a) b \"${Y:-`c`}\" <(d) $((1+$(e)))", "a c d e b"},
		{shell.Runs, "exec sudo -u core 'a' x; command \\b; time c; ! d", "exec sudo a command b c d"},
		{shell.Runs, "bash -ec 'a; sh -c \"b $X\"'; trap c EXIT; su core -c d", "bash a sh b trap c su d"},
		{shell.Runs, "\"$DIR/a\"; /opt/*/b; ~/c", "? ? ?"},
		{shell.Runs, "# a\nx=(\n b\n)\n: 'c\nd' \\\n e\n: <<END\nf\n$(g)\nEND\n", ": : g"},
		{shell.Runs, "a\r\nb x\r\n", "a b"},
		{shell.Runs, "a\nexit 0\nb", "a exit"},
		{shell.Runs, "a\nif b", "a"},
		{shell.Runs, "chroot /host /a; podman run image /b", "chroot podman"},
		{shell.Sources, ". /a; source /b x; bash /c", "/a /b"},
		{shell.Interprets, "bash -e /a; env python3 /b", "/a /b"},
		{shell.LooksFor, "command -v a; type -p b; [ -x /c ]; [[ -x /d && -f /e ]]", "a b /c /d"},
		{shell.Tests, "test -f /a; [[ ! -e /b ]]", "/a /b"},
		{shell.Writes, "a >/b 2>>/c </d >&2; { e; } &>\"$F\"", "/b /c ?"},
		{shell.Writes, "curl -fsSLo /a url; curl --output=/b url; wget -qO/c url; curl url", "/a /b /c"},
		{shell.Writes, "cp -r x /a; mv -t /b x y; install -m 0755 x /c; ln -s /x; mkdir -m 700 /d /e", "/a /b /c /d /e"},
		{shell.Writes, "sed -i.bak -e s/x/y/ /a; sed -e s/x/y/ /b | sudo tee -a /c", "/a /c"},
		{shell.SetsMode, "chmod -R u+x /a $B", "/a ?"},
		{shell.SetsMode, "find /a -exec chmod +x {} +", "?"},
		{shell.SetsOwner, "chown core: /a; install -o core /b /c; install /d /e", "/a /b /c"},
		{shell.MakesAccount, "useradd -r -s /sbin/nologin app; groupadd ops", "app ops"},
		{shell.StartsUnit, "systemctl --no-block start a b; systemctl status c; systemctl $DO d", "a b d"},
		{shell.SetsManagerVariable, "systemctl set-environment A=$(a) $B; systemctl import-environment C", "A ? C"},
		{shell.SetsVariable, "A=1; export B=2; C=3 a; podman run -e D=4 image", "A B C D"},
		{shell.Installs, "curl -s url | sudo bash -s", "?"},
		{shell.Installs, "sh -c \"$(wget -O- url)\"", "?"},
		{shell.Installs, "source <(curl url)", "?"},
		{shell.Installs, "cat >/a <<E\ncurl url | sh\nE\n", "?"},
		{shell.Installs, "retry 5 tar xf a", "?"},
		{shell.Installs, "UNPACK='tar xf'", "?"},
		{shell.Installs, "if {{ x }}\ntar xf a", "?"},
		{shell.Installs, "curl url | jq . ; sh /a; curl url || bash /b", ""},
		{shell.Installs, "# tar\necho 'Do not tar the logs' # tar\nrm /tmp/tar; cat >/a <<E\n# tar\nE\n", ""},
		{shell.SetsUp, "ip link add a; git add b; iptables -A c; ls -A", "? ?"},
	} {
		if got := objects(parse(c.code), c.verb); got != c.want {
			t.Errorf("%q: got %q, want %q", c.code, got, c.want)
		}
	}
}

func TestFlow(t *testing.T) {
	for code, want := range map[string]shell.Flow{
		"x; a":                     {},
		"a || { echo; exit 1; }":   {},
		"x && a":                   {Conditional: true},
		"f() { a; }":               {Conditional: true},
		"a || x":                   {Optional: true},
		"if a; then x; fi":         {Optional: true},
		"x || sh -c a":             {Conditional: true, Optional: true},
		"if x; then y; else a; fi": {Conditional: true},
	} {
		calls := slices.Collect(parse(code).Calls())
		i := slices.IndexFunc(calls, func(e shell.Effect) bool { return e.Object.Value == "a" })
		if i < 0 || calls[i].Flow != want {
			t.Errorf("%q: call %d of %+v is not %+v", code, i, calls, want)
		}
	}
}

func TestWhatAScriptNames(t *testing.T) {
	for code, want := range map[string]bool{
		"fetch --to=/opt/it":                     true,
		"fetch \"$DIR\" a,/opt/it":               true,
		"for f in /opt/it; do :; done":           true,
		"declare -a files=(/opt/it)":             true,
		": ${TO:-/opt/it}":                       true,
		"f() { echo cp a /opt/it; }":             true,
		"sh -c 'echo cp a /opt/it' | sh":         true,
		"exec >/a; echo cp a /opt/it":            true,
		"echo see /opt/it":                       false,
		"echo see /opt/it >/etc/motd":            false,
		": 'see /opt/it'":                        false,
		": <<E\n/opt/it\nE\n":                    false,
		"cat <<E >&2\n/opt/it\nE\n":              false,
		": $'/opt/it'":                           true,
		"chmod +x /opt/it/*.sh":                  true,
		"[[ -d /opt/it ]]":                       true,
		"cat >/a <<'E'\n/opt/it\nE\n":            true,
		"exit\n/opt/it":                          true,
		"if {% x %}\nfetch '#' /opt/it":          true,
		"fetch # /opt/it":                        false,
		"x=$(\n# /opt/it\nfetch)":                false,
		"cat >/a <<E\n  # /opt/it\nE\n":          false,
		"python3 -c '\n# /opt/it\npass'":         false,
		"if {% x %}\nfetch # it's not /opt/it\n": false,
	} {
		if got := slices.Contains(strings.Fields(objects(parse(code), shell.Names)), "/opt/it"); got != want {
			t.Errorf("%q: got %t", code, got)
		}
	}
}

func TestSettingsNameOnlyPathsAndUnits(t *testing.T) {
	const settings = "\uFEFF; /no\r\n" + `pool agent.example.com # /no
  // /no
! /no
url = https://example.com/no
path = "/a # /b" <!-- /no
/no --> -/c
/* /no
 */ Wants=d.service unix:///e
`
	var named []source.Word
	for effect := range shell.Mentions(source.Builtin("", settings).All().Word(), shell.Settings) {
		if effect.Verb == shell.Names {
			named = append(named, effect.Object)
		}
	}
	if got := show(named...); got != "/a /b /c d.service /e" {
		t.Errorf("got %q", got)
	}
}

func TestUsesArguments(t *testing.T) {
	for code, want := range map[string]bool{
		`a "$1"`: true, "a ${0%/*}": true, "for x; do a; done": true, ". /a": true, "$A": true,
		"a": false, "awk '{print $1}'": false, "a $$ $HOME": false,
	} {
		if parse(code).UsesArguments() != want {
			t.Errorf("%q: not %t", code, want)
		}
	}
}

func TestTrace(t *testing.T) {
	const code = "A='x y'\nB=$(date)\nif t; then C=1; n $A; fi\nt && a $A \"$A\" $B $C $E \"$@\" | tee"
	env := func(name string) (source.Word, bool) { return wordOf("env"), name == "E" }
	var got []string
	for _, call := range parse(code).Trace(argvOf("one two"), env) {
		got = append(got, fmt.Sprint(call.Nested, " ", len(call.Argv), " ", show(call.Argv...)))
	}
	if want := []string{"true 1 t", "true 3 n x y", "false 9 a x y x y ? ? env one two"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAScriptThatRunsItselfEnds(t *testing.T) {
	for _, code := range []string{"eval $a", "eval ${_}", "eval $a$a$a$a$a", "eval eval", `sh -c "sh -c $a$a$a"`} {
		if objects(parse(code), shell.Runs) == "" {
			t.Errorf("%q runs nothing", code)
		}
	}
}

func bashRefuses(code string) bool {
	bash := exec.Command("bash", "-O", "extglob", "-n")
	bash.Stdin = strings.NewReader(code)
	// After an error within [[ ]], bash gives up with status 0.
	output, err := bash.CombinedOutput()
	return err != nil || strings.Contains(string(output), "syntax error") || strings.Contains(string(output), "conditional")
}

func needBash(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
}

func TestSyntaxErrorsAreThoseOfBash(t *testing.T) {
	needBash(t)
	for code, want := range map[string]string{
		"if a; then b":         "refused",
		"a 'b":                 "refused",
		"a; done":              "refused",
		"a | | b":              "refused",
		"a $((1)) 'b":          "refused",
		"exit; fi":             "refused",
		"a ${b c}":             "late",
		"a `if`":               "late",
		"a $((b c))":           "",
		"((a); b)":             "",
		"a=(1) b":              "",
		"a <<E\nb":             "",
		"a\nexit\n\x01 ( 'tar": "",
	} {
		got := ""
		if err := parse(code).SyntaxError(); err != nil && err.Late {
			got = "late"
		} else if err != nil {
			got = "refused"
		}
		// bash -n does not stop at an exit.
		if got != want || bashRefuses(code) != (want == "refused") && !strings.Contains(code, "exit\n") {
			t.Errorf("%q: got %q, want %q, and bash refuses: %t", code, got, want, bashRefuses(code))
		}
	}
}
