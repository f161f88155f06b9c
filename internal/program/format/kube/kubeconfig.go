package kube

import (
	"encoding/base64"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

var kubeconfigKeys = check.LazyKeys(tables, "kubeconfig")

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
	mayBeOne := strings.HasSuffix(name, ".conf")
	for word := range spelling.Words(name) {
		mayBeOne = mayBeOne || word == "kubeconfig"
	}
	return mayBeOne && (strings.HasPrefix(data, "clusters:") || strings.Contains(data, "\nclusters:"))
}

func readKubeconfig(r *check.Reading) {
	root := check.ReadYAML(r)
	check.Decoder{Keys: kubeconfigKeys}.Check(r, root)
	for n := range root.Walk() {
		for _, f := range n.Fields {
			checkKubeconfigValue(r, f.Key.Value, f.Value)
		}
	}
	if len(r.Faults) > 0 {
		return
	}
	// Only the context in use has to be whole.
	context := referenced(r, root.Get("current-context"), root.Get("contexts"), "context").Get("context")
	checkUser(r, context.Get("user"), root.Get("users"))
	cluster := referenced(r, context.Get("cluster"), root.Get("clusters"), "cluster")
	if cluster != nil && cluster.Get("cluster", "server").Str() == "" {
		r.Refuses(check.Missing, cluster.Nearest("cluster", "server"), "the cluster in use has no server",
			"add server: https://HOST:6443")
	}
}

// longestStandIn tells a word such as REDACTED, in an example, from real data that is damaged.
const longestStandIn = 100

func checkKubeconfigValue(r *check.Reading, key string, value *source.Node) {
	if !lists.Get("kubeconfig.base64-keys").Has(key) || template.Holds(value.Str()) {
		return
	}
	if _, err := base64.StdEncoding.DecodeString(value.Str()); err != nil {
		f := r.Refuses(check.BadValue, value.Span(), key+" is not base64", "write the output of: base64 -w0 FILE")
		if len(value.Value) <= longestStandIn {
			f.Doubt = fault.Unsure
		}
	}
}

// referenced returns the entry of a list that has the name, and records a fault if none has.
func referenced(r *check.Reading, name, list *source.Node, noun string) *source.Node {
	if name.Str() == "" {
		return nil
	}
	entry := entryNamed(name.Value, list)
	if entry == nil {
		r.Refuses(check.Missing, name.Span(), "no "+noun+" is named "+say.Quote(name.Value),
			"use a name from the list of "+noun+"s")
	}
	return entry
}

// checkUser looks for the user of a context, which a client can do without.
func checkUser(r *check.Reading, name, users *source.Node) {
	if name.Str() != "" && entryNamed(name.Value, users) == nil {
		r.Suspects(check.Missing, name.Span(), "no user is named "+say.Quote(name.Value),
			"the client connects without credentials", "use a name from the list of users")
	}
}

func entryNamed(name string, list *source.Node) *source.Node {
	for _, entry := range list.List() {
		if entry.Get("name").Str() == name {
			return entry
		}
	}
	return nil
}
