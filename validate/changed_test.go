package validate_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/focus"
	"github.com/bootvet/bootvet/internal/load/reach"
	"github.com/bootvet/bootvet/validate"
)

var changedRounds = flag.Int("changed.rounds", 30, "how many seeded changes to try on each theme")

// absent stands for a file that is not there.
const absent = ""

func workersConfig(name, body string) string {
	return "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\nmetadata:\n  name: " + name +
		"\n  labels:\n    machineconfiguration.openshift.io/role: worker\nspec:\n" + body
}

func unitText(line string) string {
	return "[Service]\nExecStart=/usr/bin/true\n" + line + "\n[Install]\nWantedBy=multi-user.target\n"
}

func indented(text string, by int) string {
	margin := strings.Repeat(" ", by)
	return margin + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+margin) + "\n"
}

func unitsSection(name, line string) string {
	return "systemd:\n  units:\n  - name: " + name + ".service\n    enabled: true\n    contents: |\n" + indented(unitText(line), 6)
}

func unitConfig(name, line string) string {
	return workersConfig(name, "  config:\n    ignition:\n      version: 3.2.0\n"+indented(unitsSection(name, line), 4))
}

// inEachState returns a sound text, some with a mistake, and one that ignores its mistake if it is YAML.
func inEachState(text func(line string) string) []string {
	ignoring := strings.Replace(text("Restrat=always"), "contents: |", "contents: | # bootvet:ignore unit/unknown-directive it is old", 1)
	return []string{text("Restart=always"), text("Restart=allways"), text("Restrat=always"), text("Restart=MARKER"), ignoring}
}

