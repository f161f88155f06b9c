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
	f.Refusal, f.Fatal = "it cannot be executed", true
	return f
}

// otherData is the format of a JSON, YAML or TOML file whose program is not known.
func otherData(path string, parse func(*check.Reading) *source.Node, skipsBOM bool) check.Format {
	return check.Format{
		Refusal: "whatever reads it will fail to parse it", SkipsBOM: skipsBOM,
		// What lies in these folders is there to be read by a service.
		Fatal: check.HasAnyPrefix(path, "/etc/kubernetes/ /etc/containers/ /etc/containerd/ /etc/crio/ /etc/docker/ /etc/rancher/ /etc/cdi/"),
		Read: func(r *check.Reading) {
			// The kubelet's own model reads its configuration.
			if !template.Holds(r.Text.Data) && !strings.Contains(r.Text.Data, "KubeletConfiguration") {
				parse(r)
			}
		},
	}
}
