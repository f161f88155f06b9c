package containers

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

var (
	containerdKeys = check.LazyKeys(tables, "containerd")
	pluginKeys     = check.LazyKeys(tables, "containerd-plugins")
)

func containerd() check.Format {
	return check.Format{
		Program:  "containerd",
		Refusal:  "containerd will not start",
		Outcome:  fault.Fails,
		SkipsBOM: true,
		Read:     readContainerd,
	}
}

const (
	criPlugin = "io.containerd.grpc.v1.cri"
	// newestConfigVersion is that of the newest containerd in the tables.
	newestConfigVersion = 4
)

// containerdReading is containerd's main file, or one that it imports.
type containerdReading struct {
	*check.Reading
	root *source.Node
	// version is the file's own, or else that of the file which imports it.
	version int64
	// isWhole is set if no other file adds to this one.
	isWhole bool
}

func readContainerd(r *check.Reading) {
	root := check.ReadTOML(r)
	isLeftover := func(entry source.Field) bool { return lists.Get("containerd.leftovers").Has(entry.Key.Value) }
	decodeLeniently(r, containerdKeys(), "", without(root, isLeftover))
	importer := containerdImporter(r)
	c := containerdReading{Reading: r, root: root, isWhole: importer == "" && root.Get("imports") == nil}
	c.version, _ = root.Get("version").Int()
	if root.Get("version") == nil && importer != "" {
		c.version, _ = r.Node.Layers(importer).Last("version").Value.Int()
	}
	if c.checkVersion() {
		c.checkPluginList("disabled_plugins")
		c.checkPluginList("required_plugins")
		for _, plugin := range root.Get("plugins").Entries() {
			c.checkPlugin(plugin)
		}
	}
	requireLogLevel(r, root.Get("debug"), "level", logLevels)
	requireChoice(r, root.Get("debug"), "format", "text json")
	c.checkFolders()
	c.checkImports()
	for _, proxy := range root.Get("proxy_plugins").Entries() {
		checkProxyPlugin(r, proxy)
	}
	for _, timeout := range root.Get("timeouts").Entries() {
		if timeout.Value.Is(source.String) && !check.IsDuration(timeout.Value.Value) {
			refuseValue(r, "timeouts", timeout.Value, "is not a duration", writeDuration)
		}
	}
	containerdDaemon.checkIsRead(r)
}

// containerdImporter returns the path of containerd's main file if that imports the file being read, or else "".
func containerdImporter(r *check.Reading) string {
	if path.Ext(r.Path) != ".toml" {
		return ""
	}
	main := containerdDaemon.usual
	if r.Node.Service(containerdDaemon.unit) != nil || r.OnlyOn("flatcar").Extent == target.Surely {
		main = containerdDaemon.place(containerdDaemon.commandOn(r, r.Node.Target().OS[len(r.Node.Target().OS)-1]))
	}
	if main == "" || main == r.Path {
		return ""
	}
	for _, pattern := range stringsIn(r.Node.Layers(main).Last("imports").Value) {
		matches, _ := path.Match(importedPath(main, pattern.Value), r.Path)
		if matches {
			return main
		}
	}
	return ""
}

// checkVersion reports whether some containerd has the file's version.
func (c containerdReading) checkVersion() bool {
	written := c.root.Get("version")
	if written == nil || c.version <= 2 {
		return true
	}
	message := "config version " + strconv.FormatInt(c.version, 10) + " is not supported"
	const hint = "write version = 2, which every containerd takes, and that version's plugin names"
	f := c.Refuses(check.BadValue, written.Span(), message, hint)
	switch c.version {
	case newestConfigVersion + 1:
		f.Doubt = fault.Unsure
		f.Effect += ", unless it is newer than bootvet's tables"
	case newestConfigVersion:
		f.Reach, f.Age = new(c.On(check.LacksConfigVersion4)), fault.TooNew
	case 3:
		// The early releases of 1.7 start, and ignore the plugins that they lack.
		f.Reach, f.Age, f.Doubt = new(c.On(check.LacksConfigVersion3)), fault.TooNew, fault.Unsure
	}
	return c.version <= newestConfigVersion
}

