package input

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// claim is what a file's name says of its content.
type claim uint8

const (
	claimsNothing claim = iota
	claimsYAML
	claimsJSON
	claimsIgnition
)

func claimOf(name string) claim {
	extension := strings.ToLower(path.Ext(name))
	if lists.Get("butane.extensions").Has(extension) {
		return claimsYAML
	}
	switch extension {
	case ".yaml", ".yml":
		return claimsYAML
	case ".json":
		return claimsJSON
	case ".ign":
		return claimsIgnition
	}
	return claimsNothing
}

const notOurs = "not an Ignition config or a manifest"

// sniffed is how much is read of a file whose name claims nothing, to see if it may be ours.
const sniffed = 4096

// sniff says why a file whose name claims nothing is not worth reading, if it is not.
func (l *loader) sniff(name string) string {
	switch extension := strings.ToLower(path.Ext(name)); {
	case strings.HasSuffix(name, "~"), lists.Get("backup.extensions").Has(extension):
		return "a backup"
	case lists.Get("foreign.extensions").Has(extension):
		return notOurs
	}
	head, err := readText(l.FS, name, sniffed)
	if err != nil {
		// The full read fails too, and reports it.
		return ""
	}
	key, _, _ := strings.Cut(firstContent(head.Data), ":")
	isOurJSON := head.LooksLikeJSON() && hasTopKey(head, "ignition", "apiVersion")
	if isOurJSON && !isProgram(name) || lists.Get("first.keys").Has(key) {
		return ""
	}
	return notOurs
}

// recognise tells what a file is from its content, and adds what it holds to the cluster.
func (l *loader) recognise(c *Cluster, file *File, m member) {
	claim := claimOf(m.kindName())
	installed := isManifestPath(file.InstallPath)
	if claim == claimsIgnition && !installed {
		l.recogniseIgnition(c, file, m)
		return
	}
	documents, err := file.parse(l.Memo)
	if err != nil && (l.addUnparsedGoTemplate(c, m, file.Text, err) || l.addMarked(c, m, file.Text)) {
		return
	}
	file.Documents = documents
	file.Broken = err != nil
	if err == nil && isEmptyConfig(file) {
		c.add(emptyConfig(file))
		c.Files = append(c.Files, file)
		return
	}
	if !installed && len(documents) == 1 && isIgnition(documents[0], file.Text, m.named) {
		l.recogniseIgnition(c, file, m)
		return
	}
	if s := l.pairWithSource(c, file); s != nil {
		l.addSource(c, s)
		return
	}
	file.Unused = m.unused
	origin := originOfFile(file, m)
	if origin == Dumped {
		c = l.clusterOfDump(c, file, m)
	}
	count := func() int { return len(c.Objects) + len(c.InstallConfigs) + len(c.AgentConfigs) }
	before, faults, gaps := count(), len(c.Faults), len(c.Gaps)
	reason := notOurs
	for i, document := range documents {
		earlier := count()
		reason = cmp.Or(l.addDocument(c, &Object{Root: document, File: file, Document: i, Partial: m.partial, Origin: origin}), reason)
		if count() == earlier && !installed {
			c.noteResemblance(document, m)
		}
	}
	if err != nil {
		reason = c.noteUnparsed(file, m, err, count() > before)
	}
	ours := count() > before || len(c.Faults) > faults
	if reason != "" && (err != nil || !ours && len(c.Gaps) == gaps) {
		c.skip(m.name, reason)
	}
	if ours || installed {
		c.Files = append(c.Files, file)
	}
}

// isIgnition reports whether a JSON document is meant as an Ignition config.
func isIgnition(document *source.Node, text *source.Text, named bool) bool {
	if !text.LooksLikeJSON() || document.Get("kind") != nil || IsButane(document) {
		return false
	}
	return slices.ContainsFunc(document.Entries(), func(f source.Field) bool {
		key := strings.ToLower(f.Key.Value)
		return key == "ignition" && (named || f.Value.Get("version") != nil) ||
			named && (key == "storage" || key == "systemd" || key == "passwd")
	})
}

// IsButane reports whether a document is a Butane source.
func IsButane(document *source.Node) bool {
	return document.Get("variant").Is(source.String) && document.Get("version") != nil && document.Get("kind") == nil
}

// recogniseIgnition reads a file that Ignition would be given as it is.
func (l *loader) recogniseIgnition(c *Cluster, file *File, m member) {
	name, text := m.name, file.Text
	var err *source.Error
	if len(file.Documents) != 1 || !file.Documents[0].JSON || file.Broken {
		var root *source.Node
		root, err = source.ParseJSON(text)
		file.Documents = []*source.Node{root}
	}
	if err == nil {
		l.addIgnitionFile(c, file, name)
		return
	}
	if l.addUnparsedGoTemplate(c, m, text, err) || l.addMarked(c, m, text) {
		return
	}
	file.Documents = nil
	file.Broken = true
	if !err.Limit && template.Explains(text, err) {
		c.noteTemplate(err.At, file.InstallPath != "")
		return
	}
	c.add(notJSON(text, err))
	c.Files = append(c.Files, file)
}

// addIgnitionFile adds the machine that a parsed Ignition file describes.
func (l *loader) addIgnitionFile(c *Cluster, file *File, name string) {
	if file.Text.BOM != "" {
		c.add(markedIgnition(file.Text))
	}
	if s := l.pairWithSource(c, file); s != nil {
		l.addSource(c, s)
		return
	}
	c.Files = append(c.Files, file)
	if !l.sources.merged[path.Clean(name)] {
		l.addIgnition(c, &Ignition{Name: name, Config: c.Configs.Load(file.Documents[0], file.depth)}, file)
	}
}

// notJSON returns the fault of an Ignition file that does not parse.
func notJSON(text *source.Text, err *source.Error) fault.Fault {
	if !err.Limit && !strings.HasPrefix(strings.TrimSpace(text.Data), "{") {
		documents, _ := source.ParseYAML(text)
		if len(documents) > 0 && documents[0].Is(source.Map) {
			return notIgnition(err.At, yamlFormat(documents[0], text))
		}
	}
	return badSyntax(err, jsonSyntax)
}

func yamlFormat(document *source.Node, text *source.Text) string {
	switch {
	case IsButane(document):
		return "a Butane source"
	case strings.HasPrefix(text.Data, "#cloud-config"):
		return "a cloud-config"
	case document.Get("kind") != nil:
		return "a Kubernetes manifest"
	}
	return "YAML"
}
