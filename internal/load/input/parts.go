package input

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Survey is what some clusters show of how other files are used. It keeps none of their texts.
type Survey struct {
	sketches []sketch
	// serverSide are the folders, from the top of their repository, that Argo CD applies on the server side.
	serverSide []string
}

// Add notes what a cluster shows.
func (s *Survey) Add(c *Cluster) {
	for _, machine := range c.Ignitions {
		if !machine.Bootstrap && machine.Object == nil && !c.Install {
			s.sketches = append(s.sketches, sketchOf(machine))
		}
	}
	for _, o := range c.Objects {
		if o.Group == argoGroup {
			s.addApplication(o.Root.Get("spec"))
			s.addApplication(o.Root.Get("spec", "template", "spec"))
		}
	}
}

const (
	argoGroup       = "argoproj.io"
	serverSideApply = "ServerSideApply=true"
)

func (s *Survey) addApplication(spec *source.Node) {
	isServerSide := func(option *source.Node) bool { return option.Str() == serverSideApply }
	if !slices.ContainsFunc(spec.Get("syncPolicy", "syncOptions").List(), isServerSide) {
		return
	}
	for _, from := range append(slices.Clip(spec.Get("sources").List()), spec.Get("source")) {
		if !from.Get("path").Is(source.String) {
			continue
		}
		// An ApplicationSet fills in the rest.
		folder := path.Clean(from.Get("path").Str())
		for template.Holds(folder) {
			folder = path.Dir(folder)
		}
		s.serverSide = append(s.serverSide, strings.Clone(folder))
	}
}

// Parts says which files are less than a whole. Only all of the input shows that, so they are loaded a second time.
type Parts struct {
	pieces, serverSide map[string]bool
}

// FindParts returns what the surveys of all the input show.
func FindParts(surveys []Survey) Parts {
	var sketches []sketch
	parts := Parts{serverSide: map[string]bool{}}
	for _, s := range surveys {
		sketches = append(sketches, s.sketches...)
		for _, folder := range s.serverSide {
			parts.serverSide[folder] = true
		}
	}
	parts.pieces = findPieces(sketches)
	return parts
}

// IsPiece reports whether a file is a piece of a machine's config.
func (p Parts) IsPiece(file string) bool { return p.pieces[file] }

// IsAppliedOnServer reports whether a folder is, or lies in, one that is applied on the server side.
// Where the repository starts in its name is not known, so any run of its steps counts.
func (p Parts) IsAppliedOnServer(folder string) bool {
	if len(p.serverSide) == 0 {
		return false
	}
	steps := strings.Split(path.Clean(folder), "/")
	for start := range steps {
		for end := start + 1; end <= len(steps); end++ {
			if p.serverSide[path.Join(steps[start:end]...)] {
				return true
			}
		}
	}
	return false
}

// TreatAlike reports whether two Parts say the same of the group with a name and a survey.
func (p Parts) TreatAlike(other Parts, name string, s Survey) bool {
	return p.IsAppliedOnServer(name) == other.IsAppliedOnServer(name) &&
		!slices.ContainsFunc(s.sketches, func(each sketch) bool { return p.IsPiece(each.file) != other.IsPiece(each.file) })
}

// markParts lets a cluster know what the rest of the input shows of it.
func (l *loader) markParts(c *Cluster) {
	if l.Complete || c.Install {
		return
	}
	for _, machine := range c.Ignitions {
		machine.Config.Incomplete = machine.Config.Incomplete || l.Parts.IsPiece(machine.Name)
	}
	all := l.Parts.IsAppliedOnServer(c.Name)
	for _, o := range c.Objects {
		options := o.Annotation("argocd.argoproj.io/sync-options").Str()
		o.Overlaid = all || options != "" && slices.Contains(strings.Split(strings.ReplaceAll(options, " ", ""), ","), serverSideApply)
	}
}
