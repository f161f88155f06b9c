package config

import (
	"path"
	"reflect"
	"strings"

	vpath "github.com/coreos/vcontext/path"
	"github.com/coreos/vcontext/report"
)

// fewLinks is how many links Ignition's validation may compare with every other entry.
const fewLinks = 32

// validateStorage gives what the Validate of Storage does, without its comparison of each link with each entry.
// It shows that method one entry at a time, with only the link above it and the folder that it targets.
func validateStorage(storage reflect.Value) report.Report {
	links, folders := storage.FieldByName("Links"), storage.FieldByName("Directories")
	if links.Len() <= fewLinks {
		return runValidate(storage)
	}
	rest := reflect.New(storage.Type()).Elem()
	rest.Set(storage)
	rest.FieldByName("Links").SetZero()
	all := runValidate(rest)
	linkAt, folderAt := indexByPath(links), indexByPath(folders)
	for _, name := range [...]string{"Directories", "Files", "Links"} {
		list := storage.FieldByName(name)
		for i := range list.Len() {
			entry := list.Index(i)
			above, isBelowLink := linkAbove(pathOf(entry), linkAt)
			if !isBelowLink && name != "Links" {
				continue
			}
			small := reflect.New(storage.Type()).Elem()
			push(small, name, entry)
			if isBelowLink {
				push(small, "Links", links.Index(above))
			}
			if folder, found := folderAt[targetOf(entry)]; found && name == "Links" {
				push(small, "Directories", folders.Index(folder))
			}
			for _, found := range runValidate(small).Entries {
				if steps := found.Context.Path; steps[0] == strings.ToLower(name) && steps[1] == 0 {
					steps[1] = i
					all.Entries = append(all.Entries, found)
				}
			}
		}
	}
	return all
}

func runValidate(v reflect.Value) report.Report {
	return v.Addr().Interface().(validator).Validate(vpath.ContextPath{Tag: "json"})
}

func push(storage reflect.Value, list string, entry reflect.Value) {
	field := storage.FieldByName(list)
	field.Set(reflect.Append(field, entry))
}

func pathOf(entry reflect.Value) string { return entry.FieldByName("Path").String() }

func indexByPath(list reflect.Value) map[string]int {
	index := make(map[string]int, list.Len())
	for i := range list.Len() {
		index[pathOf(list.Index(i))] = i
	}
	return index
}

func linkAbove(name string, links map[string]int) (link int, found bool) {
	for end := 0; end < min(len(name), longestPath) && !found; end++ {
		if name[end] == '/' {
			link, found = links[name[:end]]
		}
	}
	return link, found
}

// targetOf returns a link's target as that validation takes it: a relative one starts from the link, and not its folder.
func targetOf(entry reflect.Value) string {
	target := reflect.Indirect(entry.FieldByName("Target"))
	switch {
	case !target.IsValid():
		return ""
	case path.IsAbs(target.String()):
		return path.Clean(target.String())
	}
	return path.Join(pathOf(entry), target.String())
}
