package input

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/kustomize"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// payload is what a wrapper holds at a path.
type payload uint8

const (
	// wholeObject is applied as it stands.
	wholeObject payload = iota
	// nestedWrapper stays with the object that holds it.
	nestedWrapper
	// objectTemplate has a complianceType and an objectDefinition, which may be partial.
	objectTemplate
	// rawTemplates is a list of those, as the text of a Go template.
	rawTemplates
	// manifestText is YAML that may hold objects for nodes, or anything else.
	manifestText
	// ignitionText is JSON that is merged over a config which the installer makes.
	ignitionText
	// hivePatch names an object, and has a patch for it as text.
	hivePatch
	// generatorManifest names a file, and has patches for it.
	generatorManifest
	// sourceFile names a file of the source-crs folder, and is itself a patch for it.
	sourceFile
)

// wrapping is one place where a kind carries something for nodes.
type wrapping struct {
	group, kind string
	// path has its steps parted by spaces. A * stands for each item of a list or a map.
	path    string
	payload payload
}

const (
	policyGroup = "policy.open-cluster-management.io"
	agentGroup  = "agent-install.openshift.io"
	hiveGroup   = "hive.openshift.io"
)

var wrappings = []wrapping{
	{policyGroup, "Policy", "spec policy-templates * objectDefinition", nestedWrapper},
	{policyGroup, "ConfigurationPolicy", "spec object-templates *", objectTemplate},
	{policyGroup, "ConfigurationPolicy", "spec object-templates-raw", rawTemplates},
	{policyGroup, "PolicyGenerator", "policies * manifests *", generatorManifest},
	{"ran.openshift.io", "PolicyGenTemplate", "spec sourceFiles *", sourceFile},
	{"ran.openshift.io", "SiteConfig", "spec clusters * ignitionConfigOverride", ignitionText},
	{"ran.openshift.io", "SiteConfig", "spec clusters * nodes * ignitionConfigOverride", ignitionText},
	{"siteconfig.open-cluster-management.io", "ClusterInstance", "spec ignitionConfigOverride", ignitionText},
	{"siteconfig.open-cluster-management.io", "ClusterInstance", "spec nodes * ignitionConfigOverride", ignitionText},
	{agentGroup, "InfraEnv", "spec ignitionConfigOverride", ignitionText},
	{agentGroup, "Agent", "spec ignitionConfigOverrides", ignitionText},
	{"metal3.io", "BareMetalHost", "metadata annotations bmac." + agentGroup + "/ignition-config-overrides", ignitionText},
	{"", "ConfigMap", "data *", manifestText},
	{hiveGroup, "SyncSet", "spec resources *", wholeObject},
	{hiveGroup, "SyncSet", "spec patches *", hivePatch},
	{hiveGroup, "SelectorSyncSet", "spec resources *", wholeObject},
	{hiveGroup, "SelectorSyncSet", "spec patches *", hivePatch},
	{"work.open-cluster-management.io", "ManifestWork", "spec workload manifests *", wholeObject},
	{"template.openshift.io", "Template", "objects *", wholeObject},
	{"", "Template", "objects *", wholeObject},
}

// opening is one wrapper that is being opened.
type opening struct {
	*loader
	outer   *Cluster
	wrapper *Object
	// inner is made when the first thing is found for it.
	inner *Cluster
	// absent are the files that a generator names, and that are not here.
	absent []*source.Node
}

// openWrapper reads what an object carries to other machines than its own cluster's.
func (l *loader) openWrapper(c *Cluster, o *Object) {
	w := opening{loader: l, outer: c, wrapper: o}
	for _, row := range wrappings {
		if row.kind != o.Kind || row.group != o.Group || row.payload == manifestText && c.Install {
			continue
		}
		if w.inner == nil && row.payload != manifestText {
			markDeclared(o)
		}
		for _, f := range fieldsAt(source.Field{Value: o.Root}, row.path) {
			w.open(f, row.payload)
		}
	}
	w.noteAbsent()
}

// markDeclared marks the values that are filled in before a wrapper's payload is used.
func markDeclared(o *Object) {
	switch {
	case o.Group == policyGroup || o.Kind == "PolicyGenTemplate":
		template.MarkActions(o.Root)
	case o.Kind == "Template":
		var openers []string
		for _, parameter := range o.Root.Get("parameters").List() {
			openers = append(openers, "{"+parameter.Get("name").Str()+"}")
		}
		template.MarkDeclared(o.Root, openers...)
	}
}

