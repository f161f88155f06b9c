package updates

import (
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

// MayTurnOffZincati reports whether a fragment sets updates.enabled to anything but true, or cannot be read.
func MayTurnOffZincati(fragment *source.Text) bool {
	if fragment == nil {
		return true
	}
	root := check.ReadTOML(&check.Reading{File: check.File{Text: fragment}})
	enabled := root.Get("updates", "enabled")
	return root == nil || enabled != nil && !enabled.IsTrue()
}
