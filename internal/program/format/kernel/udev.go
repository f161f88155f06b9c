package kernel

import (
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func udev() check.Format {
	return check.Format{Program: "udev", Refusal: "udev ignores the rule", Read: readUdev}
}

var udevKeys = sync.OnceValue(func() table.Words {
	return lists.Get("udev.match-keys") + " " + lists.Get("udev.assign-keys") + " " + lists.Get("udev.other-keys")
})

func readUdev(r *check.Reading) {
	var jumps []source.Span
	labelOffsets := map[string]int{}
	for line := range r.ContinuedLines() {
		pairs := lexUdevRule(r, line)
		before := len(r.Faults)
		for _, pair := range pairs {
			if r.HasTooManyFaults() {
				return
			}
			checkUdevPair(r, pair)
			switch pair.key.String() {
			case "GOTO":
				jumps = append(jumps, pair.value)
			case "LABEL":
				labelOffsets[pair.value.String()] = pair.value.Start
			}
		}
		if len(pairs) > 0 && len(r.Faults) == before && !slices.ContainsFunc(pairs, udevPair.hasEffect) {
			r.Suspects(check.NoEffect, line, "the rule only matches (==), and assigns nothing", "it has no effect",
				`assign with = or +=, and keep a rule on one line or end the line with \`)
		}
	}
	for _, jump := range jumps {
		if labelOffsets[jump.String()] < jump.Start {
			label := check.Show(jump)
			r.Skips(check.Missing, jump, "GOTO="+label+" has no matching LABEL after it", "add LABEL="+label+" further down")
		}
	}
}

func checkUdevPair(r *check.Reading, pair udevPair) {
	key := pair.key.String()
	operator := pair.operator.String()
	switch {
	case !check.OneOf(r.Refuses, check.UnknownKey, pair.key, udevKeys(), "a udev key"):
	case !pair.isMatch() && lists.Get("udev.match-keys").Has(key):
		f := r.Refuses(check.Syntax, pair.operator, "invalid operator "+operator+" for "+key+", which can only be matched",
			"write "+key+"==")
		f.Fix = check.Replace(pair.operator, "==")
	case pair.isMatch() && lists.Get("udev.assign-keys").Has(key):
		r.Refuses(check.Syntax, pair.operator, "invalid operator "+operator+" for "+key+", which can only be assigned",
			"write = or +=")
	case pair.attribute == "" && lists.Get("udev.named-keys").Has(key):
		r.Refuses(check.Syntax, pair.key, key+" lacks its attribute", "write "+key+"{NAME}")
	default:
		checkUdevValue(r, pair)
	}
}

func checkUdevValue(r *check.Reading, pair udevPair) {
	key := pair.key.String()
	value := pair.value.String()
	switch {
	case key == "MODE" && !check.IsOctalMode(value) && !strings.ContainsAny(value, "$%"):
		r.Skips(check.BadValue, pair.value, "MODE="+say.Quote(value)+" is not an octal mode", `write it as in "0660"`)
	case key == "ACTION" && !strings.ContainsAny(value, "*?["):
		for action := range check.Items(pair.value, "|") {
			check.OneOf(r.Refuses, check.BadValue, action, lists.Get("udev.actions"), "an ACTION that the kernel sends")
		}
	case key == "RUN":
		checkUdevCommand(r, pair.value)
	case key == "ATTR" && pair.attribute == "address" && pair.isMatch():
		checkUdevMAC(r, pair.value)
	}
}

func checkUdevMAC(r *check.Reading, address source.Span) {
	lower := strings.ToLower(address.String())
	// A pattern such as [aA] matches either case.
	if address.String() == lower || strings.Contains(lower, "[") {
		return
	}
	message := "the MAC address " + check.Show(address) + " has capitals, and the kernel's is in lower case"
	r.Suspects(check.NoEffect, address, message, "the rule never matches", "write it in lower case").Fix = check.Replace(address, lower)
}

func checkUdevCommand(r *check.Reading, command source.Span) {
	if strings.Contains(command.String(), " -c ") {
		return
	}
	for _, word := range check.Split(command, `'"`) {
		if lists.Get("udev.shell-operators").Has(word.String()) {
			r.Suspects(check.BadValue, word, "RUN is not given to a shell",
				check.Show(word)+" is passed to the program as an argument", "wrap the command in /bin/sh -c '…'")
			return
		}
	}
}
