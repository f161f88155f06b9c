package config

import (
	"reflect"
	"strings"

	"github.com/coreos/go-systemd/v22/unit"
	"github.com/coreos/vcontext/report"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Two of Ignition's checks cost more than all its others together. They are spared what they surely accept.

// validateUnit is the Validate of a unit or a drop-in, whose parser starts a goroutine for each text.
func validateUnit(n *source.Node, v reflect.Value) report.Report {
	if !isPlainUnit(n.Get("contents").Str()) {
		return runValidate(v)
	}
	bare := reflect.New(v.Type()).Elem()
	bare.Set(v)
	bare.FieldByName("Contents").SetZero()
	return runValidate(bare)
}

// isPlainUnit reports whether a text has only headers, settings below them, and comments.
func isPlainUnit(text string) bool {
	if strings.Contains(text, "\r") {
		return false
	}
	inSection, isContinued := false, false
	for line := range strings.SplitSeq(text, "\n") {
		content := strings.TrimLeft(line, " \t")
		switch {
		case len(line) >= unit.SYSTEMD_LINE_MAX:
			return false
		case isContinued || content == "":
		case content[0] == '#' && !strings.Contains(content, `\`):
		case content[0] == '[' && strings.IndexByte(content, ']') == len(content)-1:
			inSection = true
		case !inSection || content[0] < 'A' || content[0] > 'Z' || !strings.Contains(content, "="):
			return false
		}
		isContinued = strings.HasSuffix(line, `\`)
	}
	return true
}

// mayRepeat reports whether two items in the lists of a map have one identity.
func mayRepeat(n *source.Node) bool {
	seen := map[string]bool{}
	for _, f := range n.Fields {
		for _, item := range f.Value.Items {
			identity := ruleFor(f.Key.Value).identify(item)
			if seen[identity] {
				return true
			}
			seen[identity] = true
		}
	}
	return false
}
