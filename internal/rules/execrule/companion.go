package execrule

import (
	_ "embed"
	"slices"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
)

// companion is what a directive does nothing without. companions.tsv describes the fields.
type companion struct {
	needs        []string
	outcome      fault.Outcome
	effect, hint string
}

//go:embed companions.tsv
var companionsTable string

var companions = table.Lazy(func() map[string]companion {
	byDirective := map[string]companion{}
	for row := range table.Rows(companionsTable) {
		c := companion{row.List("needs"), fault.Harmless, row.Get("effect"), row.Get("hint")}
		if c.effect != "" {
			c.outcome = fault.Unintended
		}
		for _, directive := range row.List("directives") {
			byDirective[directive] = c
		}
	}
	return byDirective
})

var idleSetting = &rule.Rule{
	ID:       "exec/idle-setting",
	Severity: fault.Warning,
	Summary:  "A directive does nothing without another, which the unit lacks",
	Explanation: `Some directives only tune another, and systemd takes them alone without a word. RestartSec= restarts nothing
without Restart=, and IPAddressAllow= forbids nothing without IPAddressDeny=. Where nothing is lost by it, as with
Persistent= in a timer that has no OnCalendar=, this is an info.`,
	Bad:  appService + "ExecStart=/usr/bin/sleep infinity\nRestartSec=10",
	Good: appService + "ExecStart=/usr/bin/sleep infinity\nRestartSec=10\nRestart=on-failure",
	Check: unitpass.Check(func(u unitpass.View) {
		if u.Partial || u.Refused() {
			return
		}
		isMet := map[string]bool{}
		for i := range u.Settings {
			setting := &u.Settings[i]
			c, found := companions()[setting.Key]
			if !found || isOff(setting) {
				continue
			}
			if _, isAsked := isMet[setting.Key]; !isAsked {
				isMet[setting.Key] = slices.ContainsFunc(c.needs, func(key string) bool { return mentions(u, key) })
			}
			if isMet[setting.Key] {
				continue
			}
			u.Report(fault.Fault{
				Outcome: c.outcome,
				At:      setting.Line.KeyAt(),
				Message: setting.Key + "= does nothing without " + c.needs[0] + "=",
				Effect:  c.effect,
				Hint:    "add " + c.needs[0] + "=" + c.hint + ", or remove the line",
			})
			// The others that tune the same directive would only repeat it.
			if c.outcome == fault.Unintended {
				return
			}
		}
	}),
}

func isOff(setting *systemd.Setting) bool {
	isOn, isBool := systemd.ParseBool(setting.Value.Value)
	return isBool && !isOn || setting.Value.Value == ""
}

// mentions reports whether a unit sets a directive, or has a line that was meant to and has a finding of its own.
func mentions(u unitpass.View, key string) bool {
	isMeant := func(p systemd.Problem) bool { return p.Line != nil && isMeantAs(p.Line.Key, key) }
	swallows := func(c *systemd.Command) bool { return assigns(c, key) }
	return u.Get(key) != nil || slices.ContainsFunc(u.Problems, isMeant) || slices.ContainsFunc(u.Commands, swallows)
}

func isMeantAs(written, key string) bool {
	_, isNear := spelling.Nearest(written, slices.Values([]string{key}))
	return written == key || isNear
}
