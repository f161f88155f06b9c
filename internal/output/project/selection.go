package project

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/validate"
)

// Selection is the rules whose findings a run reports. The zero Selection has every rule.
type Selection struct {
	// only is nil where no rule was selected.
	only, except map[string]bool
}

// Select returns the rules that are selected, or else all, less those that are ignored. Each
// word is a list with commas, of rules' ids, families, and globs as in unit/*.
func Select(selected, ignored []string) (s Selection, err error) {
	if s.only, err = expand(selected); err != nil {
		return s, err
	}
	s.except, err = expand(ignored)
	return s, err
}

// Has reports whether a run reports the findings of a rule.
func (s Selection) Has(rule string) bool { return (s.only == nil || s.only[rule]) && !s.except[rule] }

func expand(lists []string) (map[string]bool, error) {
	if len(lists) == 0 {
		return nil, nil
	}
	rules, all := map[string]bool{}, RuleIDs()
	for word := range strings.SplitSeq(strings.Join(lists, ","), ",") {
		word = strings.TrimSpace(word)
		pattern := word
		if !strings.Contains(word, "/") {
			pattern += "/*"
		}
		matching := slices.DeleteFunc(slices.Clone(all), func(id string) bool {
			matches, _ := path.Match(pattern, id)
			return !matches
		})
		if len(matching) == 0 {
			return nil, UnknownRule(word, slices.Concat(all, Families()))
		}
		for _, id := range matching {
			rules[id] = true
		}
	}
	return rules, nil
}

// RuleIDs returns the id of every rule, in order.
func RuleIDs() (ids []string) {
	for _, r := range validate.Rules() {
		ids = append(ids, r.ID)
	}
	return ids
}

// Families returns each family as it is selected, such as unit/*.
func Families() []string {
	families := map[string]bool{}
	for _, id := range RuleIDs() {
		families[familyOf(id)] = true
	}
	return slices.Sorted(maps.Keys(families))
}

func familyOf(id string) string {
	family, _, _ := strings.Cut(id, "/")
	return family + "/*"
}

// UnknownRule is the error for a word that is none of the known ones. It names the nearest, also in another family.
func UnknownRule(word string, known []string) error {
	byName := map[string][]string{}
	for _, id := range known {
		_, name, _ := strings.Cut(id, "/")
		byName[name] = append(byName[name], id)
	}
	name := word[strings.LastIndexByte(word, '/')+1:]
	nearID, _ := spelling.Nearest(word, slices.Values(known))
	nearFamily, _ := spelling.Nearest(word+"/*", slices.Values(known))
	delete(byName, "*")
	if byName[name] == nil {
		name, _ = spelling.Nearest(name, maps.Keys(byName))
	}
	if meant := cmp.Or(nearID, nearFamily, strings.Join(byName[name], " or ")); meant != "" {
		return fmt.Errorf("there is no rule %s: did you mean %s?", word, meant)
	}
	return fmt.Errorf("there is no rule %s: bootvet rules lists them", cmp.Or(word, `""`))
}
