package input

import (
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

const (
	// mostReads and deepestRead bound what is compared in one template.
	mostReads, deepestRead = 5000, 8
	// shortestName keeps out the names of which any is a slip away from another.
	shortestName = 5
)

// spellingCheck compares the names of one template.
type spellingCheck struct {
	*loader
	render.Variables
	file string
	// below counts, for each path, the reads of each name that follows it. The variables follow "".
	below map[string]map[string]int
	// own has every name in the template.
	own *spelling.Index
}

// noteMisspelt adds a fault for each name of a template that is likely a slip.
func (l *loader) noteMisspelt(c *Cluster, file string, variables render.Variables) {
	if l.NodesOnly || len(variables.Reads) > mostReads {
		return
	}
	k := spellingCheck{loader: l, Variables: variables, file: file, below: map[string]map[string]int{}}
	names := slices.Collect(maps.Keys(k.Bound))
	for _, read := range k.Reads {
		for i, name := range read.Names[:min(len(read.Names), deepestRead)] {
			owner := read.Path(0, i)
			if k.below[owner] == nil {
				k.below[owner] = map[string]int{}
			}
			k.below[owner][name.String()]++
			names = append(names, name.String())
		}
	}
	slices.Sort(names)
	k.own = spelling.NewIndex(slices.Values(slices.Compact(names)))
	asked := map[string]bool{}
	for _, read := range k.Reads {
		for i, name := range read.Names[:min(len(read.Names), deepestRead)] {
			if asked[read.Path(0, i+1)] {
				continue
			}
			asked[read.Path(0, i+1)] = true
			if meant := k.meantName(read, i); meant != "" {
				message := "nothing in the repository defines " + say.Quote(name.String())
				c.Misspelt = append(c.Misspelt, misspelt(read, name, meant, message))
			} else if meant := k.meantOwner(read, i); meant != "" {
				usual := say.Quote(meant + "." + name.String())
				message := "only this line reads " + say.Quote(read.Path(0, 2)) + ", where the others read " + usual
				c.Misspelt = append(c.Misspelt, misspelt(read, read.Names[0], meant, message))
			}
		}
	}
}

func misspelt(read render.Read, at source.Span, meant, message string) fault.Fault {
	f := fault.Fault{
		Code: BadTemplate, At: at, Outcome: fault.Fails, Doubt: fault.Unsure,
		Message: message,
		Effect:  "the rendering stops here, or takes it as empty",
		Hint:    say.DidYouMean(meant),
	}
	if read.IsGuarded {
		f.Effect = "it counts as not set, whatever value " + say.Quote(meant) + " has"
	}
	return f
}

// meantName returns what was meant by one name of a read, if nothing defines it.
func (k spellingCheck) meantName(read render.Read, i int) string {
	name, siblings := read.Names[i].String(), k.below[read.Path(0, i)]
	// Ansible makes the facts, and their attributes.
	if len(name) < shortestName || k.Bound[name] || strings.HasPrefix(read.Names[0].String(), "ansible_") {
		return ""
	}
	defined := k.definedNear(k.file)
	if slices.ContainsFunc(defined, func(keys *variableKeys) bool { return keys.has[name] }) {
		return ""
	}
	// A list and its item go by such a pair of names, and so do the old and the new form of a setting.
	isPlural := func(other string) bool { return other == name+"s" || name == other+"s" }
	isMeant := func(other string) bool {
		return isSlip(name, other) && (!isPlural(other) || !read.IsGuarded && siblings[other] == 0 && !k.Bound[other])
	}
	var candidates []string
	for _, keys := range defined {
		if meant, found := keys.index.Nearest(name, isMeant); found {
			candidates = append(candidates, meant)
		}
	}
	isInUse := func(other string) bool {
		if i == 0 && k.Bound[other] {
			return isMeant(other)
		}
		return siblings[other] > 0 && isMeant(other) && (siblings[other] > siblings[name] || k.isWrittenElsewhere(k.file, other))
	}
	if meant, found := k.own.Nearest(name, isInUse); found {
		candidates = append(candidates, meant)
	}
	if len(candidates) == 0 || k.isWrittenElsewhere(k.file, name) {
		return ""
	}
	return candidates[0]
}

// isSlip reports whether two names differ by a letter, and not as those of a series do.
func isSlip(name, other string) bool {
	if name == other || spelling.IsTypo(name, other) {
		return name != other
	}
	// In a short word another letter makes another word.
	const shortestWord = 5
	words, others := slices.Collect(spelling.Words(name)), slices.Collect(spelling.Words(other))
	if len(name) != len(other) || len(words) != len(others) {
		return false
	}
	changed := 0
	for i := range len(name) {
		if name[i] != other[i] {
			changed++
		}
	}
	for i, word := range words {
		if word != others[i] {
			return changed == 1 && len(word) >= shortestWord
		}
	}
	return false
}

// meantOwner returns the variable that was meant where a read has the attributes of another, as host.common.vlan
// has among many of hosts.common.vlan. One attribute may well be common to both, so it takes two.
func (k spellingCheck) meantOwner(read render.Read, i int) string {
	const usual = 3
	if i != 1 || len(read.Names) < 3 || read.IsGuarded {
		return ""
	}
	owner, first, second := read.Names[0].String(), read.Names[1].String(), read.Names[2].String()
	if k.below[owner][first] > 1 {
		return ""
	}
	meant := ""
	for other := range k.below[""] {
		if spelling.IsTypo(owner, other) && k.below[other][first] >= usual && k.below[other+"."+first][second] > 0 {
			meant = max(meant, other)
		}
	}
	return meant
}
