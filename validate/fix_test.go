package validate_test

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/bootvet/bootvet/internal/testkit/property"
	"github.com/bootvet/bootvet/validate"
)

// drawnFile is an entry of storage.files, which may take its mode from an earlier one.
type drawnFile struct {
	path      string
	isKeyfile bool
	// owner is the entry where its mode is written.
	owner int
}

const keyfileText = `"[connection]\nid=lan\ntype=ethernet\n"`

func drawFiles(t *rapid.T, out *strings.Builder) (files []drawnFile) {
	out.WriteString("storage:\n  files:\n")
	for i := range rapid.IntRange(1, 5).Draw(t, "files") {
		f, content := drawnFile{path: fmt.Sprintf("/etc/app%d", i), owner: i}, "a"
		if rapid.Bool().Draw(t, "keyfile") {
			f.path, f.isKeyfile = fmt.Sprintf("/etc/NetworkManager/system-connections/c%d.nmconnection", i), true
			content = keyfileText
		}
		mode := fmt.Sprintf("mode: &mode%d 0644", i)
		if from := rapid.IntRange(0, 2*i).Draw(t, "from"); from < i {
			f.owner = files[from].owner
			mode = rapid.SampledFrom([]string{fmt.Sprintf("mode: *mode%d", f.owner), fmt.Sprintf("<<: *entry%d", from)}).Draw(t, "sharing")
		}
		fmt.Fprintf(out, "  - &entry%d\n    %s\n    path: %s\n    contents: {inline: %s}\n", i, mode, f.path, content)
		files = append(files, f)
	}
	return files
}

// drawUnit writes a unit whose lines are sound, in the wrong letter case, or in the wrong section.
func drawUnit(t *rapid.T, out *strings.Builder) {
	out.WriteString("systemd:\n  units:\n  - name: a.service\n    contents: |\n")
	keys := rapid.SampledFrom([]string{"ExecStartPre", "ExecStartPre", "execstartpre", "RestartSec", "restartsec"})
	number := 0
	for _, head := range [...]string{"[Unit]", "[Service]\n      ExecStart=/usr/bin/true", "[Install]"} {
		out.WriteString("      " + head + "\n")
		for _, key := range rapid.SliceOfN(keys, 0, 3).Draw(t, "keys") {
			number++
			if strings.EqualFold(key, "RestartSec") {
				fmt.Fprintf(out, "      %s=%d\n", key, number)
			} else {
				fmt.Fprintf(out, "      %s=/usr/bin/echo %02d\n", key, number)
			}
		}
	}
}

// drawnConfig is a source as another YAML reader has it.
type drawnConfig struct {
	Storage struct{ Files []map[string]any }
	Systemd struct{ Units []struct{ Contents string } }
}

func readDrawn(t *rapid.T, data []byte) (c drawnConfig) {
	if err := yaml.Unmarshal(data, &c); err != nil {
		t.Fatal(err)
	}
	return c
}

// values returns those of a key in [Service].
func (c drawnConfig) values(key string) (values []string) {
	_, service, _ := strings.Cut(c.Systemd.Units[0].Contents, "[Service]")
	service, _, _ = strings.Cut(service, "[")
	for line := range strings.Lines(service) {
		if value, found := strings.CutPrefix(line, key+"="); found {
			values = append(values, value)
		}
	}
	return values
}

func repairOf(t interface{ Fatal(...any) }, files fstest.MapFS, options validate.Options) *validate.Repair {
	repair, err := validate.Fix(context.Background(), files, []string{"."}, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, changed := range repair.Files {
		files[changed.Name].Data = changed.Data
	}
	return repair
}

func TestAFixChangesNothingButItsFault(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var text strings.Builder
		text.WriteString("variant: fcos\nversion: 1.5.0\n")
		drawn := drawFiles(t, &text)
		drawUnit(t, &text)
		files := fstest.MapFS{"a.bu": {Data: []byte(text.String())}}
		old := readDrawn(t, files["a.bu"].Data)
		repair := repairOf(t, files, validate.Options{})
		now := readDrawn(t, files["a.bu"].Data)
		t.Logf("%s\n%s\n%+v", &text, repair.Diff, repair.Held)

		for i, f := range drawn {
			isShared := slices.ContainsFunc(drawn, func(other drawnFile) bool { return other != f && other.owner == f.owner })
			if f.isKeyfile && !isShared {
				old.Storage.Files[i]["mode"] = float64(0o600)
			}
		}
		if !reflect.DeepEqual(old.Storage, now.Storage) {
			t.Errorf("the files are %v, want %v", now.Storage, old.Storage)
		}
		commands := now.values("ExecStartPre")
		isLost := func(command string) bool { return !slices.Contains(commands, command) }
		if !slices.IsSorted(commands) || slices.ContainsFunc(old.values("ExecStartPre"), isLost) {
			t.Errorf("the commands are %q", commands)
		}
		had, has := old.values("RestartSec"), now.values("RestartSec")
		if len(had) > 0 && !slices.Equal(had, has) || len(had) == 0 && len(has) > 1 {
			t.Errorf("RestartSec= was %q, and is %q", had, has)
		}
		if left := now.values("execstartpre"); len(left) > 0 {
			t.Errorf("%q was safe to fix", left)
		}
		if again := repairOf(t, files, validate.Options{}); len(again.Files) > 0 {
			t.Errorf("a second run changes\n%s", again.Diff)
		}
	})
}

func TestFixesThatFailCostNoMoreChecksThanOne(t *testing.T) {
	const config = `{"ignition": {"version": "3.4.0"}, "storage": {"files": [{"path": "/etc/a", "mode": 644}]},
"systemd": {"units": [%s]}}`
	const unit = `{"name": "a%d.service", "contents": "[Service]\nExecStart=/bin/true\nexecstart=/bin/false\n"}`
	checksFor := func(n int) (checks int) {
		units := make([]string, n)
		for i := range units {
			units[i] = fmt.Sprintf(unit, i)
		}
		files := fstest.MapFS{"a.ign": {Data: fmt.Appendf(nil, config, strings.Join(units, ","))}}
		repair := repairOf(t, files, validate.Options{Progress: func(done, total int) { checks += done / total }})
		if len(repair.Fixed) != 1 || len(repair.Held) != n {
			t.Errorf("of %d, %d are fixed and %d held back", n+1, len(repair.Fixed), len(repair.Held))
		}
		return checks
	}
	if one, many := checksFor(1), checksFor(200); many > one {
		t.Errorf("one fix takes %d checks, and many take %d", one, many)
	}
}

func TestFixesOnOneLineAreToldApart(t *testing.T) {
	const keyfile = `{"path": "/etc/NetworkManager/system-connections/%s.nmconnection", %s
"contents": {"source": "data:,%%5Bconnection%%5D%%0Aid=lan%%0Atype=ethernet%%0A"}}`
	entries := []string{fmt.Sprintf(keyfile, "a", `"mode": 420,`), fmt.Sprintf(keyfile, "b", ""), fmt.Sprintf(keyfile, "c", "")}
	config := `{"ignition": {"version": "3.4.0"}, "storage": {"files": [` + strings.Join(entries, ",") + `]}}`
	files := fstest.MapFS{"a.ign": {Data: []byte(strings.ReplaceAll(config, "\n", ""))}}
	repair := repairOf(t, files, validate.Options{})
	if fixed := string(files["a.ign"].Data); strings.Count(fixed, `"mode": 384`) != len(entries) {
		t.Errorf("got %s, and held back %+v", fixed, repair.Held)
	}
}
