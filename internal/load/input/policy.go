package input

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/kustomize"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// openRaw reads object-templates-raw, with each action of the template taken as unknown.
func (w *opening) openRaw(value *source.Node, file *File) {
	if !value.Is(source.String) {
		return
	}
	text := template.Blank(value.Text())
	documents, err := source.ParseYAML(text)
	switch {
	case err != nil && !template.HasAction(value.Text().All()):
		w.failToParse(text, err, yamlSyntax)
	case err != nil || len(documents) == 0 || !documents[0].Is(source.List):
		w.cannotOpen(value.Span(), "its object-templates-raw is not a list until it is rendered")
	default:
		template.MarkBlanked(documents[0])
		for _, item := range documents[0].Items {
			w.openTemplate(item, file)
		}
	}
}

// overlayOf returns what an entry of a PolicyGenTemplate lays over its source file.
func overlayOf(entry *source.Node) *source.Node {
	overlay := *entry
	overlay.Fields = slices.DeleteFunc(slices.Clone(entry.Fields), func(f source.Field) bool {
		return !slices.Contains([]string{"metadata", "spec", "data"}, f.Key.Value) || !f.Value.IsSet()
	})
	return &overlay
}

// openGenerated reads a file that a PolicyGenerator or a PolicyGenTemplate names, with its patches on top.
func (w *opening) openGenerated(entry, name *source.Node, patches []*source.Node) {
	// A generator is a plugin's config, and does nothing inside another object.
	if name.Str() == "" || w.passesOver(entry) || w.wrapper.Wrapper != nil {
		return
	}
	w.entry = entry
	files, isOutside := w.locate(name.Value)
	if isOutside {
		w.outer.noteGap(GapOutside, name.Span(), name.Value+" "+boundary.Beyond)
	} else if len(files) == 0 {
		w.absent, w.absentEntries = append(w.absent, name), append(w.absentEntries, entry)
	}
	if len(files) == 0 {
		for _, patch := range patches {
			if root := withLikelyKind(patch); root != nil {
				w.add(root, w.wrapper.File, true)
			}
		}
	}
	for _, each := range files {
		documents, file := w.loader.open(w.outer, each)
		documents = slices.DeleteFunc(slices.Clone(documents), func(n *source.Node) bool { return !n.Is(source.Map) })
		if c := w.cluster(); c != w.outer && file.Text != nil {
			c.Files = append(c.Files, file)
			if file.Butane {
				w.enter(c, w.sources.byFile[path.Clean(file.Text.File)])
			}
		}
		only := len(files) == 1 && len(documents) == 1
		for _, root := range documents {
			if w.wrapper.Kind == "PolicyGenTemplate" {
				root = withoutBlankSettings(root, entry.Get("spec"))
			}
			if raw := root.Get("object-templates-raw"); raw != nil {
				w.openRaw(raw, file)
			} else if result := patched(root, patches, only); result != nil {
				template.MarkActions(result)
				w.add(result, file, true)
			}
		}
	}
}

// withoutBlankSettings returns a source CR less the blanks in its spec that an entry leaves unfilled.
func withoutBlankSettings(root, overlay *source.Node) *source.Node {
	out := *root
	out.Fields = slices.Clone(root.Fields)
	for i, f := range out.Fields {
		if f.Key.Value == "spec" {
			out.Fields[i].Value = withoutBlanks(f.Value, overlay)
		}
	}
	return &out
}

// withoutBlanks drops the empty strings of a map, and of each map in it that the overlay has too, as a PolicyGenTemplate does.
func withoutBlanks(base, overlay *source.Node) *source.Node {
	if !base.Is(source.Map) {
		return base
	}
	out := *base
	out.Fields = nil
	for _, f := range base.Fields {
		if inner := overlay.Get(f.Key.Value); inner.IsSet() {
			f.Value = withoutBlanks(f.Value, inner)
		} else if f.Value.Is(source.String) && f.Value.Value == "" {
			continue
		}
		out.Fields = append(out.Fields, f)
	}
	return &out
}

// patched applies the patches that name an object. If it is the only object, all apply, and may rename it.
func patched(root *source.Node, patches []*source.Node, only bool) *source.Node {
	for _, patch := range patches {
		sameKind := patch.Get("kind").Str() == root.Get("kind").Str()
		sameName := patch.Get("metadata", "name").Str() == root.Get("metadata", "name").Str()
		if patch.Is(source.Map) && (only || sameKind && sameName) {
			root = kustomize.Merge(root, patch)
		}
	}
	return root
}

// locate returns the files at a path of a generator. The ZTP tools put
// source-crs beside it before a build, and repositories keep that higher up.
func (w *opening) locate(written string) (files []string, isOutside bool) {
	folders := []string{"."}
	if w.wrapper.Kind == "PolicyGenTemplate" {
		written = path.Join("source-crs", written)
	}
	if strings.HasPrefix(written, "source-crs/") {
		folders = append(folders, "..", "../..")
	}
	for _, folder := range folders {
		name := path.Join(path.Dir(w.wrapper.File.Text.File), folder, written)
		info, err := fs.Stat(w.FS, name)
		if folder == "." && errors.Is(err, boundary.ErrOutside) {
			return nil, true
		}
		if err == nil && !info.IsDir() {
			return []string{name}, false
		}
		// A kustomization is a cluster by itself.
		if err != nil || kustomize.FileIn(w.FS, name) != "" {
			continue
		}
		entries, _ := fs.ReadDir(w.FS, name)
		for _, entry := range entries {
			if extension := path.Ext(entry.Name()); !entry.IsDir() && (extension == ".yaml" || extension == ".yml") {
				files = append(files, path.Join(name, entry.Name()))
			}
		}
		return files, false
	}
	return nil, false
}

// withLikelyKind returns a patch of a file that is not here as an object, if its fields tell its kind.
func withLikelyKind(patch *source.Node) *source.Node {
	spec := patch.Get("spec")
	embedded := spec.Get("config")
	apiVersion := MCOGroup + "/v1"
	var kind string
	switch {
	case patch.Get("kind") != nil && patch.Get("apiVersion") != nil:
		return patch
	case cmp.Or(embedded.Get("ignition"), embedded.Get("systemd", "units"), embedded.Get("storage", "files")) != nil,
		spec.Get("kernelArguments") != nil:
		kind = "MachineConfig"
	case spec.Get("kubeletConfig") != nil:
		kind = "KubeletConfig"
	case spec.Get("containerRuntimeConfig") != nil:
		kind = "ContainerRuntimeConfig"
	case cmp.Or(spec.Get("cpu", "isolated"), spec.Get("cpu", "reserved")) != nil:
		apiVersion, kind = performanceGroup+"/v2", "PerformanceProfile"
	default:
		return nil
	}
	at := patch.Nearest("spec")
	return patch.With("apiVersion", source.New(source.String, apiVersion, at)).With("kind", source.New(source.String, kind, at))
}

func (w *opening) noteAbsent() {
	if len(w.absent) == 0 {
		return
	}
	files := w.absent[0].Value
	if len(w.absent) > 1 {
		files += fmt.Sprintf(" and %d more", len(w.absent)-1)
	}
	w.cannotOpen(w.absent[0].Span(), "no manifest is at "+files+", so only the patches were checked")
	w.outer.Gaps[len(w.outer.Gaps)-1].about = w.absentEntries
}

func lineOf(at source.Span) string {
	at = at.InFile()
	return strconv.Itoa(at.Text.LineOf(at.Start))
}
