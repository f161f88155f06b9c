package noderule

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// unit is a unit on one node, as the newest systemd that is left loads it.
type unit struct {
	*systemd.Unit
	on *node.Node
	// whole is set if the configs give its main file, and not only drop-ins.
	whole bool
	// vendored is set if the operator or the installer wrote it, so that only a failure is worth a word.
	vendored bool
	// mayWait is set if it is written to do without something until that arrives.
	mayWait bool
	// hasOwnRoot is set if a path may mean something else to its commands than to the node.
	hasOwnRoot bool
	// items indexes its lists, if they are long.
	items map[listItem]bool
}

// loadedUnits are those that systemd loads. What it refuses has had its finding.
var loadedUnits = rule.Shared(func(p *rule.Pass) []unit {
	var units []unit
	for _, n := range node.Managers(p.Nodes) {
		for _, u := range n.Units() {
			if loaded := u.Newest(); !loaded.Masked && !loaded.Refused() {
				units = append(units, unit{
					Unit:       loaded,
					on:         n,
					whole:      u.Main.Path != "",
					vendored:   rule.IsVendoredUnit(n, u.Name),
					mayWait:    hasCondition(loaded),
					hasOwnRoot: hasAny(loaded, lists.Get("root-settings")),
					items:      indexItems(loaded),
				})
			}
		}
	}
	return units
})

func forUnits(check func(*rule.Pass, unit)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, u := range loadedUnits(p) {
			check(p, u)
		}
	}
}

func (u unit) report(p *rule.Pass, finding fault.Fault) {
	if finding.Severity() == fault.Error || !u.vendored {
		p.Report(finding)
	}
}

func unsureUnless(sure bool) fault.Doubt {
	if sure {
		return fault.Sure
	}
	return fault.Unsure
}

// doubtOfStart is that of a failure to start, which never comes if nothing starts the unit.
func (u unit) doubtOfStart() fault.Doubt {
	return unsureUnless(u.on.IsWanted(u.Name) || !u.on.Complete)
}

// doubtOfAbsence is that of a failure for lack of something. It is sure only
// if the evidence is strong, all the input is seen, and something starts the unit.
func (u unit) doubtOfAbsence(strong bool) fault.Doubt {
	return unsureUnless(strong && u.on.Complete && !u.on.Installs() && u.on.IsWanted(u.Name))
}

func hasCondition(u *systemd.Unit) bool {
	return slices.ContainsFunc(u.Settings, func(s systemd.Setting) bool {
		if isPathCondition(s.Key) {
			return s.Value.Value != "" && s.Value.Value[0] != '!'
		}
		return s.Key == "ExecCondition"
	})
}

func isPathCondition(key string) bool {
	return strings.HasPrefix(key, "Condition") && lists.Get("path-conditions").Has(key)
}

// mayRetry reports whether the unit is started again when it fails, and so can wait for what it lacks.
func (u unit) mayRetry() bool {
	restart := u.Value("Restart")
	return restart == "always" || restart == "on-failure"
}

// hasAny reports whether a unit sets one of the directives.
func hasAny(u *systemd.Unit, keys table.Words) bool {
	return slices.ContainsFunc(u.Settings, func(s systemd.Setting) bool { return keys.Has(s.Key) })
}

// mayName is names for a list that a template may have yet to fill in.
func (u unit) mayName(key, name string) bool { return u.names(key, name) || u.IsOpen(key) }

// names reports whether a list such as After= has the name.
func (u unit) names(key, name string) bool {
	if u.items != nil {
		return u.items[listItem{key, name}]
	}
	for i := range u.Settings {
		if s := &u.Settings[i]; s.Key == key && indexOfName(s.Words, name) >= 0 {
			return true
		}
	}
	return false
}

type listItem struct{ key, name string }

// indexItems returns nil for a unit whose lists are quicker to search than to index.
func indexItems(u *systemd.Unit) map[listItem]bool {
	const few = 128
	size := len(u.Settings)
	for i := range u.Settings {
		size += len(u.Settings[i].Words)
	}
	if size <= few {
		return nil
	}
	items := map[listItem]bool{}
	for _, s := range u.Settings {
		for _, word := range s.Words {
			items[listItem{s.Key, word.Value}] = true
		}
	}
	return items
}

// mostSettings bounds the units that are searched anew for each of their steps or paths. docs/limits.md states it for users.
const mostSettings = 1_000

func (u unit) isTooLong() bool { return len(u.Settings) > mostSettings }

func indexOfName(words []source.Word, name string) int {
	return slices.IndexFunc(words, func(word source.Word) bool { return word.Value == name })
}

// at is the place to blame for the unit as a whole.
func (u unit) at() source.Span {
	if item := u.on.Item(u.Name); item != nil {
		return item.Nearest("name")
	}
	if entry := u.on.OriginOf(u.Name, u.Files[0].File); entry != nil {
		return entry.At
	}
	return source.Span{}
}

// subject is a name on one node, which gets one finding however often it is used.
type subject struct {
	on   *node.Node
	name string
}

// keepsTrying reports whether the unit is restarted slowly enough never to reach its start limit.
func (u unit) keepsTrying() bool {
	seconds := func(byDefault float64, keys ...string) float64 {
		for _, key := range keys {
			if span, isSpan := systemd.ParseTimespan(u.Value(key)); isSpan && u.Get(key) != nil {
				return float64(span)
			}
		}
		return byDefault
	}
	burst, err := strconv.Atoi(cmp.Or(u.Value("StartLimitBurst"), "5"))
	interval := seconds(10, "StartLimitIntervalSec", "StartLimitInterval")
	return u.mayRetry() && (err != nil || burst == 0 || float64(burst)*seconds(0.1, "RestartSec") >= interval)
}

// conditions returns the paths of the unit's conditions that ask for one, or with negated for its absence.
func (u unit) conditions(negated bool) (names []source.Word) {
	for _, s := range u.Settings {
		key, name := s.Key, s.Value
		if test, isAssert := strings.CutPrefix(key, "Assert"); isAssert {
			key = "Condition" + test
		}
		if !isPathCondition(key) || key == "ConditionPathExistsGlob" || strings.HasPrefix(name.Value, "!") != negated {
			continue
		}
		if negated {
			name = name.From(1)
		}
		if path.IsAbs(name.Value) && !name.Unknown {
			names = append(names, name)
		}
	}
	return names
}
