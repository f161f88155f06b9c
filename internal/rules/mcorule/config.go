package mcorule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var specVersion = &rule.Rule{
	ID:       "mco/spec-version",
	Severity: fault.Error,
	Summary:  "The release's Machine Config Operator does not read this Ignition spec",
	Explanation: `The operator reads spec 2.0 to 2.2, and spec 3 up to 3.1 in OpenShift 4.6, 3.2 from 4.7, 3.4 from
4.13 and 3.5 from 4.19. One MachineConfig in any other spec stops the whole pool from rendering.`,
	Bad:   "--openshift 4.12\n" + workerSpec + "config:\n    ignition: {version: 3.4.0}",
	Good:  "--openshift 4.12\n" + workerSpec + "config:\n    ignition: {version: 3.2.0}",
	Check: forFaults(adviseSpec, mco.SpecVersion, mco.NoConfig),
}

func adviseSpec(t *target.Set, f *mco.ObjectFault) {
	oldest := t.Releases[0].Facts()
	if f.Code == mco.NoConfig {
		f.Hint = fmt.Sprintf("add config: {ignition: {version: %s}}", oldest.Renders)
		return
	}
	accepted := oldest.Accepts
	if major, _, _ := strings.Cut(f.Subject, "."); major == "3" && !t.Known.Release {
		accepted = t.NewestRelease().Facts().Accepts
	}
	f.Hint = fmt.Sprintf("write spec %s or an older one; with Butane, give the version of the cluster", slices.Max(accepted))
}

var spec2Feature = &rule.Rule{
	ID:       "mco/spec-2-feature",
	Severity: fault.Error,
	Summary:  "A spec 2 MachineConfig uses what cannot be converted to spec 3",
	Explanation: `From OpenShift 4.6 the operator converts spec 2 to spec 3. It has no translation for networkd units,
for a filesystem other than root, or for partitions sized in sectors.`,
	Bad: "--openshift 4.8\n" + workerSpec + `config:
    ignition: {version: 2.2.0}
    networkd:
      units: [{name: 10-site.network, contents: "[Match]\nName=ens3\n"}]`,
	Good:  "--openshift 4.8\n" + workerSpec + "config:\n    ignition: {version: 2.2.0}",
	Check: forFaults(hint("write the config in spec 3; RHCOS takes its network from NetworkManager keyfiles"), mco.Spec2Feature),
}

var fileMode = &rule.Rule{
	ID:       "mco/file-mode",
	Severity: fault.Error,
	Summary:  "A file's mode is above 0777",
	Explanation: `The operator handles permission bits only. It refuses a greater mode from OpenShift 4.10, and before
that the node fails its check of the disk. From 4.13 to 4.22, a config of spec 3.0 to 3.3 silently loses the setuid,
setgid and sticky bits instead. The usual cause is 644 or 755 written without the leading zero.`,
	Bad:   spec2File + "mode: 04755",
	Good:  spec2File + "mode: 0755",
	Check: forFaults(hint("write permission bits only, with a leading zero, such as 0644"), mco.SpecialMode),
}

const spec2File = workerSpec + "config:\n    ignition: {version: 2.2.0}\n    " + filesKey + siteFile +
	"filesystem: root\n        contents: {source: \"data:,\"}\n        "

var appendedFile = &rule.Rule{
	ID:       "mco/append",
	Severity: fault.Error,
	Summary:  "A MachineConfig appends to a file",
	Explanation: `The daemon must know the whole of each file, to write it again and to check it. It refuses every
update while an append is there, and from OpenShift 4.7 a node that was installed with one fails its first check.`,
	Bad:   workerFile + siteFile + `append: [{source: "data:,one"}]`,
	Good:  workerFile + siteFile + `contents: {source: "data:,one"}`,
	Check: forFaults(hint("give the whole file under contents, or put the addition in a file of its own in a .d folder"), mco.Append),
}

var remoteSource = &rule.Rule{
	ID:       "mco/remote-source",
	Severity: fault.Error,
	Summary:  "A file of a MachineConfig is not given as a data URL",
	Explanation: `Ignition can fetch a file, but the daemon cannot. It fails when it writes the file on a running
node, and when it checks the disk of a new one.`,
	Bad:   workerFile + siteFile + `contents: {source: "https://config.example.com/site.conf"}`,
	Good:  workerFile + siteFile + `contents: {source: "data:,one"}`,
	Check: forFaults(hint(`embed the file as "data:;base64,…", or have a unit download it`), mco.RemoteSource),
}

