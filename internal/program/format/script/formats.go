// Package script checks shell scripts: whether bash parses them, and whether
// each command and variable is the one that was meant.
package script

import "github.com/bootvet/bootvet/internal/program/format/check"

// Format returns the format that has the name in the table of places, if it is one for scripts.
func (c *Cache) Format(name string) (check.Format, bool) {
	switch name {
	case "script":
		return c.script(), true
	case "profile":
		return profile(), true
	case "systemd-hook":
		return c.hook("systemd"), true
	case "dispatcher-hook":
		return c.dispatcherHook(), true
	}
	return check.Format{}, false
}
