package validate_test

import "testing"

func TestKernelArgumentsWithWhatNeedsThem(t *testing.T) {
	const mco, worker = "machineconfiguration.openshift.io/v1", "name: 99-a, labels: {machineconfiguration.openshift.io/role: worker}"
	spec := func(text string) string {
		return "\n" + manifestFile("a.yaml", manifestDocument(mco, "MachineConfig", worker, "spec: {"+text+"}"))
	}
	arguments := func(list string) string { return spec("kernelArguments: [" + list + "]") }
	network := func(name string) string {
		return manifestFile("b.yaml", manifestDocument("config.openshift.io/v1", "Network", "name: cluster", "spec: {networkType: "+name+"}"))
	}
	const kdump = "config: {ignition: {version: 3.2.0}, systemd: {units: [{name: kdump.service, enabled: true}]}}"
	const modprobe = "--os rhcos\n-- /etc/modprobe.d/site.conf --\n"
	checkOnNode(t, []onNode{
		{"a sysctl", arguments("vm.swappiness=1"), "warning mco/kernel-argument: sysctl.vm.swappiness=1"},
		{"a sysctl with its prefix", arguments("sysctl.vm.swappiness=1, net.ifnames=0"), ""},
		{"a size with no unit", arguments("hugepagesz=2048"), "warning kernel/huge-page-size: no architecture"},
		{"sizes as the kernel reads them", arguments("intel_iommu=on, hugepagesz=2048kB, default_hugepagesz=1Gi"), ""},
		{"a size of another architecture", arguments("hugepagesz=512M"), ""},
		{"1G with 64k pages", spec("kernelType: 64k-pages, kernelArguments: [hugepagesz=1G]"), "warning kernel/huge-page-size: 512M"},
		{"kdump", spec(kdump), "warning kernel/kdump-without-memory: crashkernel"},
		{"kdump with memory", spec(kdump + ", kernelArguments: [crashkernel=256M]"), ""},
		{"multipath turned off", arguments("root=/dev/disk/by-label/dm-mpath-root, rd.multipath=0"), "error kernel/multipath-root: turns multipath off"},
		{"IPv6 on any release", arguments("ipv6.disable=1"), "warning kernel/ipv6-off-under-ovn: 4.17"},
		{"IPv6 under OVN", "--openshift 4.14" + arguments("ipv6.disable=1") + network("OVNKubernetes"), "error kernel/ipv6-off-under-ovn: NotReady"},
		{"IPv6 under another plugin", "--openshift 4.18" + arguments("ipv6.disable=1") + network("Cilium"), ""},
		{"a loadable module", modprobe + "blacklist nouveau\ninstall usb-storage /bin/true\n", ""},
		{"a built-in module", modprobe + "install algif-aead /bin/false\n", "warning kernel/built-in-module: initcall_blacklist"},
		{"options for a built-in module", modprobe + "options usbcore autosuspend=-1\n", "warning kernel/built-in-module: usbcore.OPTION"},
	})
}

func TestKindsAndFieldsInTheWrongPlace(t *testing.T) {
	object := func(apiVersion, kind string) string {
		return manifestFile("a.yaml", manifestDocument(apiVersion, kind, "name: a", "spec: {}"))
	}
	const beside = "spec: {config: {ignition: {version: 3.2.0}}, systemd: {units: [{name: a.service, mask: true}]}}"
	misplaced := manifestFile("a.yaml", manifestDocument("machineconfiguration.openshift.io/v1", "MachineConfig",
		"name: 99-a, labels: {machineconfiguration.openshift.io/role: worker}", beside))
	checkOnNode(t, []onNode{
		{"the operator's other group", object("performance.openshift.io/v2", "Tuned"), "error manifest/unknown-kind: tuned.openshift.io/v1"},
		{"the core group", object("v1", "Tuned"), "error manifest/unknown-kind: tuned.openshift.io/v1"},
		{"the kubelet's group", object("kubelet.config.k8s.io/v1beta1", "KubeletConfig"), "error manifest/unknown-kind: machineconfiguration"},
		{"the older kind's group", object("operator.openshift.io/v1alpha1", "ImageDigestMirrorSet"), "error manifest/unknown-kind: config.openshift.io/v1"},
		{"another's group", object("example.com/v1", "Tuned"), ""},
		{"units beside the config", misplaced, "error manifest/unknown-field: refuses the whole object"},
		{"the same at install", "--stage install\n" + misplaced, "warning manifest/unknown-field: silently dropped"},
	})
}
