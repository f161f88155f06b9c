package diff

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/load/kustomize"
	"github.com/bootvet/bootvet/internal/program/mco"
)

// plan is one comparison of two versions, the old one first.
type plan struct {
	versions    [2]*version
	showSecrets bool
	folders     []*folderPair
}

// folderPair is what is kept of a folder once its two versions are compared.
type folderPair struct {
	name string
	outcome
	// leftovers are the clusters that only one version has here.
	leftovers [2][]*found
	surveys   [2]survey
	hints
}

// survey is what one version of a folder holds.
type survey struct {
	hasManifests, hasNodes, hasUnseen bool
	// names are those of its objects for nodes and of its remote bases.
	names []string
	// bases are the kustomizations that it pulls in, and homes the folders that its objects for nodes come from.
	bases, homes []string
}

func (f *folderPair) mayHaveNodes() bool {
	return slices.ContainsFunc(f.surveys[:], func(s survey) bool { return s.hasNodes || s.hasUnseen || len(s.names) > 0 })
}

// found is a cluster of one version.
type found struct {
	*input.Cluster
	of     *version
	folder string
	pair   *folderPair
	place  place
	// objects are those for nodes.
	objects []*input.Object
	unseen  []unseen
}

// place tells the clusters of one folder apart.
type place struct {
	// within names the wrapper, the file or the values that it comes from.
	within, namespace   string
	install, kustomized bool
	target              *target.Set
	// rank counts those that are alike in all else.
	rank int
}

// hasNodes reports whether something in it is applied to nodes, or would be if its policy were enforced.
func (f *found) hasNodes() bool {
	return len(f.Ignitions) > 0 || slices.ContainsFunc(f.objects, func(o *input.Object) bool { return o.Delivery() != input.Unlisted })
}

func (f *found) isEmpty() bool { return f == nil || len(f.objects)+len(f.Ignitions)+len(f.unseen) == 0 }

func (p *plan) compareFolder(name string) (pair *folderPair) {
	pair = &folderPair{name: name}
	defer pair.survive(name)
	var clusters [2][]*found
	for i, v := range p.versions {
		for _, job := range v.jobs[name] {
			clusters[i] = append(clusters[i], v.open(name, job, "")...)
		}
	}
	for _, values := range p.readHints(pair, clusters) {
		for i, v := range p.versions {
			clusters[i] = append(clusters[i], v.openWith(name, values)...)
		}
	}
	var byPlace [2]map[place]*found
	for i, all := range clusters {
		byPlace[i] = map[place]*found{}
		ranks := map[place]int{}
		for _, f := range all {
			pair.err = cmp.Or(pair.err, f.Ambiguity())
			pair.surveys[i].add(f)
			f.pair = pair
			if !f.isEmpty() {
				ranks[f.place]++
				f.place.rank = ranks[f.place]
				byPlace[i][f.place] = f
			}
		}
		if dump := p.versions[i].mustBeDump; dump != "" {
			pair.err = cmp.Or(pair.err, all[0].faultAsDump(dump))
		}
	}
	if p.versions[1].isJoined {
		// Each has one cluster, whatever it is made of.
		byPlace = alignFirst(clusters, byPlace)
	}
	for i, all := range clusters {
		for _, f := range all {
			switch other := byPlace[1-i][f.place]; {
			case byPlace[i][f.place] != f:
			case other == nil:
				pair.leftovers[i] = append(pair.leftovers[i], f)
			case i == 1:
				pair.add(p.newComparison(other, f).compare())
			}
		}
	}
	return pair
}

// faultAsDump refuses a dump that is not all readable, since what it lacks would look new.
func (f *found) faultAsDump(name string) error {
	if err := f.Err(); err != nil || f.hasNodes() || f.Dump {
		return err
	}
	return fmt.Errorf("%s has no object for nodes: give a must-gather, or the output of oc get -o yaml", name)
}

func alignFirst(clusters [2][]*found, byPlace [2]map[place]*found) [2]map[place]*found {
	for i, all := range clusters {
		if byPlace[i][all[0].place] == all[0] {
			delete(byPlace[i], all[0].place)
		}
		all[0].place = place{}
		byPlace[i][place{}] = all[0]
	}
	return byPlace
}

// survive turns a panic, which would end the program from a goroutine, into the error.
func (o *outcome) survive(cluster string) {
	if cause := recover(); cause != nil {
		o.err = fmt.Errorf("a fault in bootvet itself, not in your files, on %s: %v", cluster, cause)
	}
}

// open reads a job. What takes another's place is no cluster here, but is watched.
func (v *version) open(folder string, job input.Job, within string) (all []*found) {
	clusters := job.Clusters()
	for i, c := range clusters {
		if c.Superseded {
			all[0].unseen = append(all[0].unseen, superseded(c)...)
			continue
		}
		f := &found{Cluster: c, of: v, folder: folder, unseen: unseenIn(c),
			place: place{within: within, install: c.Install, kustomized: c.Kustomized, target: job.Options.Target}}
		f.objects = slices.DeleteFunc(slices.Clone(c.Objects), func(o *input.Object) bool { return !mco.ReachesNodes(o) })
		if own := v.nameOf(c, job); i > 0 {
			f.place.within = joinTitles(within, own)
		}
		if holder := outermost(c.Wrapper); holder != nil {
			f.place.namespace = holder.Namespace
			f.unseen = append(f.unseen, placementOf(f, clusters[0])...)
		}
		all = append(all, f)
	}
	if clusters[0].HasTemplates && within == "" {
		all[0].unseen = append(all[0].unseen, alternatives(job, clusters)...)
	}
	return all
}

// outermost returns the object that a wrapper lies in, as a ConfigurationPolicy does in its Policy. A List is none.
func outermost(o *input.Object) *input.Object {
	for o != nil && o.Wrapper != nil && o.Wrapper.Root.Get("items") == nil {
		o = o.Wrapper
	}
	return o
}

// nameOf names a cluster that is not its group's own.
func (v *version) nameOf(c *input.Cluster, job input.Job) string {
	switch holder := outermost(c.Wrapper); {
	case holder != nil:
		return holder.String()
	case c.Name == job.Name && len(c.Files) > 0:
		return path.Base(c.Files[0].Text.All().File())
	}
	return path.Base(v.root.below(c.Name))
}

// openWith reads a chart with one of its other files of values, if this version has that.
func (v *version) openWith(folder, values string) (all []*found) {
	for _, job := range v.jobs[folder] {
		files := job.ValuesFiles()
		if !slices.ContainsFunc(files, func(f input.ValuesFile) bool { return f.InChart }) {
			continue
		}
		if name := v.root.at(values); exists(v.load.FS, name) {
			job.Options.Values = append([]string{name}, job.Options.Values...)
		}
		all = append(all, v.open(folder, job, "with "+path.Base(values))...)
	}
	return all
}

func (s *survey) add(f *found) {
	s.hasManifests = s.hasManifests || !f.IsEmpty()
	s.hasUnseen = s.hasUnseen || len(f.unseen) > 0
	s.names = append(s.names, f.names()...)
	for name := range f.Borrowed {
		if kustomize.IsFile(name) && path.Dir(name) != f.Name {
			s.bases = append(s.bases, f.of.root.below(path.Dir(name)))
		}
	}
	if f.hasNodes() {
		s.hasNodes, s.homes = true, append(s.homes, f.folder)
		for _, o := range f.objects {
			s.homes = append(s.homes, f.of.root.below(path.Dir(o.At().File())))
		}
		s.homes = slices.Compact(s.homes)
	}
}
