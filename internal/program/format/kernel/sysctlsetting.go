package kernel

import (
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

// HasSysctlRoot reports whether a name starts as a sysctl's does.
func HasSysctlRoot(name string) bool {
	root, _, _ := strings.Cut(name, ".")
	return lists.Get("sysctl.roots").Has(root)
}

// CheckSysctl returns what the kernel refuses of a sysctl that some other program writes. The format says what comes of that.
func CheckSysctl(key, value source.Span, writer check.Format) []fault.Fault {
	r := check.Reading{Format: writer}
	if checkSysctlKey(&r, key) {
		checkSysctlValue(&r, key, value)
	}
	return r.Faults
}
