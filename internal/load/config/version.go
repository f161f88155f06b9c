package config

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// readVersion returns the spec to read the config by, which for a bad version is the likeliest.
func (c *Config) readVersion() target.Spec {
	section := anyCase(c.Root, "ignition")
	c.Version = anyCase(section, "version")
	written := c.Version.Str()
	spec, err := target.ParseSpec(written)
	if err == nil && written == spec.String() && isSpec(spec) {
		c.Spec = spec
		return spec
	}
	// Go's decoder takes null for an empty map, and refuses any other type.
	isDecoded := c.Root.Is(source.Map) || c.Root.Is(source.Null)
	switch {
	case template.Holds(written), c.Root.Unknown, section != nil && section.Unknown, !isDecoded:
	case c.Version != nil:
		c.unsupportedVersion()
	case !c.Partial:
		c.missingVersion()
	}
	if c.looksLikeSpec2() {
		return newestSpec2
	}
	return NewestSpec
}

func (c *Config) looksLikeSpec2() bool {
	if c.Version != nil && strings.HasPrefix(c.Version.Value, "2") {
		return true
	}
	files := c.Root.Get("storage", "files").List()
	return c.Version.Str() == "" && len(files) > 0 && files[0].Get("filesystem") != nil
}

func (c *Config) versionFault(message string) fault.Fault {
	return fault.Fault{
		Code:    BadVersion,
		At:      c.Root.Nearest("ignition", "version"),
		Field:   source.Field{Value: c.Version},
		Subject: "ignition.version",
		Message: message,
		Hint:    "set ignition.version to a spec that the target reads, such as 3.2.0",
	}
}

func (c *Config) missingVersion() {
	f := c.versionFault("ignition.version is missing")
	if c.Root.Get("variant") != nil {
		f.Message += ": this is a Butane source, not an Ignition config"
		f.Hint = "transpile it with butane first"
	}
	c.refuse(f)
}

func (c *Config) unsupportedVersion() {
	f := c.versionFault("ignition.version " + say.Quote(c.Version.Value) + " is an unsupported config version")
	stable, experimental := strings.CutSuffix(strings.TrimPrefix(c.Version.Value, "v"), "-experimental")
	known := slices.IndexFunc(Specs(), func(spec target.Spec) bool { return strings.HasPrefix(spec.String(), stable) })
	switch {
	case known >= 0 && len(stable) >= len("3.0"):
		f.Meant = Specs()[known].String()
		f.Hint = "write " + f.Meant
	case experimental:
		f.Outcome, f.Doubt = fault.Fails, fault.Unsure
		f.Effect = "only the Ignition releases that are developing this spec read it"
		c.add(f)
		return
	}
	c.refuse(f)
}

// anyCase looks a key up as encoding/json does.
func anyCase(n *source.Node, key string) *source.Node {
	for _, f := range n.Entries() {
		if strings.EqualFold(f.Key.Value, key) {
			return f.Value
		}
	}
	return nil
}
