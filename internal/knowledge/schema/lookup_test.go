package schema

import (
	"reflect"
	"slices"
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

const keyTable = `section	type	keys	podman
-	string	name! mac@example.org
-	obsolete	legacy
-	map	pod@5.0..
pod	int	size
run	bool	fresh late@5.5..	5.3..
run	fast|slow	pace gone@..4.9
run.hooks[]	strings	args
hosts.*	int	port size
`

func TestAKeyTable(t *testing.T) {
	for input, want := range map[string]string{
		`{name: ~, mac@example.org: a, run: {pace: "", hooks: [{args: [a]}]}, hosts: {a: {port: 1}}}`: "",

		`{}`:                           "the required field name is missing; add name",
		`{name: a, legacy: 1}`:         "legacy is deprecated and has been removed; remove it",
		`{name: a, run: {pace: fat}}`:  `run.pace has the unsupported value "fat"; use one of: fast, slow`,
		`{name: a, run: {hooks: {}}}`:  "run.hooks must be a list, but is a map; make it a list; in TOML, write [[run.hooks]]",
		`{name: a, run: {name: b}}`:    "unknown field run.name; move it to the top level, above every section",
		`{name: a, args: []}`:          "unknown field args; move it to [run.hooks]",
		`{name: a, size: 1}`:           "unknown field size; move it to [pod] or [hosts.*]",
		`{name: a, hosts: {a: {b: }}}`: "unknown field hosts.a.b; correct the name, or remove it",
	} {
		if got := describe(Check(document(t, "---\n"+input), FromTable(keyTable), Options{Notation: BySection})); got != want {
			t.Errorf("%s:\n got %s\nwant %s", input, got, want)
		}
	}
}

func TestOnlyAKeyThatNothingExplainsIsUnsure(t *testing.T) {
	for key, want := range map[string]fault.Doubt{"pace": fault.Sure, "pods": fault.Sure, "NAME": fault.Sure, "colour": fault.Unsure} {
		found, faults := Find(FromTable(keyTable), nil, source.Word{Value: key}, Options{Notation: BySection})
		if found != nil || len(faults) != 1 || faults[0].Doubt != want {
			t.Errorf("%s gives %+v", key, faults)
		}
	}
}

func TestVersionsOfKeys(t *testing.T) {
	declared := Declare(`{old@..4.15:int new@4.17..:int brief@4.14..4.15:int}`)()
	for _, c := range []struct {
		of               *Type
		input, openShift string
		want             fault.Severity
		age              fault.Age
	}{
		{FromTable(keyTable), "pod: {}", "", fault.None, 0},
		{FromTable(keyTable), "pod: {}", "4.16", fault.Error, fault.TooNew},
		{FromTable(keyTable), "pod: {}", "4.17", fault.None, 0},
		{FromTable(keyTable), "run: {fresh: true}", "4.18", fault.Error, fault.TooNew},
		{FromTable(keyTable), "run: {fresh: true}", "4.19", fault.None, 0},
		{FromTable(keyTable), "run: {late: true}", "4.19", fault.Error, fault.TooNew},
		{FromTable(keyTable), "run: {gone: fast}", "", fault.Warning, fault.Varies},
		{FromTable(keyTable), "run: {gone: fast}", "4.16", fault.None, 0},
		{FromTable(keyTable), "run: {gone: fast}", "4.17", fault.Error, fault.Varies},
		{declared, "new: 1", "", fault.None, 0},
		{declared, "new: 1", "4.16", fault.Error, fault.TooNew},
		{declared, "old: 1", "", fault.Warning, fault.Varies},
		{declared, "brief: 1", "", fault.Warning, fault.Varies},
		{declared, "brief: 1", "4.13", fault.Error, fault.TooNew},
		{declared, "brief: 1", "4.14", fault.None, 0},
	} {
		set, err := target.New(target.Flags{OpenShift: c.openShift})
		if err != nil {
			t.Fatal(err)
		}
		var got fault.Fault
		for _, f := range Check(document(t, c.input), c.of, Options{Partial: true, Target: set}) {
			got = f
			got.Outcome = fault.Fails
		}
		if got.Severity() != c.want || got.Age != c.age {
			t.Errorf("%s on %q gives severity %d: %+v", c.input, c.openShift, got.Severity(), got)
		}
	}
}

type goFile struct {
	Path  string `json:"path"`
	Owner *struct {
		ID   int    `json:"id,omitempty"`
		Name string `json:"name"`
	} `json:"owner"`
	Lines []string `json:"lines"`
}

func goFileType() *Type {
	return FromGo(reflect.TypeFor[goFile](), func(_ reflect.Type, keys []Key) []Key { return keys })
}

func TestDecode(t *testing.T) {
	likeJSON := Options{AnyCase: true, Merges: true, NullItems: NullIsZero}
	for _, c := range []struct {
		input   string
		options Options
		want    string
		codes   []fault.Code
	}{
		{`{"path": "a", "x": 1, "owner": null}`, Options{}, `{"path":"a"}`, []fault.Code{UnknownKey}},
		{`{"Path": "a"}`, Options{}, `{}`, []fault.Code{KeyCase}},
		{`{"Path": "a"}`, likeJSON, `{"path":"a"}`, []fault.Code{KeyCase}},
		{`{"lines": ["a", null, 1]}`, Options{}, `{"lines":["a"]}`, []fault.Code{WrongType}},
		{`{"lines": ["a", null]}`, likeJSON, `{"lines":["a",""]}`, nil},
		{`{"owner": {"id": 9223372036854775808}}`, Options{}, `{"owner":{}}`, []fault.Code{WrongType}},
		{`{"owner": {"id": 1}, "owner": {"name": "a"}}`, Options{}, `{"owner":{"name":"a"}}`, []fault.Code{RepeatedKey}},
		{`{"owner": {"id": 1}, "owner": {"name": "a"}}`, likeJSON, `{"owner":{"id":1,"name":"a"}}`, []fault.Code{RepeatedKey}},
	} {
		tree, faults := Decode(document(t, c.input), goFileType(), c.options)
		var codes []fault.Code
		for _, f := range faults {
			codes = append(codes, f.Code)
		}
		if got := string(tree.AppendJSON(nil)); got != c.want || !slices.Equal(codes, c.codes) {
			t.Errorf("%s gives %s and %v", c.input, got, codes)
		}
	}
	sound := document(t, `{"path": "a", "owner": {"id": 1}, "lines": ["a"]}`)
	if tree, _ := Decode(sound, goFileType(), likeJSON); tree != sound {
		t.Error("a sound document was copied")
	}
}

func TestAKeyOfANewerVersionOrAnotherPlace(t *testing.T) {
	options := Options{
		Notation: ByPath,
		Newer:    func(yield func(*Type, string) bool) { yield(Declare(`{owner:{shell:string}}`)(), "it needs version 2") },
	}
	for input, want := range map[string]string{
		"owner: {shell: sh}": "unknown field owner.shell; it needs version 2",
		"shell: sh":          "unknown field shell; remove it, or use lines, owner or path",
		"id: 1":              "unknown field id; it belongs at owner.id: check the nesting",
		"owner: {path: a}":   "unknown field owner.path; it belongs at path: check the nesting",
	} {
		if got := describe(Check(document(t, input), goFileType(), options)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", input, got, want)
		}
	}
}

func TestAMisspeltRequiredKeyIsOneFault(t *testing.T) {
	faults := Check(document(t, "nmae: a"), sample(), Options{})
	if len(faults) != 1 || faults[0].Code != MisspeltRequired || faults[0].Meant != "name" {
		t.Errorf("got %+v", faults)
	}
}
