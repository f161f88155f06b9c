package ignitionrule

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var remoteSource = &rule.Rule{
	ID:       "ignition/remote-source",
	Severity: fault.Warning,
	Summary:  "A URL will not give what is meant",
	Explanation: `Ignition fetches from the node, before any service runs there, so localhost has no server. A blob URL
of GitHub is a web page about the file. The machine config server speaks TLS on port 22623, with a certificate from the
cluster's own authority. A URL is also held against its file's path, and against the repository if it leads there.`,
	Bad:  storageExample(remoteFile + `"https://github.com/example/app/blob/main/app.conf"}}]`),
	Good: storageExample(remoteFile + `"https://github.com/example/app/raw/main/app.conf"}}]`),
	Check: func(p *rule.Pass) {
		var sources []*source.Node
		for _, c := range p.Cluster.Configs.All {
			for _, file := range c.Tree.Get("storage", "files").List() {
				checkURL(p, c.Tree, file.Get("contents", "source"))
				checkRemoteCompression(p, file.Get("contents"))
				checkMirroredPath(p, file)
				sources = append(sources, file.Get("contents", "source"))
			}
			others := c.Tree.Get("ignition", "config")
			for _, other := range append(slices.Clip(others.Get("merge").List()), others.Get("replace")) {
				checkURL(p, c.Tree, other.Get("source"))
				sources = append(sources, other.Get("source"))
			}
		}
		checkOwnFiles(p, sources)
	},
}

const remoteFile = `"files": [{"path": "/etc/app.conf", "contents": {"source": `

func checkURL(p *rule.Pass, tree, written *source.Node) {
	address := webAddress(written)
	if address == nil {
		return
	}
	finding := fault.Fault{
		At:      written.Span(),
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		Effect:  "Ignition cannot fetch it, and the node does not boot",
	}
	switch host := address.Hostname(); {
	case host == "github.com" && isBlobPage(address.Path) && !address.Query().Has("raw"):
		finding.Message = "the source is GitHub's HTML page about the file, and not the file"
		finding.Hint = "write /raw/ in place of /blob/"
		finding.Outcome = fault.Unintended
		finding.Doubt = fault.Sure
		finding.Effect = "the node gets the web page"
	case host == "localhost" || host == "127.0.0.1":
		finding.Message = "the source is on " + host + ", which is the node itself"
		finding.Hint = "use an address at which the node reaches the server"
	case address.Port() == input.ConfigServerPort && address.Scheme == "http":
		finding.Message = "the source uses http, but the machine config server speaks TLS on port " + input.ConfigServerPort
		finding.Hint = "write https"
	case address.Port() == input.ConfigServerPort && len(tree.Get("ignition", "security", "tls", "certificateAuthorities").List()) == 0:
		finding.Message = "the config has no certificateAuthorities for the machine config server on port " + input.ConfigServerPort
		finding.Effect = `Ignition retries for ever with "certificate signed by unknown authority"`
		finding.Hint = "copy ignition.security from the installer's worker.ign"
	default:
		return
	}
	p.Report(finding)
}

func checkRemoteCompression(p *rule.Pass, contents *source.Node) {
	address := contents.Get("source").Str()
	given := contents.Get("compression")
	if given.Str() == "gzip" && strings.HasPrefix(address, "http") && lists.Get("not-gzip.extensions").Has(path.Ext(address)) {
		p.Report(fault.Fault{
			At:      given.Span(),
			Outcome: fault.Fails,
			Doubt:   fault.Unsure,
			Message: "compression is gzip, but the source is a " + path.Ext(address) + " file",
			Effect:  stopsBoot,
			Hint:    "remove compression, and unpack the file in a unit",
		})
	}
}

// isBlobPage reports whether a path on GitHub is /OWNER/REPOSITORY/blob/….
func isBlobPage(urlPath string) bool {
	elements := strings.Split(urlPath, "/")
	return len(elements) > 4 && elements[3] == "blob"
}