func isFullPluginName(name string) bool {
	return strings.HasPrefix(name, "io.containerd.") && strings.Count(name, ".") >= 3
}

// knownPlugins returns the full names of the plugins that are built into any containerd.
func knownPlugins() []string {
	var names []string
	for name := range pluginKeys().Names() {
		if strings.Contains(name, "/") {
			names = append(names, strings.ReplaceAll(name, "/", "."))
		}
	}
	return names
}

// fullPluginName returns the name that a short one stands for, or that of the CRI plugin as an example.
func fullPluginName(short string) string {
	names := slices.DeleteFunc(knownPlugins(), func(name string) bool { return !strings.HasSuffix(name, "."+short) })
	if len(names) == 0 {
		return criPlugin
	}
	return names[len(names)-1]
}

func (c containerdReading) checkPluginList(key string) {
	for _, name := range stringsIn(c.root.Get(key)) {
		if c.version < 2 || isFullPluginName(name.Value) || c.HasTooManyFaults() {
			continue
		}
		f := refuseValue(c.Reading, key, name, "is not a full name, which version 2 and later require",
			"write the name in full, as in "+say.Quote(fullPluginName(name.Value)))
		if strings.Contains(name.Value, ".") {
			f.Reach = new(c.On(check.RefusesShortPluginKeys))
		}
	}
}

func (c containerdReading) checkPlugin(plugin source.Field) {
	name := plugin.Key.Value
	switch {
	case c.HasTooManyFaults() || plugin.Key.Unknown:
	case c.version >= 2 && !isFullPluginName(name):
		c.shortPluginKey(plugin.Key)
	case c.version < 2 && name == criPlugin && c.root.Get("imports") == nil:
		c.Suspects(check.Missing, plugin.Key.Span(),
			say.Quote(name)+" is a name of config version 2, but the file does not say version = 2",
			"the section is ignored"+c.On(check.IgnoresFullPluginNames).Where, "add version = 2 as the first line")
	case c.isDisabled(name):
		// Its section is not decoded.
	case c.version <= 2 && (name == criPlugin || name == "cri"):
		decodeLeniently(c.Reading, pluginKeys().Field("cri"), "the CRI plugin", plugin.Value)
		c.checkCRI(plugin.Value, true)
	case isFullPluginName(name):
		c.checkPluginSection(plugin)
	}
}

func (c containerdReading) isDisabled(name string) bool {
	return slices.ContainsFunc(c.root.Get("disabled_plugins").List(), func(item *source.Node) bool { return item.Str() == name })
}

func (c containerdReading) shortPluginKey(key *source.Node) {
	f := c.Suspects(check.BadValue, key.Span(),
		"the plugin key "+say.Quote(key.Value)+" is not a full name, which version 2 and later require",
		"the section is ignored", `write the name in full and in quotes, as in [plugins."`+fullPluginName(key.Value)+`"]`)
	refusal := c.On(check.RefusesShortPluginKeys)
	switch {
	case c.version > 2:
	case refusal.Extent == target.Surely:
		f.Outcome = fault.Fails
		f.Effect = c.Refusal
	case refusal.Extent == target.Somewhere:
		f.Effect += ", and containerd will not start" + refusal.Where
	}
}

func (c containerdReading) checkPluginSection(plugin source.Field) {
	name := plugin.Key.Value
	known := pluginKeys().Key(strings.ReplaceAll(name, ".", "/"))
	if known == nil {
		// A plugin may be built outside containerd, so only a near miss is a mistake.
		if meant, isNear := spelling.Nearest(name, slices.Values(knownPlugins())); isNear {
			c.Skips(check.UnknownKey, plugin.Key.Span(), say.Quote(name)+" is an unknown plugin", say.Correct(name, meant))
		}
		return
	}
	if c.lacksPlugin(plugin.Key, known) || known.Type.Form != schema.Struct {
		return
	}
	section := plugin.Value
	if name == criPlugin {
		section = c.lessMovedKeys(section, known.Type)
	}
	decodeLeniently(c.Reading, known.Type, "the plugin "+name, section)
	if name == criPlugin || strings.HasPrefix(name, "io.containerd.cri.") {
		c.checkCRI(section, false)
	}
}

