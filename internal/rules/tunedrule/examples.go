package tunedrule

// The parts of the examples. Lines of a profile go after profileHead or inheriting, and a recommendation ends the object.
const (
	objectHead = `-- tuned.yaml --
apiVersion: tuned.openshift.io/v1
kind: Tuned
metadata:
  name: search
  namespace: `
	specHead = `
spec:
  profile:
  - name: search
    data: |
      [main]`
	profileHead = objectHead + "openshift-cluster-node-tuning-operator" + specHead
	inheriting  = profileHead + line + "include=openshift-node"
	line        = "\n      "
	swappiness  = line + "[sysctl]" + line + "vm.swappiness=5"
	hugePages   = line + "[bootloader]" + line + "cmdline_pages=hugepagesz=2M hugepages=512"
	recommend   = "\n  recommend:\n  - profile: search\n    priority: "
	byNodeLabel = recommend + "20\n    match:\n    - label: node-role.kubernetes.io/worker"
	byRole      = recommend + "20\n    machineConfigLabels:\n      machineconfiguration.openshift.io/role: "
)
