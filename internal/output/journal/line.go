package journal

import (
	"strconv"
	"strings"
)

// event is what a line of bootkube's log reports.
type event uint8

const (
	other event = iota
	// round heads the list of manifests that are left after each try.
	round
	unmapped
	failed
	unreadable
	created
)

// entry is a line of the log, understood.
type entry struct {
	event event
	// file is the manifest's name on the bootstrap machine.
	file             string
	kind, apiVersion string
	// answer is the error that cluster-bootstrap was given.
	answer string
}

// parse reads a line, whatever journalctl put in front of it.
func parse(line string) entry {
	line = strings.TrimRight(line, "\r\n")
	if strings.HasSuffix(line, "] failed to create some manifests:") {
		return entry{event: round}
	}
	at := strings.IndexByte(line, '"')
	file, rest, ok := cutQuoted(line[max(at, 0):])
	if at < 0 || !ok {
		return entry{}
	}
	switch lead := line[:at]; {
	case hasSuffix(lead, "Created ", "Skipped ", "Skipped creating "):
		return entry{event: created, file: file}
	case hasSuffix(lead, "Failed to create ", "Failed to get "), hasPrefix(rest, ": failed to create", ": failed to get"):
		_, answer, _ := strings.Cut(strings.TrimPrefix(rest, ":"), ": ")
		return entry{event: failed, file: file, answer: answer}
	case hasPrefix(rest, ": unable to convert asset ", ": unable to decode asset "):
		return entry{event: unreadable, file: file}
	}
	_, rest, _ = strings.Cut(rest, ": no matches for kind ")
	kind, rest, _ := cutQuoted(rest)
	if apiVersion, _, ok := cutQuoted(strings.TrimPrefix(rest, " in version ")); ok {
		return entry{event: unmapped, file: file, kind: kind, apiVersion: apiVersion}
	}
	return entry{}
}

func cutQuoted(s string) (value, rest string, ok bool) {
	quoted, err := strconv.QuotedPrefix(s)
	if err != nil {
		return "", "", false
	}
	value, err = strconv.Unquote(quoted)
	return value, s[len(quoted):], err == nil
}

func hasPrefix(s string, prefixes ...string) bool { return matchesAny(s, strings.HasPrefix, prefixes) }
func hasSuffix(s string, suffixes ...string) bool { return matchesAny(s, strings.HasSuffix, suffixes) }
func mentions(s string, phrases ...string) bool   { return matchesAny(s, strings.Contains, phrases) }

func matchesAny(s string, matches func(s, part string) bool, parts []string) bool {
	for _, part := range parts {
		if matches(s, part) {
			return true
		}
	}
	return false
}
