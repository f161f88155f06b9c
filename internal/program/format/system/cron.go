package system

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

func crontab() check.Format {
	return check.Format{Program: "cron", Refusal: "cron does not run the job", KeepsCR: true, Access: check.RequireGuarded, Read: readCrontab}
}

func readCrontab(r *check.Reading) {
	const layout = "write MINUTE HOUR DAY MONTH WEEKDAY USER COMMAND"
	r.CheckFinalNewline()
	for line := range r.Lines("#") {
		words, times := check.Fields(line), 5
		first := words[0].String()
		if first[0] == '@' {
			times = 1
		}
		switch {
		case !strings.ContainsAny(first[:1], "@*-~0123456789"):
			if !strings.Contains(line.String(), "=") {
				r.Refuses(check.Syntax, line, check.Show(line)+" is neither a job nor a variable", layout)
			}
		case len(words) < times+2 || strings.Contains(words[times].String(), "/"):
			r.Refuses(check.Syntax, line, check.Show(line)+" lacks a field of the schedule, or the user", layout)
		}
	}
}
