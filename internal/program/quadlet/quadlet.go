// Package quadlet is podman's generator of systemd services. It reads .container files and their like
// as that does, says what it refuses, and writes the services.
//
// Each word of a service leads back to the user's key. One that Quadlet adds by itself is built-in text,
// so that no finding can point at it.
package quadlet

import (
	_ "embed"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

//go:embed lists.tsv
var listsTable string

var lists = table.Lists{Table: listsTable}

// File is a file in or below a folder that Quadlet searches.
type File struct {
	// Root is that folder.
	Root, Path string
	// Text is nil if the contents cannot be known.
	Text *source.Text
	// At is where its path is written.
	At source.Span
}

// Input is what Quadlet finds for one manager.
type Input struct {
	// Files are in the order of their roots, from the highest priority down.
	Files []File
	// User is set for a user's manager.
	User   bool
	Target *target.Set
	// Complete is set if a Quadlet file that is not among Files is not on the node either.
	Complete bool
}

// Output is what Quadlet makes of it.
type Output struct {
	// Services are those of the target's newest podman, one for each Quadlet file.
	Services []*Service
	// Faults are those of every podman in the target, by the text of the file that has them.
	Faults map[*source.Text][]fault.Fault
}

// Service is the unit that is generated from one file.
type Service struct {
	Name systemd.Name
	// Files are the Quadlet file and the drop-ins that were merged into it.
	Files []File
	// Refused is set if Quadlet writes no service.
	Refused bool
	// HasUnknownKey is set if a key or a section is unknown, and so something that was meant may be lost.
	HasUnknownKey bool
	// Lines are nil if it is refused, or if a remote source or a template has yet to give some of them.
	Lines []systemd.MadeLine
	// Links and Aliases are what Quadlet makes of [Install].
	Links   []Link
	Aliases []systemd.Name
}

// Link makes one unit want, require or uphold another, which is the service or an instance of it.
type Link struct{ By, Unit systemd.Name }

// Generate runs Quadlet. Versions that the input cannot tell apart share a run, so most input needs one.
func Generate(in Input) Output {
	var runs []*run
	for version := in.Target.NewestOf(target.Podman); version > 0; {
		r := generate(in, version)
		runs = append(runs, r)
		version = r.alikeFrom - 1
	}
	return Output{Services: runs[0].services(), Faults: foldFaults(runs, in.Target)}
}

// KindOf returns the section that belongs to a file, as Container does to web.container and to
// what lies in its folder of drop-ins. It is "" for any other file.
func KindOf(file string) (kind string, isDropIn bool) {
	suffix := strings.TrimPrefix(path.Ext(file), ".")
	parent, isDropIn := strings.CutSuffix(path.Dir(file), ".d")
	if isDropIn {
		// The folder is NAME.TYPE.d, or TYPE.d for all files of the type.
		suffix = parent[strings.LastIndexAny(parent, "./")+1:]
	}
	return kindOfSuffix(suffix), isDropIn
}

func kindOfName(name string) string { return kindOfSuffix(strings.TrimPrefix(path.Ext(name), ".")) }

func kindOfSuffix(suffix string) string {
	for kind := range lists.Get("kinds").All() {
		if strings.EqualFold(kind, suffix) && suffix == strings.ToLower(suffix) {
			return kind
		}
	}
	return ""
}

// run is one version of Quadlet at work.
type run struct {
	Input
	version target.Version
	// alikeFrom is the oldest version that has had the same faults so far, or zero for all.
	alikeFrom target.Version

	units  []*unit
	byName map[string]*unit
	// dropIns are listed under the names of their folders.
	dropIns map[string][]*document
	// hasUnknownName is set if a template has yet to name one of the files.
	hasUnknownName bool
	faults         []located
}

func generate(in Input, version target.Version) *run {
	r := &run{Input: in, version: version, byName: map[string]*unit{}, dropIns: map[string][]*document{}}
	r.load()
	for kind := range lists.Get("kinds").All() {
		for _, u := range r.units {
			if u.kind == kind && u.main.isRead() {
				u.convert()
			}
		}
	}
	r.checkNamesakes()
	return r
}

func (r *run) services() []*Service {
	services := make([]*Service, len(r.units))
	for i, u := range r.units {
		s := &Service{Name: systemd.Name(u.serviceFile()), Files: u.files, Refused: u.refused, HasUnknownKey: u.hasUnknownKey}
		if !u.refused && !u.isPartial {
			s.Lines = u.service.lines()
			s.Links, s.Aliases = u.links, u.aliases
		}
		services[i] = s
	}
	slices.SortStableFunc(services, func(a, b *Service) int { return strings.Compare(string(a.Name), string(b.Name)) })
	return services
}
