package main

import (
	"fmt"
	"go/ast"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// keyTable lists the sections and their keys, in the form of a key table.
func keyTable(versions []version) string {
	// Each holds the indexes of the versions that have the name.
	sections, keys := map[string][]int{}, map[string]map[string][]int{}
	for i, v := range versions {
		for _, converter := range v.converters {
			for section, names := range supportedKeys(converter) {
				sections[section] = slices.Compact(append(sections[section], i))
				if keys[section] == nil {
					keys[section] = map[string][]int{}
				}
				for _, name := range names {
					keys[section][name] = slices.Compact(append(keys[section][name], i))
				}
			}
		}
	}
	var table strings.Builder
	table.WriteString("# A key without versions came with its section.\nsection\ttype\tkeys\tpodman\n")
	for _, section := range slices.Sorted(maps.Keys(sections)) {
		fmt.Fprintf(&table, "-\tmap\t%s\t%s\n", section, ranges(sections[section], versions))
		var cells []string
		for _, name := range slices.Sorted(maps.Keys(keys[section])) {
			if in := keys[section][name]; !slices.Equal(in, sections[section]) {
				name += "@" + ranges(in, versions)
			}
			cells = append(cells, name)
		}
		fmt.Fprintf(&table, "%s\tstring\t%s\t-\n", section, strings.Join(cells, " "))
	}
	return table.String()
}

// ranges writes sorted indexes as "4.4..4.6,5.0..".
func ranges(indexes []int, versions []version) string {
	var runs []string
	for start, i := 0, 0; i < len(indexes); i++ {
		if i+1 < len(indexes) && indexes[i+1] == indexes[i]+1 {
			continue
		}
		run := versions[indexes[start]].name + ".."
		if indexes[i] < len(versions)-1 {
			run += versions[indexes[i]].name
		}
		runs = append(runs, run)
		start = i + 1
	}
	return strings.Join(runs, ",")
}

// keyList matches what a list of keys is declared under: supportedPodKeys, or in later versions PodGroup.
var keyList = regexp.MustCompile(`^supported(\w+)Keys$|^(\w+)Group$`)

// supportedKeys returns the keys of each section.
func supportedKeys(converter *ast.File) map[string][]string {
	values := constants(converter)
	keys := map[string][]string{}
	collect := func(name, list ast.Expr) {
		match := keyList.FindStringSubmatch(identifier(name))
		if match == nil {
			return
		}
		for key, value := range pairs(list) {
			if identifier(value) == "true" {
				keys[match[1]+match[2]] = append(keys[match[1]+match[2]], values[key])
			}
		}
	}
	for n := range ast.Preorder(converter) {
		switch n := n.(type) {
		case *ast.ValueSpec:
			if len(n.Values) == 1 {
				collect(n.Names[0], n.Values[0])
			}
		case *ast.KeyValueExpr:
			collect(n.Key, n.Value)
		}
	}
	return keys
}

// optionForms says how the keys in a converter's map of that name become options.
var optionForms = map[string]string{
	"stringKeys": "last", "stringsKeys": "last",
	"allStringKeys": "each", "allStringsKeys": "each",
	"boolKeys":   "bool",
	"keyValKeys": "pairs",
}

// optionTable lists the keys that become one option of podman, with no logic of their own.
func optionTable(v version) string {
	var table strings.Builder
	table.WriteString("section\tform\toptions\n")
	values := constants(v.converters[0])
	section := ""
	for n := range ast.Preorder(v.converters[0]) {
		switch n := n.(type) {
		case *ast.FuncDecl:
			section = strings.TrimPrefix(n.Name.Name, "Convert")
		case *ast.AssignStmt:
			form := optionForms[identifier(n.Lhs[0])]
			if form == "" {
				continue
			}
			var cells []string
			for key, option := range pairs(n.Rhs[0]) {
				cells = append(cells, values[key]+"="+literal(option))
			}
			slices.Sort(cells)
			fmt.Fprintf(&table, "%s\t%s\t%s\n", section, form, strings.Join(cells, " "))
		}
	}
	return table.String()
}

// constants returns the string that each name is declared as.
func constants(file *ast.File) map[string]string {
	values := map[string]string{}
	for n := range ast.Preorder(file) {
		if spec, isSpec := n.(*ast.ValueSpec); isSpec && len(spec.Values) == 1 {
			values[spec.Names[0].Name] = literal(spec.Values[0])
		}
	}
	return values
}

// pairs returns the entries of a literal, at any depth, by the identifiers that are their keys.
func pairs(list ast.Expr) map[string]ast.Expr {
	found := map[string]ast.Expr{}
	for n := range ast.Preorder(list) {
		if pair, isPair := n.(*ast.KeyValueExpr); isPair {
			found[identifier(pair.Key)] = pair.Value
		}
	}
	return found
}

func identifier(e ast.Expr) string {
	if name, isName := e.(*ast.Ident); isName {
		return name.Name
	}
	return ""
}

func literal(e ast.Expr) string {
	if basic, isBasic := e.(*ast.BasicLit); isBasic {
		// Any other literal gives "".
		text, _ := strconv.Unquote(basic.Value)
		return text
	}
	return ""
}
