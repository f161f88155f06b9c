package mcorule

// The starts of the examples' files. Each ends where the example goes on.
const (
	header = "\napiVersion: machineconfiguration.openshift.io/v1\nkind: "
	role   = "\n  labels:\n    machineconfiguration.openshift.io/role: "

	anyConfig    = "-- machineconfig.yaml --" + header + "MachineConfig\nmetadata:\n  name: "
	otherConfig  = "\n-- other.yaml --" + header + "MachineConfig\nmetadata:\n  name: "
	workerSpec   = anyConfig + "50-worker-site" + role + "worker\nspec:\n  "
	ignition     = "config:\n    ignition: {version: 3.2.0}\n    "
	workerConfig = workerSpec + ignition
	filesKey     = "storage:\n      files:\n      - "
	workerFile   = workerConfig + filesKey
	siteFile     = "path: /etc/site.conf\n        "
	withSiteFile = role + "worker\nspec:\n  " + ignition + filesKey + siteFile
	someArgument = "\nspec:\n  kernelArguments: [nosmt]"

	infraPool = "-- pool.yaml --" + header + "MachineConfigPool\nmetadata:\n  name: infra\n  labels: {pool: infra}\n" +
		infraNodes + roles
	infraNodes  = "spec:\n  nodeSelector:\n    matchLabels: {node-role.kubernetes.io/infra: \"\"}\n"
	roles       = "  machineConfigSelector:\n    matchExpressions:\n    - key: machineconfiguration.openshift.io/role\n      "
	soundPool   = infraPool + "operator: In\n      values: [worker, infra]\n"
	pools       = "\n  machineConfigPoolSelector:\n    matchLabels:\n      "
	forWorkers  = pools + `pools.operator.machineconfiguration.openshift.io/worker: ""`
	kubeletSpec = "-- kubelet.yaml --" + header + "KubeletConfig\nmetadata:\n  name: density\nspec:\n  kubeletConfig:\n    maxPods: 500"
	runtimeSpec = "-- runtime.yaml --" + header + "ContainerRuntimeConfig\nmetadata:\n  name: limits\nspec:" +
		forWorkers + "\n  containerRuntimeConfig:\n    "
	imageSources = "-- image.yaml --\napiVersion: config.openshift.io/v1\nkind: Image\nmetadata:\n  name: cluster\n" +
		"spec:\n  registrySources:\n    "
)
