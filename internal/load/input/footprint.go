package input

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/readlog"
	"github.com/bootvet/bootvet/internal/text/source"
)

// This file says what the findings of a job depend on. Loading reads most of that. Rules ask for the rest, through the
// methods of Cluster in aside.go, build.go, supply.go and repository.go:
// a new question there needs a place in Surroundings.

// Footprint is what a job reads, and what it shows of other files. It keeps no text.
type Footprint struct {
	// Members are the files that the walk gave it.
	Members []string
	// IsPlain is set if those are manifests that make one cluster and name no other file. The job was then not loaded.
	IsPlain bool
	// IsUnknown is set if loading it failed, so that it may read anything.
	IsUnknown bool
	Reads     *readlog.Log
	// Borrowed is as in Cluster.
	Borrowed map[string]bool
	Survey   Survey
	// HasCopies is set if it has generated files or wrapped objects, whose findings may repeat those of any other file.
	HasCopies bool
	// Fetched has the last step of each URL of its configs. A rule may look for that file in the repository.
	Fetched []string
	// Verdicts are all that it has made of the answers behind the shared logs of Reads. They are only for comparing.
	Verdicts []string
}

// Footprint works out the job's, and passes on each cluster that it has to load for that.
// Unless URLs matter, it may lack Fetched, and the files that stand in for URLs.
func (j Job) Footprint(urlsMatter bool, use func(*Cluster)) (f Footprint) {
	f = Footprint{Members: j.Members(), Reads: new(readlog.Log)}
	if j.files != nil && j.isPlain(j.files.Beneath(j.Options.FS), urlsMatter) {
		f.IsPlain = true
		return f
	}
	// A check of the job meets the same fault, and reports it.
	defer func() { f.IsUnknown = recover() != nil }()
	for _, name := range f.Members {
		f.Reads.Add(name, readlog.Opened)
	}
	j.Options.reads = f.Reads
	for _, c := range j.Clusters() {
		f.add(c)
		use(c)
	}
	slices.Sort(f.Verdicts)
	return f
}

func (f *Footprint) add(c *Cluster) {
	f.Survey.Add(c)
	f.HasCopies = f.HasCopies || c.Wrapper != nil || slices.ContainsFunc(c.Files, func(file *File) bool { return file.Generated })
	if f.Borrowed == nil {
		f.Borrowed = map[string]bool{}
	}
	for name, judged := range c.Borrowed {
		f.Borrowed[name] = f.Borrowed[name] || judged
		// What several kustomizations share is opened by one of them.
		f.Reads.Add(name, readlog.Opened)
		if lists.Get("aside.samples").Has(path.Ext(name)) {
			// This is what BuildAdds will ask.
			f.Verdicts = append(f.Verdicts, name+c.loader.whySupplied(name, withoutExtension(name)))
		}
	}
	for _, each := range slices.Concat(c.Misspelt, c.Faults) {
		f.Verdicts = append(f.Verdicts, fmt.Sprint(each.At.File(), each.At.Start, each.Message, each.Hint, each.Doubt))
	}
	for _, each := range c.Configs.All {
		for n := range each.Tree.Walk() {
			f.addURL(n.Get("source"))
		}
	}
}

func (f *Footprint) addURL(written *source.Node) {
	if !strings.HasPrefix(written.Str(), "http") {
		return
	}
	if address, err := url.Parse(written.Value); err == nil {
		f.Fetched = append(f.Fetched, strings.Clone(path.Base(address.Path)))
	}
}

// Surroundings returns the folder below which the change of a file may alter findings, though no loader reads it, or "".
// A nil before stands for a content that is not known.
func Surroundings(name string, cameOrWent bool, before, now fs.FS) string {
	folder, base := path.Dir(name), path.Base(name)
	switch {
	case isBuildFile(base) && (before == nil || !buildLinesOf(before, name).answersAs(buildLinesOf(now, name))):
		if lists.Get("build.folders").Has(path.Base(folder)) {
			return path.Dir(folder)
		}
		return folder
	case base == ".gitignore":
		return folder
	case !cameOrWent:
	case lists.Get("aside.front-pages").Has(base), lists.Get("aside.environments").Has(base), path.Ext(OutputName(base)) == ".kube":
		return folder
	}
	return ""
}

// Regrouped returns what two walks have found to differ beside their groups: the files that only one takes for a
// module's template, and the names, less their endings, for which they may find different Butane sources.
func Regrouped(before, now *Group) (templates []string, stems map[string]bool) {
	stems = map[string]bool{}
	for _, pair := range [...][2]*Group{{before, now}, {now, before}} {
		one, other := pair[0], pair[1]
		for name := range cmp.Or(one.build, new(buildFiles)).templates {
			if !cmp.Or(other.build, new(buildFiles)).templates[name] {
				templates = append(templates, name)
			}
		}
		// A repository's only source is judged more strictly.
		isAloneInOne := len(one.index) == 1 && !maps.EqualFunc(one.index, other.index, slices.Equal)
		for place, names := range one.index {
			if isAloneInOne || !slices.Equal(names, other.index[place]) {
				stems[place.stem] = true
			}
		}
	}
	return templates, stems
}
