package format

import "strings"

func crontab() format {
	return format{program: "cron", refusal: "cron does not run the job", keepsCR: true, access: guarded, read: readCrontab}
}

func readCrontab(r *reading) {
	const layout = "write MINUTE HOUR DAY MONTH WEEKDAY USER COMMAND"
	r.checkFinalNewline()
	for line := range r.lines("#") {
		words, times := fields(line), 5
		first := words[0].String()
		if first[0] == '@' {
			times = 1
		}
		switch {
		case !strings.ContainsAny(first[:1], "@*-~0123456789"):
			if !strings.Contains(line.String(), "=") {
				r.refuses(Syntax, line, show(line)+" is neither a job nor a variable", layout)
			}
		case len(words) < times+2 || strings.Contains(words[times].String(), "/"):
			r.refuses(Syntax, line, show(line)+" lacks a field of the schedule, or the user", layout)
		}
	}
}
