package ignitionrule

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var remoteSource = &rule.Rule{
	ID:       "ignition/remote-source",
	Severity: fault.Warning,
	Summary:  "A URL will not give what is meant",
	Explanation: `Ignition fetches from the node, before any service runs there, so localhost has no server. A blob URL
of GitHub is a web page about the file. The machine config server speaks TLS on port 22623, with a certificate from the
cluster's own authority.`,
	Bad:  storageExample(`"files": [{"path": "/etc/app.conf", "contents": {"source": "https://github.com/example/app/blob/main/app.conf"}}]`),
	Good: storageExample(`"files": [{"path": "/etc/app.conf", "contents": {"source": "https://github.com/example/app/raw/main/app.conf"}}]`),
	Check: func(p *rule.Pass) {
		for _, c := range p.Cluster.Configs.All {
			for _, file := range c.Tree.Get("storage", "files").List() {
				checkURL(p, c.Tree, file.Get("contents", "source"))
				checkRemoteCompression(p, file.Get("contents"))
			}
			others := c.Tree.Get("ignition", "config")
			for _, other := range append(slices.Clip(others.Get("merge").List()), others.Get("replace")) {
				checkURL(p, c.Tree, other.Get("source"))
			}
		}
	},
}

func checkURL(p *rule.Pass, tree, written *source.Node) {
	if !strings.HasPrefix(written.Str(), "http") {
		return
	}
	address, err := url.Parse(written.Value)
	if err != nil {
		return
	}
	finding := fault.Fault{Outcome: fault.Unintended, At: written.Span(), Effect: "Ignition cannot fetch it, and the node does not boot"}
	switch host := address.Hostname(); {
	case host == "github.com" && strings.Contains(address.Path, "/blob/") && !address.Query().Has("raw"):
		finding.Message, finding.Hint = "the source is GitHub's HTML page about the file, and not the file", "write /raw/ in place of /blob/"
		finding.Effect = "the node gets the web page"
	case host == "localhost" || host == "127.0.0.1":
		finding.Message, finding.Hint = "the source is on "+host+", which is the node itself", "use an address at which the node reaches the server"
	case address.Port() == "22623" && address.Scheme == "http":
		finding.Message, finding.Hint = "the source uses http, but the machine config server speaks TLS on port 22623", "write https"
	case address.Port() == "22623" && len(tree.Get("ignition", "security", "tls", "certificateAuthorities").List()) == 0:
		finding.Message = "the config has no certificateAuthorities for the machine config server on port 22623"
		finding.Effect, finding.Hint = `Ignition retries for ever with "certificate signed by unknown authority"`, "copy ignition.security from the installer's worker.ign"
	default:
		return
	}
	p.Report(finding)
}

func checkRemoteCompression(p *rule.Pass, contents *source.Node) {
	address, given := contents.Get("source").Str(), contents.Get("compression")
	if given.Str() == "gzip" && strings.HasPrefix(address, "http") && slices.Contains([]string{".xz", ".zip", ".bz2", ".zst"}, path.Ext(address)) {
		p.Report(fault.Fault{Outcome: fault.Unintended, At: given.Span(), Effect: stopsBoot, Hint: "remove compression, and unpack the file in a unit",
			Message: "compression is gzip, but the source is a " + path.Ext(address) + " file"})
	}
}