var emptySource = &rule.Rule{
	ID:       "mco/empty-source",
	Severity: fault.Error,
	Summary:  "A file's source is empty",
	Explanation: `Ignition takes an empty source for an empty file, so the config renders. The daemon then fails with
"missing data prefix", and goes on failing after the MachineConfig is corrected. In spec 2 a missing source is an
empty one. Often the content is there, but indented under the wrong key.`,
	Bad:   workerFile + siteFile + `contents: {source: ""}`,
	Good:  workerFile + siteFile + `contents: {source: "data:,"}`,
	Check: forFaults(hint(`give the content as a data URL in contents.source; an empty file is "data:,"`), mco.EmptySource),
}

var compression = &rule.Rule{
	ID:       "mco/compression",
	Severity: fault.Error,
	Summary:  "The daemon will not decode a file's compression as meant",
	Explanation: `Before OpenShift 4.10 the daemon writes a gzipped file without decompressing it. Before 4.20 a file
that replaces a gzipped one of an earlier MachineConfig inherits its compression, unless it says compression: "".`,
	Bad:  "--openshift 4.16\n" + gzippedSite + otherConfig + "60-site" + withSiteFile + `contents: {source: "data:,two"}`,
	Good: "--openshift 4.16\n" + gzippedSite + otherConfig + "60-site" + withSiteFile + `contents: {source: "data:,two", compression: ""}`,
	Check: forFaults(func(_ *target.Set, f *mco.ObjectFault) {
		f.Hint = "give the file uncompressed"
		if f.Code == mco.InheritedGzip {
			f.Hint = `add compression: "" beside the source`
		}
	}, mco.Gzip, mco.InheritedGzip),
}

const gzippedSite = workerFile + siteFile + `contents: {source: "data:;base64,H4sIAAAAAAAAA8vPSwUA8YZsegMAAAA=", compression: gzip}`

var forceFile = &rule.Rule{
	ID:       "mco/force-file",
	Severity: fault.Error,
	Summary:  "A MachineConfig writes the daemon's force file",
	Explanation: `/run/machine-config-daemon-force makes the daemon skip its checks and reboot. From OpenShift 4.12 a
config that writes it is refused.`,
	Bad: "--openshift 4.16 --stage day2\n" + workerFile +
		"path: /run/machine-config-daemon-force\n        contents: {source: \"data:,\"}",
	Good:  "--openshift 4.16 --stage day2\n" + workerFile + siteFile + `contents: {source: "data:,"}`,
	Check: forFaults(hint("remove the entry, and touch the file on the one node that needs it"), mco.ForceFile),
}

var mergedConfig = &rule.Rule{
	ID:       "mco/merged-config",
	Severity: fault.Warning,
	Summary:  "A MachineConfig merges another Ignition config",
	Explanation: `The daemon reads only the files and units that a MachineConfig lists itself, so a running node never
gets what is merged. From OpenShift 4.4 to 4.14 the API server drops the field altogether.`,
	Bad: workerSpec + "config:\n    ignition:\n      version: 3.2.0\n      " +
		"config: {merge: [{source: \"https://config.example.com/site.ign\"}]}",
	Good:  workerFile + siteFile + `contents: {source: "data:,one"}`,
	Check: forFaults(hint("put the other config's files and units in a MachineConfig of their own"), mco.MergedConfig),
}

var directoryOrLink = &rule.Rule{
	ID:       "mco/directory-or-link",
	Severity: fault.Error,
	Summary:  "A MachineConfig has directories or links, which only work at install",
	Explanation: `Ignition makes them on a new node, but the daemon refuses any change to either section, and then
applies nothing else to that pool. The folders above a file are made without being listed.`,
	Bad: "--stage day2\n" + workerConfig + "storage:\n      directories: [{path: /var/lib/site}]",
	Good: "--stage day2\n" + workerFile +
		"path: /etc/tmpfiles.d/site.conf\n        contents: {source: \"data:,d%20/var/lib/site%0A\"}",
	Check: forFaults(hint("make it with a line in /etc/tmpfiles.d; if this config is only for the install, pass --stage install"),
		mco.FolderOrLink),
}

