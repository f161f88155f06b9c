package keyfile

import (
	"encoding/base64"
	"net"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/source"
)

// verifyWireGuard is for a profile of another type, whose families are auto unless it says otherwise.
func (p *profile) verifyWireGuard(*setting) {
	if kind := p.get("connection", "type"); kind.IsKnown() && !kind.is("wireguard", "dummy") && p.hasIP() &&
		(p.settings["ipv4"] == nil || p.settings["ipv6"] == nil) {
		p.conflict(kind, "a profile of type "+kind.Value+" has a [wireguard] section", "write wireguard, or remove the section")
	}
}

// peerPrefix starts the name of a section for a peer of WireGuard. Its public key follows.
const peerPrefix = "wireguard-peer."

func isWireGuardKey(text string) bool {
	const keyBytes = 32
	key, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	return err == nil && len(key) == keyBytes
}

func (p *profile) readPeer(section check.Section) {
	if !isWireGuardKey(strings.TrimPrefix(section.Name.String(), peerPrefix)) {
		p.Skips(check.BadValue, section.Name, "the section's name does not end in a public key",
			"write [wireguard-peer.KEY], with the key in base64")
		return
	}
	if p.settings["wireguard"] == nil {
		p.addSetting("wireguard", source.Span{})
	}
	s := &setting{at: section.Name.Slice(0, len(peerPrefix)-1)}
	for _, entry := range section.Settings {
		if p.HasTooManyFaults() || !check.OneOf(p.Skips, check.UnknownKey, entry.Key, lists.Get("peer-keys"), "a key of a peer") {
			continue
		}
		if v := p.valueOf(entry); v.IsKnown() {
			p.checkPeerValue(s, v)
		}
	}
}

func (p *profile) checkPeerValue(s *setting, v value) {
	isNoNetwork := func(item source.Span) bool {
		_, _, ok := hostnet.ParsePrefix(item.String())
		return !ok
	}
	switch v.key.String() {
	case "endpoint":
		_, port, err := net.SplitHostPort(v.Value)
		if err != nil || !check.IsDigits(port) {
			p.Skips(check.BadValue, v.At, invalid(s, v), "write HOST:PORT")
		}
	case "allowed-ips":
		if slices.ContainsFunc(v.items(), isNoNetwork) {
			p.Skips(check.BadValue, v.At, invalid(s, v), "write networks with semicolons and no spaces between them")
		}
	case "preshared-key":
		if !isWireGuardKey(v.Value) {
			p.Skips(check.BadValue, v.key, "the preshared-key is not 32 bytes in base64", "write the output of wg genpsk")
		}
	default:
		if _, isNumber := parseNumber(v.Value); !isNumber {
			p.Skips(check.BadValue, v.At, invalid(s, v), "write a number")
		}
	}
}
