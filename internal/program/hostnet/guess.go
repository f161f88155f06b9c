package hostnet

import (
	"encoding/binary"
	"math/bits"
	"net/netip"
)

// IsVirtualName reports whether the name is of those that people give to the links that they make.
func IsVirtualName(name string) bool { return virtualName().MatchString(name) }

// Classful returns the subnet that is assumed for an address with no prefix length: that of its class, or a /64.
func Classful(address netip.Addr) netip.Prefix {
	switch {
	case !address.Is4():
		return netip.PrefixFrom(address, 64)
	case address.As4()[0] < 128:
		return netip.PrefixFrom(address, 8)
	case address.As4()[0] < 192:
		return netip.PrefixFrom(address, 16)
	}
	return netip.PrefixFrom(address, 24)
}

// MaskLength returns the length of an IPv4 netmask, up to its last bit that is set.
func MaskLength(mask netip.Addr) int {
	return IPv4.Bits() - bits.TrailingZeros32(binary.BigEndian.Uint32(mask.AsSlice()))
}
