package systemd

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/testkit/property"
)

// outline is all of a loaded unit that does not depend on how it is held in memory.
func outline(u *Unit) []string {
	var lines []string
	for _, p := range u.Problems {
		lines = append(lines, fmt.Sprint(p.Kind, p.Effect, p.At.Start, p.At.End))
	}
	for _, s := range u.Settings {
		lines = append(lines, s.Key+"="+s.Value.Value)
	}
	for _, c := range u.Commands {
		lines = append(lines, fmt.Sprintf("%q", c.Executed()))
	}
	return lines
}

// checkBuilds loads a unit on every build, and wants those that are said to be alike to be so.
func checkBuilds(t interface{ Fatalf(string, ...any) }, name Name, unit, env string) {
	d := diskOf(name, unit, map[string]string{"/etc/env": env})
	var previous *Unit
	for build := v219; build <= v262; build <<= 1 {
		u := d.load(name, build)
		if u.Builds&build == 0 {
			t.Fatalf("the unit loaded for %b is for %b", build, u.Builds)
		}
		if previous != nil && previous.Builds&build != 0 && !reflect.DeepEqual(outline(previous), outline(u)) {
			t.Fatalf("builds %b are said to be alike, but give %q and %q", previous.Builds, outline(previous), outline(u))
		}
		previous = u
	}
}

func TestBuildsSaidToBeAlikeAre(t *testing.T) {
	pieces := []string{
		"\n", "\n", " ", " \\\n", "\\", "\r\n", "\"", "'", "#", ";", "a", "=", "$A", "${A}", "${A:-b}", "$$", "%", "%n", "%Y", "%u", "\\n", "\\u00e9", "{{ a }}",
		"\nExecStart=", "\nExecStartPre=-/bin/a ", "/bin/a", "\nEnvironment=A=", "\nEnvironmentFile=/etc/env\n", "\nType=oneshot\n", "\nUser=", "\n[Unit]\nAfter=",
	}
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 20), func(parts []string) string { return strings.Join(parts, "") })
	property.Check(t, func(t *rapid.T) {
		checkBuilds(t, "a.service", "[Service]\nExecStart=/bin/a "+text.Draw(t, "unit"), "A="+text.Draw(t, "env"))
	})
}

func FuzzLoad(f *testing.F) {
	f.Add(uint8(0), "[Service]\nEnvironmentFile=/etc/env\nExecStart=-/bin/a \"b c\" $A ${A} %n \\\n  \\x41 ; b\n", "A=\"b \\\n c\"\n# d \\\nB='e")
	f.Add(uint8(1), "[Socket]\nListenStream=[::]:80\nAccept=yes\nMemoryMax=1.5G\n", "")
	f.Add(uint8(3), "[Timer]\nOnCalendar=Mon..Fri *-*~1/2 0/2:00:00.5 UTC\nOnBootSec=1h 5min\n", "")
	f.Add(uint8(5), "[Mount]\nWhat=/dev/a\nWhere=/a/./\nLimitCPU=1:2\n", "")
	f.Fuzz(func(t *testing.T, kind uint8, unit, env string) {
		checkBuilds(t, Name("a."+Types()[int(kind)%len(Types())]), unit, env)
	})
}

const ordinaryUnit = `[Unit]
Description=An application
Wants=network-online.target
After=network-online.target

[Service]
# The level comes from the file.
EnvironmentFile=-/etc/env
ExecStartPre=-/usr/bin/podman rm app
ExecStart=/usr/bin/podman run --name app \
  --env "TITLE=An application" \
  quay.io/example/app --v=${LEVEL}
Restart=always
RestartSec=10

[Install]
WantedBy=multi-user.target
`

func TestAnOrdinaryUnitIsReadOnceForAllBuilds(t *testing.T) {
	if u := diskOf("a.service", ordinaryUnit, map[string]string{"/etc/env": "LEVEL=2\n"}).load("a.service", v252); u.Builds != every {
		t.Errorf("it holds only for the builds %b", u.Builds)
	}
}

func TestAnExpandedWordKnowsWhereEachPartWasWritten(t *testing.T) {
	u := diskOf("a.service", ordinaryUnit, map[string]string{"/etc/env": "LEVEL=2\n"}).load("a.service", v252)
	argv := u.Exec("ExecStart")[0].Argv
	last := argv[len(argv)-1]
	if flag, level := last.At(0), last.At(4); last.Value != "--v=2" || flag.Text.LineOf(flag.Start) != 12 || level.File() != "/etc/env" || level.String() != "2" {
		t.Errorf("%q has its flag at %+v and its value at %+v", last.Value, flag, level)
	}
}

func TestWhatOnlyTheNodeKnowsIsUnknown(t *testing.T) {
	unit := "[Service]\nEnvironment=A=1\nExecStart=/bin/a ${A} %H $MAINPID {{ b }} ${B}\n"
	var unknown []bool
	for _, word := range diskOf("a.service", unit, nil).load("a.service", v252).Commands[0].Argv {
		unknown = append(unknown, word.Unknown)
	}
	if want := []bool{false, false, true, true, true, true, true, false}; !slices.Equal(unknown, want) {
		t.Errorf("unknown words: %v, want %v", unknown, want)
	}
}

func TestExpansionStopsAtItsLimit(t *testing.T) {
	unit := "[Service]\nEnvironment=A=" + strings.Repeat("a", 1<<19) + "\nExecStart=/bin/a" + strings.Repeat(" ${A}", 100)
	u, size := diskOf("a.service", unit, nil).load("a.service", v252), 0
	for _, word := range u.Commands[0].Argv[1:] {
		size += len(word.Value)
	}
	if u.OverBudget.String() != "${A}" || size > MaxExpansion {
		t.Errorf("it expanded to %d bytes, and stopped at %q", size, u.OverBudget)
	}
}

func BenchmarkLoad(b *testing.B) {
	d := diskOf("a.service", ordinaryUnit, map[string]string{"/etc/env": "LEVEL=2\n"})
	sources := Locate("a.service", d)
	for b.Loop() {
		Load(sources, v252, d)
	}
}

func FuzzCalendar(f *testing.F) {
	f.Add("Mon..Fri *-*~1/2 0/2:00:00.5 UTC")
	f.Fuzz(func(t *testing.T, expression string) {
		checkBuilds(t, "a.timer", "[Timer]\nOnCalendar="+expression, "")
	})
}

func FuzzEnvironmentFile(f *testing.F) {
	f.Add("A=\"b \\\n c\"\n# d \\\nB='e")
	f.Fuzz(func(t *testing.T, file string) {
		checkBuilds(t, "a.service", "[Service]\nEnvironmentFile=/etc/env\nExecStart=/bin/a $A ${B}\n", file)
	})
}
