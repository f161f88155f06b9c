package containers

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var (
	dockerKeys  = check.LazyKeys(tables, "docker")
	dockerFlags = check.LazyKeys(tables, "docker-flags")
)

func dockerDaemon() check.Format {
	return check.Format{
		Program:  "dockerd",
		Refusal:  "the Docker daemon will not start",
		Outcome:  fault.Fails,
		SkipsBOM: true,
		Read:     readDockerDaemon,
	}
}

// readDockerDaemon reads the file twice, as dockerd does: it holds the names against its flags, and then decodes the values.
func readDockerDaemon(r *check.Reading) {
	if strings.TrimSpace(r.Text.Data) == "" {
		return
	}
	root := check.ReadJSON(r)
	var named []source.Field
	known := without(root, func(entry source.Field) bool {
		if !entry.Value.Is(source.Map) || dockerFlags().Field("whole", entry.Key.Value) != nil {
			named = append(named, entry)
			return !checkDockerKey(r, entry.Key)
		}
		// The entries of any other map count as keys, and its own name does not.
		named = append(named, entry.Value.Fields...)
		return !checkDockerGroup(r, entry)
	})
	decodeLeniently(r, dockerKeys(), "", known)
	checkDockerValues(r, known)
	checkFlagClashes(r, named)
	dockerd.checkIsRead(r)
}

// checkDockerKey reports whether a key at the top level is a setting, and records what comes of it if not.
func checkDockerKey(r *check.Reading, key *source.Node) bool {
	if key.Unknown || r.HasTooManyFaults() {
		return false
	}
	// The table has every key of the releases that it was made from.
	lookup := check.Lookup{Keys: dockerKeys(), Complete: r.Node.Target().Newer == target.Parts{}}
	want, found := lookup.Find(r, key.Word())
	flag := dockerFlags().Field("long", key.Value)
	switch {
	case found == nil:
		return true
	case want == nil && flag != nil:
		r.Skips(check.UnknownKey, key.Span(), say.Quote(key.Value)+" is a flag of dockerd, and not a key of its file",
			keyForFlag(flag))
	case dockerFlags().Field("exempt", key.Value) != nil && found.Age == fault.Varies:
		check.Record(r.Skips, check.UnknownKey, *found).Outcome = fault.Harmless
	default:
		refuseDockerKey(r, key, want, *found)
	}
	return false
}

// keyForFlag says what to write for the name of a flag.
func keyForFlag(flag *schema.Type) string {
	switch {
	case dockerKeys().Key(flag.Syntax) != nil:
		return "write " + say.Quote(flag.Syntax)
	case dockerKeys().Field("proxies", flag.Syntax) != nil:
		return `move it into "proxies"`
	}
	return "give it in docker.service, as --" + flag.Syntax
}

func refuseDockerKey(r *check.Reading, key *source.Node, want *schema.Type, found fault.Fault) {
	found.Fix = nil
	found.At = key.Span()
	switch {
	case key.Value == "graph":
		found.Hint = `write "data-root"`
	case want != nil:
	case lists.Get("docker.client-keys").Has(key.Value):
		found.Hint = "move it to the client's file, ~/.docker/config.json"
	case lists.Get("docker.json-file-options").Has(key.Value):
		found.Hint = `move it into "log-opts"`
	}
	if want == nil {
		found.Message = check.UnknownKeyIn(key.Value, "the top level")
	}
	if f := check.Record(r.Refuses, check.UnknownKey, found); f.Doubt == fault.Unsure {
		f.Effect += check.UnlessNewer
	}
}

// checkDockerGroup is checkDockerKey for a map whose entries dockerd holds against its flags.
func checkDockerGroup(r *check.Reading, group source.Field) bool {
	want := dockerKeys().KeyFold(group.Key.Value)
	if want != nil && want.Type.Form != schema.Struct {
		// It is of the wrong type.
		return true
	}
	isUnknown := func(entry source.Field) bool { return !entry.Key.Unknown && !isDockerName(entry.Key.Value) }
	first := slices.IndexFunc(group.Value.Fields, isUnknown)
	switch {
	case group.Key.Unknown || r.HasTooManyFaults():
	case want != nil && first >= 0:
		key := group.Value.Fields[first].Key
		r.Refuses(check.UnknownKey, key.Span(), check.UnknownKeyIn(key.Value, want.Name),
			say.Choose(key.Value, slices.Collect(want.Type.Names())))
	case want != nil:
		// An older dockerd has no flags for its entries.
		return len(group.Value.Fields) == 0 || want.Name != group.Key.Value || checkDockerKey(r, group.Key)
	case first >= 0:
		checkDockerKey(r, group.Key)
		if last := &r.Faults[len(r.Faults)-1]; last.Outcome != fault.Fails {
			last.Outcome, last.Effect = fault.Fails, r.Refusal
		}
	default:
		r.Skips(check.UnknownKey, group.Key.Span(), check.UnknownKeyIn(group.Key.Value, "the top level"),
			say.Nearest(group.Key.Value, dockerKeys().Names(), check.RenameOrRemove))
	}
	return false
}

// isDockerName reports whether any dockerd lets a name pass for one of its flags.
func isDockerName(name string) bool {
	return name != "proxies" && dockerKeys().Key(name) != nil || dockerFlags().Field("long", name) != nil
}

// checkFlagClashes reports the settings that the command line gives too.
func checkFlagClashes(r *check.Reading, settings []source.Field) {
	if len(settings) == 0 {
		return
	}
	set := r.Node.Target()
	given := map[target.OS]map[string]argument{}
	for _, os := range set.OS {
		given[os] = keysOnCommandLine(dockerd.commandOn(r, os))
	}
	for _, setting := range settings {
		key := setting.Key.Value
		var flag argument
		isUnsure := false
		reach := set.OnOS(func(os target.OS) bool {
			found, isGiven := given[os][key]
			if isGiven {
				flag = found
				isUnsure = isUnsure || found.varies || found.isStock && !r.Node.IsComplete()
			}
			return isGiven
		})
		// dockerd merges the runtimes from both.
		if reach.Extent == target.Nowhere || key == "runtimes" || r.HasTooManyFaults() {
			continue
		}
		f := r.Refuses(check.BadValue, setting.Key.Span(), key+" is set here, and by the "+flag.value+" flag of docker.service",
			"keep it in one of the two places")
		if flag.isStock {
			f.Message = key + " is set here, and by the " + flag.value + " flag of the stock docker.service"
			f.Hint = "remove it here, or replace the service's ExecStart"
			f.Reach = new(reach)
		}
		if flag.isStock && key == "hosts" {
			f.Hint = "listen through a docker socket unit, or replace the service's ExecStart"
		}
		if isUnsure {
			f.Doubt = fault.Unsure
		}
	}
}

// keysOnCommandLine returns the flag that gives each key, without its value.
func keysOnCommandLine(line commandLine) map[string]argument {
	keys := map[string]argument{}
	for _, given := range line.arguments {
		var flag *schema.Type
		given.value, _, _ = strings.Cut(given.value, "=")
		if name, isLong := strings.CutPrefix(given.value, "--"); isLong {
			flag = dockerFlags().Field("long", name)
		} else if len(given.value) > 1 && given.value[0] == '-' {
			given.value = given.value[:2]
			flag = dockerFlags().Field("short", given.value[1:])
		}
		if flag != nil {
			keys[flag.Syntax] = given
		}
	}
	return keys
}
