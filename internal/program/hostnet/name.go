package hostnet

import (
	"regexp"
	"strings"
	"sync"
)

// LongestName is how many bytes the kernel allows in the name of an interface.
const LongestName = 15

// IsValidName reports whether the kernel takes the name for an interface.
func IsValidName(name string) bool {
	isReserved := name == "" || name == "." || name == ".." || name == "all" || name == "default" || name == "bonding_masters"
	return !isReserved && len(name) <= LongestName && !strings.ContainsAny(name, "/:% \t\n\v\f\r")
}

var (
	// The names of the kernel, of udev's schemes and of biosdevname.
	hardwareName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(lo|(eth|em|ib|wlan|usb|end)\d+|(en|ib|sl|wl|ww)[abcdiopsuvxPX]\w+|(p\d+p|em)\d+(_\d+)?)$`)
	})
	// The names that people give to the links that they make.
	virtualName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^((bond|team|br|bridge|vlan|vrf|vxlan|dummy)[-_]?\d+|br-.+|.+\.\d+)$`)
	})
)

// IsHardwareName reports whether the name is one that a physical link gets by itself.
func IsHardwareName(name string) bool { return hardwareName().MatchString(name) }

// IsVirtualName reports whether the name is of those that people give to the links that they make.
func IsVirtualName(name string) bool { return virtualName().MatchString(name) }
