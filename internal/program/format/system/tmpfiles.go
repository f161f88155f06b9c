package system

import (
	"encoding/base64"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/systemd"
)

func tmpfiles() check.Format {
	return check.Format{
		Program:        "systemd-tmpfiles",
		Refusal:        "systemd-tmpfiles ignores the line",
		DecodesEscapes: true,
		Read:           readTmpfiles,
	}
}

// The columns of a line of tmpfiles.d.
const (
	tmpType = iota
	tmpPath
	tmpMode
	tmpUser
	tmpGroup
	tmpAge
)

// tmpfilesSpecifiers are the letters that may follow a %.
const tmpfilesSpecifiers = "aAbBCgGhHlLmMoqStTuUvVwW"

// tmpfilesLine is a line, read as parse_line in systemd's tmpfiles.c reads it.
type tmpfilesLine struct {
	columnLine
	letter, modifiers string
}

// owner is a path that only one line may make or remove. Lines with patterns are kept apart from the others.
type owner struct {
	path      string
	isPattern bool
}

func readTmpfiles(r *check.Reading) {
	const layout = "write TYPE PATH MODE USER GROUP AGE ARGUMENT, with - for a field that is not needed"
	earlier := map[owner]tmpfilesLine{}
	for line := range r.Lines("#") {
		columns, ok := splitLine(r, line, true, layout)
		l := tmpfilesLine{columnLine: columns}
		if ok && l.readType() && l.checkColumns() && l.checkArgument() {
			l.checkRepeat(earlier)
		}
	}
}

func (l *tmpfilesLine) readType() bool {
	kind := l.Words[tmpType]
	if kind.Value != "" {
		l.letter, l.modifiers = kind.Value[:1], kind.Value[1:]
	}
	isValid := lists.Get("tmpfiles.types").Has(l.letter)
	var since target.Systemd
	for i, modifier := range l.modifiers {
		first, isKnown := modifierSince(modifier)
		isValid = isValid && isKnown && !strings.ContainsRune(l.modifiers[:i], modifier)
		since = max(since, first)
	}
	if !isValid {
		l.Refuses(check.Syntax, kind.Span().Or(l.at), say.Quote(kind.Value)+" is an unknown line type", l.layout)
		return false
	}
	reach := l.Node.Target().OnSystemd(func(version target.Systemd) bool { return version < since })
	if reach.Extent != target.Nowhere {
		f := l.Refuses(check.Syntax, kind.Span(),
			say.Quote(kind.Value)+" has a modifier that came with systemd "+since.String()+", and is unknown",
			"remove the modifier")
		f.Reach, f.Age = &reach, fault.TooNew
	}
	return true
}

// modifierSince returns the systemd that brought a modifier, or 0 if all have it.
func modifierSince(modifier rune) (since target.Systemd, isKnown bool) {
	for entry := range lists.Get("tmpfiles.modifiers").All() {
		name, version := target.CutRanges(entry)
		if name == string(modifier) {
			return table.Must(target.ParseRange(version, target.ParseSystemd)).First, true
		}
	}
	return 0, false
}

func (l tmpfilesLine) checkColumns() bool {
	mode := strings.TrimLeft(l.field(tmpMode), "~:")
	switch {
	case len(l.Words) <= tmpPath:
		l.Refuses(check.Syntax, l.at, "the line has no path", l.layout)
	case !l.checkSpecifiers(l.Words[tmpPath], tmpfilesSpecifiers):
	case !check.HasAnyPrefix(l.field(tmpPath), "/ %C %h %L %S %t %T %V"):
		l.refuse(tmpPath, "the path ", "is not absolute")
	case l.field(tmpMode) != "" && !check.IsOctalMode(mode):
		l.refuse(tmpMode, "", "is an invalid mode")
	case !l.checkAccount(tmpUser, "user") || !l.checkAccount(tmpGroup, "group"):
	case l.field(tmpAge) != "" && !isAge(l.field(tmpAge)):
		l.refuse(tmpAge, "", "is an invalid age")
	default:
		return true
	}
	return false
}

func (l tmpfilesLine) checkAccount(column int, kind string) bool {
	if l.field(column) == "" {
		return true
	}
	name := l.Words[column]
	if name.Value[0] == ':' {
		name = name.Slice(1, len(name.Value))
	}
	// No specifier is expanded here.
	if strings.ContainsAny(name.Value, "/:#%") || check.IsDigits(name.Value) && !isID(name.Value) {
		l.refuse(column, "", "is in the place of the "+kind)
		return false
	}
	return l.RequireAccount(l.Refuses, kind, name)
}

// isAge accepts a time span, which may follow a ~ and the letters of the timestamps to go by, as in ~bm:10d.
func isAge(s string) bool {
	s = strings.TrimPrefix(s, "~")
	timestamps, span, found := strings.Cut(s, ":")
	if found && timestamps != "" && strings.Trim(timestamps, "abcmABCM") == "" {
		s = span
	}
	return check.IsTimeSpan(s)
}

func (l tmpfilesLine) argument() string {
	if l.Rest.Value == "-" {
		return ""
	}
	return l.Rest.Value
}

