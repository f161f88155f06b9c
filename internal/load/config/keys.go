package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

func (c *cleaner) wrongType(entry source.Field, at source.Span, want source.Kind) {
	value, path := entry.Value, c.path.String()
	f := fault.Fault{
		Code:    WrongType,
		At:      at,
		Field:   entry,
		Subject: path,
		Message: fmt.Sprintf("%s must be %s, and is %s", cmp.Or(c.config.spell(path), "the config"), want, value.Kind),
		Hint:    "write " + want.String(),
	}
	if value.Value != "" && !value.Span().IsSecret() && !strings.HasSuffix(path, "passwordHash") {
		f.Message += " (" + say.Quote(value.Value) + ")"
	}
	if literal := retyped(value, want, strings.HasSuffix(path, ".mode")); literal != "" {
		f.Hint, f.Fix = "write "+literal, value.Replace(literal)
	}
	c.config.refuse(f)
}

// keyFault returns a fault at the key of an entry in the map that is being cleaned.
func (c *cleaner) keyFault(code fault.Code, entry source.Field) fault.Fault {
	return fault.Fault{Code: code, At: entry.Key.Span(), Field: entry, Subject: c.path.String(), Outcome: fault.Unintended}
}

func (c *cleaner) wrongCase(entry source.Field, meant string) {
	f := c.keyFault(WrongCase, entry)
	f.Meant = meant
	f.Message = fmt.Sprintf("the key %s should be spelled %s", say.Quote(entry.Key.Value), meant)
	f.Effect = "Ignition applies it but logs it as an unused key, and stricter readers drop it"
	f.Hint, f.Fix = "write "+meant, entry.Rename(meant)
	c.config.add(f)
}

func (c *cleaner) repeatedKey(entry source.Field) {
	f := c.keyFault(RepeatedKey, entry)
	f.Message = fmt.Sprintf("duplicate key %s: it is given again at %s", say.Quote(entry.Key.Value), cmp.Or(f.Subject, "the top level"))
	f.Effect = "the later value replaces what this one sets"
	f.Hint = "join the two; in a list, start each item with its own dash"
	c.config.add(f)
}

func (c *cleaner) unusedKey(entry source.Field, in *shape) {
	key, known := entry.Key.Value, in.keys(c.spec)
	f := c.keyFault(UnusedKey, entry)
	f.Message = fmt.Sprintf("unused key %s at %s", say.Quote(key), cmp.Or(f.Subject, "the top level"))
	f.Effect = "Ignition ignores it, and all that is under it"
	same := slices.IndexFunc(known, func(other string) bool { return spelling.Same(other, key) })
	switch {
	case isIdle(entry):
		f.Outcome, f.Effect, f.Hint = fault.Harmless, "it is ignored, and changes nothing", "remove it"
	case same >= 0:
		f.Meant = known[same]
		f.Hint, f.Fix = "write "+f.Meant, entry.Rename(f.Meant)
	default:
		f.Hint = whereItBelongs(c.config, f.Subject, key, known)
	}
	c.config.add(f)
}

// retyped returns the literal of the wanted type that a value surely stands for, if there is one.
func retyped(value *source.Node, want source.Kind, isMode bool) string {
	switch text := strings.ToLower(value.Str()); {
	case want == source.Bool && (text == "true" || text == "false"):
		return text
	case want == source.Int && isMode && strings.HasPrefix(text, "0"):
		if mode, err := strconv.ParseUint(strings.TrimPrefix(text, "0o"), 8, 12); err == nil {
			return value.ModeLiteral(int(mode))
		}
	case want == source.Int && !isMode:
		if number, err := strconv.Atoi(text); err == nil {
			return strconv.Itoa(number)
		}
	}
	return ""
}

// foreignKeys says what to write for keys of Butane and of the other major spec.
var foreignKeys = []struct {
	key string
	// major is the spec in which it is foreign, or 0 for both.
	major int
	hint  string
}{
	{"inline", 0, `inline is Butane's: transpile the file with butane, or write a data URL under source`},
	{"local", 0, "local is Butane's: transpile the file with butane, or write a data URL under source"},
	{"contents_local", 0, "contents_local is Butane's: transpile the file with butane, or put the text under contents"},
	{"trees", 0, "trees is Butane's: transpile the file with butane"},
	{"with_mount_unit", 0, "with_mount_unit is Butane's: transpile the file with butane, or add a mount unit"},
	{"boot_device", 0, "boot_device is Butane's: transpile the file with butane"},
	{"variant", 0, "variant is Butane's: transpile the file with butane"},
	{"remote", 0, "remote is a Container Linux Config's: put its url under source"},
	{"networkd", 3, "spec 3 has no networkd section: write each unit as a file in /etc/systemd/network"},
	{"filesystem", 3, "spec 3 has no filesystem key: give the full path, and mount the filesystem there"},
	{"enable", 3, "spec 3 calls it enabled"},
	{"append", 3, "spec 3 calls it merge"},
	{"mount", 3, "spec 3 has device and format directly on the filesystem"},
	{"create", 3, "spec 3 has no create: move its fields one level up, with wipeFilesystem for force"},
	{"size", 3, "spec 3 counts in mebibytes, as sizeMiB"},
	{"start", 3, "spec 3 counts in mebibytes, as startMiB"},
	{"merge", 2, "spec 2 calls it append"},
}

// isIdle reports whether a key would change nothing even if Ignition knew it.
func isIdle(f source.Field) bool {
	key := f.Key.Value
	if key == "filesystem" && f.Value.Str() == "root" || strings.Contains(strings.ToLower(key), "comment") ||
		strings.IndexAny(key, "_#/$") == 0 || strings.HasPrefix(key, "x-") {
		return true
	}
	for value := range f.Value.Walk() {
		if value.Value != "" {
			return false
		}
	}
	return true
}

func whereItBelongs(c *Config, path, key string, known []string) string {
	spec := cmp.Or(c.Spec, NewestSpec)
	here := withoutIndexes(strings.TrimPrefix(path+"."+key, "."))
	for _, later := range Specs() {
		if later > spec && slices.Contains(Places(later, key), here) {
			return fmt.Sprintf("it needs spec %s or later, and ignition.version is %s", later, spec)
		}
	}
	for _, foreign := range foreignKeys {
		if foreign.key == key && (foreign.major == 0 || foreign.major == spec.Major()) {
			return foreign.hint
		}
	}
	if places := Places(spec, key); len(places) > 0 {
		nearest := slices.MaxFunc(places, func(a, b string) int { return sharedPrefix(a, here) - sharedPrefix(b, here) })
		return "it belongs at " + nearest + ": check the nesting"
	}
	if slices.Contains([]string{"kernelArguments", "kernelType", "extensions", "fips", "osImageURL"}, key) {
		return "in a MachineConfig it belongs at spec." + key + ", beside config"
	}
	if nearest, found := spelling.Nearest(key, slices.Values(known)); found {
		return "write " + nearest
	}
	return "remove it, or use " + say.Or(known)
}

func withoutIndexes(path string) string {
	parts := strings.Split(path, "[")
	for i := 1; i < len(parts); i++ {
		parts[i] = strings.TrimLeft(parts[i], "0123456789")
	}
	return strings.Join(parts, "[")
}

func sharedPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
