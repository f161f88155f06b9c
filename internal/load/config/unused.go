package config

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Language is the one in which a config is written.
type Language string

// The languages.
const (
	Ignition Language = "ignition"
	Butane   Language = "butane"
)

// ExplainUnused says of an unused key whether anything is lost with it, and what to write if it is another language's.
func ExplainUnused(f *fault.Fault, root *source.Node, spec target.Spec, language Language) {
	isModeOfLink := f.Field.Key.Value == "mode" && parentOf(f.Subject, "mode") == "links"
	if isIdle(f.Field) || isModeOfLink || f.Subject == "ignition.version" || isMetAnyway(*f, root) || startsAnyway(*f, root) {
		f.Outcome = fault.Harmless
		f.Effect = "it is ignored, and changes nothing"
		f.Hint = "remove it"
		f.Fix = nil
		return
	}
	if hint := foreignHint(*f, spec, language); hint != "" && f.Age != fault.TooNew {
		f.Hint = hint
	}
}

// isMetAnyway reports whether a key of cloud-init's asks for what the user has without it.
func isMetAnyway(f fault.Fault, root *source.Node) bool {
	var index int
	users := root.Get("passwd", "users").List()
	if _, err := fmt.Sscanf(f.Subject, "passwd.users[%d]", &index); err != nil || index >= len(users) {
		return false
	}
	user := users[index]
	switch f.Field.Key.Value {
	case "lock_passwd":
		return f.Field.Value.IsFalse() || user.Get("password_hash") == nil && user.Get("passwordHash") == nil
	case "sudo":
		// The group wheel is asked for a password, and sudo is not.
		grantsIt := func(group *source.Node) bool { return group.Str() == "sudo" }
		hasIt := user.Get("name").Str() == "core" || slices.ContainsFunc(user.Get("groups").List(), grantsIt)
		return hasIt && !f.Field.Value.IsFalse()
	}
	return false
}

// starters are the keys by which people ask for units to run.
const starters table.Words = "enabled active start started"

// startsAnyway reports whether a key only asks for units to run that say themselves whether they do, or are the OS's.
func startsAnyway(f fault.Fault, root *source.Node) bool {
	if !starters.Has(f.Field.Key.Value) || !f.Field.Value.IsTrue() {
		return false
	}
	units := root.Get("systemd", "units").List()
	var index int
	if _, err := fmt.Sscanf(f.Subject, "systemd.units[%d]", &index); err == nil && index < len(units) {
		// In the oldest specs, enabled is itself unknown.
		key := f.Field.Key.Value
		return key != "enabled" && parentOf(f.Subject, key) == "units" && units[index].Get("enabled").IsTrue()
	}
	waits := func(unit *source.Node) bool { return unit.Get("enabled") == nil && unit.Get("dropins") == nil }
	return f.Subject == "systemd.enabled" && !slices.ContainsFunc(units, waits)
}

//go:embed foreign.tsv
var foreignTSV string

// foreignHint says what to write for a key of another kind of config, or returns "".
func foreignHint(f fault.Fault, spec target.Spec, language Language) string {
	key := f.Field.Key.Value
	parent := parentOf(f.Subject, key)
	for row := range table.Rows(foreignTSV) {
		isKey := slices.ContainsFunc(row.List("keys"), func(known string) bool { return spelling.Same(known, key) })
		isHere := row.Get("under") == "*" || slices.Contains(row.List("under"), parent)
		isLanguage := slices.Contains(row.List("languages"), string(language))
		if isKey && isHere && isLanguage && table.Must(target.ParseRanges(row.Get("specs"), target.ParseSpec)).Has(spec) {
			return row.Get("hint")
		}
	}
	return ""
}

// parentOf returns the key that holds the last of a path such as storage.files[0].mode, or "top".
func parentOf(path, key string) string {
	above := strings.TrimSuffix(strings.TrimSuffix(path, key), ".")
	parent, _, _ := strings.Cut(above[strings.LastIndexByte(above, '.')+1:], "[")
	if parent == "" {
		return "top"
	}
	return parent
}

// remarks are the words of keys that are only there for the reader.
const remarks table.Words = "comment comments"

// isIdle reports whether a key would change nothing even if it were known. One that starts with x- or a dot holds anchors.
func isIdle(f source.Field) bool {
	key := f.Key.Value
	if key == "filesystem" && f.Value.Str() == "root" || strings.IndexAny(key, "._#/$") == 0 || strings.HasPrefix(key, "x-") {
		return true
	}
	for word := range spelling.Words(key) {
		if remarks.Has(word) {
			return true
		}
	}
	return f.Value.HoldsNothing()
}
