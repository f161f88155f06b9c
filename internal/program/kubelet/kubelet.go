// Package kubelet is a dry run of the kubelet. It works out the effective
// settings from defaults, config files and flags, and returns what the kubelet
// would refuse or ignore, for many versions at once.
package kubelet

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Platform is the kubelets in question.
type Platform struct {
	Versions Versions
	// OpenShift is set for OpenShift's build, which takes more labels and gates than upstream's.
	OpenShift bool
	// Newer is set when the real kubelet is newer than the tables, and may know more names.
	Newer bool
	// CgroupV1 is set when the node is known to boot with cgroup v1.
	CgroupV1 bool
	// Partial is set when the input is laid over settings that are not seen, as a patch or a drop-in is.
	Partial bool
}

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

// Start returns the faults of a kubelet's command line and of the files that
// it names, and those files.
func (p Platform) Start(command *Command, files Files) (faults []*Fault, read []*source.Text) {
	s := p.settings(seesAll)
	s.program = at(command.Program.Span(), "the kubelet")
	flags := s.parseFlags(command.Args)
	if flags.exits {
		return s.faults, nil
	}
	read = s.readFiles(command, flags, files)
	s.applyFlags(flags)
	s.checkCommandLine()
	s.check()
	return s.faults, read
}

// CheckDocument returns the faults of a KubeletConfiguration whose command line is not known.
func (p Platform) CheckDocument(document *source.Node) []*Fault {
	s, reader := p.settings(seesFile), fileDecoder
	if p.Partial {
		reader = dropInDecoder
	}
	// Tools that patch the kubelet's file ask only for the kind.
	if p.Partial && document.Get("apiVersion") == nil || s.checkHeader(document) {
		s.decode(document, reader)
		s.check()
	}
	return s.faults
}

// CheckFile returns the faults of each KubeletConfiguration in a delivered file
// that no known command reads. Any other file has none.
func (p Platform) CheckFile(text *source.Text) (faults []*Fault) {
	if !mayHoldConfiguration(text) {
		return nil
	}
	// It may be a template that something fills in at boot.
	documents, err := template.Parse(text)
	if err != nil && !template.Holds(text.Data) && strings.Contains("\n"+text.Data, "\nkind: "+configurationKind) {
		s := p.settings(seesPart)
		s.unparsable(err)
		return s.faults
	}
	for _, document := range documents {
		if document.Get("kind").Str() != configurationKind {
			continue
		}
		faults = append(faults, p.CheckDocument(document)...)
	}
	return faults
}

func (p Platform) settings(sight sight) *settings {
	if p.Partial {
		sight = seesPart
	}
	return &settings{Platform: p, sight: sight}
}

// readFiles lays --config and then --config-dir over the defaults.
func (s *settings) readFiles(command *Command, flags *commandLine, files Files) (read []*source.Text) {
	load := func(text *source.Text, reader decoder) {
		if text == nil || !s.readFile(text, reader) {
			s.sight = seesPart
		}
		if text != nil {
			read = append(read, text)
		}
	}
	if config := flags.values["--config"]; config.unknown {
		s.sight = seesPart
	} else if config.text() != "" {
		name := command.hostPath(config.Value)
		if text := files.Read(name); text == nil || files.IsEdited(name) {
			s.sight = seesPart
			s.checkMisnamed(config, name, files)
		} else {
			load(text, fileDecoder)
		}
	} else {
		s.checkUnread(flags, files)
		// With no file, the kubelet keeps the defaults of its first releases.
		s.set("authorization.mode", value{Node: builtinString("AlwaysAllow"), on: everyVersion, origin: fromDefault})
		s.set("authentication.webhook.enabled", value{on: everyVersion, origin: fromDefault})
	}
	dir := flags.values["--config-dir"]
	if dir.unknown {
		s.sight = seesPart
	}
	if dir.unknown || dir.text() == "" {
		return read
	}
	const variable = "KUBELET_CONFIG_DROPIN_DIR_ALPHA"
	if !s.OpenShift && command.lacksVariable(variable) {
		s.stop(BadFlagValue, dir.named().only(when("drop-ins-need-variable")), "needs "+variable+" in the environment",
			"add Environment="+variable+"=on to the unit").tooNew()
	}
	for _, name := range files.Below(command.hostPath(dir.Value)) {
		text := files.Read(name)
		if strings.HasSuffix(name, ".conf") {
			load(text, dropInDecoder)
		} else if text != nil && mayHoldConfiguration(text) {
			s.mislead(IgnoredValue, whole(text, shown(name)), "is skipped, because --config-dir reads only *.conf files",
				"rename it to "+shown(strings.TrimSuffix(path.Base(name), path.Ext(name))+".conf"))
			read = append(read, text)
		}
	}
	return read
}

// checkMisnamed finds a config file that is delivered beside the path that --config names.
func (s *settings) checkMisnamed(config value, name string, files Files) {
	if name == "" || !files.Lacks(name) {
		return
	}
	for _, other := range files.Below(path.Dir(name)) {
		if text := files.Read(other); text != nil && mayHoldConfiguration(text) {
			s.stop(UnreadableConfig, config, "names a file that nothing puts on the node", "write "+shown(other)+", which holds a "+configurationKind)
			return
		}
	}
}

// checkUnread finds a config file beside a kubelet that is given none.
func (s *settings) checkUnread(flags *commandLine, files Files) {
	if _, dropIns := flags.values["--config-dir"]; dropIns || s.sight != seesAll || s.OpenShift {
		return
	}
	for _, name := range files.Below("/etc/kubernetes") {
		if text := files.Read(name); text != nil && mayHoldConfiguration(text) && !strings.Contains(text.Data, "kubeadm") {
			s.mislead(IgnoredValue, s.program, "is given no --config, and so never reads "+shown(name), "add --config="+shown(name))
			return
		}
	}
}

// check runs what the kubelet checks once its settings are merged.
func (s *settings) check() {
	s.checkGates()
	s.checkFields()
	s.checkConflicts()
	s.checkShutdown()
	s.checkLogs()
	s.checkSysctls()
	s.checkAddresses()
	s.checkTaints()
	s.checkTLS()
	s.checkCgroups()
	s.checkReservations()
	s.checkEviction()
	s.checkCPUManager()
	s.checkTopologyManager()
	s.checkMemoryManager()
}
