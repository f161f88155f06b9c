package diff_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/output/diff"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/testkit/property"
)

func object(apiVersion, kind, metadata, spec string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {%s}\nspec: {%s}\n", apiVersion, kind, metadata, spec)
}

func named(name, role, spec string) string {
	return object(input.MCOGroup+"/v1", "MachineConfig", "name: "+name+", labels: {"+mco.RoleLabel+": "+role+"}", spec)
}

func worker(spec string) string { return named("50-site", "worker", spec) }

func ignition(sections string) string {
	return "config: {ignition: {version: 3.1.0}, " + sections + "}"
}

func fileAt(path, source string) string {
	return worker(ignition(fmt.Sprintf("storage: {files: [{path: %q, contents: {source: %q}}]}", path, source)))
}

func file(path, content string) string { return fileAt(path, "data:,"+url.PathEscape(content)) }

func unit(config, name string) string {
	return named(config, "worker", ignition("systemd: {units: [{name: "+name+", enabled: true}]}"))
}

func users(list string) string { return worker(ignition("passwd: {users: [" + list + "]}")) }

func policy(body string) string {
	return object("operator.openshift.io/v1", "MachineConfiguration", "name: cluster", "nodeDisruptionPolicy: {"+body+"}")
}

func mirrors(kind, list, names string) string {
	return object("config.openshift.io/v1", kind, "name: site", list+": [{source: quay.io/site, mirrors: ["+names+"]}]")
}

func forWorkers(kind, spec string) string {
	return object(input.MCOGroup+"/v1", kind, "name: site", "machineConfigPoolSelector: {matchLabels: {"+mco.PoolLabel+`worker: ""}}, `+spec)
}

type fataler interface{ Fatal(...any) }

