package validate

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/bootvet/bootvet/internal/load/settings"
)

// Ignore leaves a rule's findings out of the report, as an entry of ignore in a config file does.
type Ignore struct {
	// Rule is the rule's id.
	Rule string
	// Paths, if given, limit it to the files whose name in a Finding matches one of
	// these globs, or lies in a folder that does. ** stands for any number of folders.
	Paths []string
	// Within, if given, limits it to the findings in one step of Finding.Within, without
	// its line number, such as "MachineConfig 99-worker-motd" or "kubelet.service".
	Within string
}

// givenIgnores are those of Options.Ignore.
type givenIgnores []settings.Ignore

func parseIgnores(given []Ignore) (givenIgnores, error) {
	var ignores givenIgnores
	for _, each := range given {
		if !slices.Contains(ruleIDs(), each.Rule) {
			return nil, fmt.Errorf("cannot ignore %q: there is no such rule", each.Rule)
		}
		ignore, err := settings.NewIgnore(each.Rule, each.Paths, each.Within)
		if err != nil {
			return nil, fmt.Errorf("cannot ignore %s: %w", each.Rule, err)
		}
		ignores = append(ignores, ignore)
	}
	return ignores, nil
}

func (ignores givenIgnores) match(f *pending) bool {
	return slices.ContainsFunc(ignores, func(ignore settings.Ignore) bool {
		return ignore.Matches(f.Rule, path.Clean(filepath.ToSlash(f.File)), f.trail)
	})
}
