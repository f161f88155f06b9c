package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

// commit makes a repository with one commit for each set of files.
func commit(t *testing.T, revisions ...map[string]string) clone.Clone {
	t.Helper()
	c := clone.Clone(t.TempDir())
	run := func(args ...string) {
		if _, err := c.Try(args...); err != nil {
			t.Fatal(err)
		}
	}
	run("init", "--initial-branch", fcosBranch)
	for _, files := range revisions {
		for name, data := range files {
			name = filepath.Join(string(c), name)
			if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(name, []byte(data), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		run("add", ".")
		run("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message", "Add lists")
	}
	return c
}

func lock(fedora string, packages ...string) map[string]string {
	text := `"systemd": {"evra": "2` + fedora + `.1-1.fc` + fedora + `.x86_64"}`
	for _, pkg := range packages {
		name, evra, _ := strings.Cut(pkg, " ")
		text += `, "` + name + `": {"evra": "` + evra + `"}`
	}
	return map[string]string{"manifest-lock.x86_64.json": `{"packages": {` + text + `}}`}
}

const podmanSpec = `%global tool podman
Name: %{tool}
%files -f list
%attr(0755, root, root) %{_bindir}/%{name}
%{_unitdir}/%{name}.{service,socket}
%{_sbindir}/pod_*
%{_bindir}/*
%exclude %{_bindir}/gone
%{_bindir}/%{unknown}
%{_libexecdir}/quadlet
%files remote
%{_bindir}/podman-remote
%post
/usr/bin/systemctl daemon-reload
`

func testSources(t *testing.T) sources {
	t.Helper()
	const ebuilds = portage + "/portage-stable/app-containers/podman/podman-"
	from := sources{
		rhcos: commit(t, map[string]string{
			"outputs/4.16/a.txt": "podman-4.9.4-5.el9.x86_64\nopenssh-server-8.7p1-38.el9.x86_64\n",
			"outputs/4.17/a.txt": "podman-5.2.1-1.el9.x86_64\nopenssh-server-8.7p1-38.el9.x86_64\n",
			"outputs/4.17/b.txt": "podman-5.1.0-1.el9.x86_64\n",
		}),
		fcos: commit(t, lock("42", "podman 5:5.4.0-1"), lock("42", "podman 5:5.6.0-1"), lock("43", "moby-engine 29.0.1-1")),
		website: commit(t, map[string]string{
			"data/releases/stable/1.yml": "version: 4152.2.0\nimage_packages: {ignition: 2.20.0, systemd: '255'}",
		}),
		scripts: commit(t, map[string]string{
			imageEbuild:              "RDEPEND=\"\n\tnet-misc/wget\n\"",
			keywords:                 "=app-containers/podman-5.2.4 ~amd64",
			sysexts:                  "EXTRA_SYSEXTS=(\n  zfs:sys-fs/zfs\n  \"podman|app-containers/podman\"\n)",
			ebuilds + "5.0.3.ebuild": `KEYWORDS="amd64"`,
			ebuilds + "5.2.4.ebuild": `KEYWORDS="~amd64"`,
			ebuilds + "5.3.0.ebuild": `KEYWORDS="~amd64"`,
		}),
		specs: commit(t, map[string]string{"specs/p.spec": podmanSpec, "specs/h.spec": "Name: htop\n%files\n%{_bindir}/htop\n"}),
	}
	_, tagErr := from.scripts.Try("tag", "stable-4152.2.0")
	_, branchErr := from.specs.Try("branch", specBranch)
	if err := errors.Join(tagErr, branchErr); err != nil {
		t.Fatal(err)
	}
	return from
}

func TestGenerate(t *testing.T) {
	from := testSources(t)
	tables, err := generate(from)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"target/components.tsv": `os	releases	ignition	podman	networkmanager	containerd	openssh	docker	systemd
rhcos	..4.15	..	..4.9	..	..	..8.7	..	..
rhcos	4.16	..	4.9	..	..	8.7	..	..
rhcos	4.17	..	5.1,5.2	..	..	8.7	..	..
rhcos	4.18..	..	5.1..	..	..	8.7..	..	..
fcos	42	..	5.4,5.6	..	..	..	..	242
fcos	43	..	..	..	..	..	29.0	243
flatcar	4152	2.20	5.2	..	..	..	..	255
`,
		"stock/packages.tsv": `package	rhcos	fcos	flatcar
*	y@4.16..4.17	y@42..43	y@4152
coreos			b@4152
moby-engine		y@43
openssh-server	y@4.16 ?@4.17
podman	y@4.16..4.17	y@42	b@4152
systemd		y@42..43
wget			y@4152
`,
		"stock/contents.tsv": `name	packages	kin
htop
podman		fcos flatcar rhcos
podman-remote		fcos flatcar rhcos
podman.service	podman	fcos flatcar rhcos
podman.socket	podman	fcos flatcar rhcos
`,
		"stock/patterns.tsv":   "name\tpackages\tkin\npod_*\tpodman\tfcos flatcar rhcos\n",
		"stock/extensions.tsv": "name\tflatcar\npodman\ty@4152\nzfs\ty@4152\n",
	} {
		if !strings.HasSuffix(tables[name], want) {
			t.Errorf("%s is\n%s\nwant it to end in\n%s", name, tables[name], want)
		}
	}
	from.rhcos = from.website
	if _, err := generate(from); err == nil {
		t.Error("a clone with no lists gave a table")
	}
}
