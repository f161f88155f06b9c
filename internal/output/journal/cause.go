package journal

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
)

var (
	//go:embed causes.tsv
	causesTable string
	//go:embed milestones.tsv
	milestonesTable string
)

// scope is the part of a line in which a cause shows.
type scope string

const (
	inPull scope = "pull"
	inHost scope = "host"
	inLine scope = "line"
)

// stages are those of an install, in order.
var stages = []string{"hosts", "images", "bootstrap", "install"}

// cause is a row of causes.tsv, which says what each field is.
type cause struct {
	in                    scope
	stage                 int
	outlook               outlook
	pattern, cured        *pattern
	subject, file, advice string
	keys, rules           []string
}

var causes = sync.OnceValue(func() (all []*cause) {
	for row := range table.Rows(causesTable) {
		c := &cause{
			in: scope(row.Get("in")), stage: slices.Index(stages, row.Get("stage")), outlook: doubtful,
			pattern: compile(row.Get("pattern")),
			subject: row.Get("subject"), file: row.Get("file"), advice: row.Get("advice"),
			keys: row.List("key"), rules: row.List("rules"),
		}
		if row.Get("outlook") == "never" {
			c.outlook = never
		}
		if row.Get("cured") != "" {
			c.cured = compile(row.Get("cured"))
		}
		all = append(all, c)
	}
	return all
})

// milestone is a phrase which says that a stage is over.
type milestone struct {
	stage  int
	phrase string
}

var milestones = sync.OnceValue(func() (all []milestone) {
	for row := range table.Rows(milestonesTable) {
		all = append(all, milestone{slices.Index(stages, row.Get("stage")), row.Get("phrase")})
	}
	return all
})

// stageOver returns the stage whose end a line reports, or -1.
func stageOver(line string) int {
	for _, m := range milestones() {
		if strings.Contains(line, m.phrase) {
			return m.stage
		}
	}
	return -1
}

// remark is a line of a log, cut down to what it says of one registry or host, if it is about one.
type remark struct {
	in          scope
	about, text string
	// byTag is set for the pull of an image that has no digest, and so is seldom one that the install needs.
	byTag bool
}

var remarkPatterns = sync.OnceValue(func() (patterns struct{ mirror, source, host *pattern }) {
	// A disconnected host always fails on the source, so the error that counts is the mirror's.
	patterns.mirror = compile(`Mirrors also failed: \[(([^\s/]+)/(\S+): .*?)(?:\]\): |$)`)
	patterns.source = compile(`docker://(([^\s/]+)/(\S+): .*)`)
	patterns.host = compile(`Host ([^\s:]+)(?: validation:|: validation|: updated status) (.*)`)
	return patterns
})

// remarksOf returns the ways in which to read a line, the most particular first.
func remarksOf(line string) []remark {
	whole, patterns := remark{in: inLine, text: line}, remarkPatterns()
	for _, p := range [...]*pattern{patterns.mirror, patterns.source} {
		if parts := p.match(line); parts != nil {
			return []remark{{in: inPull, about: parts[2], text: parts[1], byTag: !strings.Contains(parts[3], "@")}}
		}
	}
	if parts := patterns.host.match(line); parts != nil {
		return []remark{{in: inHost, about: parts[1], text: parts[2]}, whole}
	}
	return []remark{whole}
}

// find returns what a pattern of the cause matches in a remark, and what that is about.
func (c *cause) find(p *pattern, r remark) (words, about string) {
	if c.in != r.in || p == nil {
		return "", ""
	}
	parts := p.match(r.text)
	switch {
	case parts == nil:
		return "", ""
	case c.in == inLine && len(parts) > 1:
		return parts[0], parts[1]
	}
	return parts[0], r.about
}
