package main

import (
	"slices"
	"strings"
)

const componentsHeader = `# The versions of each component that a release has shipped. ".." is any version: the lists do not have the
# package, so it is the user's own or not known. A release with no list lies beyond the nearest that has one.
# Flatcar's podman is that of its extension.
`

// columns are the components, each with the names that its package has.
var columns = []struct {
	component string
	packages  []string
}{
	{"ignition", []string{"ignition"}},
	{"podman", []string{"podman"}},
	{"networkmanager", []string{"NetworkManager"}},
	{"containerd", []string{"containerd"}},
	{"openssh", []string{"openssh-server"}},
	{"docker", []string{"moby-engine", "docker"}},
	{"systemd", []string{"systemd"}},
}

func componentsTable(rhcos, fcos, flatcar system) string {
	var out strings.Builder
	out.WriteString("os\treleases")
	for _, column := range columns {
		out.WriteString("\t" + column.component)
	}
	out.WriteString("\n")

	for _, s := range []system{rhcos, fcos, flatcar} {
		numbers := s.numbers()
		oldest, newest := numbers[0], numbers[len(numbers)-1]
		if s.name == rhcos.name {
			out.WriteString(row(s.name, ".."+s.spell(oldest-1), s.releases[oldest], upTo))
		}
		for _, number := range numbers {
			out.WriteString(row(s.name, s.spell(number), s.releases[number], each))
		}
		if s.name == rhcos.name {
			out.WriteString(row(s.name, s.spell(newest+1)+"..", s.releases[newest], from))
		}
	}
	return out.String()
}

func row(os, releases string, r *release, cell func([]version) string) string {
	cells := []string{os, releases}
	for _, column := range columns {
		text := ".."
		for _, pkg := range column.packages {
			if versions := r.versions[pkg]; len(versions) > 0 {
				text = cell(versions)
			}
		}
		cells = append(cells, text)
	}
	return strings.Join(cells, "\t") + "\n"
}

func upTo(versions []version) string { return ".." + slices.Max(versions).String() }
func from(versions []version) string { return slices.Min(versions).String() + ".." }

func each(versions []version) string {
	words := make([]string, len(versions))
	for i, v := range versions {
		words[i] = v.String()
	}
	return strings.Join(words, ",")
}
