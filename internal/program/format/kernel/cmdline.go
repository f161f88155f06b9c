package kernel

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Arguments says what is wrong with a name or a value in a part of the kernel's
// command line, and what to write instead. Both are empty if nothing is known to be.
func Arguments(line string) (reason, hint string) {
	for word := range strings.FieldsSeq(line) {
		reason, hint = judgeArgument(word)
		if reason != "" {
			break
		}
	}
	return reason, hint
}

func judgeArgument(word string) (reason, hint string) {
	// GRUB expands a $ of its own.
	if strings.ContainsAny(word, `$"'`) || len(template.Scan(word)) > 0 {
		return "", ""
	}
	name, value, _ := strings.Cut(word, "=")
	// The kernel takes - and _ in a name as the same.
	name = strings.ReplaceAll(name, "-", "_")
	if isSysctl(name) {
		return "is a sysctl, which the kernel does not take in this form", "deliver it in /etc/sysctl.d, or write sysctl." + word
	}
	common := lists.Get("cmdline.common")
	if !common.Has(name) {
		for known := range common.All() {
			if spelling.IsTypo(name, known) {
				return "has a name that nothing reads", say.Correct(name, known)
			}
		}
		return "", ""
	}
	hint = betterValue(name, value)
	if hint == "" {
		return "", ""
	}
	return "has a value that the kernel ignores", hint
}

// isSysctl reports whether a name is below a folder of /proc/sys that is no module's name too. udev reads net.ifnames and its like.
func isSysctl(name string) bool {
	root, rest, dotted := strings.Cut(strings.ReplaceAll(name, "/", "."), ".")
	return dotted && lists.Get("cmdline.sysctl-roots").Has(root) && (root != "net" || strings.Contains(rest, "."))
}

// holdsArgument reports whether a comma in a value is followed by what is an argument of its own.
func holdsArgument(value string) bool {
	return slices.ContainsFunc(strings.Split(value, ",")[1:], func(item string) bool {
		name, _, assigns := strings.Cut(item, "=")
		return assigns && (name == "iommu" || name == "hugepages" || name == "hugepagesz")
	})
}

// betterValue returns what to write in place of an argument's bad value, or "".
func betterValue(name, value string) string {
	first, _, _ := strings.Cut(value, ",")
	switch {
	case holdsArgument(value):
		return "separate the arguments with a space and not a comma"
	case name == "intel_iommu" && lists.Get("cmdline.not-intel-iommu").HasFold(first):
		return "write intel_iommu=on, and iommu=pt for passthrough"
	case name == "mitigations" && first != "" && first != "off" && first != "auto":
		return "write off, auto or auto,nosmt"
	case name == "transparent_hugepage" && !lists.Get("cmdline.transparent-hugepage").Has(value):
		return "write always, madvise or never"
	case name == "hugepages" && strings.Trim(value, "0123456789:,") != "":
		return "write a number of pages, and their size in hugepagesz"
	case lists.Get("cmdline.cpu-lists").Has(name) && isBadCPUList(value):
		return "write CPUs as in 2-5,8"
	}
	return ""
}

// isBadCPUList judges only a short list of plain numbers and ranges, since the kernel has more forms than that.
func isBadCPUList(value string) bool {
	const tooLong = 9
	isPlain := strings.Trim(value, "0123456789-,") == "" && !strings.Contains(value, ",,")
	return isPlain && len(value) < tooLong && !check.IsCPUList(strings.Trim(value, ","))
}
