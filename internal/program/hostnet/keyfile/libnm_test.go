package keyfile

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/testkit/debian"
	"github.com/bootvet/bootvet/internal/text/source"
)

var (
	update = flag.Bool("update-libnm", false, "keep a new sample of libnm's answers")
	seed   = flag.Uint64("seed", 1, "the seed of the keyfiles that libnm is asked about")
)

const samplePath = "testdata/libnm.txtar"

// anyNode is a node of which nothing is known.
type anyNode struct{ check.Node }

func (anyNode) Target() *target.Set { return table.Must(target.New(target.Flags{})) }

// disagreement says how the model departs from libnm's answer, which is a verdict and the addresses that it keeps.
func disagreement(text, answer string) string {
	r := check.Reading{
		File:   check.File{Text: source.NewFile("a.nmconnection", text)},
		Format: check.Format{Outcome: fault.Fails},
		Node:   anyNode{},
	}
	host := Read(&r)
	var addresses, messages []string
	worst := fault.None
	for _, f := range r.Faults {
		worst = max(worst, f.Severity())
		messages = append(messages, f.Message)
	}
	for _, link := range host.Links {
		for _, address := range slices.Concat(link.IP[0].Addresses, link.IP[1].Addresses) {
			addresses = append(addresses, address.Prefix.String())
		}
	}
	verdict, kept, _ := strings.Cut(answer, " ")
	switch {
	case (verdict == "refused") != (worst == fault.Error), verdict == "ignored" && worst != fault.Warning:
		return fmt.Sprintf("the model says %q", messages)
	case !slices.Equal(addresses, strings.Fields(kept)):
		return fmt.Sprintf("the model has the addresses %q", addresses)
	}
	return ""
}

// generate returns keyfiles that each differ from a sound one in a few lines.
func generate(count int) (texts []string) {
	archive := table.Must(txtar.ParseFile("testdata/profiles.txtar"))
	profiles, lines := archive.Files[:len(archive.Files)-1], archive.Files[len(archive.Files)-1]
	additions := map[string][]string{}
	var sections []string
	for line := range strings.Lines(string(lines.Data)) {
		section, choices, _ := strings.Cut(strings.TrimSpace(line), "\t")
		sections = append(sections, section)
		additions[section] = append(additions[section], strings.Split(choices, "|")...)
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	pick := func(words []string) string { return words[random.IntN(len(words))] }
	for range count {
		text := string(profiles[random.IntN(len(profiles))].Data)
		for range 1 + random.IntN(3) {
			section := pick(sections)
			for range 8 {
				if !strings.Contains(text, "["+section+"]") {
					section = pick(sections)
				}
			}
			if random.IntN(3) > 0 {
				text += "[" + section + "]\n" + pick(additions[section]) + "\n"
				continue
			}
			line := strings.TrimSuffix(pick(strings.Split(strings.TrimSpace(text), "\n")), "\r")
			key, value, _ := strings.Cut(line, "=")
			changes := []string{"", line + " ", line + "\r", " " + line, strings.ToUpper(line), line + " # note"}
			if !strings.HasPrefix(line, "[") {
				changes = append(changes, key+"=", key+" = "+value, key+`="`+value+`"`, key+"s="+value, key+": "+value)
			}
			text = strings.Replace(text, line+"\n", pick(changes)+"\n", 1)
		}
		texts = append(texts, text)
	}
	return texts
}

func TestAgreesWithLibnm(t *testing.T) {
	const count, sampleSize = 4000, 300
	folder := t.TempDir()
	texts := generate(count)
	files := map[string][]byte{"libnm.py": table.Must(os.ReadFile("testdata/libnm.py"))}
	for i, text := range texts {
		files[fmt.Sprintf("%05d.nmconnection", i)] = []byte(text)
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	answers := strings.Split(strings.TrimSuffix(debian.Run(t, folder, "python3 libnm.py 2>/dev/null"), "\n"), "\n")
	if len(answers) != count {
		t.Fatalf("got %d answers", len(answers))
	}
	sample := txtar.Archive{Comment: []byte("Generated keyfiles, each under libnm's answer. go test -update-libnm writes this file.\n")}
	for i, line := range answers {
		cells := strings.Split(line, "\t")
		answer := strings.TrimSpace(cells[1] + " " + cells[2])
		if problem := disagreement(texts[i], answer); problem != "" {
			t.Errorf("%q\nlibnm: %s %s, but %s", texts[i], answer, cells[3], problem)
		}
		if len(sample.Files) < sampleSize && !strings.Contains(texts[i], "\r") {
			sample.Files = append(sample.Files, txtar.File{Name: answer, Data: []byte(texts[i])})
		}
	}
	if *update {
		if err := os.WriteFile(samplePath, txtar.Format(&sample), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAgreesWithKeptAnswers(t *testing.T) {
	for _, file := range table.Must(txtar.ParseFile(samplePath)).Files {
		if problem := disagreement(string(file.Data), file.Name); problem != "" {
			t.Errorf("%s\nlibnm: %s, but %s", file.Data, file.Name, problem)
		}
	}
}
