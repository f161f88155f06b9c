package nftables_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/nftables"
	"github.com/bootvet/bootvet/internal/testkit/debian"
	"github.com/bootvet/bootvet/internal/text/source"
)

var (
	seed   = flag.Uint64("seed", 1, "the seed of the rulesets that are given to nft")
	count  = flag.Int("rulesets", 300, "how many they are")
	update = flag.Bool("update", false, "rewrite testdata/answers.tsv")
)

const root = "/etc/sysconfig/nftables.conf"

// node has all of a machine's files.
type node map[string]*source.Text

func (n node) Open(file string) (*source.Text, bool) { return n[file], n[file] != nil }
func (node) SurelyLacks(_, _ string) bool            { return true }
func (node) MeantSibling(string) string              { return "" }
func (node) Names(string) bool                       { return false }

func (n node) Paths(folder string) (paths []string) {
	for file := range n {
		if path.Dir(file) == folder {
			paths = append(paths, file)
		}
	}
	return paths
}

func faultsOf(ruleset string) []fault.Fault {
	return nftables.New(node{root: source.NewFile("nftables.conf", ruleset)}).Faults(root)
}

// sound are the rulesets of testdata/sound.nft, and one for each of its rules.
func sound(t testing.TB) (rulesets []string) {
	data, err := os.ReadFile("testdata/sound.nft")
	if err != nil {
		t.Fatal(err)
	}
	parts := strings.Split(string(data), "# ---\n")
	for rule := range strings.Lines(parts[1]) {
		rulesets = append(rulesets, strings.Replace(parts[0], "# RULE\n", rule, 1))
	}
	return append(rulesets, parts[2:]...)
}

// mistyped drops, doubles, swaps or misspells one word, or takes one from elsewhere.
func mistyped(random *rand.Rand, rulesets []string) string {
	pick := func() ([]string, int) {
		ruleset := rulesets[random.IntN(len(rulesets))]
		words := strings.Split(strings.ReplaceAll(ruleset, "\n", " \n "), " ")
		// The rule comes last.
		return words, len(words) - 1 - min(random.IntN(len(words)), random.IntN(len(words)), random.IntN(len(words)))
	}
	words, i := pick()
	for words[i] == "" {
		words, i = pick()
	}
	switch others, j := pick(); random.IntN(6) {
	case 0:
		words[i] = ""
	case 1:
		words[i] += " " + others[j]
	case 2:
		words[i], words[max(i-1, 0)] = words[max(i-1, 0)], words[i]
	case 3:
		at := random.IntN(len(words[i]))
		words[i] = words[i][:at] + words[i][at+1:]
	case 4:
		words[i] += []string{"s", "0", ",", ";", ":"}[random.IntN(5)]
	default:
		words[i] = others[j]
	}
	return strings.ReplaceAll(strings.Join(words, " "), " \n ", "\n")
}

// ask returns whether nft takes each ruleset.
func ask(t *testing.T, rulesets []string) (taken []bool) {
	folder := t.TempDir()
	for i, ruleset := range rulesets {
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%06d", i)), []byte(ruleset), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for answer := range strings.FieldsSeq(debian.Run(t, folder, `for f in *; do nft -c -f $f >/dev/null 2>&1; echo $?; done 2>/dev/null`)) {
		taken = append(taken, answer == "0")
	}
	if len(taken) != len(rulesets) {
		t.Fatalf("%d answers for %d rulesets", len(taken), len(rulesets))
	}
	return taken
}

// compare asks for no fault in what nft takes, and for one in most of the rest.
func compare(t *testing.T, rulesets []string, taken []bool) {
	refused, caught := 0, 0
	for i, ruleset := range rulesets {
		faults := faultsOf(ruleset)
		switch {
		case taken[i] && slices.ContainsFunc(faults, func(f fault.Fault) bool { return f.Severity() == fault.Error }):
			t.Errorf("nft takes this, but: %s\n%s", faults[0].Message, ruleset)
		case !taken[i]:
			refused++
			caught += min(len(faults), 1)
		}
	}
	t.Logf("nft refuses %d of %d, and %d of them are caught", refused, len(rulesets), caught)
	if caught*100 < refused*75 {
		t.Error("that is too few")
	}
}

func TestAgainstNft(t *testing.T) {
	good := sound(t)
	rulesets, random := slices.Clone(good), rand.New(rand.NewPCG(*seed, 0))
	for range *count {
		rulesets = append(rulesets, mistyped(random, good))
	}
	taken := ask(t, rulesets)
	if i := slices.Index(taken[:len(good)], false); i >= 0 {
		t.Errorf("nft refuses what was meant as sound:\n%s", good[i])
	}
	compare(t, rulesets, taken)
	if *update {
		kept := "# What nft 1.1.3 said. Written by TestAgainstNft with -update.\ntaken\truleset\n"
		for i := len(good); i < min(len(rulesets), len(good)+200); i++ {
			kept += fmt.Sprintf("%t\t%q\n", taken[i], rulesets[i])
		}
		if err := os.WriteFile("testdata/answers.tsv", []byte(kept), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestKeptAnswers(t *testing.T) {
	rulesets := sound(t)
	taken := slices.Repeat([]bool{true}, len(rulesets))
	for row := range table.Rows(string(table.Must(os.ReadFile("testdata/answers.tsv")))) {
		rulesets = append(rulesets, table.Must(strconv.Unquote(row.Get("ruleset"))))
		taken = append(taken, row.Get("taken") == "true")
	}
	compare(t, rulesets, taken)
}

func TestKeywordsAreNoNames(t *testing.T) {
	lists := table.Lists{Table: string(table.Must(os.ReadFile("lists.tsv")))}
	var rulesets []string
	for keyword := range lists.Get("keywords").All() {
		rulesets = append(rulesets, "table t {\nchain "+keyword+" {\n}\n}\n")
	}
	compare(t, rulesets, ask(t, rulesets))
}

func FuzzFaults(f *testing.F) {
	for _, ruleset := range sound(f) {
		f.Add(ruleset)
	}
	f.Fuzz(func(t *testing.T, ruleset string) {
		for _, found := range faultsOf(ruleset) {
			if found.At.IsZero() || found.Message == "" {
				t.Errorf("a fault lacks its place or its words: %+v", found)
			}
		}
	})
}
