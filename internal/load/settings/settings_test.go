package settings

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/xeipuuv/gojsonschema"
	"sigs.k8s.io/yaml"

	"github.com/bootvet/bootvet/internal/base/folder"
	"github.com/bootvet/bootvet/internal/text/source"
)

func parse(text string) (*File, error) {
	in, err := folder.At("repo")
	if err != nil {
		return nil, err
	}
	return Parse(source.NewFile("c.yaml", text), in, []string{"unit/bad-value", "tls/expired"})
}

const v1 = "version: 1\n"

var mistakes = []struct {
	text, want string
	// beyondSchema is set where a JSON schema cannot tell.
	beyondSchema bool
}{
	{"", "c.yaml:1:1: the file must say version: 1", false},
	{"verison: 1", `c.yaml:1:1: unknown field verison; did you mean "version"?`, false},
	{"version: 2\nprofiles: []", "1:10: version 2 is newer than this bootvet", false},
	{"version: one", "version must be the number 1", false},
	{"- a", "the document must be a map", false},
	{v1 + "ignores: []", `2:1: unknown field ignores; did you mean "ignore"?`, false},
	{v1 + "exclude: []\nexclude: []", "2:1: duplicate key exclude", true},
	{v1 + "os: fcos", "it belongs at targets[].os", false},
	{v1 + "exclude: [~]", "a pattern must be a string", false},
	{v1 + "---\nexclude: []", "3:1: the file takes one YAML document", true},
	{v1 + "exclude: old", "2:10: exclude must be a list", false},
	{v1 + "exclude:\n- *.j2", "3:1: this is not valid YAML", true},
	{v1 + "exclude: ['a[']", "leaves a bracket", true},
	{v1 + "exclude: ['!keep']", "cannot be negated", false},
	{v1 + "exclude: [../other]", "leaves the folder", true},
	{v1 + "exclude: [{}]", "exclude[0] must be a string", false},
	{v1 + "exclude: ['']", "a pattern must be a string that is not empty", false},
	{v1 + "fail-on: warnings", `2:10: "warnings" is not a severity; did you mean "warning"?`, false},
	{v1 + "fail-on: false", "use one of: error, warning, info, never", false},
	{v1 + "baseline: [a.json]", "baseline must be a string", false},
	{v1 + "baseline: ''", "baseline must be some text", false},
	{v1 + "files-dir: /srv/files", "files-dir must be a path from the folder of this file", false},
	{v1 + "files_dir: files", "files-dir", false},
	{v1 + "targets:\n- opnshift: 4.16", `3:3: unknown field targets[0].opnshift; did you mean "openshift"?`, false},
	{v1 + "targets:\n- openshift: four", "3:14: \"four\" is not an OpenShift release", true},
	{v1 + "targets:\n- openshift:", "openshift must be a version", false},
	{v1 + "targets:\n- os: flatcr", `did you mean "flatcar"?`, false},
	{v1 + "targets:\n- stage: later", "use one of: install, day2", false},
	{v1 + "targets:\n- complete: always", "complete must be a boolean", false},
	{v1 + "targets:\n- complete:", "complete must be true or false", false},
	{v1 + "targets:\n- paths: []", "paths is empty", false},
	{v1 + "targets:\n- 4.16", "targets[0] must be a map", false},
	{v1 + "severity: {unit/bad-valeu: error}", `did you mean "unit/bad-value"?`, true},
	{v1 + "severity: {unit/bad-value: warnign}", `did you mean "warning"?`, false},
	{v1 + "severity: {unit/bad-value: off}", "list it under ignore", false},
	{v1 + "severity: [unit/bad-value]", "severity must be a map", false},
	{v1 + "ignore:\n- rule: tls/expired", "3:9: the ignore of tls/expired must give a reason", false},
	{v1 + "ignore:\n- {rule: tls/expired, reason: ' '}", "reason must be some text", false},
	{v1 + "ignore:\n- reason: old", "must name its rule", false},
	{v1 + "ignore:\n- tls/expired", "ignore[0] must be a map", false},
}

