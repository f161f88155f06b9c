package validate_test

import "testing"

func onFCOS(sections string) string { return "--os fcos" + withSections(sections) }

func storageOf(members string) string { return onFCOS(`"storage": {` + members + `}`) }

func fileFrom(path, url string) string {
	return `"files": [{"path": "` + path + `", "contents": {"source": "` + url + `"}}]`
}

func TestWhatIgnitionMayFailOnIsAWarning(t *testing.T) {
	const luksRoot = `"luks": [{"name": "root", "device": "/dev/disk/by-partlabel/root", "clevis": {"tpm2": true}}]`
	const rootFilesystem = `"filesystems": [{"device": "/dev/mapper/root", "format": "xfs", "label": "root", "wipeFilesystem": true}]`
	const sizedRoot = `"partitions": [{"label": "root", "number": 4, "sizeMiB": 20480}]`
	checkOnNode(t, []onNode{
		{"group in /etc", onFCOS(`"passwd": {"groups": [{"name": "wheel"}]}`), "warning ignition/account-exists: before Ignition 2.25"},
		{"group under /usr", onFCOS(`"passwd": {"groups": [{"name": "dialout"}]}`), "error ignition/account-exists: already exists"},
		{"user under /usr", onFCOS(`"passwd": {"users": [{"name": "chrony"}]}`), "warning ignition/account-exists: system account"},
		{"group misspelt", onFCOS(`"passwd": {"users": [{"name": "ada", "groups": ["whel"]}]}`), `error ignition/unknown-group: "wheel"? If not`},
		{"root on another disk", storageOf(`"disks": [{"device": "/dev/vda", ` + sizedRoot + `}]`), "warning ignition/boot-disk-conflict: spec 3.2.0"},
		{"filler on a used disk", storageOf(`"disks": [{"device": "/dev/vdb", "partitions": [{"label": "a"}, {"label": "b"}]}]`),
			"warning ignition/partition-has-no-room: fills the disk"},
		{"part of an encrypted root", storageOf(luksRoot), "warning ignition/luks-volume: wipeVolume"},
		{"whole encrypted root", storageOf(luksRoot + ", " + rootFilesystem), "error ignition/luks-volume: wipeVolume"},
		{"mirror of one", storageOf(`"raid": [{"name": "a", "level": "raid1", "devices": ["/dev/vdb"]}]`), "warning ignition/raid-members: second copy"},
		{"hard link to /usr", storageOf(`"links": [{"path": "/etc/a", "target": "/usr/bin/true", "hard": true}]`), "warning ignition/link-target: read-only"},
		{"link to itself", storageOf(`"links": [{"path": "/etc/a", "target": "a"}]`), "warning ignition/link-target: loop"},
		{"link to no zone", storageOf(`"links": [{"path": "/etc/localtime", "target": "/CET"}]`), "warning ignition/link-target: time zone"},
		{"localhost", storageOf(fileFrom("/etc/a", "http://localhost/a")), "warning ignition/remote-source: the node itself"},
		{"config server without TLS", storageOf(fileFrom("/etc/a", "http://api:22623/a")), "warning ignition/remote-source: write https"},
		{"download that cannot run", storageOf(fileFrom("/opt/bin/tool", "https://example.com/tool")), "warning ignition/no-exec-bit: not executable"},
		{"spec after the boot image", "--openshift 4.8" + withSections(`"storage": {}`), "warning ignition/unsupported-spec: OpenShift 4.8"},
		{"overwrite on a running cluster", "--openshift 4.8 --stage day2" + workerConfigOf(`"storage": {`+fileFrom("/etc/motd", "data:,")+`}`),
			"warning ignition/missing-overwrite: new node on OpenShift 4.8"},
	})
}

func TestNamesCountByTheirWholeWords(t *testing.T) {
	const gzipped = "data:;base64,H4sIAAAAAAAAA0vkAgAHoerdAgAAAA=="
	const brokenKey = `"passwd": {"users": [{"name": "core", "sshAuthorizedKeys": ["id_rsa.pub"]}]}, `
	withKeysAt := func(path string) string {
		return onFCOS(brokenKey + `"storage": {` + fileFrom(path, "https://example.com/a") + `}`)
	}
	checkOnNode(t, []onNode{
		{"archive", storageOf(fileFrom("/etc/site.tar.gz", gzipped)), ""},
		{"tar inside a word", storageOf(fileFrom("/etc/site.tariff", gzipped)), "warning ignition/compression: still gzip-compressed"},
		{"keys in a file", withKeysAt("/etc/ssh/core_authorized_keys"), "warning ignition/ssh-key: name of a file"},
		{"no keys in a file", withKeysAt("/etc/unauthorized_keystrokes"), "error ignition/ssh-key: name of a file"},
		{"bin inside a word", storageOf(fileFrom("/usr/share/robin/a", "data:,")), "error ignition/read-only-path: a writable place"},
	})
}

func TestAButaneSourceIsAnsweredInItsOwnSpelling(t *testing.T) {
	const source = "-- node.bu --\nvariant: fcos\nversion: 1.5.0\nstorage:\n"
	const deleted = "  disks: [{device: /dev/vdb, partitions: [{number: 1, should_exist: false, size_mib: 5}]}]"
	checkOnNode(t, []onNode{
		{"keys", source + deleted, "error ignition/invalid: give only number and wipe_partition_entry with should_exist"},
		{"the user's value", source + "  files: [{path: etc/wipeTable}]", `error ignition/invalid: "etc/wipeTable"`},
	})
}