var installOnly = &rule.Rule{
	ID:       "mco/install-only",
	Severity: fault.Error,
	Summary:  "A MachineConfig has disks, filesystems or Ignition's kernel arguments, which only work at install",
	Explanation: `The daemon refuses a change to disks, raid, filesystems, Ignition's kernelArguments or fips, and
overlooks one to luks. A disk layout is nearly always meant for the install, so it is only an info until
--stage day2 says otherwise.`,
	Bad:  "--stage day2\n" + dataDisk,
	Good: "--stage install\n" + dataDisk,
	Check: func(p *rule.Pass) {
		forFaults(adviseInstallOnly, mco.DiskLayout, mco.IgnitionArguments)(p)
		checkFIPS(p)
	},
}

func adviseInstallOnly(t *target.Set, f *mco.ObjectFault) {
	if f.Code == mco.IgnitionArguments {
		f.Hint = "list the arguments under the MachineConfig's own spec.kernelArguments"
		return
	}
	f.Hint = "give it to the installer; on a running cluster, prepare the disk from a systemd unit"
	if len(t.Stages) > 1 {
		f.Doubted(fault.Unlikely)
	}
}

const dataDisk = workerConfig + "storage:\n      disks: [{device: /dev/sdb, partitions: [{label: data}]}]"

// checkFIPS is unsure, since the cluster may have been installed with it.
func checkFIPS(p *rule.Pass) {
	if p.Cluster.Target.Stages[0] != target.Day2 {
		return
	}
	for o := range written(p, "MachineConfig") {
		hasIt := mco.IsLive(o) || o.Replaces != nil && o.Replaces.Root.Get("spec", "fips").IsTrue()
		if fips := o.Root.Get("spec", "fips"); fips.IsTrue() && !hasIt {
			p.Report(fault.Fault{
				At:      fips.Span(),
				Outcome: fault.Fails,
				Doubt:   fault.Unsure,
				Message: "fips cannot be turned on in a running cluster",
				Effect:  "unless the pool has it already, the change is refused and the pool is degraded",
				Hint:    "set fips: true in install-config.yaml",
			})
		}
	}
}

var otherUser = &rule.Rule{
	ID:       "mco/other-user",
	Severity: fault.Warning,
	Summary:  "A MachineConfig has a user other than core",
	Explanation: `The daemon manages the user core and no other. It refuses to add one, and while one from the install
is there it refuses every change to core's SSH keys. In spec 2, from OpenShift 4.6, the pool does not even render.`,
	Bad:   workerConfig + "passwd:\n      users: [{name: admin}]",
	Good:  workerConfig + "passwd:\n      users: [{name: core}]",
	Check: forFaults(hint("give the keys to core, or make the user from a file in /etc/sysusers.d"), mco.OtherUser),
}

var userField = &rule.Rule{
	ID:       "mco/user-field",
	Severity: fault.Warning,
	Summary:  "A MachineConfig has groups, or sets more of core than its keys and password",
	Explanation: `The daemon changes core's sshAuthorizedKeys, and from OpenShift 4.13 its passwordHash. From 4.4 to 4.14
the API server silently drops the other fields of passwd, and in other releases a change to them is refused.`,
	Bad:  workerConfig + "passwd:\n      users: [{name: core, groups: [wheel]}]",
	Good: workerConfig + "passwd:\n      users: [{name: core}]",
	Check: forFaults(func(t *target.Set, f *mco.ObjectFault) {
		f.Hint = "remove it, and make the change from a file in /etc/sysusers.d or from a unit"
		// Where some release refuses the field, that is the finding.
		refused := slices.Contains(t.Stages, target.Day2) && slices.ContainsFunc(t.Releases, mco.PrunesConfig.NotIn)
		if f.Code == mco.PrunedField && refused {
			f.Outcome = fault.Nothing
		}
	}, mco.UserField, mco.PrunedField, mco.UnsetPassword),
}

var renderedSize = &rule.Rule{
	ID:       "mco/rendered-size",
	Severity: fault.Error,
	Summary:  "A pool's merged config is too large for etcd",
	Explanation: `All of a pool's MachineConfigs are stored again as one object, which may not exceed 1.5 MiB. bootvet
counts only what is in the input. The operator's own files add about 150 KB. In the example, ␛2MB stands for two megabytes of text.`,
	Bad:   workerFile + siteFile + "contents: {source: \"data:,␛2MB\"}",
	Good:  workerFile + siteFile + `contents: {source: "data:,one"}`,
	Check: forFaults(hint("gzip the file, or deliver it in a container image"), mco.TooLarge),
}
