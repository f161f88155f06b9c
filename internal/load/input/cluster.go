// Package input walks, recognises and unwraps files, and groups them into clusters.
package input

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/exception"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/butane"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Cluster is all the input that belongs together.
type Cluster struct {
	Name string
	// Target is where its manifests may run. Each Ignition config has its own.
	Target *target.Set
	// Complete is set when what is absent from the input is absent from the cluster.
	Complete bool
	// Install is set for an openshift-install directory, and for the manifests inside a bootstrap.ign.
	Install bool
	// Agent is set when that directory is the agent-based installer's.
	Agent bool
	// Dump is set when some of it was read from a running cluster.
	Dump bool
	// Files are those that were read as ours, and in an install directory every
	// file among the manifests.
	Files   []*File
	Objects []*Object
	// Ignitions are the configs that each describe a machine by themselves.
	Ignitions []*Ignition
	// Loose are the units and Quadlets that are files of their own. A cluster that has any has nothing else.
	Loose []*Loose
	// InstallConfigs are the install-config.yaml documents, the copy in cluster-config-v1 included.
	InstallConfigs []*source.Node
	// AgentConfigs are the agent-config.yaml documents. One that states its kind is among Objects too.
	AgentConfigs []*source.Node
	// Configs has read every Ignition config in the cluster.
	Configs *config.Loader
	// Misspelt are the names in templates that nothing defines, and that are a slip away from one that is in use.
	Misspelt []fault.Fault
	// Faults are why files could not be read as what they claim to be, and why kustomize build would fail.
	Faults  []fault.Fault
	Skipped []Skipped
	// Gaps look like node config and were not checked, which a reader must be told of.
	Gaps []Gap
	// Sources are the Butane sources among Files.
	Sources []*Source
	// Borrowed has the files that the cluster's own files name, such as bases and local files.
	// The value says whether the file is judged here, and so not again with the folder where it lies.
	Borrowed map[string]bool
	// Superseded is set for a cluster of one Butane source or one generated file, when
	// nodes are made from the other of that pair. It is checked, and describes no node.
	Superseded bool
	// Kustomized is set for what a kustomization builds.
	Kustomized bool
	// HasTemplates is set, on the first cluster of a group, if Options.AsGiven may have left something out.
	HasTemplates bool
	// HasChartForNodes is set there if a Helm chart names a kind that is for nodes.
	HasChartForNodes bool
	// Wrapper is the object that carries this cluster's objects to where they apply, or nil.
	Wrapper *Object

	loader *loader
	// outer is the cluster that the Wrapper lies in.
	outer *Cluster
	// partlyBuilt is set when a kustomization has more than could be read.
	partlyBuilt bool
	// ambiguity says why the roots of a joined group are not one cluster.
	ambiguity string
	// unseen is what Unseen has beside the gaps, and chartInputs are the files that its charts have read.
	unseen      []Unseen
	chartInputs []string
	// placements has what PlacementsOf returns, once that is asked.
	placements map[Identity][]*Object
	// operatorsOwn has the objects of a dump that operators wrote, in order, by their file.
	operatorsOwn map[*source.Text][]source.Span
	// wholeOutputs has what templates produce with no hole for lines, each with the branches that it may lack.
	wholeOutputs map[*source.Text][]source.Span
}

// File is a user's file, or a manifest inside a bootstrap.ign.
type File struct {
	Text *source.Text
	// InstallPath is its place in an install directory, as in openshift/99-chrony.yaml.
	InstallPath string
	// Omission says why a file among those manifests never reaches the cluster. Its objects are not in Objects.
	Omission Omission
	// Split is set for such a file if its reader takes several documents and Lists. Bootkube takes neither.
	Split bool
	// Documents are its YAML documents or JSON values, empty ones included.
	Documents []*source.Node
	// Broken is set when it could not be read to its end.
	Broken bool
	// Butane is set for a Butane source, and Generated for a file that Butane wrote.
	Butane, Generated bool
	// Unused is set for a file beside a kustomization that does not mention it.
	Unused bool
	// absentWord is the last word that Mentions did not find.
	absentWord string
	// depth is how many configs it lies inside.
	depth int
	// parsed is set while another goroutine may be parsing it.
	parsed func() ([]*source.Node, *source.Error)
}

