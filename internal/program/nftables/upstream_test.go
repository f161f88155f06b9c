//go:build upstream

package nftables_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/base/table"
)

var upstream = flag.String("upstream", "", "a folder with the source of nftables")

// TestUpstream reads the examples of nftables, the dumps of its shell tests, and the rules of its other tests.
func TestUpstream(t *testing.T) {
	if *upstream == "" {
		t.Fatal("-upstream names no folder")
	}
	var suspects []string
	total := 0
	err := filepath.WalkDir(*upstream, func(file string, _ os.DirEntry, err error) error {
		var rulesets []string
		switch filepath.Ext(file) {
		case ".nft":
			rulesets = append(rulesets, string(table.Must(os.ReadFile(file))))
		case ".t":
			for line := range strings.Lines(string(table.Must(os.ReadFile(file)))) {
				if rule, _, isSound := strings.Cut(line, ";ok"); isSound && !strings.ContainsAny(rule[:1], "-#!?%") {
					rulesets = append(rulesets, "table inet t {\nchain c {\n"+rule+"\n}\n}\n")
				}
			}
		}
		total += len(rulesets)
		suspects = append(suspects, slices.DeleteFunc(rulesets, func(ruleset string) bool { return len(faultsOf(ruleset)) == 0 })...)
		return err
	})
	if err != nil || total == 0 {
		t.Fatal("nothing was read: ", err)
	}
	for _, ruleset := range suspects {
		t.Log(faultsOf(ruleset)[0].Message)
	}
	t.Logf("%d rulesets, of which %d have a fault", total, len(suspects))
	compare(t, suspects, ask(t, suspects))
}
