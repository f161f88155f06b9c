package stock

import (
	_ "embed"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

var (
	//go:embed extensions.tsv
	extensionsTSV string
	//go:embed extension_files.tsv
	extensionFilesTSV string
)

// EnabledExtensions is the file that names the extensions which Flatcar downloads at its first boot.
const EnabledExtensions = "/etc/flatcar/enabled-sysext.conf"

// Extension is a part of Flatcar that is not in its /usr.
type Extension struct {
	Name string
	// Default is set if it is on until a link to /dev/null turns it off. Any other is off until it is enabled.
	Default bool
}

var (
	extensionOf = sync.OnceValue(func() map[string]Extension {
		byFile := map[string]Extension{}
		for row := range table.Rows(extensionFilesTSV) {
			for _, name := range row.List("names") {
				byFile[name] = Extension{row.Get("extension"), row.Get("default") == "y"}
			}
		}
		return byFile
	})
	// offered has the releases that offer each opt-in extension.
	offered = sync.OnceValue(func() map[string]string {
		cells := map[string]string{}
		for row := range table.Rows(extensionsTSV) {
			cells[row.Get("name")] = row.Get("flatcar")
		}
		return cells
	})
)

// ExtensionOf returns the extension that brings a program or a unit to the OS.
func (im Image) ExtensionOf(name string) (extension Extension, found bool) {
	if im.OS == target.Flatcar {
		extension, found = extensionOf()[asTemplate(name)]
	}
	return extension, found
}

// Extensions yields, in byte order, the names that some release of Flatcar takes in EnabledExtensions.
func Extensions() iter.Seq[string] { return slices.Values(slices.Sorted(maps.Keys(offered()))) }

// FirstOffering returns the first stable release of Flatcar with an opt-in extension, or zero.
func FirstOffering(extension string) target.OSRelease {
	run, _, _ := strings.Cut(offered()[extension], " ")
	if run == "" {
		return 0
	}
	_, releases := Image{OS: target.Flatcar}.readRun(run)
	return target.OSRelease(releases.First)
}
