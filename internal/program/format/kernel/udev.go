package kernel

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func udev() check.Format {
	return check.Format{Program: "udev", Refusal: "udev ignores the rule", Read: readUdev}
}

const (
	udevMatchKeys  table.Words = "ACTION DEVPATH KERNEL KERNELS SUBSYSTEM SUBSYSTEMS DRIVER DRIVERS ATTRS TAGS TEST RESULT CONST"
	udevAssignKeys table.Words = "OWNER GROUP MODE SECLABEL RUN OPTIONS GOTO LABEL"
	udevKeys                   = udevMatchKeys + " " + udevAssignKeys + " NAME SYMLINK ATTR SYSCTL ENV TAG PROGRAM IMPORT"
	udevNamedKeys  table.Words = "ATTR ATTRS SYSCTL ENV CONST IMPORT SECLABEL"
	udevActions    table.Words = "add remove change move online offline bind unbind"
)

// udevPair is one KEY{attribute}=="value" of a rule.
type udevPair struct {
	key, attribute, operator, value source.Span
}

func (p udevPair) matches() bool { return p.operator.String() == "==" || p.operator.String() == "!=" }

func readUdev(r *check.Reading) {
	var jumps []source.Span
	labels := map[string]int{}
	for line := range r.ContinuedLines() {
		acts, pairs := false, lexUdevRule(r, line)
		before := len(r.Problems)
		for _, pair := range pairs {
			if r.HasTooManyProblems() {
				return
			}
			checkUdevPair(r, pair)
			switch key := pair.key.String(); key {
			case "GOTO":
				jumps = append(jumps, pair.value)
			case "LABEL":
				labels[pair.value.String()] = pair.value.Start
			case "PROGRAM", "IMPORT":
				acts = true
			}
			acts = acts || !pair.matches()
		}
		if len(pairs) > 0 && !acts && len(r.Problems) == before {
			r.Suspects(check.NoEffect, line, "the rule only matches (==), and assigns nothing", "it has no effect", `assign with = or +=, and keep a rule on one line or end the line with \`)
		}
	}
	for _, jump := range jumps {
		if labels[jump.String()] < jump.Start {
			r.Skips(check.Missing, jump, "GOTO="+check.Show(jump)+" has no matching LABEL after it", "add LABEL="+check.Show(jump)+" further down")
		}
	}
}

// lexUdevRule returns the pairs of a rule, or records why it has none.
func lexUdevRule(r *check.Reading, line source.Span) []udevPair {
	var pairs []udevPair
	text, at := line.String(), 0
	take := func(in func(byte) bool) source.Span {
		start := at
		for at < len(text) && in(text[at]) {
			at++
		}
		return line.Slice(start, at)
	}
	skip := func(set string) { take(func(c byte) bool { return strings.IndexByte(set, c) >= 0 }) }
	for skip(" \t\r\n\\,"); at < len(text); skip(" \t\r\n\\,") {
		rest := line.Slice(at, len(text))
		if text[at] == '#' && (at == 0 || strings.HasSuffix(strings.TrimRight(text[:at], " \t"), "\n")) {
			take(func(c byte) bool { return c != '\n' })
			continue
		}
		pair := udevPair{key: take(func(c byte) bool { return strings.IndexByte(" \t{=!+-:", c) < 0 })}
		if strings.HasPrefix(text[at:], "{") {
			pair.attribute = take(func(c byte) bool { return c != '}' })
			at = min(at+1, len(text))
		}
		skip(" \t")
		pair.operator = take(func(c byte) bool { return strings.IndexByte("=!+-:", c) >= 0 })
		skip(" \tei")
		end := closingQuote(text, at)
		if end < 0 || !table.Words("== != = += -= :=").Has(pair.operator.String()) {
			r.Refuses(check.Syntax, rest, "invalid key/value pair at "+check.Show(rest), `write KEY=="value" with straight double quotes, and comments on lines of their own`)
			return nil
		}
		pair.value, at = line.Slice(at+1, end), end+1
		pairs = append(pairs, pair)
	}
	return pairs
}

// closingQuote returns the end of the double-quoted string that starts at the offset, or -1.
func closingQuote(text string, start int) int {
	if !strings.HasPrefix(text[start:], `"`) {
		return -1
	}
	for i := start + 1; i < len(text); i++ {
		if text[i] == '"' && text[i-1] != '\\' {
			return i
		}
	}
	return -1
}

func checkUdevPair(r *check.Reading, p udevPair) {
	key, value := p.key.String(), p.value.String()
	switch {
	case !check.OneOf(r.Refuses, check.UnknownKey, p.key, udevKeys, "a udev key"):
	case udevMatchKeys.Has(key) && !p.matches():
		r.Refuses(check.Syntax, p.operator, "invalid operator "+p.operator.String()+" for "+key+", which can only be matched", "write "+key+"==").Replace(p.operator, "==")
	case udevAssignKeys.Has(key) && p.matches():
		r.Refuses(check.Syntax, p.operator, "invalid operator "+p.operator.String()+" for "+key+", which can only be assigned", "write = or +=")
	case udevNamedKeys.Has(key) && len(p.attribute.String()) < 2:
		r.Refuses(check.Syntax, p.key, key+" lacks its attribute", "write "+key+"{NAME}")
	case key == "MODE" && !check.IsOctalMode(value) && !strings.ContainsAny(value, "$%"):
		r.Skips(check.BadValue, p.value, "MODE="+check.Show(p.value)+" is not an octal mode", `write it as in "0660"`)
	case key == "ACTION" && !strings.ContainsAny(value, "*?["):
		for action := range check.Items(p.value, "|") {
			check.OneOf(r.Refuses, check.BadValue, action, udevActions, "an ACTION that the kernel sends")
		}
	case key == "RUN":
		checkUdevCommand(r, p.value)
	case key == "ATTR" && p.attribute.String() == "{address" && p.matches() && value != strings.ToLower(value) && !strings.Contains(value, "["):
		r.Suspects(check.NoEffect, p.value, "the MAC address "+check.Show(p.value)+" has capitals, and the kernel's is in lower case", "the rule never matches",
			"write it in lower case").Replace(p.value, strings.ToLower(value))
	}
}

func checkUdevCommand(r *check.Reading, command source.Span) {
	for _, word := range check.Split(command, `'"`) {
		if table.Words("> >> | && ||").Has(word.String()) && !strings.Contains(command.String(), " -c ") {
			r.Suspects(check.BadValue, word, "RUN is not given to a shell", check.Show(word)+" is passed to the program as an argument", "wrap the command in /bin/sh -c '…'")
			return
		}
	}
}
