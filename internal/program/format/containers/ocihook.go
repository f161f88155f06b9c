package containers

import (
	"regexp"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var hookKeys = check.LazyKeys(tables, "oci-hook")

func ociHook() check.Format {
	return check.Format{
		Program: containerTools,
		Refusal: "the hook is not loaded, and Podman cannot start containers",
		Outcome: fault.Fails,
		Read:    readOCIHook,
	}
}

func readOCIHook(r *check.Reading) {
	root := check.ReadJSON(r)
	if root.Get("hook").Is(source.String) && root.Get("version").Str() != "1.0.0" {
		// This is the layout of version 0.1.0.
		return
	}
	check.Decoder{Keys: hookKeys, AnyCase: true}.Check(r, root)
	stages := lists.Get("hook.stages")
	for _, stage := range root.Get("stages").List() {
		if !stages.Has(stage.Value) {
			r.Refuses(check.BadValue, stage.Span(), say.Quote(stage.Value)+" is an unknown stage",
				check.Suggest(stages, stage.Value))
		}
	}
	program := root.Get("hook", "path")
	if program.Str() != "" && !strings.HasPrefix(program.Value, "/") {
		r.Refuses(check.BadValue, program.Span(), "hook.path is the relative path "+say.Quote(program.Value),
			"write an absolute path")
	}
	for _, pattern := range root.Get("when", "commands").List() {
		checkPattern(r, pattern)
	}
	for _, annotation := range root.Get("when", "annotations").Entries() {
		checkPattern(r, annotation.Key)
		checkPattern(r, annotation.Value)
	}
}

func checkPattern(r *check.Reading, pattern *source.Node) {
	if _, err := regexp.Compile(pattern.Str()); err != nil {
		r.Refuses(check.BadValue, pattern.Span(), say.Quote(pattern.Value)+" is not a regular expression",
			`write ".*" to match anything`)
	}
}
