package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

//go:embed spy/getopt.c
var spySource string

// project is some programs that share a version, which the first one prints.
type project struct {
	name, programs string
}

// getoptProjects use the C library's getopt. Wrappers such as sudo are the shell package's business.
var getoptProjects = []project{
	{"coreutils", "cp base64 cat chcon chgrp chmod chown cut date dd install ln mkdir mktemp mv readlink realpath rm rmdir " +
		"sha256sum sha512sum sleep sort tee touch tr truncate wc"},
	{"util-linux", "mount blkid fallocate findmnt fstrim losetup lsblk mkswap mountpoint swapoff swapon umount wipefs"},
	{"systemd", "systemctl hostnamectl journalctl localectl loginctl networkctl systemd-sysext systemd-sysusers systemd-tmpfiles " +
		"timedatectl udevadm"},
	{"shadow", "useradd chpasswd gpasswd groupadd groupmod userdel usermod"},
	{"policycoreutils", "semodule setsebool"},
	{"procps", "sysctl"},
	{"kmod", "modprobe"},
	{"grep", "grep"},
	{"sed", "sed"},
	{"wget", "wget"},
}

// debian is the unpacked root, with a folder that its programs see as /mnt.
type debian struct{ root, folder string }

// ask returns what a command prints. Many fail after their help, so the status says nothing.
func (d debian) ask(command string) string {
	output, _ := exec.CommandContext(context.Background(), "./debian-root", "run", d.root, d.folder, "sh", "-c", command).CombinedOutput()
	return string(output)
}

var versionNumber = regexp.MustCompile(`\d+(\.\d+)*`)

// source names a project with its version. One that prints none goes by the release of Debian.
func (d debian) source(p project) string {
	first, _, _ := strings.Cut(p.programs, " ")
	line, _, _ := strings.Cut(d.ask(first+" --version 2>/dev/null"), "\n")
	if version := versionNumber.FindString(line); version != "" {
		return p.name + " " + version
	}
	return p.name + " of Debian 13"
}

func readDebian(t table, root string) error {
	folder, err := os.MkdirTemp("", "toolgen")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	compile := exec.CommandContext(context.Background(), "gcc", "-shared", "-fPIC", "-xc", "-", "-o", filepath.Join(folder, "spy.so"))
	compile.Stdin, compile.Stderr = strings.NewReader(spySource), os.Stderr
	if err := compile.Run(); err != nil {
		return err
	}
	d := debian{root, folder}
	for _, p := range getoptProjects {
		source := d.source(p)
		for program := range strings.FieldsSeq(p.programs) {
			t.add(program, "source", source)
			if err := d.readProgram(t, program, p.name == "systemd"); err != nil {
				return err
			}
		}
	}
	for _, program := range [...]string{"curl", "tar", "nmcli"} {
		t.add(program, "source", d.source(project{program, program}))
	}
	t.add("curl", "traits", "abbreviates", "negates")
	readHelp(t, "curl", d.ask("curl --help all"))
	t.add("tar", "traits", "abbreviates")
	readHelp(t, "tar", d.ask("tar --help"))
	d.readNmcli(t)
	addHidden(t)
	return nil
}

// addHidden adds what the programs take and their help leaves out. A test asks the programs about each.
func addHidden(t table) {
	t.add("curl", noValue, "--include", "--ftp-ssl", "--ftp-ssl-reqd", "--epsv", "--eprt")
	t.add("tar", needsValue, "--after-date")
	t.add("nmcli connection", "commands", "migrate")
	t.add("nmcli device", "commands", "up", "down", "checkpoint")
}

func (d debian) readProgram(t table, program string, hasVerbs bool) error {
	if err := d.readOptions(t, program); err != nil || !hasVerbs {
		return err
	}
	verbs, err := verbsOf(filepath.Join(d.root, "usr/bin", program))
	if err != nil {
		return err
	}
	for _, v := range verbs {
		t.add(program, "commands", v.String())
		if program == "udevadm" && d.readOptions(t, program+" "+v.name) != nil {
			t.add(program+" "+v.name, "traits", "open")
		}
	}
	return nil
}

func (d debian) readOptions(t table, command string) error {
	if !readGetopt(t, command, d.ask("LD_PRELOAD=/mnt/spy.so "+command+" --help 2>&1 >/dev/null")) {
		return fmt.Errorf("%s does not call getopt", command)
	}
	return nil
}

var (
	nmcliObject   = regexp.MustCompile(`(?m)^  (\w)\[(\w+)\] `)
	nmcliCommands = regexp.MustCompile(`(?m)^COMMAND := .*`)
	lowerWord     = regexp.MustCompile(`[a-z]+`)
)

// readNmcli reads the objects and their verbs. Its options come in too many spellings to be judged.
func (d debian) readNmcli(t table) {
	help := d.ask("nmcli --help")
	t.add("nmcli", "traits", "open", "prefixes")
	t.add("nmcli", "commands", "help")
	readHelp(t, "nmcli", help)
	for _, m := range nmcliObject.FindAllStringSubmatch(help, -1) {
		object := m[1] + m[2]
		t.add("nmcli", "commands", object)
		help := d.ask("nmcli " + object + " help")
		if verbs := lowerWord.FindAllString(nmcliCommands.FindString(help), -1); verbs != nil {
			t.add("nmcli "+object, "commands", append(verbs, "help")...)
		}
	}
}
