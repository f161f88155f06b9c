package kernel

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/text/template"
)

// The architectures that have names of their own here. The others go by the kernel's.
const (
	X86          = "x86_64"
	ARM64With64K = "aarch64 with 64k pages"
)

// hugePages has the sizes of each architecture, from the kernel's admin-guide/mm/hugetlbpage and arch/*/mm/hugetlbpage.c.
var hugePages = map[string][]string{
	X86:          {"2M", "1G"},
	"aarch64":    {"64K", "2M", "32M", "1G"},
	ARM64With64K: {"2M", "512M", "16G"},
	"ppc64le":    {"2M", "16M", "1G", "16G"},
	"s390x":      {"1M", "2G"},
}

// Architecture returns the kernel's name for one of Go's, which the installer uses.
func Architecture(name string) string {
	return strings.NewReplacer("amd64", X86, "arm64", "aarch64").Replace(name)
}

// IsForX86 reports whether only an x86 kernel knows an argument.
func IsForX86(name string) bool { return lists.Get("cmdline.x86").Has(name) }

// HugePageSizes returns the sizes of an architecture, and whether a written one may be among them. Any counts for "".
func HugePageSizes(architecture, written string) (sizes []string, has bool) {
	if len(template.Scan(written)) > 0 {
		return nil, true
	}
	sizes = hugePages[architecture]
	if sizes == nil {
		for _, own := range hugePages {
			sizes = append(sizes, own...)
		}
	}
	return sizes, slices.ContainsFunc(sizes, func(size string) bool { return memparse(size) == memparse(written) })
}

// memparse reads a number of bytes as the kernel does, which stops after the first letter of the unit.
func memparse(text string) uint64 {
	unit := strings.TrimLeft(text, "0123456789")
	number, _ := strconv.ParseUint(strings.TrimSuffix(text, unit), 10, 64)
	if unit == "" {
		return number
	}
	return number << (10 * (strings.Index("KMGTPE", strings.ToUpper(unit[:1])) + 1))
}
