package systemd

import (
	"math"
	"net/netip"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// maxSocketPath is the length of the longest path of a Unix socket.
const maxSocketPath = 107

// listenAddress checks the value of one of the Listen directives.
func (l *loader) listenAddress(value source.Word) bool {
	text := value.Value
	form := l.grammar.Parameter()
	switch {
	case form == "netlink":
		fields := strings.Fields(text)
		return len(fields) > 0 && len(fields) <= 2 && (isNamed("netlink", fields[0]) || intIn(fields[0], 0, math.MaxInt32)) &&
			(len(fields) == 1 || intIn(fields[1], 0, math.MaxUint32))
	case form == "file":
		return l.isAbsolute(text)
	case form == "fifo":
		l.noteLegacyRun(value, rewritesSocketPath)
		return l.isAbsolute(text)
	case strings.HasPrefix(text, "/") || strings.HasPrefix(text, "@"):
		l.noteLegacyRun(value, rewritesSocketPath)
		return len(text) > 1 && len(text) <= maxSocketPath
	case form == "unix":
		return false
	}
	return l.isNetworkAddress(text)
}

func (b *behaviour) isNetworkAddress(text string) bool {
	if rest, found := strings.CutPrefix(text, "vsock:"); found {
		id, port, _ := strings.Cut(rest, ":")
		return (id == "" || intIn(id, 0, math.MaxUint32)) && intIn(port, 0, math.MaxUint32) && b.has(vsockAddresses)
	}
	text, device, scoped := strings.Cut(text, "%")
	colon := strings.LastIndexByte(text, ':')
	if !intIn(text[colon+1:], 1, 65535) || scoped && (colon < 0 || device == "" || !b.has(scopedListenAddresses)) {
		return false
	}
	if colon < 0 {
		return true
	}
	_, err := netip.ParseAddrPort(text[:colon] + ":1")
	// The oldest builds take the name of a network interface in place of an address.
	return err == nil || text[:colon] == "lo" && !b.has(scopedListenAddresses)
}
