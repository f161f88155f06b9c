package format

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// otherText is the format of a text file whose program is not known.
func otherText() format {
	return format{refusal: "no program will understand it", skipsBOM: true, read: func(*reading) {}}
}

// otherProgram is the format of an executable that is no shell script.
func otherProgram() format {
	f := otherText()
	f.refusal, f.fatal = "it cannot be executed", true
	return f
}

// otherData is the format of a JSON, YAML or TOML file whose program is not known.
func otherData(path string, parse func(*reading) *source.Node, skipsBOM bool) format {
	return format{
		refusal: "whatever reads it will fail to parse it", skipsBOM: skipsBOM,
		// What lies in these folders is there to be read by a service.
		fatal: hasAnyPrefix(path, "/etc/kubernetes/ /etc/containers/ /etc/containerd/ /etc/crio/ /etc/docker/ /etc/rancher/ /etc/cdi/"),
		read: func(r *reading) {
			// The kubelet's own model reads its configuration.
			if !source.HasPlaceholder(r.Text.Data) && !strings.Contains(r.Text.Data, "KubeletConfiguration") {
				parse(r)
			}
		},
	}
}

func plainTOML(program string) format {
	return format{program: program, refusal: program + " cannot load it", fatal: true, read: func(r *reading) { readTOML(r) }}
}

// readJSON returns the file's tree, or records why it has none.
func readJSON(r *reading) *source.Node {
	root, err := source.ParseJSON(r.Text)
	r.syntaxError("JSON", err)
	return root
}

// readYAML returns the file's first document, or records why it has none.
func readYAML(r *reading) *source.Node {
	documents, err := source.Parse(r.Text)
	if r.syntaxError("YAML", err); err != nil || len(documents) == 0 {
		return nil
	}
	return documents[0]
}

// readTOML returns the file's tree, or records why it has none.
func readTOML(r *reading) *source.Node {
	root, err := parseTOML(r.Text)
	r.syntaxError("TOML", err)
	return root
}

func (r *reading) syntaxError(language string, err *source.Error) {
	if err != nil && !err.Limit {
		r.refuses(Syntax, err.At, "invalid "+language+" syntax: "+err.Reason, "correct the "+language+" here").spareStandIn(r)
	}
}

// spareStandIn softens a problem if the whole file is a few words, such as REDACTED, in place of a document.
func (p *Problem) spareStandIn(r *reading) {
	p.Fatal = p.Fatal && strings.ContainsAny(strings.TrimSpace(r.Text.Data), "\n{[=:")
}
