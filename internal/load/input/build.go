package input

import (
	"io/fs"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/load/readlog"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// This file asks what a repository's own build does around the configs: it may write a file, or start a unit.
// Its scripts are only searched for words, and only when a finding depends on it.

// buildFiles has the answers of answerOnce. All the groups of a run share it.
type buildFiles struct {
	byFolder sync.Map
	// templates are the files that a Terraform module renders. Only the walk writes to it.
	templates map[string]bool
}

func (b *buildFiles) addTemplate(name string) {
	if b.templates == nil {
		b.templates = map[string]bool{}
	}
	b.templates[path.Clean(name)] = true
}

// buildLines is what the build files of one folder say.
type buildLines struct {
	// byWord has, for each word, what the lines that hold it do.
	byWord map[string]deeds
	// replaced are the markers that sed replaces.
	replaced []string
}

// deeds is a set of what lines of a build do.
type deeds uint8

const (
	namesIt deeds = 1 << iota
	fillsIt
	startsIt
)

func deedsOf(line []string) deeds {
	all := namesIt
	for _, word := range line {
		switch word {
		case "envsubst":
			all |= fillsIt
		case "start", "restart", "enable":
			all |= startsIt
		}
	}
	return all
}

// linesIn, keysIn and wordsBelow are the questions that are asked of a folder.
type (
	linesIn    string
	keysIn     string
	wordsBelow string
)

// answerOnce answers a question about a folder once for all the groups of a run.
func answerOnce[Q linesIn | keysIn | wordsBelow, T any](l *loader, folder Q, read func(fsys fs.FS, folder string) T) T {
	stored, _ := l.build.byFolder.LoadOrStore(folder, sync.OnceValues(func() (T, *readlog.Log) {
		log := new(readlog.Log)
		return read(readlog.FS{Base: l.unlogged, Log: log}, string(folder)), log
	}))
	answer, log := stored.(func() (T, *readlog.Log))()
	l.reads.Share(log)
	return answer
}

func isBuildFile(base string) bool {
	return lists.Get("build.files").Has(base) || lists.Get("build.extensions").Has(path.Ext(base))
}

func readBuildFiles(fsys fs.FS, folder string) *buildLines {
	var names []string
	entries, _ := fs.ReadDir(fsys, folder)
	for _, entry := range entries {
		if isBuildFile(entry.Name()) && entry.Type().IsRegular() {
			names = append(names, path.Join(folder, entry.Name()))
		}
	}
	return buildLinesOf(fsys, names...)
}

func buildLinesOf(fsys fs.FS, names ...string) *buildLines {
	lines := &buildLines{byWord: map[string]deeds{}}
	for _, name := range names {
		if text, err := readText(fsys, name, largeFile); err == nil {
			lines.add(text.Data)
		}
	}
	return lines
}

// answersAs reports whether two versions of a build file say the same to all that a rule may ask.
// Whether a build names a file is asked only by those that have read it while loading.
func (lines *buildLines) answersAs(other *buildLines) bool {
	for _, one := range [...]*buildLines{lines, other} {
		for word := range one.byWord {
			differing := lines.byWord[word] ^ other.byWord[word]
			isAsked := lists.Get("build.shared-variables").Has(word) || lists.Get("build.extension-tools").Has(word)
			if differing&^namesIt != 0 || differing != 0 && isAsked {
				return false
			}
		}
	}
	return slices.Equal(lines.replaced, other.replaced)
}

// substitution matches the start of sed's s command, where it looks for plain text.
var substitution = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`["' ;]s[/|+,:!#@~]([\w<>{}%@#-]{4,80}?)[/|+,:!~]|["' ;]s[#@]([\w<>{}%-]{4,80})[#@]`)
})

// mostMarkers bounds the search of a line for them.
const mostMarkers = 256