func compare(t fataler, release, before, after string, showSecrets bool) *diff.Report {
	scope, err := input.ReadScope(nil, "", target.Flags{OpenShift: release}, false, nil)
	if err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{"old/site/a.yaml": {Data: []byte(before)}, "new/site/b.yaml": {Data: []byte(after)}}
	report, err := diff.Compare(context.Background(), "old", "new", diff.Options{Options: input.Options{FS: files}, Scope: scope, ShowSecrets: showSecrets})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestActionFollowsTheRelease(t *testing.T) {
	const (
		bundle  = "/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt"
		restart = "actions: [{type: Restart, restart: {serviceName: app.service}}]"
		disk    = "storage: {disks: [{device: /dev/sdb}]}"
		link    = "storage: {links: [{path: /etc/a, target: /etc/b}]}"
	)
	empty := worker(ignition(""))
	digests := func(names string) string { return mirrors("ImageDigestMirrorSet", "imageDigestMirrors", names) }
	for _, test := range []struct {
		name, before, after string
		// want is pairs of a release and the action there.
		want string
	}{
		{"a file", file("/etc/a", "1"), file("/etc/a", "2"), "4.6 reboot 4.18 reboot"},
		{"another encoding", file("/etc/a", "1"), fileAt("/etc/a", "data:;base64,MQ=="), "4.18 reboot"},
		{"another name", file("/etc/a", "1"), strings.Replace(file("/etc/a", "1"), "50-site", "60-site", 1), "4.6 none 4.18 none"},
		{"the default overwrite", file("/etc/a", "1"), strings.Replace(file("/etc/a", "1"), "contents", "overwrite: true, contents", 1), "4.11 reboot 4.12 none"},
		{"another spec", file("/etc/a", "1"), strings.Replace(file("/etc/a", "1"), "3.1.0", "3.4.0", 1), "4.12 refused 4.13 none 4.12..4.14 refused"},
		{"the order of units", unit("50-a", "a.service") + unit("51-b", "b.service"), unit("52-a", "a.service") + unit("51-b", "b.service"), "4.16 reboot 4.17 none"},
		{"an SSH key", users("{name: core, sshAuthorizedKeys: [a]}"), users("{name: core, sshAuthorizedKeys: [b]}"), "4.6 reboot 4.7 none 4.18 none"},
		{"another user", empty, users("{name: admin}"), "4.18 refused"},
		{"a field of core", users("{name: core}"), users("{name: core, shell: /bin/sh}"), "4.14 none 4.15 refused"},
		{"the signature policy", empty, file("/etc/containers/policy.json", "{}"), "4.9 reboot 4.10 reload"},
		{"a folder's default", empty, file("/etc/containers/registries.d/a.yaml", "{}"), "4.15 reboot 4.16 reload 4.17 reload"},
		{"the trust bundle", empty, file(bundle, "1"), "4.13 reboot 4.14 restart"},
		{"a new digest mirror", digests("a.example.com"), digests("a.example.com, b.example.com"), "4.7 drain 4.18 reload"},
		{"the first digest mirror", empty, digests("a.example.com"), "4.18 reload"},
		{"a removed mirror", digests("a.example.com, b.example.com"), digests("a.example.com"), "4.18 drain"},
		{"a tag mirror", empty, mirrors("ImageTagMirrorSet", "imageTagMirrors", "a.example.com"), "4.18 drain"},
		{"an insecure registry", empty, file(mco.RegistriesFile, "[[registry]]\nlocation = 'a'\ninsecure = true\n"), "4.18 drain"},
		{"a policy's folder", empty, file("/etc/app/conf.d/a", "1") + policy("files: [{path: /etc/app, "+restart+"}]"), "4.16 reboot 4.17 restart"},
		{"the closest policy", empty, file("/etc/app/a", "1") + policy("files: [{path: /etc/app/a, actions: [{type: None}]}, {path: /etc, "+restart+"}]"), "4.18 none"},
		{"a policy for another folder", empty, file("/etc/apple", "1") + policy("files: [{path: /etc/app, "+restart+"}]"), "4.18 reboot"},
		{"a unit's policy", empty, unit("50-a", "app.service") + policy("units: [{name: app.service, actions: [{type: Drain}, {type: DaemonReload}]}]"), "4.18 drain"},
		{"the keys' policy", empty, users("{name: core, sshAuthorizedKeys: [a]}") + policy("sshkey: {"+restart+"}"), "4.18 restart"},
		{"the order of arguments", worker("kernelArguments: [a, b]"), worker("kernelArguments: [b, a]"), "4.18 reboot"},
		{"a repeated argument", worker("kernelArguments: [a]"), worker("kernelArguments: [a, a]"), "4.12 none 4.14 reboot"},
		{"the default kernel", empty, worker("kernelType: default"), "4.18 none"},
		{"an unknown extension", empty, worker("extensions: [vim]"), "4.18 refused"},
		{"an image", empty, worker("osImageURL: example.com/os"), "4.11 none 4.12 reboot"},
		{"fips", empty, worker("fips: true"), "4.18 refused"},
		{"a new disk", empty, worker(ignition(disk)), "4.18 refused"},
		{"a disk from the install", worker(ignition(disk)), worker(ignition(disk) + ", kernelArguments: [a]"), "4.18 reboot"},
		{"a new link", empty, worker(ignition(link)), "4.18 refused"},
		{"the last link", worker(ignition(link)), empty, "4.18 none"},
		{"a remote file", empty, fileAt("/etc/a", "https://example.com/a"), "4.18 refused"},
		{"a relative path", empty, file("etc/a", "1"), "4.18 refused"},
		{"a kubelet setting", empty, forWorkers("KubeletConfig", "kubeletConfig: {maxPods: 500}"), "4.18 reboot"},
		{"a forbidden kubelet setting", empty, forWorkers("KubeletConfig", "kubeletConfig: {clusterDomain: a}"), "4.18 refused"},
		{"a runtime setting", empty, forWorkers("ContainerRuntimeConfig", "containerRuntimeConfig: {pidsLimit: 4096}"), "4.18 reboot"},
		{"a refused runtime setting", empty, forWorkers("ContainerRuntimeConfig", "containerRuntimeConfig: {pidsLimit: 1}"), "4.18 refused"},
		{"the cgroup mode", empty, object("config.openshift.io/v1", "Node", "name: cluster", "cgroupMode: v1"), "4.16 reboot"},
		{"a pool outside the input", empty, empty + named("50-infra", "infra", "kernelArguments: [a]"), "4.18 reboot"},
	} {
		for want := strings.Fields(test.want); len(want) > 0; want = want[2:] {
			if report := compare(t, want[0], test.before, test.after, false); report.Worst().String() != want[1] {
				t.Errorf("%s on %s: want %s, got %+v", test.name, want[0], want[1], report.Pools)
			}
		}
	}
}

func TestEncodingAloneGivesNoDiffOfContent(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		content := rapid.StringMatching(`[a-z =\n]{1,80}`).Draw(t, "content")
		encoded := fileAt("/etc/a", "data:;base64,"+base64.StdEncoding.EncodeToString([]byte(content)))
		changes := compare(t, "4.18", file("/etc/a", content), encoded, false).Pools[0].Changes
		if len(changes) != 1 || changes[0].Status != diff.Rewritten || changes[0].Diff != "" {
			t.Fatalf("got %+v", changes)
		}
	})
}

