package quadlet

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/testkit/debian"
	"github.com/bootvet/bootvet/internal/text/source"
)

var (
	update  = flag.Bool("update", false, "write the kept sample of this quadlet's answers")
	program = flag.String("quadlet", "", "another build of quadlet to ask than Debian's")
	given   = flag.String("cases", "", "ask about each Quadlet file in this folder, and not about made-up ones")
	count   = flag.Int("folders", 300, "how many folders to make up")
)

// kept is how many of the made-up folders are in a sample.
const kept = 80

// folder is one input, and what the real quadlet printed for it.
type folder struct {
	name   string
	files  []txtar.File
	answer string
}

func (f folder) isUsers() bool { return strings.HasSuffix(f.name, "7") }

func TestAgainstTheRealQuadlet(t *testing.T) {
	var folders []folder
	if *given != "" {
		folders = foldersIn(t, *given)
	}
	for seed := 0; *given == "" && seed < *count; seed++ {
		folders = append(folders, invent(seed))
	}
	version := ask(t, folders)
	compare(t, version, folders)
	if *update {
		writeSample(t, version, folders[:kept])
	}
}

func TestAgainstKeptAnswers(t *testing.T) {
	samples, _ := filepath.Glob("testdata/quadlet-*.txtar")
	if len(samples) == 0 {
		t.Fatal("there are no samples")
	}
	for _, sample := range samples {
		archive, err := txtar.ParseFile(sample)
		if err != nil {
			t.Fatal(err)
		}
		var folders []folder
		var files []txtar.File
		for _, file := range archive.Files {
			name, below, _ := strings.Cut(file.Name, "/")
			if below != "answer" {
				files = append(files, txtar.File{Name: below, Data: file.Data})
				continue
			}
			folders, files = append(folders, folder{name, files, string(file.Data)}), nil
		}
		compare(t, strings.TrimSpace(string(archive.Comment)), folders)
	}
}

// ask fills in the answers, and returns the version that gave them.
func ask(t *testing.T, folders []folder) (version string) {
	t.Helper()
	root := t.TempDir()
	script := "q=/usr/libexec/podman/quadlet\n"
	if *program != "" {
		data, err := os.ReadFile(*program)
		if err != nil {
			t.Fatal(err)
		}
		write(t, filepath.Join(root, "quadlet"), data)
		script = "q=./quadlet\n"
	}
	script += "export PODMAN=/usr/bin/podman\n$q -version\n"
	for _, f := range folders {
		for _, file := range f.files {
			write(t, filepath.Join(root, f.name, file.Name), file.Data)
		}
		script += fmt.Sprintf("echo ====; QUADLET_UNIT_DIRS=/mnt/%s $q -dryrun -user=%t 2>/dev/null || echo refused\n", f.name, f.isUsers())
	}
	write(t, filepath.Join(root, "ask"), []byte(script))
	answers := strings.Split(debian.Run(t, root, ". ./ask"), "====\n")
	for i := range folders {
		folders[i].answer = answers[i+1]
	}
	return strings.TrimSpace(answers[0])
}

func write(t *testing.T, name string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, data, 0o755); err != nil {
		t.Fatal(err)
	}
}

func writeSample(t *testing.T, version string, folders []folder) {
	t.Helper()
	archive := &txtar.Archive{Comment: []byte(version + "\n")}
	for _, f := range folders {
		for _, file := range append(f.files, txtar.File{Name: "answer", Data: []byte(f.answer)}) {
			archive.Files = append(archive.Files, txtar.File{Name: f.name + "/" + file.Name, Data: file.Data})
		}
	}
	if err := os.WriteFile("testdata/quadlet-"+version+".txtar", txtar.Format(archive), 0o644); err != nil {
		t.Fatal(err)
	}
}

