package hostnet

import (
	"encoding/binary"
	"math/bits"
	"net/netip"
)

// ParseAddress reads an address as the network's programs do, which take no zone after it.
func ParseAddress(text string) (address netip.Addr, ok bool) {
	address, err := netip.ParseAddr(text)
	return address, err == nil && address.Zone() == ""
}

// ParsePrefix takes a bare address for a prefix of its full length.
func ParsePrefix(text string) (prefix netip.Prefix, hasLength, ok bool) {
	if address, isBare := ParseAddress(text); isBare {
		return netip.PrefixFrom(address, address.BitLen()), false, true
	}
	prefix, err := netip.ParsePrefix(text)
	return prefix, true, err == nil
}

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
