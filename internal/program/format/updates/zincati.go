package updates

import (
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/exception"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var zincatiKeys = check.LazyKeys(tables, "zincati")

func zincati() check.Format {
	return check.Format{
		Program:  "Zincati",
		Refusal:  "zincati.service fails, and the node gets no updates",
		Outcome:  fault.Fails,
		SkipsBOM: true,
		Access:   zincatiAccess,
		Read:     readZincati,
	}
}

func zincatiAccess(r *check.Reading) {
	if !exception.PrivateZincatiFragment.Covers(r.Name()) {
		check.RequirePublic(r)
	}
}

func readZincati(r *check.Reading) {
	root := check.ReadTOML(r)
	check.Decoder{Keys: zincatiKeys, ExactValues: true}.Check(r, root)
	checkWariness(r, root.Get("identity", "rollout_wariness"))
	updates := root.Get("updates")
	for _, window := range updates.Get("periodic", "window").List() {
		checkUpdateWindow(r, window)
	}
	checkTimeZone(r, updates)
	if len(r.Faults) == 0 {
		checkStrategy(r, updates)
	}
}

func checkTimeZone(r *check.Reading, updates *source.Node) {
	zone := updates.Get("periodic", "time_zone")
	if zone.Str() == "localtime" {
		return
	}
	// Only the periodic strategy looks the zone up.
	if f := r.CheckTimeZone("time_zone", zone); f != nil && updates.Get("strategy").Str() != "periodic" {
		f.Doubt = fault.Unsure
	}
}

func checkWariness(r *check.Reading, wariness *source.Node) {
	if !wariness.Is(source.Float) && !wariness.Is(source.Int) {
		return
	}
	value, _ := strconv.ParseFloat(wariness.Value, 64)
	if value < 0 || value > 1 {
		r.Refuses(check.BadValue, wariness.Span(), "rollout_wariness is "+wariness.Value, "write a number from 0.0 to 1.0")
	}
}

// checkStrategy looks for a half of a strategy, unless another fragment may hold the other half.
func checkStrategy(r *check.Reading, updates *source.Node) {
	strategy := updates.Get("strategy")
	hasWindow := updates.Get("periodic", "window") != nil
	hasLockURL := updates.Get("fleet_lock", "base_url") != nil
	switch {
	case strategy.Str() == "periodic" && !hasWindow && !r.Node.Sets("start_time", r.Path):
		r.MayRefuse(check.Missing, strategy.Span(), "the periodic strategy has no window",
			"add a [[updates.periodic.window]]")
	case strategy.Str() == "fleet_lock" && !hasLockURL && !r.Node.Sets("base_url", r.Path):
		r.MayRefuse(check.Missing, strategy.Span(), "the fleet_lock strategy has no base_url",
			"add base_url to [updates.fleet_lock]")
	case strategy == nil && hasWindow && !r.Node.Sets("strategy", r.Path):
		r.Suspects(check.NoEffect, updates.Nearest("periodic"), "an update window is given, but the strategy is not periodic",
			"the node reboots as soon as an update is ready", `add strategy = "periodic" to [updates]`)
	}
}

func checkUpdateWindow(r *check.Reading, window *source.Node) {
	for _, day := range window.Get("days").List() {
		if !lists.Get("weekdays").HasFold(day.Value) {
			r.Refuses(check.BadValue, day.Span(), say.Quote(day.Value)+" is not a week day",
				`write one day in each entry, as in ["Sat", "Sun"]`)
		}
	}
	start := window.Get("start_time")
	if start.Is(source.String) && !isTimeOfDay(strings.TrimPrefix(start.Value, "+")) {
		r.Refuses(check.BadValue, start.Span(), "start_time is "+say.Quote(start.Value),
			`write hours and minutes, as in "22:30"`)
	}
	const week = 7 * 24 * 60
	minutes, isNumber := window.Get("length_minutes").Int()
	if isNumber && (minutes < 1 || minutes > week) {
		r.Refuses(check.BadValue, window.Nearest("length_minutes"), "length_minutes is not between a minute and a week",
			"write 1 to 10080")
	}
}

// MayTurnOffZincati reports whether a fragment sets updates.enabled to anything but true, or cannot be read.
func MayTurnOffZincati(fragment *source.Text) bool {
	if fragment == nil {
		return true
	}
	root := check.ReadTOML(&check.Reading{File: check.File{Text: fragment}})
	enabled := root.Get("updates", "enabled")
	return root == nil || enabled != nil && !enabled.IsTrue()
}
