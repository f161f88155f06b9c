package revision

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// git runs Git's plumbing in a folder.
type git struct {
	ctx    context.Context
	folder string
	// settings override those of the repository.
	settings []string
}

// newGit turns off what would run another program, and a user's own excludes, which bootvet obeys nowhere.
func newGit(ctx context.Context, folder string) *git {
	return &git{ctx, folder, []string{"core.fsmonitor=", "core.hooksPath=" + os.DevNull, "core.excludesFile=" + os.DevNull}}
}

func (g *git) command(arguments ...string) *exec.Cmd {
	words := []string{"-C", g.folder}
	for _, setting := range g.settings {
		words = append(words, "-c", setting)
	}
	command := exec.CommandContext(g.ctx, "git", append(words, arguments...)...)
	// A partial clone would fetch what it lacks.
	command.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C")
	return command
}

// run returns what a command prints, less the last line end.
func (g *git) run(arguments ...string) (string, error) {
	command := g.command(arguments...)
	var complaint bytes.Buffer
	command.Stderr = &complaint
	out, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("reading a revision needs git, which is not installed")
	}
	if err != nil {
		said := strings.TrimPrefix(strings.Join(strings.Fields(complaint.String()), " "), "fatal: ")
		return "", fmt.Errorf("git %s: %s (%w)", arguments[0], said, err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// records splits what a command prints with -z.
func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// withoutFilters keeps Git from running a clean filter on a file whose times leave it in doubt.
func (g *git) withoutFilters() error {
	out, err := g.run("config", "--list", "--name-only", "-z")
	for _, key := range records(out) {
		if !strings.HasPrefix(key, "filter.") {
			continue
		}
		if strings.Contains(key, "=") {
			return fmt.Errorf("the Git setting %s has = in its name, so its filter cannot be turned off", key)
		}
		g.settings = append(g.settings, key+"=")
	}
	return err
}

// commit returns the id of the commit that a revision names. REF... is where HEAD branched off from REF.
func (g *git) commit(name string) (string, error) {
	ref, isFork := strings.CutSuffix(strings.Replace(name, "...HEAD", "...", 1), "...")
	if ref == "" || strings.HasPrefix(ref, "-") {
		return "", fmt.Errorf("%q is not the name of a Git revision", name)
	}
	id, err := g.run("rev-parse", "--verify", "--quiet", ref+"^{commit}")
	if err != nil {
		return "", g.lacks(ref)
	}
	if !isFork {
		return id, nil
	}
	id, err = g.run("merge-base", id, "HEAD")
	switch {
	case err == nil:
		return id, nil
	case g.isShallow():
		return "", fmt.Errorf("this shallow clone lacks the commit where HEAD left %s: run git fetch --unshallow", ref)
	}
	return "", fmt.Errorf("HEAD and %s have no commit in common", ref)
}

func (g *git) isShallow() bool {
	answer, _ := g.run("rev-parse", "--is-shallow-repository")
	return answer == "true"
}

// lacks says what to fetch for a revision that is not here.
func (g *git) lacks(ref string) error {
	remotes, _ := g.run("remote")
	if remotes == "" {
		return fmt.Errorf("this repository has no revision %s", ref)
	}
	remote, _, _ := strings.Cut(remotes, "\n")
	spec := ref + ":" + ref
	if isID(ref) {
		spec = ref
	}
	for each := range strings.SplitSeq(remotes, "\n") {
		if each == "origin" {
			remote = each
		}
		if branch, found := strings.CutPrefix(ref, each+"/"); found {
			remote, spec = each, branch+":refs/remotes/"+ref
			break
		}
	}
	switch isShallow := g.isShallow(); {
	case isShallow && (strings.ContainsAny(ref, "~^") || isID(ref) && len(ref) < sha1Digits):
		return fmt.Errorf("this shallow clone lacks %s: run git fetch --unshallow %s", ref, remote)
	case isShallow:
		return fmt.Errorf("this shallow clone lacks %s: run git fetch --depth=1 %s %s", ref, remote, spec)
	case strings.ContainsAny(ref, "~^"):
		return fmt.Errorf("this repository has no revision %s", ref)
	}
	return fmt.Errorf("this repository has no revision %s: if %s has it, run git fetch %[2]s %s", ref, remote, spec)
}

// The lengths of an object's id in full, and of the shortest that Git prints.
const (
	sha1Digits  = 40
	shortDigits = 7
)

func isID(ref string) bool {
	return len(ref) >= shortDigits && strings.Trim(ref, "0123456789abcdef") == ""
}
