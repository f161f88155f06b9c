package format

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/kubelet"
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
	f.Outcome = fault.Fails
	return f
}

// otherData is the format of a JSON, YAML or TOML file whose program is not known.
func otherData(path string, parse func(*check.Reading) *source.Node, skipsBOM bool) check.Format {
	outcome := fault.Unintended
	if check.HasAnyPrefix(path, lists.Get("service-folders")) {
		outcome = fault.Fails
	}
	return check.Format{
		Refusal:  "whatever reads it will fail to parse it",
		SkipsBOM: skipsBOM,
		Outcome:  outcome,
		Read: func(r *check.Reading) {
			// The kubelet's own model reads its configuration.
			if !template.Holds(r.Text.Data) && !kubelet.HoldsConfiguration(r.Text) {
				parse(r)
			}
		},
	}
}