func fieldsAt(f source.Field, path string) []source.Field {
	step, rest, _ := strings.Cut(path, " ")
	switch {
	case !f.Value.IsSet():
		return nil
	case step == "":
		return []source.Field{f}
	case step != "*":
		return fieldsAt(f.Value.Field(step), rest)
	}
	var found []source.Field
	for _, item := range f.Value.Items {
		found = append(found, fieldsAt(source.Field{Value: item}, rest)...)
	}
	for _, entry := range f.Value.Fields {
		found = append(found, fieldsAt(entry, rest)...)
	}
	return found
}

func (w *opening) open(f source.Field, holds payload) {
	value := f.Value
	switch holds {
	case wholeObject:
		w.add(value, w.wrapper.File, false)
	case nestedWrapper:
		w.addDocument(w.outer, &Object{Root: value, File: w.wrapper.File, Document: w.wrapper.Document, Wrapper: w.wrapper, Partial: true})
	case objectTemplate:
		w.openTemplate(value, w.wrapper.File)
	case rawTemplates:
		w.openRaw(value, w.wrapper.File)
	case manifestText:
		w.openManifests(f)
	case ignitionText:
		w.openIgnition(f)
	case hivePatch:
		w.openHivePatch(value)
	case generatorManifest:
		w.openGenerated(value, value.Get("path"), value.Get("patches").List())
	case sourceFile:
		w.openGenerated(value, value.Get("fileName"), []*source.Node{overlayOf(value)})
	}
}

// cluster returns where the payloads go. Two wrappers may be for different
// clusters, so each has its own, unless the user has said that all is one.
func (w *opening) cluster() *Cluster {
	if w.inner == nil && w.joined {
		w.inner = w.outer
	} else if w.inner == nil {
		w.inner = w.newCluster(w.outer.Name)
		w.inner.Wrapper, w.inner.Kustomized, w.inner.outer = w.wrapper, w.outer.Kustomized, w.outer
		w.inner.Files = []*File{w.wrapper.File}
	}
	return w.inner
}

func (w *opening) add(root *source.Node, file *File, partial bool) {
	if kind := root.Get("kind"); root.Unknown || kind != nil && kind.Unknown {
		w.cannotOpen(root.Span(), "an object is a placeholder")
	} else if root.Is(source.Map) {
		w.addDocument(w.cluster(), &Object{Root: root, File: file, Document: w.wrapper.Document, Wrapper: w.wrapper, Partial: partial})
	}
}

func (w *opening) cannotOpen(at source.Span, why string) {
	w.outer.gap(at, w.wrapper.String()+" could not be opened: "+why)
}

func isForbidding(entry *source.Node) bool {
	return strings.EqualFold(entry.Get("complianceType").Str(), "mustnothave")
}

func (w *opening) openTemplate(entry *source.Node, file *File) {
	if definition := entry.Get("objectDefinition"); definition != nil && !isForbidding(entry) {
		w.add(definition, file, true)
	}
}

// openManifests reads a value of a ConfigMap, if it holds objects for nodes.
func (w *opening) openManifests(f source.Field) {
	data := f.Value.Str()
	isObject := strings.HasPrefix(data, "kind:") || strings.Contains(data, "\nkind:") || strings.HasPrefix(data, "{") && strings.Contains(data, `"kind"`)
	if f.Key == nil || !isObject || !strings.Contains(data, MCOGroup+"/v") && !strings.Contains(data, "performance.openshift.io/v") {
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

// forNodePool gives an object the pool that HyperShift does, whatever it names itself.
func forNodePool(root *source.Node) *source.Node {
	at := root.Nearest("kind")
	var none *source.Node
	switch root.Get("kind").Str() {
	case "MachineConfig":
		return kustomize.Merge(root, none.With("metadata", none.With("labels", none.With(MCOGroup+"/role", source.New(source.String, "worker", at)))))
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
	if !patch.Is(source.String) || !slices.Contains([]string{MCOGroup, "performance.openshift.io"}, strings.Split(entry.Get("apiVersion").Str(), "/")[0]) {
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
