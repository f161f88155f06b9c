package system

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func crontab() check.Format {
	return check.Format{
		Program: "cron",
		Refusal: "cron does not run the job",
		KeepsCR: true,
		Access:  check.RequireGuarded,
		Read:    readCrontab,
	}
}

func readCrontab(r *check.Reading) {
	const layout = "write MINUTE HOUR DAY MONTH WEEKDAY USER COMMAND"
	r.CheckFinalNewline()
	for line := range r.Lines("#") {
		words := check.Fields(line)
		isJob := strings.ContainsAny(words[0].String()[:1], "@*-~0123456789")
		switch {
		case !isJob && !strings.Contains(line.String(), "="):
			r.Refuses(check.Syntax, line, check.Show(line)+" is neither a job nor a variable", layout)
		case isJob && !isWholeJob(words):
			r.Refuses(check.Syntax, line, check.Show(line)+" lacks a field of the schedule, or the user", layout)
		}
	}
}

// isWholeJob reports whether a user and a command follow the schedule, which is five fields or a word such as @daily.
func isWholeJob(words []source.Span) bool {
	user := 5
	if strings.HasPrefix(words[0].String(), "@") {
		user = 1
	}
	return len(words) > user+1 && !strings.Contains(words[user].String(), "/")
}
