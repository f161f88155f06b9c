package ignitionrule

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var wrongType = &rule.Rule{
	ID:       "ignition/wrong-type",
	Severity: fault.Error,
	Summary:  "A field of an Ignition config has the wrong type",
	Explanation: `Ignition converts nothing: "true" is not a boolean, "0644" is not a mode, and one item
is not a list.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "systemd": {"units": [{"name": "podman.socket", "enabled": "true"}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "systemd": {"units": [{"name": "podman.socket", "enabled": true}]}}`,
	Check: forProblems(config.WrongType, func(c *config.Config, problem config.Problem) fault.Fault {
		value, name := problem.Field.Value, cmp.Or(problem.Path, "the config")
		finding := fault.Fault{Outcome: fault.Fails, Effect: refusal(c), Hint: "write " + problem.Detail,
			Message: fmt.Sprintf("%s must be %s, and is %s", name, problem.Detail, value.Kind)}
		if value.Value != "" && !value.Span().IsSecret() && !strings.HasSuffix(name, "passwordHash") {
			finding.Message += " (" + say.Quote(value.Value) + ")"
		}
		if literal := retyped(value, problem.Detail, strings.HasSuffix(name, ".mode")); literal != "" {
			finding.Hint, finding.Fix = "write "+literal, value.Replace(literal)
		}
		return finding
	}),
}

// retyped returns the literal of the wanted type that a value surely stands for, if there is one.
func retyped(value *source.Node, want string, isMode bool) string {
	switch text := strings.ToLower(value.Str()); {
	case want == source.Bool.String() && (text == "true" || text == "false"):
		return text
	case want == source.Int.String() && isMode && strings.HasPrefix(text, "0"):
		if mode, err := strconv.ParseUint(strings.TrimPrefix(text, "0o"), 8, 12); err == nil {
			return value.ModeLiteral(int(mode))
		}
	case want == source.Int.String() && !isMode:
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

var unusedKey = &rule.Rule{
	ID:       "ignition/unused-key",
	Severity: fault.Warning,
	Summary:  "Ignition ignores a key",
	Explanation: `Ignition only logs a key that it does not know, and the Machine Config Operator does not
even do that, so all that is under the key is silently lost. The usual causes are a slip of
indentation, Butane's snake_case, and a key of another spec. A leftover that changes nothing,
such as an empty networkd section, is only an info.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "files": [{"path": "/etc/hostname", "contents": {"source": "data:,edge-1"}}]}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"},
 "storage": {"files": [{"path": "/etc/hostname", "contents": {"source": "data:,edge-1"}}]}}`,
	Check: forProblems(config.UnusedKey, func(c *config.Config, problem config.Problem) fault.Fault {
		key := problem.Field.Key.Value
		finding := fault.Fault{Outcome: fault.Unintended,
			Message: fmt.Sprintf("unused key %s at %s", say.Quote(key), cmp.Or(problem.Path, "the top level")),
			Effect:  "Ignition ignores it, and all that is under it"}
		if isIdle(problem.Field) {
			finding.Outcome, finding.Effect, finding.Hint = fault.Harmless, "it is ignored, and changes nothing", "remove it"
			return finding
		}
		if i := slices.IndexFunc(problem.Known, func(known string) bool { return spelling.Same(known, key) }); i >= 0 {
			finding.Hint, finding.Fix = "write "+problem.Known[i], problem.Field.Rename(problem.Known[i])
			return finding
		}
		finding.Hint = whereItBelongs(c, problem)
		return finding
	}),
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

func whereItBelongs(c *config.Config, problem config.Problem) string {
	key, spec := problem.Field.Key.Value, cmp.Or(c.Spec, config.NewestSpec)
	here := withoutIndexes(strings.TrimPrefix(problem.Path+"."+key, "."))
	for _, later := range config.Specs() {
		if later > spec && slices.Contains(config.Places(later, key), here) {
			return fmt.Sprintf("it needs spec %s or later, and ignition.version is %s", later, spec)
		}
	}
	for _, foreign := range foreignKeys {
		if foreign.key == key && (foreign.major == 0 || foreign.major == spec.Major()) {
			return foreign.hint
		}
	}
	if places := config.Places(spec, key); len(places) > 0 {
		nearest := slices.MaxFunc(places, func(a, b string) int { return sharedPrefix(a, here) - sharedPrefix(b, here) })
		return "it belongs at " + nearest + ": check the nesting"
	}
	if slices.Contains([]string{"kernelArguments", "kernelType", "extensions", "fips", "osImageURL"}, key) {
		return "in a MachineConfig it belongs at spec." + key + ", beside config"
	}
	if nearest, found := spelling.Nearest(key, slices.Values(problem.Known)); found {
		return "write " + nearest
	}
	return "remove it, or use " + say.Or(problem.Known)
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

var keyCase = &rule.Rule{
	ID:       "ignition/key-case",
	Severity: fault.Warning,
	Summary:  "A key of an Ignition config is in the wrong letter case",
	Explanation: `Ignition applies the key, since Go's JSON decoder ignores case, but logs it as unused.
Stricter readers, such as the API server of OpenShift 4.4 to 4.14, drop it.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "Systemd": {"units": [{"name": "podman.socket", "enabled": true}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "systemd": {"units": [{"name": "podman.socket", "enabled": true}]}}`,
	Check: forProblems(config.WrongCase, func(_ *config.Config, problem config.Problem) fault.Fault {
		return fault.Fault{Outcome: fault.Unintended,
			Message: fmt.Sprintf("the key %s should be spelled %s", say.Quote(problem.Field.Key.Value), problem.Detail),
			Effect:  "Ignition applies it but logs it as an unused key, and stricter readers drop it",
			Hint:    "write " + problem.Detail, Fix: problem.Field.Rename(problem.Detail)}
	}),
}

var repeatedKey = &rule.Rule{
	ID:       "ignition/repeated-key",
	Severity: fault.Warning,
	Summary:  "A key is given twice in an Ignition config",
	Explanation: `The later value replaces the earlier one without a message. This is what becomes of a
list item that lacks its dash, or of two snippets pasted together.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "systemd": {
  "units": [{"name": "podman.socket", "enabled": true}],
  "units": [{"name": "fstrim.timer", "enabled": true}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "systemd": {
  "units": [{"name": "podman.socket", "enabled": true}, {"name": "fstrim.timer", "enabled": true}]}}`,
	Check: forProblems(config.RepeatedKey, func(_ *config.Config, problem config.Problem) fault.Fault {
		return fault.Fault{Outcome: fault.Unintended,
			Message: fmt.Sprintf("duplicate key %s: it is given again at %s",
				say.Quote(problem.Field.Key.Value), cmp.Or(problem.Path, "the top level")),
			Effect: "the later value replaces what this one sets",
			Hint:   "join the two; in a list, start each item with its own dash"}
	}),
}