func TestSecretsAreMaskedUnlessAskedFor(t *testing.T) {
	for name, with := range map[string]func(secret string) string{
		"a pull secret":   func(s string) string { return file("/var/lib/kubelet/config.json", `{"auths": {"a": "`+s+`"}}`) },
		"a file by name":  func(s string) string { return file("/etc/site.key", s) },
		"a variable":      func(s string) string { return file("/etc/site.env", "A=1\nDB_PASSWORD="+s+"\n") },
		"a password hash": func(s string) string { return users("{name: core, passwordHash: " + s + "}") },
		"a LUKS key": func(s string) string {
			return worker(`config: {ignition: {version: 3.2.0}, storage: {luks: [{name: a, device: /dev/sdb, keyFile: {source: "data:,` + s + `"}}]}}`)
		},
		"an argument": func(s string) string { return worker("kernelArguments: [rd.iscsi.password=" + s + "]") },
		"a proxy": func(s string) string {
			return object("config.openshift.io/v1", "Proxy", "name: cluster", `httpProxy: "http://me:`+s+`@proxy"`)
		},
		"a key in a script": func(s string) string {
			return file("/etc/a.sh", "#!/bin/sh\ncat <<EOF\n-----BEGIN RSA PRIVATE KEY-----\na\nb\nc\nd\n"+s+"\n-----END RSA PRIVATE KEY-----\nEOF\n")
		},
	} {
		for _, show := range []bool{false, true} {
			report := compare(t, "4.18", with("hunter1"), with("hunter2"), show)
			data, err := json.Marshal(report)
			if err != nil || strings.Contains(string(data), "hunter") != show || len(report.Pools[0].Changes) == 0 {
				t.Errorf("%s, shown %v: got %s, %v", name, show, data, err)
			}
		}
	}
}

func BenchmarkCompare(b *testing.B) {
	var before, after strings.Builder
	for i := range 100 {
		script := strings.Repeat(fmt.Sprintf("ip link set dev ens%d mtu 1400 # see example.com\n", i), 60)
		name := fmt.Sprintf("50-site-%d", i)
		before.WriteString(strings.Replace(file("/etc/"+name, script), "50-site", name, 1))
		after.WriteString(strings.Replace(file("/etc/"+name, strings.Replace(script, "1400", "9000", 10)), "50-site", name, 1))
	}
	for b.Loop() {
		compare(b, "4.18", before.String(), after.String(), false)
	}
}
