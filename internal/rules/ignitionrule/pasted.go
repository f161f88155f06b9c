package ignitionrule

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var strayPathText = &rule.Rule{
	ID:       "ignition/stray-text-in-path",
	Severity: fault.Warning,
	Summary:  "A path holds a second path, a comment or a stray character",
	Explanation: `Ignition takes any character for a part of a name, and makes the folders on the way. So the entry is written
without a complaint, where nothing looks for it.`,
	Bad:  storageExample(`"directories": [{"path": "/var/lib/app /var/log/app"}]`),
	Good: storageExample(`"directories": [{"path": "/var/lib/app"}, {"path": "/var/log/app"}]`),
	Check: func(p *rule.Pass) {
		for _, places := range storageEntries(p) {
			entry := places[0]
			if what, hint := strayText(entry.Path); what != "" {
				p.Report(fault.Fault{
					Outcome: fault.Unintended,
					At:      entry.At,
					Message: "the path " + say.Quote(entry.Path) + " " + what,
					Effect:  "Ignition takes all of it as one name, under which nothing looks",
					Hint:    hint,
				})
			}
		}
	},
}

func strayText(name string) (what, hint string) {
	switch {
	case strings.Contains(name, " /"):
		return "has a space and then a second absolute path", "write one path, with an entry for each"
	case strings.Contains(name, " #"):
		return "ends in a comment", "move the comment out of the value"
	case strings.TrimRight(name, " \t\r\n") != name:
		return "ends in white space", "remove it"
	case strings.TrimRight(name, `,;"'`) != name:
		return "ends in " + say.Quote(name[len(name)-1:]), "remove that character"
	}
	return "", ""
}
