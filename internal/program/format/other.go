package format

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// otherText is the format of a text file whose program is not known.
func otherText() check.Format {
	return check.Format{Refusal: "no program will understand it", SkipsBOM: true, Read: func(*check.Reading) {}}
}

// otherProgram is the format of an executable that is no shell script.
func otherProgram() check.Format {
	f := otherText()
	f.Refusal = "it cannot be executed"
	f.Fatal = true
	return f
}

// otherData is the format of a JSON, YAML or TOML file whose program is not known.
func otherData(path string, parse func(*check.Reading) *source.Node, skipsBOM bool) check.Format {
	return check.Format{
		Refusal:  "whatever reads it will fail to parse it",
		SkipsBOM: skipsBOM,
		Fatal:    check.HasAnyPrefix(path, lists.Get("service-folders")),
		Read: func(r *check.Reading) {
			// The kubelet's own model reads its configuration.
			if !template.Holds(r.Text.Data) && !strings.Contains(r.Text.Data, "KubeletConfiguration") {
				parse(r)
			}
		},
	}
}
