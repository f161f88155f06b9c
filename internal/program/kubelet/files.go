package kubelet

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Files is what the input says of a node's files.
type Files interface {
	// Read returns the content of a file, or nil if it is not known.
	Read(path string) *source.Text
	// Below returns the paths of the known files at any depth in a folder, in order.
	Below(dir string) []string
	// Lacks reports whether nothing delivers the path, and nothing seems to make it at boot.
	Lacks(path string) bool
	// IsEdited reports whether something may change a delivered file at boot.
	IsEdited(path string) bool
}

// ConfigurationKind is the kind of the kubelet's config file.
const ConfigurationKind = "KubeletConfiguration"

const (
	apiVersion = "kubelet.config.k8s.io/v1beta1"
	configFile = "the kubelet's config file"
	headerHint = "begin it with apiVersion: " + apiVersion + " and kind: " + ConfigurationKind
)

// readConfig lays the file of --config over the defaults.
func (s *settings) readConfig(command *Command, flags *commandLine, files Files) {
	config := flags.values["--config"]
	if config.unknown {
		s.input = incomplete
		return
	}
	if config.text() == "" {
		s.checkUnread(flags, files)
		// With no file, the kubelet keeps the defaults of its first releases.
		s.set("authorization.mode", value{Node: builtinString("AlwaysAllow"), on: everywhere, origin: fromDefault})
		s.set("authentication.webhook.enabled", value{on: everywhere, origin: fromDefault})
		return
	}
	name := command.hostPath(config.Value)
	text := files.Read(name)
	if text == nil || files.IsEdited(name) {
		s.input = incomplete
		s.checkMisnamed(config, name, files)
		return
	}
	s.load(text, fileDecoder)
}

// readDropIns lays the files of --config-dir over that of --config.
func (s *settings) readDropIns(command *Command, flags *commandLine, files Files) {
	dir := flags.values["--config-dir"]
	if dir.unknown {
		s.input = incomplete
	}
	if dir.unknown || dir.text() == "" {
		return
	}
	const variable = "KUBELET_CONFIG_DROPIN_DIR_ALPHA"
	if !s.openShift && command.lacksVariable(variable) {
		s.stop(BadFlagValue, dir.named().only(s.when("drop-ins-need-variable")),
			"needs "+variable+" in the environment",
			"add Environment="+variable+"=on to the unit").tooNew()
	}
	for _, name := range files.Below(command.hostPath(dir.Value)) {
		text := files.Read(name)
		if strings.HasSuffix(name, ".conf") {
			s.load(text, dropInDecoder)
		} else if HoldsConfiguration(text) {
			renamed := strings.TrimSuffix(path.Base(name), path.Ext(name)) + ".conf"
			s.mislead(IgnoredValue, subjectAt(text.Line(1), say.Name(name)),
				"is skipped, because --config-dir reads only *.conf files",
				"rename it to "+say.Name(renamed))
			s.read = append(s.read, text)
		}
	}
}

// checkMisnamed finds a config file that is delivered beside the path that --config names.
func (s *settings) checkMisnamed(config value, name string, files Files) {
	if name == "" || !files.Lacks(name) {
		return
	}
	for _, other := range files.Below(path.Dir(name)) {
		if HoldsConfiguration(files.Read(other)) {
			s.stop(UnreadableConfig, config, "names a file that nothing puts on the node",
				"write "+say.Name(other)+", which holds a "+ConfigurationKind)
			return
		}
	}
}

// checkUnread finds a config file beside a kubelet that is given none.
func (s *settings) checkUnread(flags *commandLine, files Files) {
	_, hasDropIns := flags.values["--config-dir"]
	if hasDropIns || s.input != complete || s.openShift {
		return
	}
	for _, name := range files.Below("/etc/kubernetes") {
		// kubeadm takes the settings from its own file, and writes the kubelet's.
		if text := files.Read(name); HoldsConfiguration(text) && !isForKubeadm(text) {
			s.mislead(IgnoredValue, s.program, "is given no --config, and so never reads "+say.Name(name),
				"add --config="+say.Name(name))
			return
		}
	}
}

// load lays a config file over the settings. The text is nil if the file's content is not known.
func (s *settings) load(text *source.Text, reader decoder) {
	var document *source.Node
	if text != nil {
		s.read = append(s.read, text)
		document = s.parseFile(text)
	}
	if document == nil {
		s.input = incomplete
		return
	}
	s.decode(document, reader)
}

// parseFile returns the document that the kubelet takes from a config file, or nil if it takes none.
func (s *settings) parseFile(text *source.Text) *source.Node {
	documents, err := parseDocuments(text)
	switch {
	case len(documents) == 0 && err != nil:
		s.unparsable(err)
		return nil
	case len(documents) == 0 || !documents[0].Is(source.Map):
		s.stop(UnreadableConfig, subjectAt(text.Line(1), configFile), "is empty or holds no "+ConfigurationKind, headerHint)
		return nil
	case !s.checkHeader(documents[0]):
		return nil
	}
	others := documents[1:]
	if i := slices.IndexFunc(others, (*source.Node).IsSet); i >= 0 {
		s.mislead(IgnoredValue, subjectAt(others[i].Span(), "the second YAML document"),
			"is ignored: the kubelet reads only the first",
			"remove the --- and merge the two")
	}
	return documents[0]
}

// parseDocuments reads a file that begins with { as JSON, since the kubelet does not fall back on YAML for it.
func parseDocuments(text *source.Text) ([]*source.Node, *source.Error) {
	if !strings.HasPrefix(strings.TrimSpace(text.Data), "{") {
		return source.ParseYAML(text)
	}
	document, err := source.ParseJSON(text)
	if err != nil {
		return nil, err
	}
	return []*source.Node{document}, nil
}

func (s *settings) unparsable(err *source.Error) {
	if !err.Limit {
		s.stop(UnreadableConfig, subjectAt(err.At, configFile), "does not parse: "+err.Reason,
			"put the syntax right at this place")
	}
}

// checkHeader reports whether the kubelet takes the document for its config.
func (s *settings) checkHeader(document *source.Node) bool {
	return s.checkHeaderField(document, "apiVersion", apiVersion) && s.checkHeaderField(document, "kind", ConfigurationKind)
}

func (s *settings) checkHeaderField(document *source.Node, key, want string) bool {
	i := slices.IndexFunc(document.Fields, func(f source.Field) bool { return strings.EqualFold(f.Key.Value, key) })
	if i < 0 {
		s.stop(UnreadableConfig, subjectAt(document.Span().Slice(0, 1), configFile), "has no "+key, headerHint)
		return false
	}
	f := document.Fields[i]
	if f.Value.Value != want && !f.Value.Unknown {
		v := value{Node: f.Value, key: f.Key, name: key, on: everywhere}
		s.stop(UnreadableConfig, v, "is not that of the kubelet's config file", "write "+want)
		return false
	}
	return true
}