// changingRepository has the contents that each file may have. Together they use each way in which one file bears on another.
func changingRepository() map[string][]string {
	const butane, user = "variant: fcos\nversion: 1.5.0\n", "passwd:\n  users:\n  - name: core\n"
	manifest := func(name string) []string {
		return append(inEachState(func(line string) string { return unitConfig(name, line) }), absent)
	}
	source := func(name string) []string {
		return append(inEachState(func(line string) string { return butane + unitsSection(name, line) }), absent)
	}
	overlay := []string{"resources: [../../base]\n", "resources: [../../base, own.yaml]\n", "resources: [own.yaml, ../../plain/a/one.yaml]\n",
		"resources: [../../base]\npatches:\n- path: patch.yaml\n", absent}
	patch := []string{unitConfig("shared", "Restart=no"), unitConfig("shared", "Type=oneshoot"), absent}
	policy := func(line string) string {
		return "apiVersion: policy.open-cluster-management.io/v1\nkind: ConfigurationPolicy\nmetadata:\n  name: p\nspec:\n" +
			"  object-templates:\n  - complianceType: musthave\n    objectDefinition:\n" + indented(unitConfig("one", line), 6)
	}
	generator := func(file string) string {
		return "apiVersion: policy.open-cluster-management.io/v1\nkind: PolicyGenerator\nmetadata:\n  name: g\n" +
			"policies:\n- name: p\n  manifests:\n  - path: " + file + "\n"
	}
	application := func(option string) string {
		return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: a\nspec:\n  source:\n    path: served\n" +
			"  syncPolicy:\n    syncOptions: [" + option + "]\n"
	}
	merging := func(entry string) string {
		return butane + user + "ignition:\n  config:\n    merge:\n    - " + entry + "\n"
	}
	fetching := "  config:\n    ignition:\n      version: 3.2.0\n    storage:\n      files:\n"
	for _, name := range []string{"a", "b", "c"} {
		fetching += "      - path: /etc/" + name + ".txt\n        contents:\n" +
			"          source: https://raw.githubusercontent.com/o/r/main/www/" + name + ".txt\n"
	}
	const settings = "version: 1\nignore:\n- {rule: unit/unknown-directive, paths: [plain/b], reason: old}\n"
	return map[string][]string{
		"plain/a/one.yaml": manifest("one"), "plain/a/two.yaml": manifest("two"), "plain/b/one.yaml": manifest("other"),
		"plain/c/one.yaml": manifest("third"), "stages/test/one.yaml": manifest("tested"), "stages/prod/notes.txt": {"a", absent},

		"base/kustomization.yaml": {"resources: [shared.yaml]\n", "resources: [shared.yaml, more.yaml]\n", "resources: [more.yaml]\n"},
		"base/shared.yaml":        manifest("shared"), "base/more.yaml": manifest("more"),
		"sites/east/kustomization.yaml": overlay, "sites/east/own.yaml": manifest("east"), "sites/east/patch.yaml": patch,
		"sites/west/kustomization.yaml": overlay, "sites/west/own.yaml": manifest("west"), "sites/west/patch.yaml": patch,

		"hosts/web.bu": {butane + user + "systemd:\n  units:\n  - name: app.service\n    contents_local: units/app.service\n",
			butane + user + "storage:\n  trees:\n  - local: units\n    path: /etc/systemd/system\n",
			merging("local: parts/common.ign"), merging("source: https://example.com/piece.ign"), absent},
		"hosts/units/app.service": append(inEachState(unitText), absent), "hosts/units/db.service": append(inEachState(unitText), absent),
		"hosts/parts/common.bu": source("common"),
		"pieces/piece.bu":       {butane + unitsSection("piece", "[Unit]\nRequires=other.service"), butane + unitsSection("piece", "")},
		"made/src/one.bu": {"variant: openshift\nversion: 4.14.0\nmetadata:\n  name: made\n  labels:\n" +
			"    machineconfiguration.openshift.io/role: worker\n" + unitsSection("made", "Restart=allways"), absent},
		"made/one.yaml": manifest("made"),

		"jinja/a/node.yaml.j2":     {unitConfig("jinja", "{% include 'shared/line.txt' %}\n"), unitConfig("jinja", "User={{ service_usre }}"), absent},
		"jinja/shared/line.txt":    {"Restart=always", "Restart=allways", absent},
		"jinja/vars/main.yml":      {"service_user: core\n", "service_usre: core\n", absent},
		"chart/Chart.yaml":         {"apiVersion: v2\nname: c\nversion: 1.0.0\n", absent},
		"chart/values.yaml":        {"restart: always\n", "restart: allways\n"},
		"chart/templates/one.yaml": {unitConfig("chart", "Restart={{ .Values.restart }}"), unitConfig("chart", "Restrat=always")},
		"module/main.tf": {"data \"ct_config\" \"a\" {\n  content = templatefile(\"../terraform/a.bu\", { restart = \"allways\" })\n}\n",
			"data \"ct_config\" \"a\" {\n  content = templatefile(\"../terraform/a.bu\", { restart = \"always\" })\n}\n", absent},
		"terraform/a.bu": {butane + unitsSection("module", "Restart=${restart}"), butane + unitsSection("module", "Restrat=${restart}")},

		"policies/policy.yaml":     append(inEachState(policy), absent),
		"generator/generator.yaml": {generator("../plain/c/one.yaml"), generator("../plain/c"), absent},
		"argo/application.yaml":    {application("ServerSideApply=true"), application("Prune=false"), absent},
		"served/pods.yaml": {"apiVersion: machineconfiguration.openshift.io/v1\nkind: KubeletConfig\nmetadata:\n  name: pods\n" +
			"spec:\n  kubeletConfig:\n    maxPods: 300\n"},
		"fetches/one.yaml": {workersConfig("fetches", fetching)},
		"www/a.txt":        {"a"}, "www/b.txt": {"b"}, "www/c.txt": {"c", absent},

		"plain/Makefile": {absent, "all:\n\ttrue\n", "all:\n\tsed -i 's/MARKER/always/' */*.yaml\n"},
		"README.md":      {"Nodes.\n", "Our nodes.\n"},
		".bootvet.yaml":  {settings, settings + "targets:\n- {paths: [sites/east, plain/a/two.yaml], openshift: '4.16'}\n"},
	}
}

// workTree is a Git work tree that is the working folder.
type workTree struct {
	*testing.T
	files map[string]string
}

func newWorkTree(t *testing.T) workTree {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	t.Chdir(t.TempDir())
	w := workTree{t, map[string]string{}}
	w.git("init", "-q")
	w.put(".bootvet.yaml", "version: 1\n")
	w.put("apart/alone.yaml", unitConfig("apart", "Type=simpel"))
	return w
}

func (w workTree) git(arguments ...string) {
	words := append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"}, arguments...)
	if out, err := exec.Command("git", words...).CombinedOutput(); err != nil {
		w.Fatalf("%v: %s", err, out)
	}
}

