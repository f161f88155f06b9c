package manifestrule

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// reference is a row of references.tsv.
type reference struct {
	path string
	// kind and namespace are those of the object that it names. With no namespace, it is beside the one that names it.
	kind, namespace string
	// key is one that the named object must hold, or "".
	key string
}

//go:embed references.tsv
var referencesTSV string

var references = sync.OnceValue(func() map[groupKind][]reference {
	byKind := map[groupKind][]reference{}
	for row := range table.Rows(referencesTSV) {
		from := groupKind{row.Get("group"), row.Get("kind")}
		byKind[from] = append(byKind[from], reference{
			path:      row.Get("path"),
			kind:      row.Get("names"),
			namespace: row.Get("namespace"),
			key:       row.Get("key"),
		})
	}
	return byKind
})

const trustedCA = installDirectory + `-- manifests/cluster-proxy-01-config.yaml --
apiVersion: config.openshift.io/v1
kind: Proxy
metadata: {name: cluster}
spec:
  trustedCA: {name: site-ca}
`

var missingReference = &rule.Rule{
	ID:       "manifest/missing-reference",
	Severity: fault.Warning,
	Summary:  "An install manifest names a ConfigMap or Secret that is not there, or lacks its key",
	Explanation: `The proxy's trusted CAs, an identity provider's secret, a serving certificate and a Machine's user data
are each read from another object, in a fixed namespace and under a fixed key. Without it the operator degrades.`,
	Bad: trustedCA,
	Good: trustedCA + "-- openshift/site-ca.yaml --\napiVersion: v1\nkind: ConfigMap\n" +
		"metadata: {name: site-ca, namespace: openshift-config}\ndata: {ca-bundle.crt: \"\"}",
	Check: func(p *rule.Pass) {
		for _, o := range objects(p) {
			if o.Partial {
				continue
			}
			for _, r := range references()[groupKind{o.Group, o.Kind}] {
				visit(o.Root, r.path, func(f source.Field) { p.Report(r.follow(p, o, f.Value)) })
			}
		}
	},
}

type kindInNamespace struct{ kind, namespace string }

// dataObjects indexes the ConfigMaps and Secrets by kind and namespace, and then by name.
var dataObjects = rule.Shared(func(p *rule.Pass) map[kindInNamespace]map[string]*object {
	index := map[kindInNamespace]map[string]*object{}
	for _, o := range objects(p) {
		if !o.is("", "ConfigMap", "Secret") {
			continue
		}
		place := kindInNamespace{o.Kind, o.Namespace}
		if index[place] == nil {
			index[place] = map[string]*object{}
		}
		index[place][o.Name] = o
	}
	return index
})

func (r reference) follow(p *rule.Pass, o *object, name *source.Node) fault.Fault {
	if known(name) == "" {
		return fault.Fault{}
	}
	namespace := cmp.Or(r.namespace, o.Namespace)
	there := dataObjects(p)[kindInNamespace{r.kind, namespace}]
	finding := fault.Fault{
		At:      name.Span(),
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		Effect:  "the operator that reads it degrades",
	}
	if named := there[name.Value]; named != nil {
		if r.key == "" || named.Partial || mayHold(named, r.key) {
			return fault.Fault{}
		}
		finding.At = named.Root.Nearest("data")
		finding.Message = fmt.Sprintf("%s has no key %s, which %s reads from it", named, r.key, o)
		finding.Hint = "put the content under the key " + r.key
		return finding
	}
	if !p.Cluster.Complete || !o.installed || isStockData(name.Value) {
		return fault.Fault{}
	}
	finding.Message = fmt.Sprintf("%s names the %s %s, which is not found in the namespace %s",
		r.path, r.kind, say.Quote(name.Value), namespace)
	finding.Effect = "unless it is created during the install, " + finding.Effect
	add := "add a manifest for it, in that namespace"
	if r.kind == "Secret" {
		add += ", and keep that out of Git"
	}
	finding.Hint = say.Nearest(name.Value, maps.Keys(there), add)
	return finding
}

// mayHold reports whether a ConfigMap or Secret has a key, or may yet get it from a template or an injector.
func mayHold(o *object, key string) bool {
	mayBeKey := func(f source.Field) bool { return f.Key.Value == key || f.Key.Unknown }
	for _, set := range [...]string{"data", "stringData", "binaryData"} {
		if data := o.Root.Get(set); data != nil && data.Unknown || slices.ContainsFunc(data.Entries(), mayBeKey) {
			return true
		}
	}
	return o.Labels().Get(configGroup+"/inject-trusted-cabundle") != nil
}

// isStockData reports whether the installer or an operator makes a ConfigMap or Secret of the name.
func isStockData(name string) bool {
	return lists.Get("stock-data").Has(name) || strings.HasSuffix(name, "-user-data-managed")
}
