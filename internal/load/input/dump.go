package input

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// This file tells what was read from a running cluster from what someone wrote.

// Origin is where an object comes from.
type Origin uint8

// The origins. An object updates its namesake of a later origin.
const (
	Written Origin = iota
	// Exported is one object from `oc get`, in a file that the user named. It may have been edited since.
	Exported
	// Dumped is an item of a list from `oc get`, or an object of a must-gather.
	Dumped
)

// HasServerFields reports whether the object has what only an API server fills in.
func (o *Object) HasServerFields() bool { return hasServerFields(o.Root) }

func hasServerFields(root *source.Node) bool {
	metadata := root.Get("metadata")
	return metadata.Get("uid").IsSet() || metadata.Get("resourceVersion").IsSet() || metadata.Get("ownerReferences").IsSet()
}

func statesRunningVersion(root *source.Node) bool {
	return root.Get("kind").Str() == "ClusterVersion" && root.Get("status", "desired").IsSet()
}

// isFromServer also knows an object whose server's fields were taken out, by a condition that a controller has worded.
func isFromServer(root *source.Node) bool {
	isWorded := func(condition *source.Node) bool { return condition.Get("message").Str() != "" }
	return hasServerFields(root) || statesRunningVersion(root) || slices.ContainsFunc(root.Get("status", "conditions").List(), isWorded)
}

// originOfFile says where the objects of a file come from.
func originOfFile(file *File, m member) Origin {
	switch {
	case m.dumped:
		return Dumped
	case file.InstallPath != "":
		return Written
	case slices.ContainsFunc(file.Documents, func(n *source.Node) bool { return slices.ContainsFunc(n.Get("items").List(), isFromServer) }):
		return Dumped
	case len(file.Documents) > 1 && slices.ContainsFunc(file.Documents, statesRunningVersion):
		return Dumped
	case m.named && slices.ContainsFunc(file.Documents, isFromServer):
		return Exported
	}
	return Written
}

// clusterOfDump gives a file that dumps a whole cluster a cluster of its own, if its folder has had such a file already.
func (l *loader) clusterOfDump(c *Cluster, file *File, m member) *Cluster {
	hasVersion := func(n *source.Node) bool { return slices.ContainsFunc(n.Get("items").List(), statesRunningVersion) }
	if l.joined || m.dumped || !slices.ContainsFunc(file.Documents, hasVersion) {
		return c
	}
	if slices.ContainsFunc(c.Objects, func(o *Object) bool { return o.Origin == Dumped && statesRunningVersion(o.Root) }) {
		return l.newCluster(m.name)
	}
	return c
}

// noteDump works out whether the cluster is a running one, and how much of it the input has.
func (c *Cluster) noteDump() {
	var hasVersion, hasBase, hasConfigs, hasPools, hasOwnRole bool
	for _, o := range c.Objects {
		switch {
		case o.Origin != Dumped:
		case o.IsMCO("MachineConfigPool"):
			hasPools = hasPools || o.Root.Get("status", "configuration").IsSet()
		case o.IsMCO("MachineConfig"):
			hasConfigs = hasConfigs || !strings.HasPrefix(o.Name, "rendered-")
			hasBase = hasBase || lists.Get("operator.base-configs").Has(o.Name)
			role := o.Labels().Get(MCOGroup + "/role").Str()
			hasOwnRole = hasOwnRole || role != "" && !lists.Get("operator.base-configs").Has("00-"+role)
		case statesRunningVersion(o.Root):
			hasVersion = true
		}
	}
	c.Dump = !c.Install && (hasVersion || hasBase || hasPools)
	// Without the pools, a role of the user's own would seem to have none.
	isWhole := hasConfigs && (hasVersion && (hasPools || !hasOwnRole) || hasBase && hasPools)
	c.Complete = c.Complete || c.Dump && isWhole && !c.partlyBuilt
	if c.Dump {
		c.noteOperatorsOwn()
	}
}

// isOperators reports whether an operator wrote an object of a running cluster, and would write it again.
func isOperators(o *Object) bool {
	if lists.Get("operator.kinds").Has(o.Kind) || o.Kind == "Tuned" && lists.Get("operator.tuneds").Has(o.Name) {
		return true
	}
	isOperatorsKind := func(owner *source.Node) bool { return lists.Get("operator.owners").Has(owner.Get("kind").Str()) }
	if slices.ContainsFunc(o.Root.Get("metadata", "ownerReferences").List(), isOperatorsKind) {
		return true
	}
	isRendered := strings.HasPrefix(o.Name, "rendered-") && o.Labels().Get(MCOGroup+"/role") == nil
	return o.IsMCO("MachineConfig") &&
		(isRendered || o.Annotation(GeneratedBy) != nil || o.Annotation("tuned.openshift.io/generated-by-controller-version") != nil)
}

func (c *Cluster) noteOperatorsOwn() {
	c.operatorsOwn = map[*source.Text][]source.Span{}
	// A rendered config that a pool uses is the only account of it, where the dump lacks what it was made from.
	inUse := map[string]bool{}
	hasSources := false
	for _, o := range c.Objects {
		if o.IsMCO("MachineConfigPool") {
			inUse[o.Root.Get("spec", "configuration", "name").Str()] = true
		}
		hasSources = hasSources || o.Origin == Dumped && o.IsMCO("MachineConfig") && o.Labels().Get(MCOGroup+"/role") != nil
	}
	for _, o := range c.Objects {
		if o.Origin == Dumped && isOperators(o) && (hasSources || !inUse[o.Name]) {
			o.Operators = true
			at := o.Root.Span()
			c.operatorsOwn[at.Text] = append(c.operatorsOwn[at.Text], at)
		}
	}
	for _, spans := range c.operatorsOwn {
		slices.SortFunc(spans, func(a, b source.Span) int { return a.Start - b.Start })
	}
}

// IsOperators reports whether a span lies in an object of a dump that an operator wrote. No edit there would last.
func (c *Cluster) IsOperators(at source.Span) bool {
	if len(c.operatorsOwn) == 0 || at.IsZero() {
		return false
	}
	at = at.InFile()
	spans := c.operatorsOwn[at.Text]
	i, _ := slices.BinarySearchFunc(spans, at.Start+1, func(s source.Span, offset int) int { return s.Start - offset })
	return i > 0 && at.Start < spans[i-1].End
}

// Shows reports whether a MachineConfig that no pool selects stands for a node. A dump's rendered ones are only there to be looked at.
func (c *Cluster) Shows(o *Object) bool { return !o.Operators || c.loader.NodesOnly }
