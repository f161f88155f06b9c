package validate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
	"github.com/bootvet/bootvet/validate"
)

func TestButanesSugarIsJudgedAsWhatItBecomes(t *testing.T) {
	const (
		fcos   = "\n-- node.bu --\nvariant: fcos\nversion: 1.5.0\n"
		mirror = fcos + "boot_device: {layout: x86_64, mirror: {devices: [/dev/sda, /dev/sdb]}}\n"
		role   = "labels: {machineconfiguration.openshift.io/role: worker}"
	)
	source := func(name, text string) string {
		return "\n-- " + name + ".bu --\nvariant: openshift\nversion: 4.18.0\nmetadata: {name: " + name + ", " + role + "}\n" +
			"storage: {files: [{path: /etc/note, contents: {inline: " + text + "}}]}"
	}
	plain := "\n-- 99-note.yaml --\n" + manifestDocument("machineconfiguration.openshift.io/v1", "MachineConfig", "name: 99-note, "+role,
		"spec: {config: {ignition: {version: 3.4.0}, storage: {files: [{path: /etc/note, contents: {source: 'data:,two'}}]}}}")
	long := strings.Repeat("managed centrally ", 40)
	checkOnNode(t, []onNode{
		{"a mirror", mirror, ""},
		{"a mirror that a template fills in", fcos + "boot_device: {mirror: {devices: ['{{ disk }}']}}", ""},
		{"options for the root volume", fcos + "boot_device: {luks: {tpm2: true}}\nstorage: {luks: [{name: root, options: [--cipher, aes-xts-plain64]}]}", ""},
		{"more pins than there are", fcos + "boot_device: {luks: {tpm2: true, threshold: 2}}", "error ignition/luks-volume: threshold"},
		{"a partition after an unsized root", mirror + "storage: {disks: [{device: /dev/sda, partitions: [{label: data}]}]}",
			"error ignition/partition-has-no-room: root-1"},
		{"users of GRUB", fcos + "grub: {users: [{name: root, password_hash: grub.pbkdf2.sha512.10000.AA.BB}]}", ""},
		{"a Quadlet", "\n-- node.bu --\nvariant: fcos\nversion: 1.8.0-experimental\n" +
			"systemd: {quadlets: [{name: a.container, rootful: true, contents: \"[Container]\\nImage=quay.io/a/b\\nPort=80\\n\"}]}",
			"error file/unknown-key: Port"},
	})
	for _, c := range []struct {
		input    string
		inherits bool
	}{
		{source("50-note", long) + plain, true},
		{source("50-note", "one") + plain, false},
		{source("50-note", long) + source("99-note", "two"), false},
	} {
		found := slices.ContainsFunc(ruletest.Check(t, "--openshift 4.18"+c.input), func(f validate.Finding) bool { return f.Rule == "mco/compression" })
		if found != c.inherits {
			t.Errorf("inherits gzip is %v in %s", found, c.input)
		}
	}
}