const everything = v1 + `
targets:
- {openshift: 4.20, stage: day2, complete: true}
- {paths: [lab, "hosts/*.ign"], openshift: "4.14..4.16", os: rhcos, systemd: 239, kubelet: 1.30, complete: false}
exclude: [./old/, "**/*.j2"]
baseline: known.json
files-dir: ../files
fail-on: never
severity: {unit/bad-value: error}
ignore:
- {rule: tls/expired, paths: ["lab/**/*.ign"], within: a.service, reason: kept as a record}
`

func TestEachMistakeIsNamedWithItsPlace(t *testing.T) {
	for _, m := range mistakes {
		if _, err := parse(m.text); err == nil || !strings.Contains(err.Error(), m.want) {
			t.Errorf("%q gives %v, want %q", m.text, err, m.want)
		}
	}
}

func TestThePublishedSchemaAgreesWithTheParser(t *testing.T) {
	data, err := os.ReadFile("../../../docs/config.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	accepts := func(text string) bool {
		document, err := yaml.YAMLToJSON([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		result, err := gojsonschema.Validate(gojsonschema.NewBytesLoader(data), gojsonschema.NewBytesLoader(document))
		if err != nil {
			t.Fatal(err)
		}
		return result.Valid()
	}
	if !accepts(everything) {
		t.Error("the schema refuses a sound file")
	}
	for _, m := range mistakes {
		if !m.beyondSchema && accepts(m.text) {
			t.Errorf("the schema accepts %q", m.text)
		}
	}
	type schema struct {
		Properties map[string]*schema
		Items      *schema
	}
	var top schema
	if err := yaml.Unmarshal(data, &top); err != nil {
		t.Fatal(err)
	}
	parts := map[*schema][]string{&top: nil, top.Properties["targets"].Items: {"targets"}, top.Properties["ignore"].Items: {"ignore"}}
	for s, path := range parts {
		in := fileType().Field(path...)
		if path != nil {
			in = in.Elem()
		}
		published := slices.Sorted(maps.Keys(s.Properties))
		if keys := slices.Collect(in.Names()); !slices.Equal(published, keys) {
			t.Errorf("the schema has %v, and the parser %v", published, keys)
		}
	}
}

func TestPathsAreFromTheFilesFolder(t *testing.T) {
	f, err := parse(everything)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"repo/old": true, "repo/old/a/b.yaml": true, "repo/a.j2": true, "repo/a/b.j2": true,
		"repo/older": false, "repo/a/old": false, "old": false, "other/a.j2": false, "-": false} {
		if f.Excludes(name) != want {
			t.Errorf("Excludes(%s) is not %v", name, want)
		}
	}
	for name, want := range map[string]string{"repo/prod": "4.20", "-": "4.20", "repo/lab/a": "4.14..4.16", "repo/hosts/a.ign": "4.14..4.16", "repo/hosts/a/b.ign": "4.20"} {
		if got, _ := f.Assume(name, Assumption{}); got.OpenShift != want || got.Stage != "day2" || got.Complete != (want == "4.20") {
			t.Errorf("%s gets %+v, want OpenShift %s", name, got, want)
		}
	}
	for name, want := range map[string]bool{".": true, "..": true, "repo": true, "repo/lab/": true, "repo/lab/a": false, "repo/prod": false, "other": false, "-": false} {
		if f.CoversIgnore([]string{name}, f.Ignores[0]) != want {
			t.Errorf("CoversIgnore(%s) is not %v", name, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(everything)
	for _, m := range mistakes {
		f.Add(m.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if file, err := parse(text); err == nil {
			file.Excludes("repo/a/b.yaml")
			file.Assume("repo/a", Assumption{})
		} else if !strings.HasPrefix(err.Error(), "c.yaml:") {
			t.Errorf("the error %q has no place", err)
		}
	})
}