// Mentions reports whether the word is in the file. It remembers a failed
// search, since a file with many wrappers is asked once for the cluster of each.
func (f *File) Mentions(word string) bool {
	if f.absentWord != word && !strings.Contains(f.Text.Data, word) {
		f.absentWord = word
	}
	return f.absentWord != word
}

// Object is a Kubernetes object, or a config file in that form such as a KubeletConfiguration.
type Object struct {
	Group, Version, Kind string
	Namespace, Name      string
	Root                 *source.Node
	File                 *File
	// Document is the index of the document that holds it.
	Document int
	// Wrapper is the object that it was taken out of, such as a List, or nil.
	Wrapper *Object
	// Partial is set for a patch, which is not asked for what it leaves out.
	Partial bool
	// Overlaid is set if it is applied on the server side, where what it leaves out may be there already.
	Overlaid bool
	// Config is a MachineConfig's spec.config, or nil.
	Config *config.Config
	// written is the object before a kustomization changed it, or nil.
	written *source.Node
	// entry is what a policy or its generator says of this one object, or nil.
	entry *source.Node

	Origin Origin
	// Operators is set for an object of a dump that an operator wrote.
	Operators bool
	// Replaces is the running cluster's object that this one updates, or nil. Root is then the result,
	// and Kept names the parts of its spec that only the cluster's has.
	Replaces *Object
	Kept     []string
}

// MCOGroup is the API group of the Machine Config Operator.
const MCOGroup = "machineconfiguration.openshift.io"

// IsMCO reports whether the object is the Machine Config Operator's, and of the kind.
// One with no apiVersion counts, since cluster dumps leave it out.
func (o *Object) IsMCO(kind string) bool {
	return o.Kind == kind && (o.Group == MCOGroup || o.Group+o.Version == "")
}

// IsKustomized reports whether a kustomization builds the object.
func (o *Object) IsKustomized() bool { return o.written != nil }

// DoubtOfOmission says how likely it is that the cluster's copy has what the object lacks.
func (o *Object) DoubtOfOmission() fault.Doubt {
	if o.Overlaid {
		return fault.Unsure
	}
	return fault.Sure
}

// Labels returns metadata.labels.
func (o *Object) Labels() *source.Node { return o.Root.Get("metadata", "labels") }

// Annotation returns the value of an annotation, or nil.
func (o *Object) Annotation(key string) *source.Node {
	return o.Root.Get("metadata", "annotations", key)
}

// IsSourceCR reports whether the object is a base that a policy generator lays values over.
func (o *Object) IsSourceCR() bool {
	isMark := func(f source.Field) bool { return exception.SourceCR.Covers(f.Key.Value) }
	return o.Wrapper == nil && o.File.InstallPath == "" && slices.ContainsFunc(o.Root.Get("metadata", "annotations").Entries(), isMark)
}

// At returns the place to blame for the object as a whole: its name, or else its kind.
func (o *Object) At() source.Span {
	if name := o.Root.Get("metadata", "name"); name != nil {
		return name.Span()
	}
	return o.Root.Nearest("kind")
}

func (o *Object) String() string { return strings.TrimSpace(o.Kind + " " + o.Name) }

// Ignition is a config that describes one machine.
type Ignition struct {
	// Name is the file's, or the object's that holds it.
	Name   string
	Config *config.Config
	Target *target.Set
	// Object is what it was taken out of, or nil.
	Object *Object
	// Bootstrap is set for the config of openshift-install's bootstrap machine.
	Bootstrap bool
	// os is that of its Butane variant.
	os target.OS
	// children are the local configs that its Butane source merges.
	children []butane.Child
}

// Skipped is a file or folder that is not ours.
type Skipped struct {
	File, Reason string
}

func (c *Cluster) skip(file, reason string) { c.Skipped = append(c.Skipped, Skipped{file, reason}) }

func (c *Cluster) borrow(name string, judged bool) {
	for c.outer != nil {
		c = c.outer
	}
	if c.Borrowed == nil {
		c.Borrowed = map[string]bool{}
	}
	name = path.Clean(name)
	c.Borrowed[name] = c.Borrowed[name] || judged
}

// IsEmpty reports whether nothing in the cluster is ours.
func (c *Cluster) IsEmpty() bool { return len(c.Files)+len(c.Faults)+len(c.Misspelt) == 0 }

// Ambiguity says why the input cannot be taken as one cluster, if it cannot.
func (c *Cluster) Ambiguity() error {
	if c.ambiguity != "" {
		return errors.New(c.ambiguity)
	}
	return nil
}
