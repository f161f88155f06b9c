package systemd

import "strings"

// Accumulates reports whether a second assignment adds to the first, and does not take its place.
func (g Grammar) Accumulates() bool {
	switch kind := g.Kind(); kind {
	case "exec", "environment", "env-file", "listen", "calendar", "trigger-timespan", "device", "credential", "socket-bind",
		"condition", "condition-path", "condition-bool":
		return true
	default:
		return strings.HasSuffix(kind, "-list")
	}
}
