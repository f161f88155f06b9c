package format

import (
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

var kubeconfigKeys = lazyShape("kubeconfig")

func kubeconfig() format {
	return format{program: "the Kubernetes client", refusal: "a client that uses this kubeconfig cannot reach the API server", fatal: true, skipsBOM: true, read: readKubeconfig}
}

func isKubeconfig(file, data string) bool {
	name := path.Base(file)
	return name == "kubeconfig" || strings.HasSuffix(name, ".kubeconfig") || strings.HasSuffix(file, "/.kube/config") ||
		(strings.Contains(name, "kubeconfig") || strings.HasSuffix(name, ".conf")) && strings.Contains("\n"+data, "\nclusters:")
}

func readKubeconfig(r *reading) {
	root := readYAML(r)
	if root == nil {
		r.Text.All().Conceal()
	}
	decoder{shape: kubeconfigKeys}.check(r, root)
	for n := range root.Walk() {
		for _, f := range n.Fields {
			checkKubeconfigValue(r, f)
		}
	}
	if len(r.problems) > 0 {
		return
	}
	// Only the context in use has to be whole.
	context := referenced(r, root.Get("current-context"), root.Get("contexts"), "context").Get("context")
	referenced(r, context.Get("user"), root.Get("users"), "user")
	if cluster := referenced(r, context.Get("cluster"), root.Get("clusters"), "cluster"); cluster != nil && cluster.Get("cluster", "server").Str() == "" {
		r.refuses(Missing, cluster.Nearest("cluster", "server"), "the cluster in use has no server", "add server: https://HOST:6443")
	}
}

// longestStandIn tells a word such as REDACTED, in an example, from real data that is damaged.
const longestStandIn = 100

func checkKubeconfigValue(r *reading, f source.Field) {
	key := f.Key.Value
	if names("client-key-data token password").has(key) {
		f.Value.Span().Conceal()
	}
	if !names("certificate-authority-data client-certificate-data client-key-data").has(key) || source.HasPlaceholder(f.Value.Str()) {
		return
	}
	if _, err := base64.StdEncoding.DecodeString(f.Value.Str()); err != nil {
		r.refuses(BadValue, f.Value.Span(), key+" is not base64", "write the output of: base64 -w0 FILE").Fatal = len(f.Value.Value) > longestStandIn
	}
}

// referenced returns the entry of a list that has the name, and records a problem if none has.
func referenced(r *reading, name, list *source.Node, noun string) *source.Node {
	if name.Str() == "" {
		return nil
	}
	i := slices.IndexFunc(list.List(), func(entry *source.Node) bool { return entry.Get("name").Str() == name.Value })
	if i >= 0 {
		return list.Items[i]
	}
	p := r.refuses(Missing, name.Span(), "no "+noun+" is named "+quote(name.Value), "use a name from the list of "+noun+"s")
	if noun == "user" {
		p.Then, p.Fatal = "the client connects without credentials", false
	}
	return nil
}
