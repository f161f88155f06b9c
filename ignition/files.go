package ignition

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/text/source"
)

func files(n *node.Node) []File {
	all := []File{}
	for _, entry := range n.Config.Entries {
		if n.Entry(entry.Path) == entry {
			all = append(all, file(entry))
		}
	}
	slices.SortFunc(all, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return all
}

func file(entry *config.Entry) File {
	f := File{Path: entry.Path, Type: Regular, Mode: entry.Mode, Target: entry.Target, Origin: originOf(entry.At),
		User: owner(entry.Node.Get("user")), Group: owner(entry.Node.Get("group"))}
	switch {
	case entry.Kind == config.Directory:
		f.Type = Directory
	case entry.Kind == config.Link && entry.Node.Get("hard").IsTrue():
		f.Type = HardLink
	case entry.Kind == config.Link:
		f.Type = Symlink
	case entry.Text == nil:
		f.Unknown = true
	default:
		f.Contents, f.Size, f.Appended = entry.Text.Data, len(entry.Text.Data), entry.Extends
		f.Certificates = certificates(f.Contents)
		// A later config may name a unit, to enable it, without bringing its text.
		if contents := cmp.Or(entry.Node.Get("contents", "source"), entry.Node.Get("contents")); contents != nil {
			f.Origin = originOf(contents.Span())
		}
	}
	return f
}

func owner(n *source.Node) string {
	if id := n.Get("id"); id != nil && id.Value != "0" {
		return id.Value
	}
	return cmp.Or(n.Get("name").Str(), "root")
}

func certificates(text string) []Certificate {
	start := strings.Index(text, "-----BEGIN CERTIFICATE-----")
	if start < 0 {
		return nil
	}
	var found []Certificate
	for block, rest := pem.Decode([]byte(text[start:])); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			found = append(found, Certificate{certificate.Subject.String(), certificate.NotAfter})
		}
	}
	return found
}

func authorities(n *node.Node) []Certificate {
	all := []Certificate{}
	for _, resource := range n.Config.Tree.Get("ignition", "security", "tls", "certificateAuthorities").List() {
		if text := n.Cluster.Configs.Payload(resource).Text; text != nil {
			all = append(all, certificates(text.Data)...)
		}
	}
	return all
}