func (w workTree) put(name, content string) {
	w.files[name] = content
	if content == absent {
		// Git keeps no empty folder.
		for ; name != "." && os.Remove(name) == nil; name = path.Dir(name) {
		}
	} else if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil || os.WriteFile(name, []byte(content), 0o600) != nil {
		w.Fatal("cannot write", name)
	}
}

func (w workTree) check(ctx context.Context) *validate.Report {
	report, err := validate.Check(ctx, nil, []string{"."}, validate.Options{Config: ".bootvet.yaml"})
	if err != nil || len(report.Summary.Faults) > 0 {
		w.Fatal(err, report)
	}
	// A narrowed run says nothing of the config file's own ignores.
	report.Findings = slices.DeleteFunc(report.Findings, func(f validate.Finding) bool { return f.File == ".bootvet.yaml" })
	return report
}

// mistake is a finding at one of the places where it shows.
type mistake struct {
	place, rule string
	severity    validate.Severity
}

func mistakesOf(report *validate.Report) map[mistake]validate.Finding {
	all := map[mistake]validate.Finding{}
	for _, f := range report.Findings {
		for _, place := range append(slices.Clip(f.Copies), fmt.Sprintf("%s:%d", f.File, f.Line)) {
			all[mistake{place, f.Rule, f.Severity}] = f
		}
	}
	return all
}

// clustersOf counts the clusters by name. A folder may have several.
func clustersOf(report *validate.Report) map[string]int {
	names := map[string]int{}
	for _, c := range report.Summary.Clusters {
		names[c.Name]++
	}
	return names
}

func asJSON(f validate.Finding) string {
	data, _ := json.Marshal(f)
	return string(data)
}

// faultsOfNarrowing says in what a narrowed run fails a whole one, given the whole run of the revision.
func faultsOfNarrowing(before, whole, narrow *validate.Report) (faults []string) {
	was, is, shown := mistakesOf(before), mistakesOf(whole), mistakesOf(narrow)
	earlier, all, checked := clustersOf(before), clustersOf(whole), clustersOf(narrow)
	for _, f := range narrow.Findings {
		if !slices.ContainsFunc(whole.Findings, func(other validate.Finding) bool { return asJSON(f) == asJSON(other) }) {
			faults = append(faults, "a whole run lacks "+asJSON(f))
		}
	}
	isChecked := func(cluster string) bool { return checked[cluster] > 0 && checked[cluster] == all[cluster] }
	for m, f := range is {
		_, isOld := was[m]
		_, isShown := shown[m]
		// A source in the folder above may have taken the file for its own.
		folder, above := path.Dir(f.File), path.Dir(path.Dir(f.File))
		isOwn := slices.ContainsFunc(f.Clusters, isChecked) || f.Clusters == nil && isChecked(folder) && checked[above] == all[above]
		if !isShown && (!isOld || isOwn) {
			faults = append(faults, "the narrowed run lacks "+asJSON(f))
		}
	}
	for m, f := range was {
		_, stays := is[m]
		if folder := path.Dir(m.place); !stays && f.Clusters == nil && all[folder] == earlier[folder] && all[folder] > 0 && checked[folder] == 0 && f.Rule != "input/unused-ignore" {
			faults = append(faults, folder+" was left out, though it has lost "+asJSON(f))
		}
	}
	if got := len(narrow.Summary.Clusters) + narrow.Summary.Changed.LeftOut; got != len(whole.Summary.Clusters) {
		faults = append(faults, fmt.Sprintf("%d clusters are checked or left out, of %d", got, len(whole.Summary.Clusters)))
	}
	return faults
}

func TestAChangeIsCheckedAsInAWholeRun(t *testing.T) {
	// Among a few files, a change meets more often with the state in which it matters.
	for _, theme := range []string{
		"base/ sites/ plain/a/one", "hosts/ pieces/", "hosts/web hosts/parts", "policies/ plain/a/one", "made/ generator/ plain/c", "argo/ served/",
		"jinja/", "chart/ module/ terraform/", "fetches/ www/ stages/", "plain/ README .bootvet", "",
	} {
		t.Run(theme, func(t *testing.T) { tryChanges(t, strings.Split(theme, " ")) })
	}
}

