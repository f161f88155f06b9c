package reach

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/bootvet/bootvet/internal/base/ahead"
	"github.com/bootvet/bootvet/internal/base/folder"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/load/readlog"
)

// Run is a check that is yet to be narrowed.
type Run struct {
	Jobs []input.Job
	// Walked is what the walk has read.
	Walked *readlog.Log
	// Settings are its config file, and the baseline that this names.
	Settings []string
	// Earlier returns the jobs among the files of the revision. Unless the walk may differ, it is not asked to walk.
	Earlier func(files fs.FS, walk bool) ([]input.Job, error)
	// Loaded is told, from any goroutine, of each cluster that is loaded to see what it reads.
	Loaded func(job int, c *input.Cluster)
}

// Selection is the jobs that some changes reach.
type Selection struct {
	// Reached and Footprints have an item for each job. Both are nil if all are reached.
	Reached    []bool
	Footprints []input.Footprint
	// Notes name the files that reach further than one would think.
	Notes []string
}

// Select returns the jobs whose findings the changes may alter.
func (c *Changes) Select(ctx context.Context, run Run) Selection {
	working, _ := folder.At(c.disk.Real("."))
	if name := c.bearsOnAll(run.Settings); name != "" {
		return Selection{Notes: []string{bearsOn(working.Relative(name), "every cluster")}}
	}
	s := selector{toucher: c.toucher(), Run: run, ctx: ctx}
	var found Selection
	isSpared := func(j input.Job) bool { return j.HasFiles() && !s.touchesMembers(j.Members()) }
	if slices.ContainsFunc(run.Jobs, isSpared) {
		if err := s.run(); err != nil {
			return Selection{Notes: []string{"every cluster was checked, since " + err.Error()}}
		}
		found = s.Selection
	}
	for _, name := range slices.Sorted(maps.Keys(s.causes)) {
		below := "the clusters below " + working.Relative(s.causes[name])
		if folder.Holds(working.Relative(s.causes[name]), ".") {
			below = "every cluster"
		}
		found.Notes = append(found.Notes, bearsOn(working.Relative(name), below))
	}
	return found
}

// selector compares the jobs with those of the revision.
type selector struct {
	*toucher
	Run
	Selection
	ctx context.Context
	// earlier are the jobs of the revision. Twins has for each the one that has the same files now, or -1.
	earlier []input.Job
	twins   []int
}

func (s *selector) run() error {
	s.Reached = make([]bool, len(s.Jobs))
	// A walk takes only one core.
	findEarlier := sync.OnceValue(s.findEarlier)
	ahead.Run([]func() (bool, error){func() (bool, error) { return true, findEarlier() }})
	s.Footprints = make([]input.Footprint, len(s.Jobs))
	ahead.Each(s.ctx, len(s.Jobs), func(i int) {
		job := s.Jobs[i]
		urlsMatter := len(s.cameOrWent)+len(job.Options.Remote) > 0
		s.Footprints[i] = job.Footprint(urlsMatter, func(c *input.Cluster) { s.Loaded(i, c) })
	})
	if err := cmp.Or(findEarlier(), s.ctx.Err()); err != nil {
		return err
	}
	isInDoubt := make([]bool, len(s.Jobs))
	for i, f := range s.Footprints {
		s.Reached[i] = s.Reached[i] || s.touches(f)
		if !s.Reached[i] && s.touchesShared(f) {
			s.Reached[i], isInDoubt[i] = true, s.hasEarlier
		}
	}
	if s.earlier != nil {
		before := s.earlierFootprints()
		for j, i := range s.twins {
			// A search for a word reads the whole repository, and most changes leave its answer as it was.
			if i >= 0 && isInDoubt[i] && !before[j].IsUnknown {
				s.Reached[i] = !slices.Equal(before[j].Verdicts, s.Footprints[i].Verdicts)
			}
		}
		s.followBorrowed(before)
		s.followParts(before)
	}
	return s.Close()
}

