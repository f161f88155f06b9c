// Package config reads an Ignition config of any spec into one model: a tree
// in the shape of spec 3, with its payloads decoded. It also merges configs.
package config

import (
	"fmt"
	"slices"
	"strings"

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
	Problems   []Problem
	// Merges are the configs that it merges, and Replacement the one that takes its place.
	Merges      []*Config
	Replacement *Config
	// Unfollowed are the sources of merged or replacing configs that could not be read.
	Unfollowed []*source.Node
}

// ProblemKind tells the problems apart.
type ProblemKind uint8

// The kinds of problem.
const (
	// BadVersion is a missing or unsupported ignition.version.
	BadVersion ProblemKind = iota
	// WrongType has the expected type in Detail.
	WrongType
	// UnusedKey has the keys that are known there in Known.
	UnusedKey
	// WrongCase is a key that takes effect although it should be spelled as Detail.
	WrongCase
	// RepeatedKey is at the entry that loses.
	RepeatedKey
	// Invalid and Doubtful are what Ignition's validation refuses, or warns of, as Err.
	Invalid
	Doubtful
	// BadUnit is unit text that Ignition's own parser refuses, as Err.
	BadUnit
	// BadDataURL, BadCompression and BadHash say why in Detail.
	BadDataURL
	BadCompression
	BadHash
	// BadChild is a merged config that does not parse, for the reason in Detail.
	BadChild
	// PastLimit names the limit in Detail.
	PastLimit
)

// Problem is something that Ignition refuses, fails on or ignores.
type Problem struct {
	Kind ProblemKind
	At   source.Span
	// Path names the field, as in storage.files[0].mode.
	Path string
	// Field is the entry at fault. An item of a list has no key, and a missing field no value.
	Field  source.Field
	Detail string
	Known  []string
	Err    error
}

// Loader reads the configs of one cluster. Its zero value is ready to use.
type Loader struct {
	// Remote returns the local file that stands in for a URL, or nil.
	Remote func(url string) *source.Text
	// All holds every config read so far, merged ones included.
	All []*Config

	payloads map[*source.Node]*Payload
	supplied map[*source.Node]*source.Text
	children map[*source.Node]*Config
	// decoded counts the bytes of all payloads, the pending ones included.
	decoded   int
	pending   []pending
	pastLimit bool
}

// Load reads a config. Depth is how many configs it lies inside.
func (l *Loader) Load(root *source.Node, depth int) *Config { return l.load(root, depth, false) }

// LoadPartial reads a patch to a config, which may leave out what a whole one needs.
func (l *Loader) LoadPartial(root *source.Node, depth int) *Config { return l.load(root, depth, true) }

func (l *Loader) load(root *source.Node, depth int, partial bool) *Config {
	c := &Config{Root: root, Partial: partial, Tree: source.New(source.Map, "", root.Span())}
	l.All = append(l.All, c)
	if depth >= source.MaxConfigDepth {
		c.add(Problem{Kind: PastLimit, At: root.Span().Slice(0, 1),
			Detail: fmt.Sprintf("configs are nested past the limit of %d levels", source.MaxConfigDepth)})
		return c
	}
	spec := c.readVersion()
	cleaner := cleaner{config: c, spec: spec}
	tree := cleaner.clean(source.Field{Value: root}, shapeOf(spec))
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
	l.follow(c, depth)
	return c
}

func (c *Config) add(p Problem) { c.Problems = append(c.Problems, p) }

// readVersion returns the spec to read the config by, which for a bad version is the likeliest.
func (c *Config) readVersion() target.Spec {
	section := anyCase(c.Root, "ignition")
	c.Version = anyCase(section, "version")
	written := c.Version.Str()
	if spec, err := target.ParseSpec(written); err == nil && written == spec.String() && isSpec(spec) {
		c.Spec = spec
		return spec
	}
	unknown := c.Version != nil && template.Holds(written) || c.Root.Unknown || section != nil && section.Unknown
	if !unknown && c.Root.Is(source.Map) && (c.Version != nil || !c.Partial) {
		c.add(Problem{Kind: BadVersion, At: c.Root.Nearest("ignition", "version"), Path: "ignition.version",
			Field: source.Field{Value: c.Version}})
	}
	files := c.Root.Get("storage", "files").List()
	if c.Version != nil && strings.HasPrefix(c.Version.Value, "2") || written == "" && len(files) > 0 && files[0].Get("filesystem") != nil {
		return newestSpec2
	}
	return NewestSpec
}

// anyCase looks a key up as encoding/json does.
func anyCase(n *source.Node, key string) *source.Node {
	for _, f := range n.Entries() {
		if strings.EqualFold(f.Key.Value, key) {
			return f.Value
		}
	}
	return nil
}

// Refused reports whether Ignition's own parser refuses the config.
func (c *Config) Refused() bool { return slices.ContainsFunc(c.Problems, Problem.IsFatal) }

// IsFatal reports whether the problem makes Ignition's parser refuse the config.
func (p Problem) IsFatal() bool {
	return slices.Contains([]ProblemKind{BadVersion, WrongType, Invalid, BadUnit, BadDataURL}, p.Kind)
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
		return c
	}
	if text := l.Payload(resource).Text; text != nil {
		if text.File == "" {
			text.Label = "merged config"
		}
		template.Mark(text, template.Fields)
		root, err := source.ParseJSON(text)
		if err == nil {
			return l.Load(root, depth+1)
		}
		if !template.Holds(text.Data) {
			kind := BadChild
			if err.Limit {
				kind = PastLimit
			}
			parent.add(Problem{Kind: kind, At: err.At, Path: "ignition.config", Detail: err.Reason})
		}
	}
	if url != nil {
		parent.Unfollowed = append(parent.Unfollowed, url)
	}
	return nil
}
