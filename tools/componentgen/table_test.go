package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// commit makes a repository with one commit for each set of files.
func commit(t *testing.T, revisions ...map[string]string) clone {
	t.Helper()
	c := clone(t.TempDir())
	run := func(args ...string) {
		if _, err := c.git(args...); err != nil {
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

func TestGenerate(t *testing.T) {
	rhcos := commit(t, map[string]string{
		"outputs/4.16/a.txt": "podman-4.9.4-5.el9.x86_64\npodman-catatonit-1.0.0-1.el9.x86_64\nopenssh-server-8.7p1-38.el9.x86_64\n",
		"outputs/4.17/a.txt": "podman-5.2.1-1.el9.x86_64\n",
		"outputs/4.17/b.txt": "podman-5.1.0-1.el9.x86_64\n",
	})
	fcos := commit(t,
		map[string]string{"manifest-lock.x86_64.json": `{"packages": {"podman": {"evra": "2:1.9.3-1.fc31.x86_64"}}}`},
		map[string]string{"manifest-lock.x86_64.json": `{"packages": {"podman": {"evra": "5:5.8.2-1.fc43.x86_64"}}}`})
	flatcar := commit(t, map[string]string{"data/releases/stable/1.yml": "image_packages: {ignition: 2.14.0, systemd: '252'}"})
	table, err := generate(rhcos, fcos, flatcar)
	if err != nil {
		t.Fatal(err)
	}
	want := `os	releases	ignition	podman	networkmanager	containerd	openssh
rhcos	..4.15	..	..4.9	..	..	..8.7
rhcos	4.16	..	4.9	..	..	8.7
rhcos	4.17	..	5.1,5.2	..	..	..
rhcos	4.18..	..	5.1..	..	..	..
fcos	-	..	1.9,5.8	..	..	..
flatcar	-	2.14	..	..	..	..
`
	if !strings.HasSuffix(table, want) {
		t.Errorf("got\n%s\nwant it to end in\n%s", table, want)
	}
	if _, err := generate(flatcar, fcos, flatcar); err == nil {
		t.Error("a clone with no lists gave a table")
	}
}
