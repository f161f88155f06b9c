package system

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func logrotate() check.Format {
	return check.Format{Program: "logrotate", Refusal: "logrotate skips the file, and these logs are not rotated", Access: check.RequireGuarded, Read: readLogrotate}
}

const (
	logrotateScripts    table.Words = "firstaction lastaction postrotate preremove prerotate"
	logrotateDirectives             = logrotateScripts + " addextension allowhardlink compress compresscmd compressext compressoptions copy " +
		"copytruncate create createolddir daily dateext dateformat datehourago dateyesterday delaycompress errors extension hourly " +
		"ifempty ignoreduplicates include mail mailfirst maillast maxage maxsize minage minsize minutes missingok monthly noallowhardlink " +
		"nocompress nocopy nocopytruncate nocreate nocreateolddir nodateext nodatehourago nodateyesterday nodelaycompress nomail " +
		"nomissingok noolddir norenamecopy nosharedscripts noshred notifempty olddir renamecopy rotate sharedscripts shred " +
		"shredcycles size start su tabooext taboopat uncompresscmd weekly yearly"
)

func readLogrotate(r *check.Reading) {
	var block, script source.Span
	for line := range r.Lines("#") {
		text := line.String()
		directive := line.Slice(0, strings.IndexAny(text+" ", " \t="))
		switch {
		case !script.IsZero():
			if directive.String() == "endscript" {
				script = source.Span{}
			}
		case text[0] == '}' && block.IsZero():
			r.Refuses(check.Syntax, line, "this } closes nothing", "start the block with PATH {")
		case text[0] == '}':
			block = source.Span{}
		case strings.ContainsAny(text[:1], `/"'~{`):
			if strings.Contains(text, "{") && !strings.HasSuffix(text, "}") {
				block = line
			}
		case !check.OneOf(r.Skips, check.UnknownKey, directive, logrotateDirectives, "a logrotate option"):
		case logrotateScripts.Has(directive.String()):
			script = directive
		case strings.HasSuffix(directive.String(), "size"):
			if size := strings.TrimLeft(strings.TrimPrefix(check.Uncommented(line).String(), directive.String()), " \t="); !isLogSize(size) {
				r.Refuses(check.BadValue, line, check.Quote(size)+" is a bad size", "write a number and then k, M or G, as in 100M")
			}
		}
	}
	if !script.IsZero() {
		r.Refuses(check.Syntax, script, script.String()+" has no endscript", "end the script with endscript")
	} else if !block.IsZero() {
		r.Refuses(check.Syntax, block, "the block has no closing }", "add a line with }")
	}
}

func isLogSize(size string) bool {
	return check.IsDigits(size) || check.HasAnySuffix(size, "k K M G") && check.IsDigits(size[:len(size)-1])
}
