package input

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/butane"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/readlog"
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Options say where files come from, and what the user said of them.
type Options struct {
	FS       fs.FS
	Stdin    io.Reader
	Target   *target.Set
	Complete bool
	// Remote maps a URL to the file that stands in for it.
	Remote map[string]string
	// FilesDir is where the local files of Butane sources are looked for first.
	FilesDir string
	// Values are files whose values override those of each Helm chart.
	Values []string
	// NodesOnly leaves out what is read only to be checked, such as a stale generated file.
	NodesOnly bool
	// AsGiven leaves out what a template produces only with other values than those given. NodesOnly does too.
	AsGiven bool
	// Loose keeps, of that, the units and Quadlets that are files of their own.
	Loose bool
	// Parts is what a first reading of all the input has shown.
	Parts Parts
	// Memo, if set, has the trees of an earlier reading.
	Memo *source.Memo
	// HasIdleCore lets files be parsed ahead of their turn.
	HasIdleCore bool

	// machines has the target of each file, where a joined group's differ.
	machines map[string]*target.Set
	// reads, if set, is told of all that is read.
	reads *readlog.Log
}

// loader reads one group.
type loader struct {
	Options
	// unlogged is FS without the log.
	unlogged fs.FS
	// clusters has the group's own first. A second bootstrap.ign adds another.
	clusters []*Cluster
	sources  sources
	index    sourceIndex
	given    map[string]bool
	pulled   map[string]pulled
	shared   sharedFiles
	build    *buildFiles
	// near has the build files beside each folder and above it.
	near     map[string][]*buildLines
	supplies map[string]supply
	// found are the members that a walk came upon, and that the user did not name.
	found map[string]bool
	jinja jinjaFiles
	loose looseFiles
	// joined is set when the user has said that all is one cluster.
	joined bool
	// built has the objects that the kustomizations of a joined group have brought so far.
	built map[builtKey]built
}

// Open reads the files of a group, behind its boundary. They make one cluster, unless several installs lie side by side.
func (g *Group) Open(options Options) []*Cluster {
	if g.files == nil {
		// It is a group of no files.
		return g.load(options)
	}
	options.FS = g.files.Beneath(options.FS)
	clusters := g.load(options)
	for _, c := range clusters {
		for _, gap := range c.Gaps {
			if gap.Cause == GapOutside && g.files.OnOutside != nil {
				g.files.OnOutside(gap.File, secret.Prose(gap.Reason))
			}
		}
	}
	return clusters
}

func (g *Group) load(options Options) []*Cluster {
	l := &loader{Options: options, sources: newSources(), index: g.index, given: g.given, joined: g.joined, shared: g.shared}
	l.build, l.unlogged = cmp.Or(g.build, new(buildFiles)), l.FS
	if l.reads != nil {
		l.FS = readlog.FS{Base: l.FS, Log: l.reads}
	}
	c := l.newCluster(g.Name)
	c.noteSkipped(g.skipped)
	for _, m := range g.members {
		c.Install = c.Install || isManifestPath(m.installPath)
		l.noteFound(m)
	}
	for _, root := range g.roots {
		l.addKustomization(c, root)
	}
	l.addMembers(c, g.members)
	l.addJinja(c)
	c.Install = c.Install || g.install
	for _, cluster := range l.clusters {
		l.finish(cluster)
	}
	// One cluster's payloads may lie in another's files, so all are finished before any is sealed.
	for _, cluster := range l.clusters {
		for _, file := range cluster.Files {
			file.Text.Seal()
		}
		cluster.Configs.Seal()
	}
	return l.clusters
}

// finish works out what can be known of a cluster only when all its files are read.
func (l *loader) finish(c *Cluster) {
	c.noteInstall()
	c.noteDump()
	l.applyUpdates(c)
	l.markParts(c)
	if l.Complete && !c.Superseded && !c.partlyBuilt && c.Wrapper == nil {
		c.Complete = true
	}
	said := c.boundedBySources(l.Target)
	if c.outer != nil {
		c.Borrowed = c.outer.Borrowed
		if c.Wrapper != nil && len(c.Ignitions) > 0 {
			said = said.ForOpenShift()
		}
	}
	c.narrow(said)
	c.narrowByVariant()
	c.omitFiles()
	c.Configs.Finish()
	c.noteGaps()
}

func (l *loader) newCluster(name string) *Cluster {
	c := &Cluster{Name: name, Configs: &config.Loader{}, loader: l}
	c.Configs.Remote = func(url string) *source.Text {
		name, given := l.Remote[url]
		if !given {
			return nil
		}
		text, err := ReadText(l.FS, name)
		c.noteFailure(name, err)
		return text
	}
	l.clusters = append(l.clusters, c)
	return c
}

// addMembers reads the Butane sources first, since each takes the place of the file that was made from it.
func (l *loader) addMembers(c *Cluster, members []member) {
	members = l.addGoTemplates(c, l.addCharts(c, members))
	texts := make([]*source.Text, len(members))
	var own []*Source
	for i, m := range members {
		if _, done := l.pulled[path.Clean(m.name)]; done || m.unlisted && l.NodesOnly {
			continue
		}
		texts[i] = l.readUnlessJinja(c, m)
		if l.AsGiven {
			l.noteTemplates(m, texts[i])
		}
		if texts[i] != nil && l.addLoose(c, m, texts[i]) {
			texts[i] = nil
		}
		if texts[i] == nil || isManifestPath(m.installPath) || claimOf(m.name) == claimsIgnition || !mayBeSource(m.name, texts[i]) {
			continue
		}
		if s := l.readSource(m.name, texts[i]); s != nil {
			if s.Partial && l.isOnlySource(m) {
				s.Faults = append(s.Faults, butane.LacksHeader(s.File.Documents[0]))
			}
			own = append(own, s)
			texts[i] = nil
		}
	}
	for i, file := range l.filesOf(members, texts) {
		if _, done := l.pulled[path.Clean(members[i].name)]; file != nil && !done {
			l.recognise(c, file, members[i])
		}
	}
	for _, s := range own {
		if !s.added {
			l.addSource(c, s)
		}
	}
}

func newFile(text *source.Text, installPath string) *File {
	template.Mark(text, template.Fields)
	return &File{Text: text, InstallPath: installPath, Generated: hasButaneHeader(text)}
}

// headerSize is how far into a file a comment may say that it was generated.
const headerSize = 64

// hasButaneHeader reports whether one of the first lines is the comment that Butane writes.
func hasButaneHeader(text *source.Text) bool {
	for line := range strings.Lines(text.Data[:min(len(text.Data), headerSize)]) {
		if strings.TrimSpace(line) == butane.Header+"; do not edit" {
			return true
		}
	}
	return false
}

// read returns the text of a file, or nil if it is not worth reading or cannot be read.
func (l *loader) read(c *Cluster, m member) *source.Text {
	if l.needsSniffing(m) {
		if reason := l.sniff(m.name); reason != "" {
			l.passOver(c, m, reason)
			return nil
		}
	}
	var text *source.Text
	var err error
	if m.name == Stdin && l.Stdin != nil {
		text, err = readAll(Stdin, l.Stdin, 0, source.MaxSize)
	} else {
		text, err = l.readOwn(m)
	}
	if errors.Is(err, errNotOurs) {
		c.skip(m.name, notOurs)
		return nil
	}
	c.noteFailure(m.name, err)
	return text
}
