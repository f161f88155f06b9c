// Package config reads an Ignition config of any spec into one model: a tree
// in the shape of spec 3, with its payloads decoded. It also merges configs.
package config

import (
	"fmt"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Config is one Ignition config.
type Config struct {
	// Root is the config as written.
	Root *source.Node
	// Tree is Root in the shape of spec 3, less the keys that Ignition ignores,
	// nulls, and values of the wrong type. It is never nil.
	Tree *source.Node
	// Spec is zero if the version is missing, unknown or none that Ignition has.
	Spec target.Spec
	// Version is the value of ignition.version, or nil.
	Version *source.Node
	// Partial is set for a patch, which need not be valid by itself.
	Partial bool
	// Transpiled is set for what a Butane source stands for.
	Transpiled bool
	// Incomplete is set when the machine gets more than bootvet can see.
	Incomplete bool
	// Faults are what Ignition refuses, fails on or ignores.
	Faults []fault.Fault
	// Merges are the configs that it merges, and Replacement the one that takes its place.
	Merges      []*Config
	Replacement *Config
	// Unfollowed are the sources of merged or replacing configs that could not be read.
	Unfollowed []*source.Node

	// counted is the result of values, and sharedValues the sum of those of the shared configs that it merges.
	counted, sharedValues int
}

// Loader reads the configs of one cluster. Its zero value is ready to use.
type Loader struct {
	// Remote returns the local file that stands in for a URL, or nil.
	Remote func(url string) *source.Text
	// All holds every config read so far, merged ones included.
	All []*Config

	payloads     map[*source.Node]*Payload
	supplied     map[*source.Node]*source.Text
	compressible map[*source.Node]*source.Text
	children     map[*source.Node]*Config
	// decoded counts the bytes of all payloads, the pending ones included.
	decoded   int
	pending   []pending
	pastLimit bool
	// mergedValues counts the keys and values of the configs that lie inside others.
	mergedValues int
}

// Origin says where a config comes from.
type Origin struct {
	// Depth is how many configs it lies inside.
	Depth int
	// Partial, Transpiled and Incomplete are as in Config.
	Partial, Transpiled, Incomplete bool
}

// Load reads a whole config that is written as Ignition takes it. Depth is how many configs it lies inside.
func (l *Loader) Load(root *source.Node, depth int) *Config {
	return l.LoadFrom(root, Origin{Depth: depth})
}

// LoadFrom reads a config of any origin.
func (l *Loader) LoadFrom(root *source.Node, origin Origin) *Config {
	c := &Config{
		Root:       root,
		Tree:       source.New(source.Map, "", root.Span()),
		Partial:    origin.Partial,
		Transpiled: origin.Transpiled,
		Incomplete: origin.Incomplete,
	}
	l.All = append(l.All, c)
	if origin.Depth >= source.MaxConfigDepth {
		message := fmt.Sprintf("configs are nested past the limit of %d levels", source.MaxConfigDepth)
		c.add(Limit(root.Span().Slice(0, 1), message))
		return c
	}
	spec := c.readVersion()
	tree := c.decode(spec)
	if tree == nil {
		return c
	}
	c.Tree = tree
	if spec.Major() == 2 {
		c.Tree = l.fromSpec2(c, tree)
	}
	markHoles(c.Tree)
	secret.MarkConfig(c.Tree)
	l.decodePayloads(c)
	validate(c, spec)
	if spec.Major() == 2 {
		c.Tree = onRootFilesystem(c.Tree)
	}
	l.follow(c, origin.Depth)
	return c
}

// follow reads the configs that c merges, or is replaced by.
func (l *Loader) follow(c *Config, depth int) {
	references := c.Tree.Get("ignition", "config")
	if replace := references.Get("replace"); replace.Get("source") != nil {
		c.Replacement = l.child(c, replace, depth)
	}
	for _, merge := range references.Get("merge").List() {
		if child := l.child(c, merge, depth); child != nil {
			c.Merges = append(c.Merges, child)
		}
	}
}

func (l *Loader) child(parent *Config, resource *source.Node, depth int) *Config {
	url := resource.Get("source")
	if c := l.children[url]; c != nil {
		if admitShared(parent, url, c) {
			return c
		}
		parent.Incomplete = true
		return nil
	}
	if text := l.Payload(resource).Text; text != nil {
		if !l.admitChild(parent, url, l.Payload(resource), depth) {
			parent.Incomplete = true
			return nil
		}
		if text.File == "" {
			text.Label = "merged config"
		}
		template.Mark(text, template.Fields)
		root, err := source.ParseJSON(text)
		if err == nil {
			return l.Load(root, depth+1)
		}
		if !template.Holds(text.Data) {
			parent.add(badChild(err))
		}
	}
	if url != nil {
		parent.Unfollowed = append(parent.Unfollowed, url)
	}
	return nil
}

func badChild(err *source.Error) fault.Fault {
	if err.Limit {
		return Limit(err.At, err.Reason)
	}
	return fault.Fault{
		Code:    BadChild,
		At:      err.At,
		Outcome: fault.Fails,
		Message: "the config to merge is not valid JSON: " + err.Reason,
		Effect:  "Ignition fails when it fetches it, and the node stops in the emergency shell",
		Hint:    "merge an Ignition config; if this is a Butane source, transpile it first",
	}
}
