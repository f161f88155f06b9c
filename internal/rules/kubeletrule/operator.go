package kubeletrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/kubelet"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

const kubeletConfigExample = `
-- kubeletconfig.yaml --
apiVersion: machineconfiguration.openshift.io/v1
kind: KubeletConfig
metadata: {name: workers}
spec:
  machineConfigPoolSelector:
    matchLabels: {pools.operator.machineconfiguration.openshift.io/worker: ""}
  kubeletConfig:`

var forbiddenField = &rule.Rule{
	ID:       "kubelet/forbidden-field",
	Severity: fault.Error,
	Summary:  "A KubeletConfig sets a field that the Machine Config Operator keeps for itself",
	Explanation: `
The operator refuses cgroupDriver, clusterDNS, clusterDomain, featureGates and staticPodPath, and from
OpenShift 4.21 the swap settings. From 4.14 a refused KubeletConfig blocks all further rendering of its pools,
and at install it stops the bootstrap.`,
	Bad: kubeletConfigExample + `
    clusterDomain: example.local
`,
	Good: kubeletConfigExample + `
    maxPods: 500
`,
	Check: check(kubelet.ForbiddenField),
}

var stockValueKept = &rule.Rule{
	ID:       "kubelet/stock-value-kept",
	Severity: fault.Warning,
	Summary:  "A false, 0 or empty value in a KubeletConfig does not replace the stock one",
	Explanation: `
The Machine Config Operator lays a KubeletConfig over the stock file as Go values, in which false, 0 and an
empty string or list look the same as a field that was left out. The KubeletConfig reports success, and the
stock value stays.`,
	Bad: kubeletConfigExample + `
    serverTLSBootstrap: false
`,
	Good: kubeletConfigExample + `
    maxPods: 500
`,
	Check: check(kubelet.StockValueKept),
}
