package config

import (
	"strings"
	"unicode"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Supply gives the bytes that a source stands for, as they are written somewhere
// else. They are then decompressed and verified as any others.
func (l *Loader) Supply(url *source.Node, text *source.Text) {
	if l.supplied == nil {
		l.supplied = map[*source.Node]*source.Text{}
	}
	l.supplied[url] = text
}

// SupplyConfig gives the config that the source of a merge or a replacement stands for.
func (l *Loader) SupplyConfig(url *source.Node, c *Config) {
	if l.children == nil {
		l.children = map[*source.Node]*Config{}
	}
	l.children[url] = c
}

// ButaneSpelling returns a key of Ignition, or a path of such keys, in Butane's snake case.
func ButaneSpelling(keys string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(keys, "MiB", "Mib") {
		if unicode.IsUpper(r) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}

// spell returns a path of Ignition's keys as the user writes it.
func (c *Config) spell(path string) string {
	if c.Transpiled {
		return ButaneSpelling(path)
	}
	return path
}