// checkArgument reports whether the seventh field lets the line stand. It never shows what is written to a file.
func (l tmpfilesLine) checkArgument() bool {
	argument, at := l.argument(), l.Rest.Span()
	isBase64 := strings.Contains(l.modifiers, "~")
	isCredential := strings.Contains(l.modifiers, "^")
	switch {
	case argument == "" && (isCredential || lists.Get("tmpfiles.need-argument").Has(l.letter)):
		l.Refuses(check.Missing, l.at, "a line of type "+l.letter+l.modifiers+" needs an argument as its seventh field", l.layout)
	case isBase64 && strings.Contains("LCcbtTaAhH", l.letter):
		l.Refuses(check.Syntax, l.Words[tmpType].Span(), "a line of type "+l.letter+" takes no argument in base64", "remove the ~")
	case argument == "" || isCredential:
		return true
	case lists.Get("tmpfiles.no-argument").Has(l.letter):
		f := l.Skips(check.NoEffect, at, "a line of type "+l.letter+" takes no argument",
			"remove it; a comment needs a line of its own")
		if strings.Trim(argument, "- \t") == "" {
			f.Outcome = fault.Harmless
		}
		return true
	case isBase64 && !isBase64Text(argument):
		l.Refuses(check.BadValue, l.Words[tmpType].Span(), "the argument is not base64", "encode it, or remove the ~")
	case isBase64:
		return true
	default:
		return l.checkArgumentOfType()
	}
	return false
}

func (l tmpfilesLine) checkArgumentOfType() bool {
	argument := l.argument()
	problem := ""
	switch strings.ToLower(l.letter) {
	case "h":
		letters := strings.TrimLeft(argument[:1], "+-=") + argument[1:]
		if strings.Trim(letters, "ASDacdeijsutTCP") != "" || letters == "" && argument != "=" {
			problem = "is not a list of file attributes, such as +C"
		}
	case "t":
		if !strings.Contains(argument, "=") {
			problem = "is not NAME=VALUE"
		}
	case "a":
		if slices.ContainsFunc(strings.Split(argument, ","), isNoACLEntry) {
			problem = "is not an ACL, such as group:wheel:r-x"
		}
	case "b", "c":
		if l.letter == "C" {
			return l.checkText() && l.checkSource()
		}
		major, minor, _ := strings.Cut(argument, ":")
		if !check.IsInteger(major) || !check.IsInteger(minor) {
			problem = "is not MAJOR:MINOR"
		}
	default:
		return l.checkText()
	}
	if problem != "" {
		l.Refuses(check.BadValue, l.Rest.Span(), "the argument "+say.Quote(argument)+" "+problem, l.layout)
	}
	return problem == ""
}

// checkText checks an argument in which escapes and specifiers are replaced.
func (l tmpfilesLine) checkText() bool {
	if escape, found := systemd.UnknownEscapeIn(l.Rest, l.Node.Target().NewestSystemd()); found {
		l.badEscape(escape)
		return false
	}
	return l.checkSpecifiers(l.Rest, tmpfilesSpecifiers)
}

func (l tmpfilesLine) checkSource() bool {
	if check.HasAnyPrefix(l.argument(), "/ %") {
		return true
	}
	l.Refuses(check.BadValue, l.Rest.Span(), "the source "+say.Quote(l.argument())+" is not absolute",
		"write an absolute path, with no quotes")
	return false
}

func isNoACLEntry(entry string) bool {
	parts := strings.Split(strings.TrimSpace(entry), ":")
	if parts[0] == "d" || parts[0] == "default" {
		parts = parts[1:]
	}
	isEntry := len(parts) > 1 && lists.Get("tmpfiles.acl-tags").Has(parts[0]) && strings.Trim(parts[len(parts)-1], "rwxX-") == ""
	return entry != "" && !isEntry
}

func isBase64Text(text string) bool {
	_, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
	return err == nil
}

// checkRepeat reports a second line that makes or removes a path, in another way than the first.
func (l tmpfilesLine) checkRepeat(earlier map[owner]tmpfilesLine) {
	// A copy counts only if its source exists.
	if !strings.Contains("fFdDvqQpLcbwexXrR", l.letter) || strings.ContainsAny(l.modifiers, "^?") {
		return
	}
	key := owner{path.Clean(l.field(tmpPath)), strings.Contains("wexXrR", l.letter)}
	first, found := earlier[key]
	if !found {
		earlier[key] = l
		return
	}
	appends := func(line tmpfilesLine) bool { return line.letter == "w" && strings.Contains(line.modifiers, "+") }
	if first.settings() != l.settings() && (!appends(first) || !appends(l)) {
		l.Refuses(check.NoEffect, l.Words[tmpPath].Span(), "an earlier line is for the path "+say.Quote(key.path)+" too",
			"keep one line for the path")
	}
}

// settings returns what two lines for one path must agree in.
func (l tmpfilesLine) settings() [5]string {
	mode := l.field(tmpMode)
	if number, err := strconv.ParseUint(mode, 8, 32); err == nil {
		mode = strconv.FormatUint(number, 8)
	} else if mode == "" && strings.Contains("dDvqQ", l.letter) {
		// The default differs from that of a file.
		mode = "folder"
	}
	account := func(column int) string {
		if l.field(column) == "root" {
			return "0"
		}
		return l.field(column)
	}
	return [...]string{mode, account(tmpUser), account(tmpGroup), l.field(tmpAge), l.argument()}
}
