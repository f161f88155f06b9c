package journal

import (
	"slices"
	"strings"
)

// occurrence is a cause, with the registry, host or name that it is about.
type occurrence struct {
	*cause
	about string
}

func (o occurrence) fill(text string) string { return strings.ReplaceAll(text, "{}", o.about) }

// sighting is a cause that the log has shown, and has not yet shown to be over.
type sighting struct {
	occurrence
	wait *wait
	// words are those in which the log last said it.
	words string
}

// diagnose passes on a line that is about no manifest, with the causes that it is the first to show or shows to be over.
func (f *filter) diagnose(line string) {
	remarks := remarksOf(strings.TrimRight(line, "\r\n"))
	fresh, isRepeat := f.record(remarks)
	cured := f.cured(line, remarks)
	if len(cured) == 0 && (isRepeat || f.isRetry(line)) {
		f.folded++
		return
	}
	f.pass(line)
	for _, s := range fresh {
		f.say("%s: %s: %s", s.wait.outlook, s.wait.subject, s.wait.why)
	}
	for _, s := range cured {
		s.wait.files = 0
		f.openOf[s.cause]--
		delete(f.sightings, s.occurrence)
		f.say("resolved: %s", s.wait.subject)
	}
}

// record notes the causes in a line. It returns the new ones, and whether the line only repeats what was said of others.
func (f *filter) record(remarks []remark) (fresh []*sighting, isRepeat bool) {
	// The service joins all that is wrong with a host into one line, which may hold more than is known here.
	isList := remarks[0].in == inHost
	for _, r := range remarks {
		for _, c := range causes() {
			words, about := c.find(c.pattern, r)
			if words == "" {
				continue
			}
			o := occurrence{c, about}
			s := f.sightings[o]
			if s == nil {
				s = &sighting{occurrence: o, wait: &wait{verdict: f.explain(o, r), files: 1}}
				f.sightings[o], f.waits, fresh = s, append(f.waits, s.wait), append(fresh, s)
				f.open = append(f.open, s)
				f.openOf[c]++
			}
			isRepeat, s.words = !isList && s.words == words, words
			if !isList {
				return fresh, isRepeat
			}
		}
	}
	return fresh, false
}

// isRetry reports whether a line only says that a pull which has been explained is tried again.
func (f *filter) isRetry(line string) bool {
	return mentions(line, "Pull failed. Retrying ", " release image; retrying...") &&
		slices.ContainsFunc(f.open, func(s *sighting) bool { return s.in == inPull })
}

// cured takes the causes that a line shows to be over from those that are open.
func (f *filter) cured(line string, remarks []remark) (cured []*sighting) {
	if len(f.open) == 0 {
		return nil
	}
	// A cure that names nothing is one for all that its cause is about.
	cures := map[occurrence]bool{}
	for _, r := range remarks {
		for _, c := range causes() {
			if f.openOf[c] == 0 {
				continue
			}
			if words, about := c.find(c.cured, r); words != "" && (about == "" || f.sightings[occurrence{c, about}] != nil) {
				cures[occurrence{c, about}] = true
			}
		}
	}
	over := stageOver(line)
	if over < 0 && len(cures) == 0 {
		return nil
	}
	f.open = slices.DeleteFunc(f.open, func(s *sighting) bool {
		isCured := s.stage <= over || cures[s.occurrence] || cures[occurrence{cause: s.cause}]
		if isCured {
			cured = append(cured, s)
		}
		return isCured
	})
	return cured
}
