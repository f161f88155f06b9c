package butane

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/coreos/go-semver/semver"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

//go:embed versions.tsv
var versionsTSV string

// dialect is one version of one variant.
type dialect struct {
	variant, version string
	os               target.OS
	spec             target.Spec
	has, refuses     []string
}

func (d dialect) String() string { return d.variant + " " + d.version }

var dialects = sync.OnceValue(func() []dialect {
	var rows []dialect
	for row := range table.Rows(versionsTSV) {
		rows = append(rows, dialect{
			variant: row.Get("variant"),
			version: row.Get("version"),
			os:      target.OS(row.Get("os")),
			spec:    table.Must(target.ParseSpec(row.Get("spec"))),
			has:     row.List("has"),
			refuses: row.List("refuses"),
		})
	}
	return rows
})

func versionsOf(variant string) []dialect {
	return slices.DeleteFunc(slices.Clone(dialects()), func(d dialect) bool { return d.variant != variant })
}

// Is reports whether a document is meant as a Butane source. Other tools' files
// have a variant and a version too, so those alone are not enough.
func Is(document *source.Node) bool {
	variant := document.Get("variant")
	if !variant.Is(source.String) || document.Get("kind") != nil {
		return false
	}
	hasSections := cmp.Or(document.Get("storage", "files"), document.Get("systemd", "units"), document.Get("passwd", "users")) != nil
	if len(versionsOf(variant.Value)) == 0 {
		return hasSections
	}
	return hasSections || document.Get("version") != nil
}

// chooseDialect finds the dialect to read the source by, which for a bad version is the newest.
func (t *translator) chooseDialect(root *source.Node) (found bool) {
	variant, version := root.Get("variant"), root.Get("version")
	rows := versionsOf(variant.Str())
	if len(rows) == 0 {
		if !template.Holds(variant.Str()) {
			t.refuse(root.Nearest("variant"), variant.Str(), "is not a variant that Butane has", "write fcos, flatcar or openshift")
		}
		return false
	}
	written := scalarText(version)
	if i := slices.IndexFunc(rows, func(d dialect) bool { return d.version == written }); i >= 0 {
		t.dialect = rows[i]
		return true
	}
	// Each variant ends with its newest stable version, and then its experimental one.
	stable, experimental := rows[len(rows)-2], rows[len(rows)-1]
	parsed, err := semver.NewVersion(written)
	t.dialect = stable
	t.guessed = true
	hint := fmt.Sprintf("write a version from %s to %s", rows[0].version, stable.version)
	switch {
	case template.Holds(written):
	case written+"-experimental" == experimental.version && t.variant != "openshift":
		t.dialect = experimental
		f := refusal(version.Span(), written, "is not yet a version of Butane's "+variant.Value+" variant",
			hint+", or "+experimental.version)
		// A later Butane may have made it stable.
		f.Doubt = fault.Unsure
		t.add(f)
	case err == nil && stable.mayBeFollowedBy(parsed):
		t.has = experimental.has
		t.skip(version.Span(), "version "+written+" is newer than bootvet's tables, and is read as "+stable.version)
	case version == nil:
		t.refuse(root.Nearest("variant"), variant.Value, "has no version beside it", hint)
	default:
		meant, _, _ := strings.Cut(strings.TrimPrefix(written, "v"), "-")
		parts := append(strings.Split(meant, "."), "0")
		meant = parts[0] + "." + parts[1] + ".0"
		if i := slices.IndexFunc(rows, func(d dialect) bool { return d.version == meant }); i >= 0 {
			t.dialect = rows[i]
			hint = "write " + meant
		}
		t.refuse(version.Span(), written, "is not a version of Butane's "+variant.Value+" variant", hint)
	}
	return true
}

// mayBeFollowedBy reports whether a later Butane may have a version. None has a patch number, and only OpenShift has had another major one.
func (d dialect) mayBeFollowedBy(later *semver.Version) bool {
	own := semver.New(d.version)
	return own.LessThan(*later) && later.Patch == 0 && (later.Major == own.Major || d.variant == "openshift")
}
