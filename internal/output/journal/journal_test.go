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

func run(t *testing.T, log string, install Install) (string, int) {
	t.Helper()
	if install.releases == nil {
		install.releases = target.Releases()
	}
	var out strings.Builder
	fatal, err := Filter(strings.NewReader(log), &out, install)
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
	got, fatal := run(t, try+"something else\n"+try+done, Install{})
	want := first + "bootvet: expected: kind MachineConfig of " + mco +
		": it is served once the cluster version operator has created its CRD, and bootkube retries until then\n" +
		"something else\n" + done + "bootvet: resolved: kind MachineConfig of " + mco + "\nbootvet: folded 5 repeated lines\n"
	if got != want || fatal != 0 {
		t.Errorf("got %d fatal, and\n%s\nwant\n%s", fatal, got, want)
	}
}

func TestVerdicts(t *testing.T) {
	known := Install{releases: []target.Release{416}, manifests: map[string]manifest{
		"sound.yaml": {place: "d/openshift/sound.yaml", sound: true},
		"bad.yaml":   {place: "d/openshift/bad.yaml:3", fault: "nothing creates it"},
	}}
	for _, c := range []struct {
		line, want string
		install    Install
	}{
		{noMatch("a.yaml", "MachineConfig", "machineconfiguration.openshift.com/v1"), "NEVER RESOLVES: a.yaml: there is no kind", Install{}},
		{noMatch("a.yaml", "NMState", "nmstate.io/v1"), "doubtful: kind NMState", Install{}},
		{noMatch("a.yaml", "PodSecurityPolicy", "policy/v1beta1"), "after OpenShift 4.11 it is never served", Install{}},
		{noMatch("a.yaml", "PodSecurityPolicy", "policy/v1beta1"), "NEVER RESOLVES: a.yaml: OpenShift 4.16 does not", known},
		{noMatch("sound.yaml", "Widget", "example.com/v1"), "expected: kind Widget", known},
		{noMatch("bad.yaml", "Widget", "example.com/v1"), "NEVER RESOLVES: d/openshift/bad.yaml:3: nothing creates it", known},
		{`Failed to create "a.yaml" secrets.v1./a -n openshift-config: namespaces "openshift-config" not found`, "expected: namespace openshift-config", known},
		{`"a.yaml": failed to create: namespaces "site" not found`, "doubtful: namespace site", known},
		{`"sound.yaml": failed to create secrets.v1./A -n x: Secret "A" is invalid: metadata.name`, "NEVER RESOLVES: d/openshift/sound.yaml", known},
		{`"a.yaml": unable to decode asset "a.yaml": Object 'Kind' is missing in 'null'`, "NEVER RESOLVES: a.yaml: the file", known},
	} {
		got, fatal := run(t, c.line, c.install)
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
	if got, _ := run(t, log, Install{}); got != want {
		t.Errorf("got %q", strings.ReplaceAll(got, long, "…"))
	}
}

func TestALineIsShownBeforeTheLogEnds(t *testing.T) {
	in, log := io.Pipe()
	screen, out := io.Pipe()
	go func() { _, _ = Filter(in, out, Install{releases: target.Releases()}) }()
	go func() { _, _ = io.WriteString(log, "first\nsecond, unfinished") }()
	if line, err := bufio.NewReader(screen).ReadString('\n'); line != "first\n" {
		t.Errorf("got %q, %v", line, err)
	}
	_, _ = screen.Close(), log.Close()
}

// BenchmarkFilter reads lines that say nothing known, which most of a large log is, while a cause is open.
func BenchmarkFilter(b *testing.B) {
	var log strings.Builder
	log.WriteString(prefix + "Cannot access Rendezvous Host\n")
	for i := range 2500 {
		fmt.Fprintf(&log, "May 01 10:00:01 bootstrap kubelet.sh[2412]: I0501 10:00:01.%06d 2412 kubelet_node_status.go:402] "+
			`"Setting node annotation to enable volume controller attach/detach" node="bootstrap"`+"\n", i)
		fmt.Fprintf(&log, `May 01 10:00:01 bootstrap crio[2301]: time="2025-05-01 10:00:01.%09dZ" level=info `+
			`msg="Checking image status: %s" name=/runtime.v1.ImageService/ImageStatus`+"\n", i, release)
		fmt.Fprintf(&log, prefix+`E0501 10:00:01.%06d 1 reflector.go:150] failed to list *v1.Pod: `+
			`Get "https://localhost:6443/api/v1/pods": dial tcp [::1]:6443: connect: connection refused`+"\n", i)
		fmt.Fprintf(&log, "May 01 10:00:01 bootstrap systemd[1]: Started libcontainer container %064x.\n", i)
	}
	filterOften(b, log.String())
}

// BenchmarkHosts has a cause open for each host. The time for one should hold steady.
func BenchmarkHosts(b *testing.B) {
	for _, hosts := range []int{1000, 10_000} {
		var log strings.Builder
		for i := range hosts {
			fmt.Fprintf(&log, "Host m%d validation: Host couldn't synchronize with any NTP server\n", i)
		}
		b.Run(fmt.Sprint(hosts), func(b *testing.B) { filterOften(b, log.String()) })
	}
}

func filterOften(b *testing.B, log string) {
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		if _, err := Filter(strings.NewReader(log), io.Discard, Install{releases: target.Releases()}); err != nil {
			b.Fatal(err)
		}
	}
}

func FuzzFilter(f *testing.F) {
	f.Add(noMatch("a", "Pod", "v1") + `Failed to get "a" b: namespaces "c" not found` + "\nCreated \"a\"")
	f.Fuzz(func(t *testing.T, log string) {
		got, _ := run(t, log, Install{})
		isLost := !strings.Contains(got, "bootvet: folded") && strings.Count(got, "\n") < strings.Count(log, "\n")
		if isLost || report.InertLines(got) != got {
			t.Errorf("%q became %q", log, got)
		}
	})
}