// foldersIn returns one for each Quadlet file, with the files that it names and its drop-ins.
func foldersIn(t *testing.T, root string) (folders []folder) {
	t.Helper()
	all := map[string][]byte{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all[name], err = os.ReadFile(filepath.Join(root, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	names := slices.Sorted(maps.Keys(all))
	for _, name := range names {
		if kindOfName(name) == "" {
			continue
		}
		f := folder{name: fmt.Sprint(len(folders))}
		for _, other := range names {
			isNamed := kindOfName(other) != "" && strings.Contains(string(all[name]), other)
			if other == name || isNamed || slices.Contains(dropInFolders(name), path.Dir(other)) {
				f.files = append(f.files, txtar.File{Name: other, Data: all[other]})
			}
		}
		folders = append(folders, f)
	}
	return folders
}

func compare(t *testing.T, release string, folders []folder) {
	t.Helper()
	version, err := target.ParseVersion(release[:strings.LastIndexByte(release, '.')])
	if err != nil {
		t.Fatal(err)
	}
	agreeing, refused := 0, 0
	for _, f := range folders {
		answer, isRefused := strings.CutSuffix(f.answer, "refused\n")
		r := generate(f.input(t), version)
		var written strings.Builder
		for _, s := range r.services() {
			if s.Lines != nil {
				written.WriteString("---" + string(s.Name) + "---\n")
			}
			for _, line := range s.Lines {
				written.WriteString(line.Text.Value + "\n")
			}
		}
		got, want := settingsOf(written.String(), version), settingsOf(answer, version)
		switch input := txtar.Format(&txtar.Archive{Files: f.files}); {
		case !slices.Equal(got, want):
			t.Errorf("quadlet %s, folder %s:\n%sonly the model writes %q\nonly quadlet writes %q", release, f.name, input, without(got, want), without(want, got))
		case isRefused && !hasFailure(r):
			t.Errorf("quadlet %s refuses folder %s, and no fault says why:\n%s", release, f.name, input)
		default:
			agreeing++
		}
		if isRefused {
			refused++
		}
	}
	t.Logf("quadlet %s: %d of %d folders agree; it refuses something in %d", release, agreeing, len(folders), refused)
}

func (f folder) input(t *testing.T) Input {
	t.Helper()
	set, err := target.New(target.Flags{})
	if err != nil {
		t.Fatal(err)
	}
	in := Input{User: f.isUsers(), Target: set, Complete: true}
	for _, file := range f.files {
		text := source.NewFile(file.Name, string(file.Data))
		root := "/mnt/" + f.name
		in.Files = append(in.Files, File{Root: root, Path: root + "/" + file.Name, Text: text, At: text.Span(0, 0)})
	}
	return in
}

// hasFailure reports whether a fault explains a refusal. A key that is too new has one only for a target that is known.
func hasFailure(r *run) bool {
	documents := slices.Concat(slices.Collect(maps.Values(r.dropIns))...)
	for _, u := range r.units {
		documents = append(documents, u.main)
	}
	return slices.ContainsFunc(r.faults, func(f located) bool { return f.Outcome == fault.Fails }) ||
		slices.ContainsFunc(documents, func(d *document) bool { return d.hasRefusedKey })
}

// settingsOf returns what systemd reads of the services, as sorted lines of "SERVICE [SECTION] KEY=VALUE".
func settingsOf(output string, version target.Version) (settings []string) {
	var service, section string
	for line := range strings.Lines(strings.ReplaceAll(output, "\\\n", "")) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "---"):
			service = line
		case strings.HasPrefix(line, "["):
			section = line
		case line == "" || line[0] == '#' || line[0] == ';' || !lists.Get("copied-sections").Has(strings.Trim(section, "[]")):
		case strings.HasPrefix(line, "Exec"):
			settings = append(settings, service+section+inOrder(line, version))
		default:
			settings = append(settings, service+section+line)
		}
	}
	slices.Sort(settings)
	return settings
}

var writtenWord = regexp.MustCompile(`(?:"(?:\\.|[^"])*"|\S)+`)

// inOrder moves the options whose order Quadlet leaves to chance to the end of a command.
func inOrder(command string, version target.Version) string {
	words := writtenWord.FindAllString(command, -1)
	if version < separatesValues.since() {
		// These versions have an order of their own, which the model does not follow.
		return strings.Join(slices.Sorted(slices.Values(words)), " ")
	}
	var fixed, loose []string
	for i := 0; i < len(words); i++ {
		name, _, _ := strings.Cut(words[i], "=")
		switch f := formOf(name); {
		case f == "":
			fixed = append(fixed, words[i])
		case f == onOrOff || i+1 == len(words) || name != words[i]:
			loose = append(loose, words[i])
		default:
			loose = append(loose, words[i]+" "+words[i+1])
			i++
		}
	}
	slices.Sort(loose)
	return strings.Join(append(fixed, loose...), " ")
}

func formOf(option string) form {
	if option == "--entrypoint" {
		return lastValue
	}
	for key, items := range plainOptions() {
		if slices.ContainsFunc(items, func(item string) bool { return strings.HasSuffix(item, "="+option) }) {
			return form(key[1])
		}
	}
	return ""
}

func without(these, those []string) []string {
	return slices.DeleteFunc(slices.Clone(these), func(s string) bool { return slices.Contains(those, s) })
}
