package systemd

import (
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// RepeatedKey returns the fault of a setting whose value has its own key in it, in a unit or a file of the same syntax.
func RepeatedKey(key string, value source.Word) (f fault.Fault, found bool) {
	if !strings.Contains(value.Value, key) || key == "Description" {
		return f, false
	}
	setting := key + "="
	start := strings.Index(" "+value.Value, " "+setting)
	if start < 0 {
		return f, false
	}
	next, _, _ := strings.Cut(value.Value[start+len(setting):], " ")
	isCommand := strings.HasPrefix(key, "Exec") || strings.HasSuffix(key, "Cmd")
	// A variable or a label may be called as the key is, and a command may be given settings.
	if isNamed("pair-keys", key) && !strings.Contains(next, "=") || start > 0 && isCommand {
		return f, false
	}
	f = fault.Fault{
		Outcome: fault.Unintended,
		At:      value.Slice(start, start+len(setting)).Span(),
		Message: "the value of " + setting + " repeats the key",
		Effect:  "the second " + setting + " is taken as a part of the value",
		Hint:    "remove the second " + setting,
	}
	return f, true
}
