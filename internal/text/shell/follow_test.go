package shell

import (
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/text/source"
)

// follow runs code as a script, beside a library and a second script, with DIR=/srv for all its environment.
func follow(code string) Run {
	word := func(text string) source.Word { return source.Builtin("", text).All().Word() }
	files := map[string]string{"/main": code, "/lib": "LIB=/usr/lib\nsay() { echo $1; }", "/other": "#!/bin/sh -e\nrm $1 $A\ndate"}
	host := Host{
		Folder: "/",
		Closed: true,
		Env:    func(name string) (source.Word, bool) { return word("/srv"), name == "DIR" },
		Open: func(call Effect) (Script, bool) {
			text, found := files[call.Object.Value]
			return (*Cache)(nil).Parse(word(text)), found
		},
	}
	return host.Follow([]source.Word{word("/main"), word("one")})
}

// show writes each step but the first, with a mark for each flag of its course.
func show(run Run) string {
	var lines []string
	for _, step := range run.Steps[1:] {
		line := strings.Join(valuesOf(step.Argv), " ")
		for i, isSet := range []bool{step.Conditional, step.Guarded, step.Optional, step.Fatal, step.Retried} {
			if isSet {
				line += " " + "?^~!@"[i:i+1]
			}
		}
		lines = append(lines, strings.ReplaceAll(line, StandIn, "_"))
	}
	return strings.Join(lines, "; ")
}

func TestFollow(t *testing.T) {
	for code, want := range map[string]string{
		"A=/x; mkdir $A/$1 $DIR; date":                 "mkdir /x/one /srv; date !",
		"set -e; rm a; set +e; rm b; date":             "set -e; rm a !; set +e !; rm b; date !",
		"mkdir a && touch b":                           "mkdir a !; touch b !",
		"grep -q a b && touch b":                       "grep -q a b ~; touch b ? !",
		"rm a || true; date":                           "rm a ~; true ?; date !",
		"[ -f a ] && exit; date":                       "[ -f a ] ~; exit ?; date ^ !",
		"A=1; if x; then A=2; rm $A; fi; rm $A":        "x ~; rm 2 ?; rm _ !",
		"A=1; while x $A; do A=2; done; date":          "x _ ~ @; date !",
		"f() { rm $1; }; g() { never; }; f a; rm $1":   "rm a; rm one !",
		"f() { f; }; date":                             "date !",
		". /lib; say $LIB":                             ". /lib; echo /usr/lib !",
		"A=1; . /unseen; rm $A ${B:-b}":                ". /unseen; rm _ _ !",
		"rm ${B:-b} ${DIR:-c}":                         "rm b /srv !",
		"A=1; /other x":                                "/other x !; rm x _ !; date !",
		"/other x; date":                               "/other x; rm x _; date; date !",
		"sudo -u core sh -c 'rm a; rm b'":              "sh -c rm a; rm b !; rm a; rm b !",
		`A=$(date); rm "$A" | tee b`:                   "date; rm _; tee b !",
		"trap 'rm a' EXIT; for A in a; do rm $A; done": "trap rm a EXIT; rm _ ?",
	} {
		if got := show(follow(code)); got != want {
			t.Errorf("%s\n got %s\nwant %s", code, got, want)
		}
	}
}

func TestFollowResolvesPaths(t *testing.T) {
	for code, want := range map[string]string{
		"cd /opt; touch a/../b":          "/opt/b",
		"(cd /opt); date >b":             "/b",
		"cd $X; touch b":                 "unknown",
		"x && cd /opt; touch b":          "unknown",
		"dd if=/dev/zero of=$DIR/swap":   "/srv/swap",
		"cd $DIR && { date; } >>log.txt": "/srv/log.txt",
	} {
		got := ""
		for _, step := range follow(code).Steps {
			for _, written := range step.Objects(Writes) {
				got = map[bool]string{false: written.Value, true: "unknown"}[written.Unknown]
			}
		}
		if got != want {
			t.Errorf("%s writes %q, want %q", code, got, want)
		}
	}
}

func TestFollowNotesUnsetVariables(t *testing.T) {
	run := follow(`A=1; read B; [ -n "$C" ] && rm $C; rm $A $B $DIR ${D:-} $E $E`)
	if got := strings.Join(valuesOf(run.Unset), " "); got != "E" {
		t.Errorf("unset: %s", got)
	}
}

func TestFollowIsBounded(t *testing.T) {
	for _, code := range []string{"f() { f; f; date; }; f", "/main; /main", ". /main; . /main"} {
		if run := follow(code); run.Whole || len(run.Steps) > mostWork {
			t.Errorf("%s: %d steps, whole %v", code, len(run.Steps), run.Whole)
		}
	}
}
