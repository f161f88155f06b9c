package input

import (
	"slices"
	"testing"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

func TestTheInstallerChangesAtItsReleases(t *testing.T) {
	for behaviour, releases := range map[Behaviour]struct{ with, without string }{
		betaCRDs:      {"4.8", "4.9"},
		oneFolder:     {"4.3", "4.2"},
		FiltersByName: {"4.6", "4.5"},
	} {
		with := table.Must(target.ParseRelease(releases.with))
		without := table.Must(target.ParseRelease(releases.without))
		if !behaviour.In(with) || behaviour.In(without) {
			t.Errorf("%s must hold in %s, and not in %s", behaviour, with, without)
		}
	}
}

func TestEachWrapperHoldsAKnownPayload(t *testing.T) {
	known := []payload{
		wholeObject, nestedWrapper, objectTemplate, rawTemplates, manifestText, ignitionText, hivePatch, generatorManifest, sourceFile,
	}
	for kind, rows := range wrappings() {
		for _, row := range rows {
			if !slices.Contains(known, row.payload) {
				t.Errorf("%v holds %q", kind, row.payload)
			}
		}
	}
}
