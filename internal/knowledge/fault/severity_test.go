package fault

import (
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/target"
)

func TestSeverityFollowsTheRule(t *testing.T) {
	on := func(systemd, versions string) *target.Reach {
		set, setErr := target.New(target.Flags{Systemd: systemd})
		fails, err := target.ParseRange(versions, target.ParseSystemd)
		if setErr != nil || err != nil {
			t.Fatal(setErr, err)
		}
		return new(set.OnSystemd(fails.Has))
	}
	for name, c := range map[string]struct {
		fault Fault
		want  Severity
	}{
		"no fault":                    {Fault{}, None},
		"a failure":                   {Fault{Outcome: Fails}, Error},
		"a dropped setting":           {Fault{Outcome: Unintended}, Warning},
		"a leftover":                  {Fault{Outcome: Harmless}, Info},
		"it may be put right":         {Fault{Outcome: Fails, Doubt: Unsure}, Warning},
		"it is likely put right":      {Fault{Outcome: Fails, Doubt: Unlikely}, Info},
		"withdrawn":                   {Fault{Outcome: Fails, Reach: on("", "252..")}, Warning},
		"withdrawn, on a named one":   {Fault{Outcome: Fails, Reach: on("257", "252..")}, Error},
		"withdrawn, on an older one":  {Fault{Outcome: Fails, Reach: on("239", "252..")}, None},
		"unchecked at first":          {Fault{Outcome: Fails, Reach: on("", "252.."), Age: Invalid}, Error},
		"too new":                     {Fault{Outcome: Fails, Reach: on("", "..243"), Age: TooNew}, None},
		"too new for a named version": {Fault{Outcome: Fails, Reach: on("239", "..243"), Age: TooNew}, Error},
	} {
		if got := c.fault.Severity(); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