// tryChanges changes, round after round, the files that start with one of the prefixes.
func tryChanges(t *testing.T, prefixes []string) {
	w, choices, random := newWorkTree(t), changingRepository(), rand.New(rand.NewPCG(1, 1))
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(choices)), func(name string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
	redraw := func(name string) bool {
		old := w.files[name]
		w.put(name, choices[name][random.IntN(len(choices[name]))])
		return w.files[name] != old
	}
	for _, name := range names {
		redraw(name)
	}
	before := w.check(t.Context())
	clusters, leftOut, differing := 0, 0, 0
	for round := range *changedRounds {
		w.git("add", "-A")
		w.git("commit", "-qm", "before")
		var changed []string
		for len(changed) == 0 || random.IntN(4) == 0 {
			if name := names[random.IntN(len(names))]; !slices.Contains(changed, name) && redraw(name) {
				changed = append(changed, name)
			}
		}
		request := reach.Request{Since: "HEAD"}
		if round%3 > 0 {
			w.git("add", "-A")
		}
		if round%3 == 2 {
			request.OnlyFiles = true
			request.Files = slices.DeleteFunc(slices.Clone(changed), func(name string) bool { return w.files[name] == absent })
		}
		whole, narrow := w.check(t.Context()), w.check(focus.OnChanges(t.Context(), request))
		if faults := faultsOfNarrowing(before, whole, narrow); faults != nil {
			t.Fatalf("round %d, after a change of %v:\n%s", round, changed, strings.Join(faults, "\n"))
		}
		clusters, leftOut = clusters+len(whole.Summary.Clusters), leftOut+narrow.Summary.Changed.LeftOut
		if !slices.EqualFunc(before.Findings, whole.Findings, func(a, b validate.Finding) bool { return asJSON(a) == asJSON(b) }) {
			differing++
		}
		before = whole
	}
	t.Logf("%d of %d clusters were left out, and %d changes altered the findings", leftOut, clusters, differing)
	if leftOut < clusters/4 || differing < *changedRounds/5 {
		t.Error("that is too few")
	}
}

func TestAChangeReachesAClusterThatDoesNotNameIt(t *testing.T) {
	// Each file has the content with that number in changingRepository.
	type state map[string]int
	for name, c := range map[string]struct {
		before, change state
		reaches        string
	}{
		"applied on the server no more": {state{"argo/application.yaml": 0, "served/pods.yaml": 0}, state{"argo/application.yaml": 1}, "served"},
		"merged no more":                {state{"hosts/web.bu": 3, "pieces/piece.bu": 0}, state{"hosts/web.bu": 0}, "pieces"},
		"delivered no more":             {state{"hosts/web.bu": 0, "hosts/units/app.service": 1}, state{"hosts/web.bu": 3}, "hosts/units"},
		"gone from a tree":              {state{"hosts/web.bu": 1, "hosts/units/app.service": 0, "hosts/units/db.service": 0}, state{"hosts/units/db.service": 5}, "hosts"},
		"no source":                     {state{"made/src/one.bu": 0, "made/one.yaml": 0}, state{"made/src/one.bu": 1}, "made"},
		"has a copy":                    {state{"policies/policy.yaml": 1, "plain/a/one.yaml": 0}, state{"plain/a/one.yaml": 1}, "plain/a"},
		"is a copy":                     {state{"policies/policy.yaml": 0, "plain/a/one.yaml": 1}, state{"policies/policy.yaml": 1}, "policies"},
	} {
		t.Run(name, func(t *testing.T) {
			w, choices := newWorkTree(t), changingRepository()
			put := func(files state) *validate.Report {
				for name, i := range files {
					w.put(name, choices[name][i])
				}
				return w.check(t.Context())
			}
			before := put(c.before)
			w.git("add", "-A")
			w.git("commit", "-qm", "before")
			whole, narrow := put(c.change), w.check(focus.OnChanges(t.Context(), reach.Request{Since: "HEAD"}))
			checked := clustersOf(narrow)
			if faults := faultsOfNarrowing(before, whole, narrow); faults != nil || checked[c.reaches] == 0 || checked["apart"] > 0 {
				t.Errorf("checked %v:\n%s", checked, strings.Join(faults, "\n"))
			}
		})
	}
}
