package main

import (
	"maps"
	"slices"
	"strings"
)

const (
	packagesHeader = `# The packages of each release, sorted by name. y: in every image. ?: in some, or on some architectures. b: Flatcar
# builds it, perhaps only for its SDK or an extension. The row of * has the releases that there are lists for.
`
	contentsHeader = `# The programs and system units in Fedora's packages, sorted by name. packages: empty if it is the name itself.
# kin: the systems that have had a package of the same source, and so may have the file in another one.
`
	patternsHeader   = "# Like contents.tsv, for the packages of the images whose specs name their files by a pattern.\n"
	extensionsHeader = "# Flatcar's opt-in extensions, and the releases that offer them.\n"
)

// listed returns the releases that there are package lists for.
func (s system) listed() []int {
	return slices.DeleteFunc(s.numbers(), func(number int) bool { return s.releases[number].images == 0 })
}

// runs writes a letter for each release as "y@30..35 ?@36". A release whose letter is empty is left out.
func (s system) runs(letter func(*release) string) string {
	var words []string
	numbers := s.listed()
	for first := 0; first < len(numbers); {
		word := letter(s.releases[numbers[first]])
		last := first
		for last+1 < len(numbers) && letter(s.releases[numbers[last+1]]) == word {
			last++
		}
		releases := s.spell(numbers[first])
		if last > first {
			releases += ".." + s.spell(numbers[last])
		}
		if word != "" {
			words = append(words, word+"@"+releases)
		}
		first = last + 1
	}
	return strings.Join(words, " ")
}

func (r *release) letter(pkg string) string {
	switch {
	case r.having[pkg] == r.images || pkg == "*":
		return "y"
	case r.having[pkg] > 0:
		return "?"
	case r.buildable[pkg]:
		return "b"
	}
	return ""
}

// packages returns all that any release may have.
func (s system) packages() map[string]bool {
	all := map[string]bool{}
	for _, r := range s.releases {
		maps.Copy(all, r.buildable)
		for name := range r.having {
			all[name] = true
		}
	}
	return all
}

func packagesTable(systems ...system) string {
	all := map[string]bool{"*": true}
	for _, s := range systems {
		maps.Copy(all, s.packages())
	}
	out := "package\trhcos\tfcos\tflatcar\n"
	for _, pkg := range slices.Sorted(maps.Keys(all)) {
		cells := []string{pkg}
		for _, s := range systems {
			cells = append(cells, s.runs(func(r *release) string { return r.letter(pkg) }))
		}
		out += line(cells...)
	}
	return out
}

func extensionsTable(flatcar system) string {
	var names []string
	for _, r := range flatcar.releases {
		names = append(names, r.extensions...)
	}
	slices.Sort(names)
	out := "name\tflatcar\n"
	for _, name := range slices.Compact(names) {
		out += line(name, flatcar.runs(func(r *release) string {
			if slices.Contains(r.extensions, name) {
				return "y"
			}
			return ""
		}))
	}
	return out
}

// holding is what all the specs say of one file.
type holding struct{ packages, kin []string }

func contentsTables(specs []*spec, systems ...system) (contents, patterns string) {
	files := holdings(specs, systems)
	var whole, partial strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		packages, kin := words(files[name].packages), words(files[name].kin)
		switch {
		case !strings.Contains(name, "*") && packages == name:
			whole.WriteString(line(name, "", kin))
		case !strings.Contains(name, "*"):
			whole.WriteString(line(name, packages, kin))
		case kin != "":
			partial.WriteString(line(name, packages, kin))
		}
	}
	const columns = "name\tpackages\tkin\n"
	return columns + whole.String(), columns + partial.String()
}

func holdings(specs []*spec, systems []system) map[string]holding {
	// RHCOS has some packages under a name with a version, such as openvswitch3.5.
	unversioned := func(pkg string) string { return strings.TrimRight(pkg, "0123456789.") }
	having := map[string][]string{}
	for _, s := range systems {
		for pkg := range s.packages() {
			having[unversioned(pkg)] = append(having[unversioned(pkg)], s.name)
		}
	}
	files := map[string]holding{}
	for _, s := range specs {
		kin := slices.Clone(having[unversioned(s.name)])
		for _, pkg := range s.packages {
			kin = append(kin, having[unversioned(pkg)]...)
		}
		for name, packages := range s.holders {
			files[name] = holding{slices.Concat(files[name].packages, packages), slices.Concat(files[name].kin, kin)}
		}
	}
	return files
}

func words(list []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(list))), " ")
}

func line(cells ...string) string { return strings.TrimRight(strings.Join(cells, "\t"), "\t") + "\n" }
