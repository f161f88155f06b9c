package journal

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/output/report"
)

const prefix = "May 01 10:00:00 bootstrap bootkube.sh[2403]: "

func noMatch(file, kind, apiVersion string) string {
	return fmt.Sprintf("%s%q: unable to get REST mapping for %[2]q: no matches for kind %q in version %q\n", prefix, file, kind, apiVersion)
}

func run(t *testing.T, log string, options Options) (string, int) {
	t.Helper()
	if options.Releases == nil {
		options.Releases = target.Releases()
	}
	var out strings.Builder
	fatal, err := Filter(strings.NewReader(log), &out, options)
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), fatal
}

func TestAWaitIsExplainedOnceAndResolves(t *testing.T) {
	const mco = "machineconfiguration.openshift.io/v1"
	first := noMatch("a.yaml", "MachineConfig", mco)
	try := prefix + "[#7] failed to create some manifests:\n" + first + noMatch("b.yaml", "MachineConfig", mco)
	done := prefix + "Created \"a.yaml\" machineconfigs.v1/a -n\n" + prefix + "Created \"b.yaml\" machineconfigs.v1/b -n\n"
	got, fatal := run(t, try+"something else\n"+try+done, Options{})
	want := first + "bootvet: expected: kind MachineConfig of " + mco +
		": it is served once the cluster version operator has created its CRD, and bootkube retries until then\n" +
		"something else\n" + done + "bootvet: resolved: kind MachineConfig of " + mco + "\nbootvet: folded 5 repeated lines\n"
	if got != want || fatal != 0 {
		t.Errorf("got %d fatal, and\n%s\nwant\n%s", fatal, got, want)
	}
}

func TestVerdicts(t *testing.T) {
	known := Options{Releases: []target.Release{416}, Manifests: map[string]Manifest{
		"sound.yaml": {Place: "d/openshift/sound.yaml", Sound: true},
		"bad.yaml":   {Place: "d/openshift/bad.yaml:3", Fault: "nothing creates it"},
	}}
	for _, c := range []struct {
		line, want string
		options    Options
	}{
		{noMatch("a.yaml", "MachineConfig", "machineconfiguration.openshift.com/v1"), "NEVER RESOLVES: a.yaml: there is no kind", Options{}},
		{noMatch("a.yaml", "NMState", "nmstate.io/v1"), "doubtful: kind NMState", Options{}},
		{noMatch("a.yaml", "PodSecurityPolicy", "policy/v1beta1"), "after OpenShift 4.11 it is never served", Options{}},
		{noMatch("a.yaml", "PodSecurityPolicy", "policy/v1beta1"), "NEVER RESOLVES: a.yaml: OpenShift 4.16 does not", known},
		{noMatch("sound.yaml", "Widget", "example.com/v1"), "expected: kind Widget", known},
		{noMatch("bad.yaml", "Widget", "example.com/v1"), "NEVER RESOLVES: d/openshift/bad.yaml:3: nothing creates it", known},
		{`Failed to create "a.yaml" secrets.v1./a -n openshift-config: namespaces "openshift-config" not found`, "expected: namespace openshift-config", known},
		{`"a.yaml": failed to create: namespaces "site" not found`, "doubtful: namespace site", known},
		{`"sound.yaml": failed to create secrets.v1./A -n x: Secret "A" is invalid: metadata.name`, "NEVER RESOLVES: d/openshift/sound.yaml", known},
		{`"a.yaml": unable to decode asset "a.yaml": Object 'Kind' is missing in 'null'`, "NEVER RESOLVES: a.yaml: the file", known},
	} {
		got, fatal := run(t, c.line, c.options)
		if !strings.HasPrefix(got, c.line) || !strings.Contains(got, c.want) || (fatal == 1) != strings.HasPrefix(c.want, "NEVER") {
			t.Errorf("%s\ngave %d fatal, and %s", c.line, fatal, got)
		}
	}
}

func TestOtherLinesPassInert(t *testing.T) {
	refused := `"a.yaml": failed to create secrets.v1./a -n x: connection refused`
	long := strings.Repeat("#", longestLine)
	log := refused + "\r\n" + refused + "\n" + long + "[error]\n\x1b[31m\r::error::no newline"
	want := refused + "\n" + refused + "\n" + long + "\n[error]\n" + `\x1b[31m\r::error::no newline` + "\n"
	if got, _ := run(t, log, Options{}); got != want {
		t.Errorf("got %q", strings.ReplaceAll(got, long, "…"))
	}
}

func TestALineIsShownBeforeTheLogEnds(t *testing.T) {
	in, log := io.Pipe()
	screen, out := io.Pipe()
	go func() { _, _ = Filter(in, out, Options{Releases: target.Releases()}) }()
	go func() { _, _ = io.WriteString(log, "first\nsecond, unfinished") }()
	if line, err := bufio.NewReader(screen).ReadString('\n'); line != "first\n" {
		t.Errorf("got %q, %v", line, err)
	}
	_, _ = screen.Close(), log.Close()
}

func FuzzFilter(f *testing.F) {
	f.Add(noMatch("a", "Pod", "v1") + `Failed to get "a" b: namespaces "c" not found` + "\nCreated \"a\"")
	f.Fuzz(func(t *testing.T, log string) {
		got, _ := run(t, log, Options{})
		isLost := !strings.Contains(got, "bootvet: folded") && strings.Count(got, "\n") < strings.Count(log, "\n")
		if isLost || report.InertLines(got) != got {
			t.Errorf("%q became %q", log, got)
		}
	})
}
