package kernel

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

func kdump() check.Format {
	return check.Format{
		Program: "kdump",
		Refusal: "kdump.service fails, and no crash dump is kept",
		Outcome: fault.Fails,
		KeepsCR: true,
		Read:    readKdump,
	}
}

func readKdump(r *check.Reading) {
	options := lists.Get("kdump.options")
	for line := range r.Lines("#") {
		words := check.Fields(check.Uncommented(line))
		if len(words) == 0 || !check.OneOf(r.Refuses, check.UnknownKey, words[0], options, "a kdump option") {
			continue
		}
		option := words[0].String()
		switch {
		case len(words) == 1:
			r.Refuses(check.Missing, line, check.Show(line)+" has no value", "write the option, a space and the value")
		case option == "default" || option == "failure_action":
			check.OneOf(r.Refuses, check.BadValue, words[1], lists.Get("kdump.failure-actions"), "a failure action")
		}
	}
}
