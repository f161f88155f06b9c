package input

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

const unrendered = "a template that does not parse until it is rendered"

// noteUnparsed adds the fault or the gap of a file that does not parse, if it may be ours.
// Otherwise it returns the reason to list the file as skipped.
func (c *Cluster) noteUnparsed(file *File, m member, err *source.Error, hasObjects bool) (skipped string) {
	text := file.Text
	installed := isManifestPath(file.InstallPath)
	if installed && omissionByName(file.InstallPath) != Taken || !installed && strings.HasPrefix(text.Data, "MIME-Version:") {
		return notOurs
	}
	parsedAs := yamlSyntax
	if text.LooksLikeJSON() {
		parsedAs = jsonSyntax
	}
	isNamedAsSource := hasButaneExtension(m.kindName())
	forNodes := looksMeantForNodes(text) || isNamedAsSource && hasTopKey(text, "variant", "version") || isInstallerInput(m, text)
	isSure := m.named || installed || forNodes
	isFragment := isNamedAsSource || looksLikeFragment(text)
	f := badSyntax(err, parsedAs)
	switch {
	case !isSure && !isFragment && !hasObjects && !looksLikeManifest(text):
		return notOurs
	case err.Limit:
		c.add(f)
	case template.Explains(text, err):
		if !isSure && !isFragment {
			return unrendered
		}
		c.noteTemplate(err.At, installed)
	case m.named, installed, forNodes && parsedAs == jsonSyntax:
		c.add(f)
	case isSampleOfYAML(m.name) && (forNodes || looksLikeManifest(text)):
		// It may show what to fill in by a syntax of its own.
		f.Doubt = fault.Unsure
		c.add(f)
	case claimOf(m.kindName()) == claimsNothing:
		if !forNodes {
			return notOurs
		}
		c.noteGap(GapUnrecognised, err.At, "this looks like a node's config, but is not valid YAML")
	case isFragment && !forNodes && startsIndented(text.Data):
		c.noteGap(GapButane, err.At, "this starts in the middle of a config, and is valid YAML only when joined to the rest")
	case isFragment && !forNodes:
		f.Code, f.Doubt = StrangeSyntax, fault.Unsure
		c.add(f)
	default:
		c.add(f)
	}
	return ""
}

// isSampleOfYAML reports whether a file is one that people copy to a YAML file, as nodes.yaml.sample is.
func isSampleOfYAML(name string) bool {
	ending := path.Ext(name)
	return lists.Get("sample.extensions").Has(ending) && claimOf(strings.TrimSuffix(name, ending)) == claimsYAML
}

// isInstallerInput reports whether a file is one that openshift-install reads.
// Ansible's tasks and the configs of other agents go by the same names.
func isInstallerInput(m member, text *source.Text) bool {
	name := path.Base(m.kindName())
	isAgents := name == agentConfig && hasTopKey(text, "apiVersion", "kind", "rendezvousIP", "hosts")
	return isAgents || name == installConfig && !strings.HasPrefix(firstContent(text.Data), "-")
}

// startsIndented reports whether the first line with any content is not at the margin.
func startsIndented(data string) bool {
	first := firstContent(data)
	for line := range strings.Lines(data) {
		if strings.TrimSpace(line) == first {
			return line[0] == ' '
		}
	}
	return false
}
