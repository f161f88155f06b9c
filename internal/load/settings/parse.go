package settings

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/bootvet/bootvet/internal/base/folder"
	"github.com/bootvet/bootvet/internal/base/glob"
	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// version is the newest form of the file. Every older one must still be read.
const version = 1

// fileType has the keys of the file, as docs/config.schema.json does. A value of type any is
// taken as it is written, and has a message of its own.
var fileType = schema.Declare(`{
	version:any
	targets:[{paths:[string] openshift:any os:any systemd:any kubelet:any stage:any complete:bool}]
	exclude:[string]
	baseline:string
	files-dir:string
	fail-on:any
	fail-on-gap:bool
	severity:map[any]
	ignore:[{rule:any paths:[string] within:string reason:string}]
}`)

var (
	severities = []string{"error", "warning", "info"}
	thresholds = append(slices.Clone(severities), "never")
	systems    = []string{string(target.RHCOS), string(target.FCOS), string(target.Flatcar)}
	stages     = []string{string(target.Install), string(target.Day2)}
)

// Parse reads a config file that lies in the folder. The error gives the place of its first mistake.
// With no rules, any rule id passes.
func Parse(text *source.Text, in folder.Folder, rules []string) (*File, error) {
	p := parser{text: text, rules: rules}
	root := p.document()
	// A newer version may have other keys, and a misspelt key may be the version.
	p.version(root.Get("version"))
	p.keys(root)
	if root.Get("version") == nil {
		p.fail(root.Span(), fmt.Sprintf("the file must say version: %d", version))
	}
	f := &File{
		Name:      text.File,
		folder:    in,
		exclude:   p.patterns(root, "exclude"),
		FailOnGap: root.Get("fail-on-gap").IsTrue(),
		FailOn:    p.oneOf(root.Get("fail-on"), "a severity", thresholds),
		Baseline:  p.path(root, "baseline"),
		FilesDir:  p.path(root, "files-dir"),
		Severity:  p.severities(root.Get("severity")),
	}
	for _, entry := range root.Get("targets").List() {
		f.Targets = append(f.Targets, p.target(entry))
	}
	for _, entry := range root.Get("ignore").List() {
		f.Ignores = append(f.Ignores, p.ignore(entry))
	}
	if p.err != nil {
		return nil, p.err
	}
	return f, nil
}

// Mistake is the error for a file that cannot be used.
type Mistake struct {
	File         string
	Line, Column int
	Message      string
}

func (m *Mistake) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", m.File, m.Line, m.Column, m.Message)
}

// parser keeps the first mistake, and carries on harmlessly after it.
type parser struct {
	text  *source.Text
	rules []string
	err   error
}

func (p *parser) fail(at source.Span, message string) {
	if p.err == nil {
		line, column := p.text.Position(at.Start)
		p.err = &Mistake{p.text.File, line, column, message}
	}
}

func (p *parser) document() *source.Node {
	documents, err := source.ParseYAML(p.text)
	if err != nil {
		hint := ""
		if strings.Contains(err.At.String(), "*") {
			hint = "; a pattern that starts with * needs quotes"
		}
		p.fail(err.At, "this is not valid YAML: "+err.Reason+hint)
	}
	documents = slices.DeleteFunc(documents, func(n *source.Node) bool { return !n.IsSet() })
	if len(documents) == 0 {
		return nil
	}
	if len(documents) > 1 {
		p.fail(documents[1].Span(), "the file takes one YAML document, and this is a second")
	}
	return documents[0]
}

func (p *parser) version(value *source.Node) {
	number, _ := value.Int()
	switch {
	case value == nil:
	case number > version:
		p.fail(value.Span(), fmt.Sprintf("version %d is newer than this bootvet, which reads version %d: upgrade bootvet", number, version))
	case number < 1:
		p.fail(value.Span(), fmt.Sprintf("version must be the number %d", version))
	}
}

// keys wants only known keys, each of them once, and values of their types.
func (p *parser) keys(root *source.Node) {
	options := schema.Options{Strict: true, Notation: schema.ByPath, Limit: 1}
	for _, f := range schema.Check(root, fileType(), options) {
		p.fail(f.At, f.Message+"; "+f.Hint)
	}
}

// mostListed is the most choices that a message lists.
const mostListed = 8

func (p *parser) oneOf(n *source.Node, what string, known []string) string {
	word := written(n)
	if n == nil || known == nil || slices.Contains(known, word) {
		return word
	}
	hint := say.Choose(word, known)
	if len(known) > mostListed {
		hint = say.Nearest(word, slices.Values(known), "bootvet rules lists them")
	}
	p.fail(n.Span(), say.Quote(word)+" is not "+what+"; "+hint)
	return ""
}

// written returns a value as it is written, so that the release 4.20 is not the number 4.2.
func written(n *source.Node) string {
	if n.Is(source.String) {
		return n.Value
	}
	line, _, _ := strings.Cut(n.Span().String(), "\n")
	return line
}

