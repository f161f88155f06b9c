package noderule

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/template"
)

func extensionAt(name string) rule.Example {
	return rule.Example("-- node.bu --\nvariant: flatcar\nversion: 1.0.0\nstorage:\n  files:\n    - path: /etc/extensions/" + name +
		"\n      contents:\n        source: https://example.com/tailscale-1.76.6-x86-64.raw")
}

var extensionName = &rule.Rule{
	ID:       "node/extension-name",
	Severity: fault.Error,
	Needs:    rule.NeedsConfig,
	Summary:  "A system extension's file is not named as the extension inside it is",
	Explanation: `systemd-sysext reads NAME.raw only if the image has an extension-release.NAME. Images are published as
NAME-VERSION-ARCHITECTURE.raw, with the bare name inside. So keep the download elsewhere and link NAME.raw to it,
or save it under that name. bootvet does not open the image, and goes by the name that it is published under.
In a repository that builds images itself, this is an info.`,
	Bad:  extensionAt("tailscale-1.76.6-x86-64.raw"),
	Good: extensionAt("tailscale.raw"),
	Check: func(p *rule.Pass) {
		for _, n := range p.Nodes {
			for folder := range lists.Get("extension-folders").All() {
				for _, entry := range n.Folder(folder) {
					checkExtensionFile(p, n, entry)
				}
			}
		}
	},
}

// publishedName has an extension's own name.
var publishedName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.+?)-v?\d+(\.\d+)+.*-(x86-64|x86_64|amd64|arm64|aarch64)\.raw$`)
})

func checkExtensionFile(p *rule.Pass, n *node.Node, entry *config.Entry) {
	image := n.Reached(entry.Path)
	if image == nil || image.Kind != config.File {
		return
	}
	name, download := path.Base(entry.Path), path.Base(image.Node.Get("contents", "source").Str())
	published := publishedName().FindStringSubmatch(download)
	if published == nil || template.Holds(name) || template.Holds(published[1]) {
		return
	}
	// systemd takes what follows an underscore for a version.
	meant := published[1] + ".raw"
	if name == meant || strings.HasPrefix(name, published[1]+"_") && path.Ext(name) == ".raw" {
		return
	}
	// Whoever gave it a name of their own may know what is inside, and whoever builds images does.
	doubt := unsureUnless(name == download)
	if p.Cluster.BuildMakesExtensions(entry.At.File()) {
		doubt = fault.Unlikely
	}
	p.Report(fault.Fault{
		Outcome: fault.Fails,
		Doubt:   doubt,
		At:      entry.At,
		Message: fmt.Sprintf("the extension %s is delivered as %s", say.Quote(published[1]), say.Quote(name)),
		Effect:  "systemd-sysext finds no extension-release file of that name in the image, and does not merge it",
		Hint:    "name it " + path.Join(path.Dir(entry.Path), meant),
	})
}
