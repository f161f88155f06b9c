package tuning

import (
	"maps"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// ArgumentsConfig returns the MachineConfig in which the operator gives a pool the kernel arguments of its TuneD profile.
func ArgumentsConfig(pool string, from *input.Object, labels label.Set, arguments []*source.Node) *input.Object {
	return newObject("MachineConfig", argumentsName(pool), from, labels, mapOf("kernelArguments", listOf(arguments)))
}

func argumentsName(pool string) string { return "50-nto-" + pool }

// newObject returns an object of the Machine Config Operator's that lies in no file. Its name stands for its source's.
func newObject(kind, name string, from *input.Object, labels label.Set, spec *source.Node) *input.Object {
	metadata := mapOf("name", source.New(source.String, name, from.At()))
	if len(labels) > 0 {
		metadata = metadata.With("labels", labelMap(labels))
	}
	root := mapOf("apiVersion", plain(input.MCOGroup+"/v1")).With("kind", plain(kind)).With("metadata", metadata).With("spec", spec)
	return from.Make(root)
}

func labelMap(labels label.Set) (n *source.Node) {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		n = n.With(key, plain(labels[key]))
	}
	return n
}

// plain returns a string that has no place in the input.
func plain(value string) *source.Node { return source.New(source.String, value, source.Span{}) }

func mapOf(key string, value *source.Node) *source.Node { return (*source.Node)(nil).With(key, value) }

func listOf(items []*source.Node) *source.Node {
	n := source.New(source.List, "", source.Span{})
	n.Items = items
	return n
}