// words returns a string that must not be blank, if its key is there.
func (p *parser) words(parent *source.Node, key string) string {
	n := parent.Get(key)
	if n != nil && strings.TrimSpace(n.Str()) == "" {
		p.fail(parent.Nearest(key), key+" must be some text")
	}
	return strings.TrimSpace(n.Str())
}

// path returns a path from the file's folder as the file itself is named, if its key is there.
func (p *parser) path(parent *source.Node, key string) string {
	name := p.words(parent, key)
	if name == "" {
		return ""
	}
	if path.IsAbs(name) || filepath.IsAbs(name) {
		p.fail(parent.Nearest(key), key+" must be a path from the folder of this file, so that it holds in every checkout")
	}
	return filepath.ToSlash(filepath.Join(filepath.Dir(p.text.File), name))
}

// mistakeIn says what is wrong with a glob, if anything.
func mistakeIn(pattern string) string {
	switch {
	case pattern == "":
		return "a pattern must be a string that is not empty"
	case !doublestar.ValidatePattern(pattern):
		return fmt.Sprintf("the pattern %q leaves a bracket, a brace or a backslash open", pattern)
	case glob.HasTooManyChoices(pattern):
		return fmt.Sprintf("the braces of this pattern multiply past the limit of %d choices", glob.MostChoices)
	case pattern[0] == '!':
		return fmt.Sprintf("the pattern %q starts with !, but patterns cannot be negated", pattern)
	}
	return ""
}

func (p *parser) patterns(parent *source.Node, key string) (all patterns) {
	for _, n := range parent.Get(key).List() {
		pattern := path.Clean(strings.TrimPrefix(n.Str(), "/"))
		switch mistake := cmp.Or(mistakeIn(n.Str()), mistakeIn(pattern)); {
		case mistake != "":
			p.fail(n.Span(), mistake)
		case !folder.Holds(".", pattern) && pattern != "-":
			p.fail(n.Span(), fmt.Sprintf("the pattern %q leaves the folder of this file", n.Value))
		case pattern == ".":
			pattern = "**"
		}
		all = append(all, pattern)
	}
	if key == "paths" && all == nil && parent.Get(key) != nil {
		p.fail(parent.Nearest(key), "paths is empty: leave it out to mean every path")
	}
	return all
}

func (p *parser) severities(n *source.Node) map[string]string {
	byRule := map[string]string{}
	for _, f := range n.Entries() {
		if f.Value.IsFalse() || slices.Contains([]string{"off", "ignore", "none"}, f.Value.Str()) {
			p.fail(f.Value.Span(), "a rule cannot be turned off here: list it under ignore, with a reason")
		}
		byRule[p.oneOf(f.Key, "a rule", p.rules)] = p.oneOf(f.Value, "a severity", severities)
	}
	return byRule
}

func (p *parser) target(n *source.Node) Target {
	t := Target{Line: p.text.LineOf(n.Span().Start), paths: p.patterns(n, "paths")}
	t.flags.OS = p.system(n.Get("os"))
	t.flags.Stage = p.oneOf(n.Get("stage"), "a stage", stages)
	for _, part := range [...]struct {
		key  string
		into *string
	}{{"openshift", &t.flags.OpenShift}, {"systemd", &t.flags.Systemd}, {"kubelet", &t.flags.Kubelet}} {
		value := n.Get(part.key)
		*part.into = written(value)
		if value != nil && *part.into == "" {
			p.fail(n.Nearest(part.key), part.key+" must be a version")
		} else if _, err := target.New(t.flags); err != nil {
			p.fail(value.Span(), err.Error())
		}
	}
	if value := n.Get("complete"); value.Is(source.Bool) {
		t.complete = new(value.IsTrue())
	} else if value != nil {
		p.fail(n.Nearest("complete"), "complete must be true or false")
	}
	return t
}

// system reads an OS, which may have a release after a colon.
func (p *parser) system(n *source.Node) string {
	if !strings.Contains(n.Str(), ":") {
		return p.oneOf(n, "an OS", systems)
	}
	if _, err := target.New(target.Flags{OS: n.Str()}); err != nil {
		p.fail(n.Span(), err.Error())
		return ""
	}
	return n.Str()
}

func (p *parser) ignore(n *source.Node) Ignore {
	ignore := Ignore{
		Rule:   p.oneOf(n.Get("rule"), "a rule", p.rules),
		At:     n.Nearest("rule"),
		paths:  p.patterns(n, "paths"),
		within: p.words(n, "within"),
	}
	if ignore.Rule == "" {
		p.fail(n.Span(), "an ignore must name its rule, as in rule: unit/unknown-directive")
	}
	if p.words(n, "reason") == "" {
		p.fail(ignore.At, "the ignore of "+ignore.Rule+" must give a reason, as in reason: only old nodes read this")
	}
	return ignore
}
