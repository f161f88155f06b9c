package main

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

// specBranch has Fedora's specs, each in a folder of its own.
const specBranch = "tomls/base/main"

// spec is what an RPM spec says of its packages. Both arms of each condition count.
type spec struct {
	name     string
	packages []string
	// holders has the packages of each program and unit. A name may be a pattern.
	holders map[string][]string

	macros map[string]string
	// current is the package of the %files section that is being read.
	current string
}

var (
	definition = regexp.MustCompile(`^%(?:global|define)\s+(\w+)\s+(\S+)\s*$`)
	nameTag    = regexp.MustCompile(`^(?i:name)\s*:\s*(\S+)`)
	macro      = regexp.MustCompile(`%\{\??(\w+)\}|%(\w+)`)
	section    = regexp.MustCompile(`^%(package|description|prep|build|install|check|changelog|pre|post|trigger|\w*trigger)\w*(\s|$)`)
	attribute  = regexp.MustCompile(`%(?:attr|caps|verify|config|ghost)(?:\([^)]*\))?`)
	choices    = regexp.MustCompile(`\{([^{}]*,[^{}]*)\}`)
	// plainName is a whole name, or a pattern that starts with enough of one to mean something.
	plainName = regexp.MustCompile(`^(?:\w[\w.+@-]*|\w[\w.+@-]{2,}\*[\w.]*)$`)
)

// folders are those whose files are programs or system units.
var folders = []string{"/usr/bin", "/usr/sbin", "/bin", "/sbin", "/usr/lib/systemd/system"}

func parseSpec(text string) *spec {
	s := &spec{holders: map[string][]string{}, macros: map[string]string{
		"_prefix": "/usr", "_bindir": "/usr/bin", "_sbindir": "/usr/sbin", "_unitdir": "/usr/lib/systemd/system", "nil": "",
	}}
	for line := range strings.Lines(text) {
		s.readLine(strings.TrimSpace(line))
	}
	return s
}

func (s *spec) readLine(line string) {
	defined := definition.FindStringSubmatch(line)
	named := nameTag.FindStringSubmatch(line)
	switch {
	case defined != nil:
		if _, has := s.macros[defined[1]]; !has {
			s.macros[defined[1]] = s.expand(defined[2])
		}
	case named != nil && s.name == "":
		s.name = s.expand(named[1])
		s.macros["name"] = s.name
	case strings.HasPrefix(line, "%files"):
		s.current = s.packageOf(strings.Fields(s.expand(line))[1:])
		s.packages = append(s.packages, s.current)
	case section.MatchString(line):
		s.current = ""
	case s.current != "":
		s.addFiles(strings.Fields(s.expand(attribute.ReplaceAllString(line, ""))))
	}
}

// expand leaves a macro that it does not know as it is, which no plain name has.
func (s *spec) expand(text string) string {
	return macro.ReplaceAllStringFunc(text, func(use string) string {
		value, known := s.macros[strings.Trim(use, "%{?}")]
		if !known && !strings.HasPrefix(use, "%{?") {
			return use
		}
		return value
	})
}

// packageOf reads the arguments of %files.
func (s *spec) packageOf(args []string) string {
	name := s.name
	for i := 0; i < len(args); i++ {
		switch {
		case args[i] == "-f":
			i++
		case args[i] == "-n" && i+1 < len(args):
			return args[i+1]
		default:
			name = s.name + "-" + args[i]
		}
	}
	return name
}

func (s *spec) addFiles(paths []string) {
	// Such a line is a comment, or starts with %exclude, %dir or %doc.
	if len(paths) == 0 || !strings.HasPrefix(paths[0], "/") || !plainName.MatchString(s.current) {
		return
	}
	for _, pattern := range paths {
		for _, file := range expandChoices(pattern) {
			name := path.Base(file)
			isListed := slices.Contains(folders, path.Dir(file)) && plainName.MatchString(name)
			if isListed && !slices.Contains(s.holders[name], s.current) {
				s.holders[name] = append(s.holders[name], s.current)
			}
		}
	}
}

// expandChoices turns a{b,c} into ab and ac.
func expandChoices(pattern string) []string {
	at := choices.FindStringSubmatchIndex(pattern)
	if at == nil {
		return []string{pattern}
	}
	var all []string
	for choice := range strings.SplitSeq(pattern[at[2]:at[3]], ",") {
		all = append(all, expandChoices(pattern[:at[0]]+choice+pattern[at[1]:])...)
	}
	return all
}

func readSpecs(c clone.Clone) ([]*spec, error) {
	var specs []*spec
	err := c.ReadFolder(specBranch, "specs", ".spec", func(_, data string) error {
		specs = append(specs, parseSpec(data))
		return nil
	})
	return specs, err
}
