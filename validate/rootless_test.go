package validate_test

import (
	"strings"
	"testing"
)

const (
	podmanRuns = "ExecStart=/usr/bin/podman run --rm "
	awaitsNet  = "Wants=network-online.target\nAfter=network-online.target"
)

func onCoreOS(service string) string { return "--os fcos" + enabledService("app", awaitsNet, service) }

func butaneWith(storage string) string {
	return "\n-- node.bu --\nvariant: fcos\nversion: 1.5.0\npasswd: {users: [{name: core, groups: [wheel]}]}\nstorage:\n" + storage
}

func TestPodmanWithoutRoot(t *testing.T) {
	const (
		asCore     = "User=core\n" + podmanRuns
		secret     = "-- /etc/app/key 0600 --\nx\n"
		open       = "-- /etc/app/key --\nx\n"
		lowered    = "-- /etc/sysctl.d/ports.conf --\nnet.ipv4.ip_unprivileged_port_start=80\n"
		unreadable = "warning node/unreadable-container-file: give it to core"
	)
	checkOnNode(t, []onNode{
		{"a low port", onCoreOS(asCore + "-p 443:8443 x"), "warning node/privileged-port: port 443"},
		{"a low port that is opened", onCoreOS(asCore+"-p 443:8443 x") + lowered, ""},
		{"a low port inside", onCoreOS(asCore + "-p 8443:443 -p 80 x"), ""},
		{"a low port of root's", onCoreOS(podmanRuns + "-p 443:443 x"), ""},
		{"a low port after +", onCoreOS("User=core\nExecStart=+/usr/bin/podman run --rm -p 443:443 x"), ""},
		{"a low port of docker's", onCoreOS("User=core\nExecStart=/usr/bin/docker run --rm -p 443:443 x"), ""},
		{"a closed file", onCoreOS(asCore+"-v /etc/app/key:/key:ro x") + secret, unreadable},
		{"a closed file that is given away", onCoreOS("ExecStartPre=+chown core /etc/app/key\n"+asCore+"-v /etc/app/key:/key x") + secret, ""},
		{"an open file", onCoreOS(asCore+"-v /etc/app/key:/key:ro x") + open, ""},
		{"root's file, relabelled", onCoreOS(asCore+"-v /etc/app/key:/key:ro,Z x") + open, "warning node/volume-relabel: which is root's"},
		{"a filter of system calls", onCoreOS("SystemCallFilter=@system-service\n" + asCore + "x"), "warning exec/container-sandbox: newuidmap"},
		{
			"a user's download", "--os fcos\n-- /etc/systemd/user/a.service --\n[Unit]\n" + awaitsNet +
				"\n[Service]\nExecStart=/usr/bin/podman pull quay.io/example/app\n-- /etc/containers/systemd/users/1000/b.container --\n" +
				"[Unit]\nWants=a.service\n[Container]\n" + appImage + atLogin + coreLingers,
			"warning node/system-unit-for-user: fails if the network is not up",
		},
		{"a filter for root", onCoreOS("LockPersonality=yes\nProtectProc=default\n" + podmanRuns + "x"), ""},
	})
}

