package validate_test

import "testing"

func TestHintsAreSafeToFollow(t *testing.T) {
	const network = "--os flatcar\n-- /etc/systemd/network/10-a.network --\n"
	checkOnNode(t, []onNode{
		{"a root of another format", "--os fcos" + withSections(`"storage": {"filesystems": [{"device": "/dev/disk/by-label/root", "format": "ext4"}]}`),
			"error ignition/filesystem-conflict: write xfs to keep the root filesystem"},
		{"a file with only a route", network + "[Route]\nDestination=10.1.0.0/16\nGateway=10.0.0.1\n",
			"warning file/missing-setting: move these settings into the file that configures the interface"},
		{"a file with an address", network + "[Network]\nAddress=10.0.0.2/24\n",
			"warning file/missing-setting: say which interfaces"},
		{"a variable as a directive", enabledService("app", "", "ExecStart=/usr/bin/sync\nHTTP_PROXY=http://proxy.example.com"),
			"warning unit/unknown-directive: write Environment=HTTP_PROXY="},
	})
}
