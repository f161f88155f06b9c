package kube

import (
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

var kubeconfigKeys = check.LazyShape(tables, "kubeconfig")

func kubeconfig() check.Format {
	return check.Format{
		Program:  "the Kubernetes client",
		Refusal:  "a client that uses this kubeconfig cannot reach the API server",
		Outcome:  fault.Fails,
		SkipsBOM: true,
		Read:     readKubeconfig,
	}
}

// IsKubeconfig reports whether a file is a kubeconfig, by its name or else by its content.
func IsKubeconfig(file, data string) bool {
	name := path.Base(file)
	if name == "kubeconfig" || check.HasAnySuffix(file, ".kubeconfig /.kube/config") {
		return true
	}
	mayBeOne := strings.Contains(name, "kubeconfig") || strings.HasSuffix(name, ".conf")
	return mayBeOne && (strings.HasPrefix(data, "clusters:") || strings.Contains(data, "\nclusters:"))
}

func readKubeconfig(r *check.Reading) {
	root := check.ReadYAML(r)
	check.Decoder{Shape: kubeconfigKeys}.Check(r, root)
	for n := range root.Walk() {
		for _, f := range n.Fields {
			checkKubeconfigValue(r, f)
		}
	}
	if len(r.Faults) > 0 {
		return
	}
	// Only the context in use has to be whole.
	context := referenced(r, root.Get("current-context"), root.Get("contexts"), "context").Get("context")
	referenced(r, context.Get("user"), root.Get("users"), "user")
	cluster := referenced(r, context.Get("cluster"), root.Get("clusters"), "cluster")
	if cluster != nil && cluster.Get("cluster", "server").Str() == "" {
		r.Refuses(check.Missing, cluster.Nearest("cluster", "server"), "the cluster in use has no server",
			"add server: https://HOST:6443")
	}
}

// longestStandIn tells a word such as REDACTED, in an example, from real data that is damaged.
const longestStandIn = 100

func checkKubeconfigValue(r *check.Reading, f source.Field) {
	key := f.Key.Value
	if !lists.Get("kubeconfig.base64-keys").Has(key) || template.Holds(f.Value.Str()) {
		return
	}
	if _, err := base64.StdEncoding.DecodeString(f.Value.Str()); err != nil {
		p := r.Refuses(check.BadValue, f.Value.Span(), key+" is not base64", "write the output of: base64 -w0 FILE")
		if len(f.Value.Value) <= longestStandIn {
			p.Doubt = fault.Unsure
		}
	}
}

// referenced returns the entry of a list that has the name, and records a problem if none has.
func referenced(r *check.Reading, name, list *source.Node, noun string) *source.Node {
	if name.Str() == "" {
		return nil
	}
	i := slices.IndexFunc(list.List(), func(entry *source.Node) bool { return entry.Get("name").Str() == name.Value })
	if i >= 0 {
		return list.Items[i]
	}
	p := r.Refuses(check.Missing, name.Span(), "no "+noun+" is named "+check.Quote(name.Value),
		"use a name from the list of "+noun+"s")
	if noun == "user" {
		p.Effect = "the client connects without credentials"
		p.Outcome = fault.Unintended
	}
	return nil
}