// lacksPlugin reports whether no containerd of the target has the plugin, and records where one is too old for it.
func (c containerdReading) lacksPlugin(key *source.Node, known *schema.Key) bool {
	if known.Versions == nil {
		return false
	}
	first := known.Versions[0].First
	set := c.Node.Target()
	if c.version <= 2 && first > 0 {
		f := c.Skips(check.UnknownKey, key.Span(), say.Quote(key.Value)+", which came with containerd "+first.String()+", is unknown",
			"remove it, or use containerd "+first.String()+" or later")
		f.Reach = new(set.OnComponent(target.Containerd, func(v target.Version) bool { return v < first }))
		f.Age = fault.TooNew
	}
	return set.OnComponent(target.Containerd, known.Versions.Has).Extent == target.Nowhere
}

// lessMovedKeys reports the keys of the old CRI section that version 3 has moved to other plugins, and returns the rest.
func (c containerdReading) lessMovedKeys(section *source.Node, keys *schema.Type) *source.Node {
	hasMoved := func(entry source.Field) bool {
		key := keys.KeyFold(entry.Key.Value)
		return key != nil && key.Versions != nil
	}
	if first := slices.IndexFunc(section.Entries(), hasMoved); first >= 0 {
		key := section.Fields[first].Key
		version := strconv.FormatInt(c.version, 10)
		f := c.Skips(check.NoEffect, key.Span(),
			say.Quote(key.Value)+" is in the CRI section of config version 2, but the file says version = "+version,
			`write version = 2, or move it to [plugins."io.containerd.cri.v1.runtime"] or [plugins."io.containerd.cri.v1.images"]`)
		if c.version < newestConfigVersion {
			f.Reach = new(c.On(check.IgnoresOldCRISection))
		}
	}
	return without(section, hasMoved)
}

func (c containerdReading) checkFolders() {
	root, state := c.root.Get("root"), c.root.Get("state")
	if root.Str() != "" && root.Str() == state.Str() {
		c.Refuses(check.BadValue, state.Span(), "root and state are the same folder", `keep state in /run, as in "/run/containerd"`)
	}
}

// checkImports reports a file that is imported by name, and that nothing makes. A pattern may match none.
func (c containerdReading) checkImports() {
	for _, name := range stringsIn(c.root.Get("imports")) {
		file := importedPath(c.Path, name.Value)
		mayExist := file == containerdDaemon.usual || !isAtOrBelow(file, "/etc") || c.Node.Delivers(path.Base(file))
		if strings.Contains(file, "*") || mayExist || !c.Node.IsComplete() || c.Node.Uses(file, c.Path) || c.HasTooManyFaults() {
			continue
		}
		f := c.Refuses(check.Missing, name.Span(), "nothing delivers "+say.Quote(file)+", which is in imports",
			"deliver it, or import a pattern such as conf.d/*.toml")
		if c.Node.May(shell.Writes, file) || c.Node.MayBring(containerdDaemon.program, c.Path) {
			f.Doubt = fault.Unsure
		}
	}
}

func importedPath(importer, written string) string {
	if isAbsolute(written) {
		return path.Clean(written)
	}
	return path.Join(path.Dir(importer), written)
}

// checkProxyPlugin checks the type, without which containerd panics.
func checkProxyPlugin(r *check.Reading, proxy source.Field) {
	const types = "snapshot content diff sandbox"
	kind := proxy.Value.Get("type")
	switch {
	case r.HasTooManyFaults() || !proxy.Value.Is(source.Map):
	case kind == nil || kind.Is(source.String) && kind.Value == "":
		r.Refuses(check.Missing, proxy.Key.Span(), "the proxy plugin "+say.Quote(proxy.Key.Value)+" has no type",
			`add one, such as type = "snapshot"`)
	case !strings.HasPrefix(kind.Str(), "io.containerd."):
		requireChoice(r, proxy.Value, "type", types)
	}
}

// containerdHosts is the format of a registry's hosts.toml, of which only the syntax is checked.
func containerdHosts() check.Format {
	read := func(r *check.Reading) { check.ReadTOML(r) }
	return check.Format{Program: "containerd", Refusal: "containerd cannot load it", Outcome: fault.Fails, Read: read}
}
