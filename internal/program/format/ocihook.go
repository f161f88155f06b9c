package format

import (
	"regexp"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

var hookKeys = lazyShape("oci-hook")

func ociHook() format {
	return format{program: containerTools, refusal: "the hook is not loaded, and Podman cannot start containers", fatal: true, read: readOCIHook}
}

const hookStages names = "createContainer createRuntime precreate prestart poststart poststop startContainer"

func readOCIHook(r *reading) {
	root := readJSON(r)
	if root.Get("hook").Is(source.String) && root.Get("version").Str() != "1.0.0" {
		// This is the layout of version 0.1.0.
		return
	}
	decoder{shape: hookKeys, anyCase: true}.check(r, root)
	for _, stage := range root.Get("stages").List() {
		if !hookStages.has(stage.Value) {
			r.refuses(BadValue, stage.Span(), quote(stage.Value)+" is an unknown stage", hookStages.suggest(stage.Value))
		}
	}
	if program := root.Get("hook", "path"); program.Str() != "" && !strings.HasPrefix(program.Value, "/") {
		r.refuses(BadValue, program.Span(), "hook.path is the relative path "+quote(program.Value), "write an absolute path")
	}
	for _, pattern := range root.Get("when", "commands").List() {
		checkPattern(r, pattern)
	}
	for _, f := range root.Get("when", "annotations").Entries() {
		checkPattern(r, f.Key)
		checkPattern(r, f.Value)
	}
}

func checkPattern(r *reading, pattern *source.Node) {
	if _, err := regexp.Compile(pattern.Str()); err != nil {
		r.refuses(BadValue, pattern.Span(), quote(pattern.Value)+" is not a regular expression", `write ".*" to match anything`)
	}
}