func TestWhatAContainerNeedsOfTheHost(t *testing.T) {
	const missing, early = "warning node/missing-file: ", "warning node/download-before-network: pulls"
	atOnce := "-- job.timer --\n[Timer]\nOnBootSec=0\n[Install]\nWantedBy=timers.target\n" +
		"-- job.service --\n[Service]\nType=oneshot\nExecStart=/usr/bin/podman exec app true\n"
	checkOnNode(t, []onNode{
		{"a file in a folder of its own", onCoreOS(podmanRuns + "-v /etc/app/app.conf:/app.conf:ro x"), missing + "/etc/app/app.conf"},
		{"what the OS makes", onCoreOS(podmanRuns + "-v /etc/machine-id:/a:ro -v /etc/pki/tls:/b:ro -v /var/lib/containers:/c x"), ""},
		{"a pod's YAML", "--os fcos" + quadletFile("a.kube", "[Kube]\nYaml=pod.yaml"+atBoot), missing + "pod.yaml"},
		{"a folder that the policy opens", onCoreOS(podmanRuns+"-v /srv/containers/a:/a x") + "-- /var/srv/containers/a/b --\n", ""},
		{"a mount that comes later", onCoreOS(podmanRuns+"-v /var/srv/a:/a:rslave x") + "-- /var/srv/a/b --\n", ""},
		{
			"the host's path as an argument", onCoreOS(podmanRuns+"-v /etc/app/key:/key x --key=/etc/app/key") + "-- /etc/app/key --\n",
			`warning exec/container-arguments: write "/key"`,
		},
		{"a path that both have", onCoreOS(podmanRuns+"-v /etc/app:/etc/app -v /etc/app/key:/key x /etc/app/key") + "-- /etc/app/key --\n", ""},
		{"a pull", running("/usr/bin/podman pull quay.io/example/app"), early},
		{"a job's first run", enabledService("app", "", "Type=oneshot\n"+podmanRuns+"quay.io/example/app"), early},
		{"a job that is tried again", enabledService("app", "", "Type=oneshot\nRestart=on-failure\n"+podmanRuns+"quay.io/example/app"), ""},
		{"a job that never pulls", enabledService("app", "", "Type=oneshot\n"+podmanRuns+"--pull=never quay.io/example/app"), ""},
		{"a job at boot", onCoreOS(podmanRuns+"--name app x") + atOnce, "warning node/container-order: job.service"},
		{
			"two of one name", appContainer("ContainerName=a") + quadletFile("b.container", "[Container]\nContainerName=a\n"+appImage+atBoot),
			"warning node/container-namesake: app.service",
		},
		{"a container that holds state", onCoreOS("ExecStart=/usr/bin/podman run --name a x"), "warning exec/container-name: start --attach a"},
	})
}

func TestAQuadletAmongOtherFiles(t *testing.T) {
	const (
		linked  = "  links: [{path: /etc/containers/systemd/a.container, target: /etc/app/a.container}]\n"
		faulty  = `  files: [{path: /etc/app/a.container, contents: {inline: "[Container]\nImage=a\nColour=blue"}}]` + "\n"
		folder  = "  links: [{path: /etc/containers/systemd/app, target: /etc/app}]\n"
		network = "{path: /etc/app/n.network, contents: {inline: '[Network]'}}"
		tree    = "  trees: [{local: root}]\n"
		withEnv = "-- root/etc/containers/systemd/a.container --\n[Container]\n" + appImage + "EnvironmentFile=/etc/app/a.env" + atBoot
		remote  = "ignition: {config: {merge: [{source: https://example.com/base.ign}]}}\n"
		needs   = `  files: [{path: /etc/containers/systemd/a.container, contents: {inline: "[Container]\nImage=a\nNetwork=n.network"}}]` + "\n"
	)
	checkOnNode(t, []onNode{
		{"a start limit", appContainer("[Service]\nStartLimitIntervalSec=0"), "warning file/unknown-key: move it to [Unit]"},
		{"through a link", butaneWith(linked + faulty), "error file/unknown-key: Colour"},
		{"in a linked folder", butaneWith(folder + faulty), "error file/unknown-key: Colour"},
		{"a network in a linked folder", butaneWith(folder + strings.Replace(needs, "}]", "}, "+network+"]", 1)), ""},
		{
			"a variable of the container's in a template",
			"\n-- a.container.tftpl --\n[Container]\n" + appImage + "Environment=DB=${name}\nHealthCmd=check $${DB}" + atBoot,
			"warning exec/unset-variable: DB",
		},
		{"set aside", quadletFile("a.container.bak", "[Container]\n"+appImage), ""},
		{"a network of a config that is merged", butaneWith(needs) + remote, ""},
		{"a sample in a tree", butaneWith(tree) + withEnv + "-- root/etc/app/a.env.example --\nA=1\n-- .git/HEAD --\n-- .gitignore --\n*.env\n", ""},
		{
			"a sample that is all there is", "--os fcos" + appContainer("EnvironmentFile=/etc/app/a.env") + "-- /etc/app/a.env.example --\nA=1",
			"warning node/missing-file: a.env",
		},
		{
			"a network by its generated name", "\n-- a.container --\n[Container]\nNetwork=systemd-web\n" + appImage + atBoot,
			"warning node/container-order: Network=web.network",
		},
	})
}
