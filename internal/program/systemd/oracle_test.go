package systemd

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path"
	"reflect"
	"slices"
	"testing"

	"github.com/bootvet/bootvet/internal/text/source"
)

// disk is a node's files by path. What it lacks is absent.
type disk map[string]*source.Text

func diskOf(name Name, unit string, others map[string]string) disk {
	if name.Template() != "" {
		name = name.Template()
	}
	d := disk{"/etc/systemd/system/" + string(name): &source.Text{File: string(name), Data: unit}}
	for path, data := range others {
		d[path] = &source.Text{File: path, Data: data}
	}
	return d
}

func (d disk) Open(path string) (*source.Text, Presence) {
	if d[path] == nil {
		return nil, Absent
	}
	return d[path], Present
}

func (d disk) HasFoldersIn(string) bool { return true }

func (d disk) List(folder string) (names []string) {
	for _, file := range slices.Sorted(maps.Keys(d)) {
		if path.Dir(file) == folder {
			names = append(names, path.Base(file))
		}
	}
	return names
}

func (d disk) load(name Name, build Builds) *Unit { return Load(Locate(name, d), build, d) }

func verdictOf(u *Unit) string {
	switch {
	case u.Refused():
		return "refused"
	case slices.ContainsFunc(u.Problems, func(p Problem) bool { return p.Effect >= Logged }):
		return "ignored"
	}
	return "ok"
}

func argvOf(u *Unit) [][]string {
	if u.Refused() || u.Masked {
		return nil
	}
	argv := [][]string{}
	for _, command := range u.Exec("ExecStart") {
		argv = append(argv, command.Executed())
	}
	return argv
}

// answer is what real builds of systemd made of one unit.
type answer struct {
	Name, Unit string
	File       Name
	Files      map[string]string
	Verdict    map[string]string
	Argv       map[string][][]string
	Warns      []string
	Early      json.RawMessage `json:"rhel81"`
}

func answers(t testing.TB, file string) (all []answer) {
	data, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	for rows := json.NewDecoder(bytes.NewReader(data)); rows.More(); {
		var row answer
		if err := rows.Decode(&row); err != nil {
			t.Fatal(err)
		}
		all = append(all, row)
	}
	return all
}

// withEarly adds the answer of RHEL 8.1, which is that of later 239 unless the row gives another.
func withEarly[T any](t *testing.T, byBuild map[string]T, early json.RawMessage) map[string]T {
	answer, found := byBuild["239"]
	if early != nil {
		var own T
		if err := json.Unmarshal(early, &own); err != nil {
			t.Fatal(err)
		}
		answer = own
	}
	if found {
		byBuild["239a"] = answer
	}
	return byBuild
}

func TestVerdictsAreThoseOfRealBuilds(t *testing.T) {
	for _, row := range answers(t, "verdicts.jsonl") {
		for build, want := range withEarly(t, row.Verdict, row.Early) {
			u := diskOf(row.File, row.Unit, nil).load(row.File, parseBuilds(build))
			if got := verdictOf(u); got != want {
				t.Errorf("%s on %s: %s, want %s\n%s", row.Name, build, got, want, row.Unit)
			}
		}
	}
}

func TestArgvIsThatOfRealBuilds(t *testing.T) {
	for _, row := range answers(t, "argv.jsonl") {
		for build, want := range withEarly(t, row.Argv, row.Early) {
			u := diskOf(row.File, row.Unit, row.Files).load(row.File, parseBuilds(build))
			if got := argvOf(u); !reflect.DeepEqual(got, want) {
				t.Errorf("%s on %s: %q, want %q", row.Name, build, got, want)
			}
			if warns := len(u.Problems) > 0; want != nil && build != "239a" && warns != slices.Contains(row.Warns, build) {
				t.Errorf("%s on %s: warns is %v, but the builds that warn are %v", row.Name, build, warns, row.Warns)
			}
		}
	}
}
