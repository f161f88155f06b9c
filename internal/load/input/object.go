package input

import (
	"cmp"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// addDocument adds the object that o.Root holds, and all that it wraps. If
// that is no object, it may say what it is instead.
func (l *loader) addDocument(c *Cluster, o *Object) (reason string) {
	root := o.Root
	apiVersion := root.Get("apiVersion").Str()
	metadata := root.Get("metadata")
	o.Kind = root.Get("kind").Str()
	o.Name = metadata.Get("name").Str()
	o.Namespace = metadata.Get("namespace").Str()
	o.Version = apiVersion
	if group, version, grouped := strings.Cut(apiVersion, "/"); grouped {
		o.Group, o.Version = group, version
	}
	isAgents := isAgentConfig(o)
	if isAgents {
		markConfig(root)
		c.AgentConfigs = append(c.AgentConfigs, root)
	}
	switch {
	case isAgents && o.Kind == "":
		// The installer does not ask for one.
		return ""
	case IsButane(root):
		return "a Butane source"
	case o.Kind == "" && isInstallConfig(o):
		c.addInstallConfig(root)
		return ""
	case o.Kind == "Config" && apiVersion == "v1":
		return "a kubeconfig"
	case root.Get("patch") != nil && metadata == nil:
		return "a Hive patch"
	case o.Kind == "Kustomization" && o.Group == "kustomize.config.k8s.io", o.Kind == "Component" && metadata == nil:
		return "a kustomization"
	case (o.Kind == "" || apiVersion == "") && !isMeantAsObject(o):
		return ""
	}
	secret.MarkObject(root)
	o.Partial = markFields(root, o) || o.Partial || l.isPartial(c, o)
	c.Objects = append(c.Objects, o)
	if o.written != nil {
		// A base has one name in findings, whatever each cluster calls it.
		o.written.Span().Name(strings.TrimSpace(o.Kind + " " + o.written.Get("metadata", "name").Str()))
	} else if root.Get("items") == nil {
		root.Span().Name(o.String())
	}
	l.unwrap(c, o)
	return ""
}

// isInstallConfig reports whether a document without a kind is the installer's config.
func isInstallConfig(o *Object) bool {
	hasVersion, hasDomain := o.Version != "", o.Root.Get("baseDomain") != nil
	if path.Base(OutputName(o.File.Text.File)) == installConfig && o.Root.Get("platform") != nil {
		return hasVersion || hasDomain
	}
	return hasVersion && hasDomain
}

// isAgentConfig reports whether a document is the agent-based installer's config. Other agents go by the same name and kind.
func isAgentConfig(o *Object) bool {
	switch {
	case o.File.InstallPath == agentConfig:
		return o.Root.Is(source.Map) && o.Wrapper == nil && o.Document == 0
	case o.Group != "" || o.Kind != "" && o.Kind != "AgentConfig" || o.Kind+o.Version == "":
		return false
	}
	isVersion := o.Version == "v1beta1" || o.Version == "v1alpha1"
	isNamed := o.Kind != "" || path.Base(OutputName(o.File.Text.File)) == agentConfig
	return o.Root.Get("rendezvousIP") != nil || isVersion && isNamed && o.Root.Get("hosts") != nil
}

// isMeantAsObject tells an object that lacks its kind or its apiVersion from some tool's config.
func isMeantAsObject(o *Object) bool {
	has := func(key string) bool { return o.Root.Get(key) != nil }
	isMeant := func(key string) bool { return has(key) || schema.Misspelt(o.Root, key).Value.Is(source.String) }
	switch {
	case o.Kind != "":
		return has("metadata") || isMeant("apiVersion") || o.Kind == "KubeletConfiguration"
	case isMeant("kind") && isMeant("apiVersion"):
		return true
	case o.Group == "":
		return o.Version == "v1" && o.Name != "" && o.HasBody()
	}
	return has("metadata") || o.Group == MCOGroup && o.HasBody() || o.Group == "kubelet.config.k8s.io"
}

// HasBody reports whether an object has more than what names it.
func (o *Object) HasBody() bool {
	return cmp.Or(o.Root.Get("spec"), o.Root.Get("data"), o.Root.Get("stringData")) != nil
}

func (c *Cluster) addInstallConfig(root *source.Node) {
	markConfig(root)
	c.InstallConfigs = append(c.InstallConfigs, root)
}

// markConfig marks the secrets and the placeholders in one of the installer's own files.
func markConfig(root *source.Node) {
	secret.MarkObject(root)
	for n := range root.Walk() {
		for _, f := range n.Entries() {
			// The finding of a misspelt key shows its line.
			if spelling.IsTypo(f.Key.Value, "password") || spelling.IsTypo(f.Key.Value, "pullSecret") {
				f.Value.Span().Conceal()
			}
		}
	}
	markFields(root, &Object{})
}

// markFields marks the placeholders in an object's own fields, and
// reports whether it holds a directive of a strategic merge patch.
func markFields(n *source.Node, o *Object) (patch bool) {
	for _, f := range n.Fields {
		key := f.Key.Value
		template.MarkValue(f.Key)
		switch {
		case key == "$patch":
			patch = true
		case n == o.Root && key == "items", key == "config" && f.Value.Get("ignition") != nil:
			// These are marked when they are read for what they are.
		default:
			patch = markFields(f.Value, o) || patch
		}
	}
	for _, item := range n.Items {
		patch = markFields(item, o) || patch
	}
	template.MarkField(n)
	return patch
}
