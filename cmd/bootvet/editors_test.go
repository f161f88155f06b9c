package main

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// inEditor returns a command that runs in a copy of fixtures/broken, with the set-up that the manual gives in a language.
func inEditor(t *testing.T, language, setUp, program string, args ...string) *exec.Cmd {
	home := t.TempDir()
	page, err := os.ReadFile(repository + "/docs/editors.md")
	must(t, err)
	for _, block := range fence.FindAllSubmatch(page, -1) {
		if string(block[1]) == language {
			must(t, os.MkdirAll(filepath.Join(home, filepath.Dir(setUp)), 0o700))
			must(t, os.WriteFile(filepath.Join(home, setUp), block[2], 0o600))
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = filepath.Join(home, "install")
	must(t, os.CopyFS(command.Dir, os.DirFS(repository+"/fixtures/broken")))
	must(t, os.Mkdir(filepath.Join(command.Dir, ".git"), 0o700))
	command.Env = append(command.Environ(), "HOME="+home, "TERM=xterm", "SHELL=/bin/sh")
	for _, kind := range []string{"CONFIG", "DATA", "STATE", "CACHE"} {
		command.Env = append(command.Env, "XDG_"+kind+"_HOME="+home)
	}
	return command
}

func TestInNeovim(t *testing.T) {
	if exec.Command("nvim", "--clean", "--headless", "+if !has('nvim-0.11') | cquit | endif", "+quit").Run() != nil {
		t.Skip("Neovim 0.11 or later is not installed")
	}
	t.Parallel()
	steps, err := filepath.Abs("testdata/editors/neovim.lua")
	must(t, err)
	nvim := inEditor(t, "lua", "init.lua", "nvim", "--headless", "-n", "-u", "../init.lua", "-l", steps)
	if out, err := nvim.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("all done")) {
		t.Errorf("%v\n%s", err, out)
	}
}

// Helix has no scripts, so this types into it and reads its screen.
func TestInHelix(t *testing.T) {
	for _, program := range []string{"hx", "script"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program + " is not installed")
		}
	}
	t.Parallel()
	const name = "openshift/99-worker-kubelet.yaml"
	helix := inEditor(t, "toml", "helix/languages.toml", "script", "-qefc", "stty rows 50 cols 200; hx "+name+":24:23", os.DevNull)
	keyboard, err := helix.StdinPipe()
	must(t, err)
	screen, err := helix.StdoutPipe()
	must(t, err)
	must(t, helix.Start())
	for _, step := range [...]struct{ shown, typed string }{{"Restart=always\"", " a"}, {"Ignore", "\r"}, {"[+]", ":wq\r"}} {
		var seen strings.Builder
		for !strings.Contains(seen.String(), step.shown) {
			if _, err := io.CopyN(&seen, screen, 1); err != nil {
				t.Fatalf("the screen never showed %s:\n%q", step.shown, &seen)
			}
		}
		_, err = io.WriteString(keyboard, step.typed)
		must(t, err)
	}
	_, _ = io.Copy(io.Discard, screen)
	must(t, helix.Wait())
	if saved, _ := os.ReadFile(filepath.Join(helix.Dir, name)); !bytes.Contains(saved, []byte("--v=4\n")) {
		t.Errorf("the fix was not made:\n%s", saved)
	}
}
