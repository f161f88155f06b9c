// Package manifestrule holds the manifest/ rules: what the API server and the installer refuse or ignore.
package manifestrule

import "github.com/bootvet/bootvet/internal/rules/rule"

// Rules are in the order in which they win over each other at one place.
var Rules = []*rule.Rule{
	fileLeftOut, fileOverwritten, notAnObject, utf16, extraDocument, placeholder,
	missingKind, unknownKind, kindNotInRelease, kindDisabled, kindServedLater,
	invalidCRD, wrongType, invalidValue, unknownField, missingField, fieldNotInRelease, duplicateKey,
	invalidName, invalidLabel, invalidSelector, invalidWorkload, invalidService, invalidData, invalidRBAC, invalidPolicy,
	resourceVersion, missingNamespace, unknownNamespace, duplicateObject, ignoredName,
	machineSelector, machineCluster, missingMachines, operatorGroup, missingReference, invalidNetwork, embeddedConfig, misplacedSetting,
	installSSHKey, installPullSecret, installTrustBundle, installMirror, invalidProxy, installKey,
}

// installDirectory starts an example that is a whole install directory.
const installDirectory = `
-- manifests/cvo-overrides.yaml --
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
spec: {channel: stable-4.16, clusterID: 6d4c1e0a-8f3b-4a57-9c2e-1b7f5a90d3e4}
`

// configMap is a sound manifest, for the examples about files.
const configMap = `
apiVersion: v1
kind: ConfigMap
metadata: {name: site, namespace: openshift-config}`

const siteNamespace = `
apiVersion: v1
kind: Namespace
metadata: {name: site}`
