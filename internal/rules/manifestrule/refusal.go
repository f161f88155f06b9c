package manifestrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/apiserver"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// refusals holds all that the API server's own validation finds in the cluster.
var refusals = rule.Shared(func(p *rule.Pass) (all []fault.Fault) {
	for _, o := range objects(p) {
		if !o.isAPIObject() {
			continue
		}
		submitted := apiserver.Object{APIVersion: o.apiVersion, Kind: o.Kind, Root: o.Root, Partial: o.Partial}
		for _, f := range apiserver.Validate(submitted) {
			if apiserver.IsOmission(f) {
				f.Doubted(o.doubtOfOmission())
			} else {
				f.Doubted(o.doubtOfValue(f.At))
			}
			f.Effect = o.refused("")
			f.Stalls = o.installed
			all = append(all, f)
		}
	}
	return all
})

func refusalsOf(code fault.Code) func(*rule.Pass) {
	return func(p *rule.Pass) { p.ReportCodes(refusals(p), code) }
}

const namespace = "-- site.yaml --\napiVersion: v1\nkind: Namespace\nmetadata:\n  "

var invalidName = &rule.Rule{
	ID:       "manifest/invalid-name",
	Severity: fault.Error,
	Summary:  "An object has no name, or one that the API server refuses",
	Explanation: `Most names are RFC 1123 subdomains: lowercase letters, digits, '-' and '.', at most 253 of them. A
Namespace or Service takes no dots, and at most 63. Capitals and underscores often come in with the
name of a zone, a host or a kernel module.`,
	Bad:   namespace + "name: edge_site",
	Good:  namespace + "name: edge-site",
	Check: refusalsOf(apiserver.Name),
}

var invalidLabel = &rule.Rule{
	ID:       "manifest/invalid-label",
	Severity: fault.Error,
	Summary:  "A label or annotation has a key or value that the API server refuses",
	Explanation: `A key has an optional domain and one slash, then at most 63 letters, digits, '-', '_' and '.'. A
label's value is the same without the domain, so it cannot be a list.`,
	Bad:   namespace + "name: site\n  labels: {zones: \"a,b\"}",
	Good:  namespace + "name: site\n  annotations: {zones: \"a,b\"}",
	Check: refusalsOf(apiserver.Label),
}

const daemonSet = `--complete
-- agent.yaml --
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  template:
    metadata: {labels: {app: agent}}
    spec:
      containers: [{name: agent, image: example.com/agent}]`

var invalidSelector = &rule.Rule{
	ID:       "manifest/invalid-selector",
	Severity: fault.Error,
	Summary:  "A selector is missing, malformed, or does not match its own template",
	Explanation: `In apps/v1 a workload must have a selector, and its template's labels must satisfy it. Manifests that
were moved up from extensions/v1beta1 often lack one.`,
	Bad:   daemonSet,
	Good:  daemonSet + "\n  selector: {matchLabels: {app: agent}}",
	Check: refusalsOf(apiserver.Selector),
}

const pod = "--complete\n-- agent.yaml --\napiVersion: v1\nkind: Pod\nmetadata: {name: agent}\nspec:\n  containers:\n" +
	"  - {name: agent, image: example.com/agent, volumeMounts: [{name: host, mountPath: /host}]}"

var invalidWorkload = &rule.Rule{
	ID:       "manifest/invalid-workload",
	Severity: fault.Error,
	Summary:  "The API server refuses a pod or its controller",
	Explanation: `Each container needs a name of its own and an image, each mount a volume, and each probe one handler.
A request may not be above its limit, and a Job may not restart always.`,
	Bad:   pod,
	Good:  pod + "\n  volumes: [{name: host, hostPath: {path: /}}]",
	Check: refusalsOf(apiserver.Workload),
}

const service = "--complete\n-- web.yaml --\napiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  ports: "

var invalidService = &rule.Rule{
	ID:       "manifest/invalid-service",
	Severity: fault.Error,
	Summary:  "The API server refuses a Service",
	Explanation: `A Service needs a port unless it is headless, and a name for each if it has several. A nodePort needs
the type NodePort or LoadBalancer, and a targetPort in quotes is a name, not a number.`,
	Bad:   service + "[{port: 80}, {port: 443}]",
	Good:  service + "[{name: http, port: 80}, {name: https, port: 443}]",
	Check: refusalsOf(apiserver.Service),
}

const secret = "--complete\n-- pull.yaml --\napiVersion: v1\nkind: Secret\nmetadata: {name: pull}\n" +
	"type: kubernetes.io/dockerconfigjson\nstringData:\n  "

var invalidData = &rule.Rule{
	ID:       "manifest/invalid-data",
	Severity: fault.Error,
	Summary:  "The API server refuses what a Secret or ConfigMap holds",
	Explanation: `A key is a file's name without a folder, and all the values together may take 1 MiB. A Secret's type
says which keys it must have, and a pull secret must be JSON.`,
	Bad:   secret + `config.json: '{"auths": {}}'`,
	Good:  secret + `.dockerconfigjson: '{"auths": {}}'`,
	Check: refusalsOf(apiserver.Data),
}

const binding = `--complete
-- binding.yaml --
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: agent}
roleRef: {kind: ClusterRole, name: view}
subjects:
- kind: ServiceAccount
  name: agent`

var invalidRBAC = &rule.Rule{
	ID:       "manifest/invalid-rbac",
	Severity: fault.Error,
	Summary:  "The API server refuses a role or a binding",
	Explanation: `A rule needs verbs, and either apiGroups with resources or nonResourceURLs. A binding needs the kind
and name of its role and of each subject, and a ClusterRoleBinding the namespace of each ServiceAccount.`,
	Bad:   binding,
	Good:  binding + "\n  namespace: default",
	Check: refusalsOf(apiserver.RBAC),
}

const definition = `-- sites.yaml --
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: sites.example.com}
spec:
  group: example.com
  names: {kind: Site, plural: sites}
  scope: Cluster
  versions:
  - name: v1
    served: true
    storage: true`

var invalidCRD = &rule.Rule{
	ID:       "manifest/invalid-crd",
	Severity: fault.Error,
	Summary:  "The API server refuses a CustomResourceDefinition",
	Explanation: `Its name must be its plural and group, and one version must be stored. In apiextensions.k8s.io/v1
every version needs a structural schema, in which each field has a type, so changing only the apiVersion
of a v1beta1 CRD is not enough.`,
	Bad:   definition,
	Good:  definition + "\n    schema:\n      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}",
	Check: refusalsOf(apiserver.CRD),
}

const priority = "-- priority.yaml --\napiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: urgent}\nvalue: "

var invalidPolicy = &rule.Rule{
	ID:       "manifest/invalid-policy",
	Severity: fault.Error,
	Summary:  "The API server refuses a NetworkPolicy, PodDisruptionBudget or PriorityClass",
	Explanation: `An ipBlock takes a CIDR, a budget one of minAvailable and maxUnavailable, and a user's priority is at
most one billion, under a name that does not start with system-.`,
	Bad:   priority + "2000000000",
	Good:  priority + "1000000000",
	Check: refusalsOf(apiserver.Policy),
}