func (lines *buildLines) add(script string) {
	partsWords := func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"'/=<>|;,:()[]`, r) }
	for line := range strings.Lines(script) {
		words := strings.FieldsFunc(line, partsWords)
		if len(words) == 0 || words[0][0] == '#' {
			continue
		}
		does := deedsOf(words)
		for _, word := range words {
			lines.byWord[word] |= does
		}
		for _, match := range substitution().FindAllStringSubmatch(line, -1) {
			// A word in lower case may as well be a value that the script changes.
			marker := match[1] + match[2]
			isMarker := marker != strings.ToLower(marker) || len(template.Scan(marker)) > 0
			if isMarker && len(lines.replaced) < mostMarkers && !slices.Contains(lines.replaced, marker) {
				lines.replaced = append(lines.replaced, marker)
			}
		}
	}
}

// buildsNear yields the build files beside a file and above it.
func (l *loader) buildsNear(file string) iter.Seq[*buildLines] {
	return func(yield func(*buildLines) bool) {
		if file == Stdin || file == "" {
			return
		}
		folder := path.Dir(file)
		if l.near[folder] == nil {
			l.findBuilds(folder)
		}
		slices.Values(l.near[folder])(yield)
	}
}

func (l *loader) findBuilds(folder string) {
	if l.near == nil {
		l.near = map[string][]*buildLines{}
	}
	for _, above := range l.foldersAbove(folder) {
		for below := range lists.Get("build.folders").All() {
			l.near[folder] = append(l.near[folder], answerOnce(l, linesIn(path.Join(above, below)), readBuildFiles))
		}
	}
}

// buildSays reports whether a build file near a file has the word, on a line that does the deed.
func (l *loader) buildSays(file, word string, deed deeds) bool {
	for lines := range l.buildsNear(file) {
		if lines.byWord[word]&deed != 0 {
			return true
		}
	}
	return false
}

// BuildFills reports whether the repository's build replaces some of a span, by sed, envsubst or Terraform.
func (c *Cluster) BuildFills(at source.Span) bool {
	const longest = 4 << 10
	file := at.File()
	if c.Install || c.loader.Complete || at.IsZero() {
		return false
	}
	at = at.InPart().Slice(0, longest)
	// Another config may merge what is built from a template, and then that is read as it stands. Terraform fills in no $${NAME}.
	isUnrendered := c.loader.build.templates[path.Clean(file)] && !at.IsRendered() &&
		!strings.Contains(at.Text.Span(at.Start-1, at.End).String(), "$${")
	if isUnrendered && template.HasVariable(at) || template.HasAnyVariable(at) && c.loader.runsEnvsubst(file) {
		return true
	}
	for lines := range c.loader.buildsNear(file) {
		for _, marker := range lines.replaced {
			// A match in this much of the text overlaps the span.
			reach := len(marker) - 1
			if strings.Contains(at.Text.Span(at.Start-reach, at.End+reach).String(), marker) {
				return true
			}
		}
	}
	return false
}

// runsEnvsubst reports whether a script gives a file to envsubst, or the Ignition config that is made from it.
func (l *loader) runsEnvsubst(file string) bool {
	return l.buildSays(file, path.Base(file), fillsIt) || l.buildSays(file, Stem(file)+".ign", fillsIt)
}

// BuildStarts reports whether a script of the repository starts or enables a unit, as one that logs in after the boot does.
func (c *Cluster) BuildStarts(file, unit string) bool {
	starts := func(name string) bool { return c.loader.buildSays(file, name, startsIt) }
	return starts(unit) || starts(strings.TrimSuffix(unit, ".service"))
}

// BuildSharesVariables reports whether a script near a file sets up what gives variables to every unit.
func (c *Cluster) BuildSharesVariables(file string) bool {
	return c.buildNames(file, lists.Get("build.shared-variables"))
}

// BuildMakesExtensions reports whether a script near a file makes the images of system extensions.
func (c *Cluster) BuildMakesExtensions(file string) bool {
	return c.buildNames(file, lists.Get("build.extension-tools"))
}

func (c *Cluster) buildNames(file string, words table.Words) bool {
	isNamed := func(word string) bool { return c.loader.buildSays(file, word, namesIt) }
	return !c.loader.Complete && slices.ContainsFunc(slices.Collect(words.All()), isNamed)
}
