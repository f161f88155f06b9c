package input

import (
	"strings"

	"github.com/bootvet/bootvet/internal/load/kustomize"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// This file reads what a wrapper holds as text.

// openManifests reads a value of a ConfigMap, if it holds objects for nodes.
func (w *opening) openManifests(f source.Field) {
	if f.Key == nil || !holdsNodeObjects(f.Value.Str()) {
		return
	}
	text := f.Value.Text()
	text.Label = f.Key.Value
	documents, err := source.Parse(text)
	if err != nil {
		w.failToParse(text, err, yamlSyntax)
	}
	for _, document := range documents {
		if f.Key.Value == "config" || f.Key.Value == "tuning" {
			document = forNodePool(document)
		}
		w.add(document, w.wrapper.File, false)
	}
}

// holdsNodeObjects is a quick test that saves parsing the other values of ConfigMaps.
func holdsNodeObjects(data string) bool {
	isYAMLObject := strings.HasPrefix(data, "kind:") || strings.Contains(data, "\nkind:")
	isJSONObject := strings.HasPrefix(data, "{") && strings.Contains(data, `"kind"`)
	if !isYAMLObject && !isJSONObject {
		return false
	}
	return strings.Contains(data, MCOGroup+"/v") || strings.Contains(data, performanceGroup+"/v")
}

// forNodePool gives an object the pool that HyperShift does, whatever it names itself.
func forNodePool(root *source.Node) *source.Node {
	at := root.Nearest("kind")
	var none *source.Node
	switch root.Get("kind").Str() {
	case "MachineConfig":
		labels := none.With(MCOGroup+"/role", source.New(source.String, "worker", at))
		return kustomize.Merge(root, none.With("metadata", none.With("labels", labels)))
	case "KubeletConfig", "ContainerRuntimeConfig":
		workers := none.With("matchLabels", none.With("pools.operator."+MCOGroup+"/worker", source.New(source.String, "", at)))
		return root.With("spec", root.Get("spec").With("machineConfigPoolSelector", workers))
	}
	return root
}

func (w *opening) failToParse(text *source.Text, err *source.Error, parsedAs syntax) {
	if !err.Limit && template.Explains(text, err) {
		w.cannotOpen(err.At, "it does not parse until it is rendered")
		return
	}
	w.outer.add(badSyntax(err, parsedAs))
	w.cannotOpen(err.At, "it is not valid "+string(parsedAs))
}

func (w *opening) openIgnition(f source.Field) {
	if !f.Value.Is(source.String) || strings.TrimSpace(f.Value.Value) == "" {
		return
	}
	text := f.Value.Text()
	text.Label = f.Key.Value[strings.LastIndexByte(f.Key.Value, '/')+1:]
	root, err := source.ParseJSON(text)
	if err != nil {
		w.failToParse(text, err, jsonSyntax)
		return
	}
	c := w.cluster()
	machine := &Ignition{Name: w.wrapper.Name, Object: w.wrapper, Config: c.Configs.Load(root, w.wrapper.File.depth+1)}
	if earlier := len(c.Ignitions); earlier > 0 && c.Ignitions[earlier-1].Object == w.wrapper {
		machine.Name += ":" + lineOf(f.Key.Span())
	}
	machine.Config.Incomplete = true
	c.Ignitions = append(c.Ignitions, machine)
}

// openHivePatch reads a merge patch as a partial object.
func (w *opening) openHivePatch(entry *source.Node) {
	patch := entry.Get("patch")
	group, _, _ := strings.Cut(entry.Get("apiVersion").Str(), "/")
	if !patch.Is(source.String) || group != MCOGroup && group != performanceGroup {
		return
	}
	documents, err := source.Parse(patch.Text())
	if err != nil || len(documents) != 1 || !documents[0].Is(source.Map) {
		w.cannotOpen(patch.Span(), "its patch of "+entry.Get("kind").Str()+" is no merge patch")
		return
	}
	root := documents[0].With("apiVersion", entry.Get("apiVersion")).With("kind", entry.Get("kind"))
	w.add(root.With("metadata", root.Get("metadata").With("name", entry.Get("name"))), w.wrapper.File, true)
}