// findEarlier finds the jobs of the revision. A job that it lacks is reached.
func (s *selector) findEarlier() (err error) {
	if s.revision == nil || len(s.files) == 0 {
		return nil
	}
	walk := len(s.cameOrWent)+len(s.below) > 0 || s.touchesLog(s.Walked)
	if s.earlier, err = s.Earlier(s.revision.Files(), walk); err != nil {
		return err
	}
	s.twins = make([]int, len(s.earlier))
	if !walk {
		for i := range s.twins {
			s.twins[i] = i
		}
		return nil
	}
	bySignature := map[string]int{}
	for i, job := range s.Jobs {
		bySignature[job.Signature()], s.Reached[i] = i, true
	}
	for j, job := range s.earlier {
		s.twins[j] = -1
		if i, found := bySignature[job.Signature()]; found {
			s.twins[j], s.Reached[i] = i, false
		}
	}
	if len(s.earlier) > 0 {
		var templates []string
		templates, s.stems = input.Regrouped(s.earlier[0].Group, s.Jobs[0].Group)
		s.files = maps.Clone(s.files)
		for _, name := range templates {
			s.files[s.disk.Real(name)] = false
		}
	}
	return nil
}

// earlierFootprints returns those of the revision's jobs. One that no change touches was as it is now.
func (s *selector) earlierFootprints() []input.Footprint {
	before := make([]input.Footprint, len(s.earlier))
	ahead.Each(s.ctx, len(before), func(j int) {
		if i := s.twins[j]; i >= 0 && !s.Reached[i] {
			before[j] = s.Footprints[i]
		} else {
			before[j] = s.earlier[j].Footprint(false, func(*input.Cluster) {})
		}
	})
	return before
}

// loan is a file that a job names, and whether it is judged there.
type loan struct {
	job, file string
	isJudged  bool
}

func loansOf(jobs []input.Job, footprints []input.Footprint) map[loan]bool {
	loans := map[loan]bool{}
	for i, f := range footprints {
		for name, isJudged := range f.Borrowed {
			loans[loan{jobs[i].Name, name, isJudged}] = true
		}
	}
	return loans
}

// followBorrowed reaches those that read a file which another job has taken over or let go. The file is judged
// elsewhere now, and an ignore in it may have lost its use. One more judge of a base changes nothing for the others.
func (s *selector) followBorrowed(before []input.Footprint) {
	was, is := loansOf(s.earlier, before), loansOf(s.Jobs, s.Footprints)
	taken, dropped := map[string]bool{}, map[string]bool{}
	for each := range is {
		if !was[each] {
			taken[each.file] = true
		}
	}
	for each := range was {
		if !is[each] {
			dropped[each.file] = true
		}
	}
	if len(taken)+len(dropped) == 0 {
		return
	}
	for i, f := range s.Footprints {
		s.Reached[i] = s.Reached[i] || Reads(f, func(name string) bool { return dropped[name] || taken[name] && !f.Borrowed[name] })
	}
}

// followParts reaches the jobs that the rest of the input shows in another light now.
func (s *selector) followParts(before []input.Footprint) {
	was, is := PartsOf(before), PartsOf(s.Footprints)
	for i, f := range s.Footprints {
		s.Reached[i] = s.Reached[i] || !is.TreatAlike(was, s.Jobs[i].Name, f.Survey)
	}
}

// PartsOf returns what all the jobs show of each other.
func PartsOf(footprints []input.Footprint) input.Parts {
	surveys := make([]input.Survey, len(footprints))
	for i, f := range footprints {
		surveys[i] = f.Survey
	}
	return input.FindParts(surveys)
}

// Reads reports whether a job opens one of some files, which are given by their clean names.
func Reads(f input.Footprint, isOne func(name string) bool) bool {
	for name, use := range f.Reads.All() {
		if use&readlog.Opened != 0 && isOne(path.Clean(name)) {
			return true
		}
	}
	return f.IsPlain && slices.ContainsFunc(f.Members, isOne)
}
