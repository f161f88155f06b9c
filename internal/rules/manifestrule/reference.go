package manifestrule

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// reference is a field that names another object, without which an operator degrades.
type reference struct {
	group, kind, path string
	// to is the kind that it names, and in its namespace, or "" for the object's own.
	to, in string
	// key is one that the named object must hold, or "".
	key string
}

const configNamespace = "openshift-config"

var references = [...]reference{
	{configGroup, "Proxy", "spec.trustedCA.name", "ConfigMap", configNamespace, "ca-bundle.crt"},
	{configGroup, "Image", "spec.additionalTrustedCA.name", "ConfigMap", configNamespace, ""},
	{configGroup, "APIServer", "spec.clientCA.name", "ConfigMap", configNamespace, "ca-bundle.crt"},
	{configGroup, "APIServer", "spec.servingCerts.namedCertificates.servingCertificate.name", "Secret", configNamespace, "tls.crt"},
	{configGroup, "OAuth", "spec.identityProviders.htpasswd.fileData.name", "Secret", configNamespace, "htpasswd"},
	{configGroup, "OAuth", "spec.identityProviders.openID.clientSecret.name", "Secret", configNamespace, "clientSecret"},
	{configGroup, "OAuth", "spec.identityProviders.ldap.bindPassword.name", "Secret", configNamespace, "bindPassword"},
	{operatorsGroup, "IngressController", "spec.defaultCertificate.name", "Secret", "openshift-ingress", "tls.crt"},
	{machineGroup, "Machine", "spec.providerSpec.value.userDataSecret.name", "Secret", "", "userData"},
	{machineGroup, "MachineSet", "spec.template.spec.providerSpec.value.userDataSecret.name", "Secret", "", "userData"},
	{"metal3.io", "BareMetalHost", "spec.bmc.credentialsName", "Secret", "", ""},
}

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
	Bad:  trustedCA,
	Good: trustedCA + "-- openshift/site-ca.yaml --\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: site-ca, namespace: openshift-config}\ndata: {ca-bundle.crt: \"\"}",
	Check: func(p *rule.Pass) {
		for _, o := range objects(p) {
			for _, r := range &references {
				if !o.Partial && o.is(r.group, r.kind) {
					visit(o.Root, r.path, func(f source.Field) { p.Report(r.follow(p, o, f.Value)) })
				}
			}
		}
	},
}

// holders indexes the ConfigMaps and Secrets by kind and namespace, and then by name.
var holders = rule.Shared(func(p *rule.Pass) map[[2]string]map[string]*object {
	index := map[[2]string]map[string]*object{}
	for _, o := range objects(p) {
		if place := [2]string{o.Kind, o.Namespace}; o.is("", "ConfigMap", "Secret") {
			if index[place] == nil {
				index[place] = map[string]*object{}
			}
			index[place][o.Name] = o
		}
	}
	return index
})

func (r reference) follow(p *rule.Pass, o *object, name *source.Node) fault.Fault {
	if r.in == "" {
		r.in = o.Namespace
	}
	there := holders(p)[[2]string{r.to, r.in}]
	finding := fault.Fault{Outcome: fault.Unintended, At: name.Span(), Effect: "the operator that reads it degrades"}
	switch held := there[name.Value]; {
	case known(name) == "":
		return fault.Fault{}
	case held != nil:
		if r.key == "" || held.Partial || holds(held, r.key) {
			return fault.Fault{}
		}
		finding.At, finding.Hint = held.Root.Nearest("data"), "put the content under the key "+r.key
		finding.Message = fmt.Sprintf("%s has no key %s, which %s reads from it", held, r.key, o)
		return finding
	case !p.Cluster.Complete || !o.installed || isStockHolder(name.Value):
		return fault.Fault{}
	}
	finding.Message = fmt.Sprintf("%s names the %s %s, which is not found in the namespace %s", r.path, r.to, say.Quote(name.Value), r.in)
	finding.Effect, finding.Hint = "unless it is created during the install, "+finding.Effect, "add a manifest for it, in that namespace"
	if nearest, near := spelling.Nearest(name.Value, maps.Keys(there)); near {
		finding.Hint = "write " + nearest
	}
	return finding
}

// holds reports whether a ConfigMap or Secret has a key, or may yet get it from a template or an injector.
func holds(o *object, key string) bool {
	return o.Labels().Get(configGroup+"/inject-trusted-cabundle") != nil || slices.ContainsFunc([]string{"data", "stringData", "binaryData"}, func(set string) bool {
		data := o.Root.Get(set)
		return data != nil && data.Unknown || slices.ContainsFunc(data.Entries(), func(f source.Field) bool { return f.Key.Value == key || f.Key.Unknown })
	})
}

// isStockHolder reports whether the installer or an operator makes a ConfigMap or Secret of the name.
func isStockHolder(name string) bool {
	role, isUserData := strings.CutSuffix(strings.TrimSuffix(name, "-managed"), "-user-data")
	return name == "user-ca-bundle" || strings.HasSuffix(name, "-user-data-managed") ||
		isUserData && slices.Contains([]string{"master", "worker", "arbiter", "windows"}, role)
}
