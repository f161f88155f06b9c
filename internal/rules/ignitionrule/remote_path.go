package ignitionrule

import (
	"net/url"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// isSlip reports whether two parts of a path differ by a slip of the hand. A plural, a hidden
// name and another separator are choices, and short names are too often near each other.
func isSlip(a, b string) bool {
	const shortest = 6
	trimmed := func(name string) string {
		stem, extension, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
		return strings.TrimSuffix(stem, "s") + "." + strings.Replace(extension, "yaml", "yml", 1)
	}
	return min(len(a), len(b)) >= shortest && spelling.IsTypo(a, b) && !spelling.Same(trimmed(a), trimmed(b))
}

// checkMirroredPath compares a URL with the path of its file, where the two end alike but for a slip.
func checkMirroredPath(p *rule.Pass, file *source.Node) {
	written := file.Get("contents", "source")
	address := webAddress(written)
	if address == nil {
		return
	}
	remote, local := strings.Split(address.Path, "/"), strings.Split(file.Get("path").Str(), "/")
	slices.Reverse(remote)
	slices.Reverse(local)
	alike, slip := 0, -1
	for ; alike < min(len(remote), len(local)) && local[alike] != ""; alike++ {
		if remote[alike] == local[alike] {
			continue
		}
		if slip >= 0 || !isSlip(remote[alike], local[alike]) {
			break
		}
		slip = alike
	}
	if slip >= 0 && alike > 1 {
		p.Report(fault.Fault{
			Outcome: fault.Fails,
			Doubt:   fault.Unsure,
			At:      written.Span(),
			Message: "the source ends as the file's path does, but has " + say.Quote(remote[slip]) + " for " + say.Quote(local[slip]),
			Effect:  "if the URL has the typo, Ignition gets a 404, and the node does not boot",
			Hint:    "spell the two alike",
		})
	}
}

func webAddress(written *source.Node) *url.URL {
	if !strings.HasPrefix(written.Str(), "http") {
		return nil
	}
	address, _ := url.Parse(written.Value)
	return address
}

// branchFile returns the repository and the path of a URL for a file on the main branch at GitHub, GitLab or a Gitea.
func branchFile(written *source.Node) (repository, name string) {
	address := webAddress(written)
	if address == nil {
		return "", ""
	}
	repository, rest, isRaw := strings.Cut(address.Path, "/raw/")
	if parts := strings.SplitN(address.Path, "/", 4); address.Host == "raw.githubusercontent.com" && len(parts) == 4 {
		repository, rest, isRaw = strings.Join(parts[:3], "/"), parts[3], true
	}
	branch, name, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(rest, "refs/heads/"), "branch/"), "/")
	if !isRaw || !lists.Get("main-branches").Has(branch) || name == "" {
		return "", ""
	}
	return strings.TrimSuffix(repository, "/-"), name
}

// checkOwnFiles looks for the URLs that lead into the very repository that is checked, to a file that it lacks.
// A repository is taken for that one if several of its URLs name files that are here, or whose folder has only moved.
func checkOwnFiles(p *rule.Pass, sources []*source.Node) {
	const enough = 2
	known := map[string]map[string]bool{}
	var absent []*source.Node
	for _, written := range sources {
		repository, name := branchFile(written)
		if repository == "" {
			continue
		}
		file := written.Span().File()
		if !p.Cluster.RepositoryHas(file, name) {
			absent = append(absent, written)
			if p.Cluster.MovedInRepository(file, name) == "" {
				continue
			}
		}
		if known[repository] == nil {
			known[repository] = map[string]bool{}
		}
		known[repository][name] = true
	}
	for _, written := range absent {
		repository, name := branchFile(written)
		if len(known[repository]) < enough {
			continue
		}
		f := fault.Fault{
			Outcome: fault.Fails,
			Doubt:   fault.Unsure,
			At:      written.Span(),
			Message: "the source names " + say.Quote(name) + " in this repository, which has no such file",
			Effect:  "Ignition gets a 404, and the node does not boot",
			Hint:    "correct the path, or add the file",
		}
		if moved := p.Cluster.MovedInRepository(written.Span().File(), name); moved != "" {
			f.Hint = say.DidYouMean(moved)
		}
		p.Report(f)
	}
}
