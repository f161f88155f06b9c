package manifestrule

import (
	"fmt"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/imageref"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

const digestSources = installConfig + `imageDigestSources:
- source: quay.io/openshift-release-dev/ocp-release
  mirrors: `

var installMirror = &rule.Rule{
	ID:       "manifest/install-mirror",
	Severity: fault.Error,
	Summary:  "A mirror in install-config.yaml is not the name of a registry or repository",
	Explanation: `The mirrors go into every node's registries.conf, which takes a host and a path, and no URL. They are
listed under imageDigestSources or the older imageContentSources, but not both.`,
	Bad:  digestSources + "[https://mirror.example.com/ocp]",
	Good: digestSources + "[mirror.example.com/ocp]",
	Check: func(p *rule.Pass) {
		for _, config := range usersInstallConfigs(p) {
			checkMirrors(p, config, "imageContentSources")
			checkMirrors(p, config, "imageDigestSources")
			both := config.Field("imageContentSources")
			if len(both.Value.List()) > 0 && len(config.Get("imageDigestSources").List()) > 0 {
				p.Report(fault.Fault{
					At:      both.Key.Span(),
					Outcome: fault.Fails,
					Message: "imageContentSources and imageDigestSources cannot both be set",
					Effect:  installerRefuses,
					Hint:    "move every mirror to imageDigestSources",
				})
			}
		}
	},
}

func checkMirrors(p *rule.Pass, parent *source.Node, key string) {
	for i, set := range parent.Get(key).List() {
		if reason, hint := registryFault(set.Get("source")); reason != "" {
			p.Report(fault.Fault{
				At:      set.Nearest("source"),
				Outcome: fault.Fails,
				Message: fmt.Sprintf("the mirror source in %s[%d] %s", key, i, reason),
				Effect:  installerRefuses,
				Hint:    hint,
			})
		}
		for j, mirror := range set.Get("mirrors").List() {
			if reason, hint := registryFault(mirror); reason != "" {
				p.Report(fault.Fault{
					At:      mirror.Span(),
					Outcome: fault.Fails,
					Message: fmt.Sprintf("the mirror %s[%d].mirrors[%d] %s", key, i, j, reason),
					Effect:  installerRefuses,
					Hint:    hint,
				})
			}
		}
	}
}

// registryFault says why a string is no registry or repository, and what to write.
func registryFault(n *source.Node) (reason, hint string) {
	if !n.Is(source.String) || template.In(n) != template.None {
		return "", ""
	}
	scope, quoted := n.Value, say.Quote(n.Value)
	switch _, bare, isURL := strings.Cut(scope, "://"); {
	case scope == "":
		return "is empty", "remove the blank entry"
	case isURL:
		return quoted + " is a URL, and may have no scheme", "write " + say.Quote(bare)
	case strings.ContainsAny(scope, " \t\n,"):
		return quoted + " has a space or a comma in it", "give each registry an item of its own"
	case imageref.ParseScope(scope).Version != "":
		return quoted + " is an image, and must be a repository", "remove the tag or digest"
	}
	return "", ""
}
