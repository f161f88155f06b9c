package tlsrule

import (
	"crypto"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var damagedBlock = &rule.Rule{
	ID:       "tls/damaged-block",
	Severity: fault.Error,
	Summary:  "A PEM or PGP block is cut short, or does not parse",
	Explanation: `Copying and templating lose a block's last lines or its line breaks, indent it, or join two with no newline between.
Nothing checks it before a program needs the certificate or key. A block that looks like a stand-in is a warning, and keys
that were scrubbed for sharing are one info.`,
	Bad:  "-- /etc/app/tls.crt --\n" + certificateStart,
	Good: "-- /etc/app/tls.crt --\n" + certificate,
	Check: func(p *rule.Pass) {
		for _, h := range holders(p) {
			i := slices.IndexFunc(h.blocks, func(b format.Block) bool { return b.Damage != "" })
			if i < 0 {
				continue
			}
			b, severity, armor := h.blocks[i], fault.Fails, "PEM "
			if b.Scrubbed {
				severity = fault.Harmless
			} else if b.Filler {
				severity = fault.Unintended
			}
			if strings.HasPrefix(b.Label, "PGP") {
				armor = "armored "
			}
			p.Report(fault.Fault{Outcome: severity, At: b.Begin, Once: b.Scrubbed,
				Message: h.name + ": the " + armor + b.Label + " block is invalid: " + b.Damage,
				Effect:  "whatever needs it cannot load it",
				Hint:    "copy the whole block again, with its BEGIN and END lines and its line breaks"})
		}
	},
}

var noCertificate = &rule.Rule{
	ID:       "tls/no-certificate",
	Severity: fault.Warning,
	Summary:  "A file that should hold a certificate holds none",
	Explanation: `A trust anchor or a .crt file has no CERTIFICATE block. It is usually the base64 body without its BEGIN and END
lines, a signing request, or the key in place of the certificate. An empty file is let be.`,
	Bad:  "-- /etc/pki/ca-trust/source/anchors/site.crt --\n" + certificateBody,
	Good: "-- /etc/pki/ca-trust/source/anchors/site.crt --\n" + certificate,
	Check: func(p *rule.Pass) {
		for _, h := range holders(p) {
			first := h.text.All().Trim()
			suffix := path.Ext(h.name)
			expected := suffix == ".crt" || strings.HasPrefix(h.name, anchors) || suffix == ".pem" && len(h.blocks) == 0
			if !expected || first.Start == first.End || !strings.HasPrefix(h.name, "/") || strings.HasPrefix(first.String(), "#") ||
				slices.ContainsFunc(h.blocks, func(b format.Block) bool { return strings.HasSuffix(b.Label, "CERTIFICATE") || b.Damage != "" }) {
				continue
			}
			message := h.name + " holds no PEM block, and so no certificate"
			if len(h.blocks) > 0 {
				message = h.name + " holds a " + h.blocks[0].Label + " and no certificate"
			}
			p.Report(fault.Fault{Outcome: fault.Unintended, At: first.Slice(0, 1), Message: message,
				Effect: "nothing is trusted or served from it",
				Hint:   "deliver the certificate in PEM, from -----BEGIN CERTIFICATE----- to -----END CERTIFICATE-----"})
		}
	},
}

var keyMismatch = &rule.Rule{
	ID:       "tls/key-mismatch",
	Severity: fault.Error,
	Summary:  "A private key does not belong to its certificate",
	Explanation: `A key and a certificate belong together when they are in one file, or have the same name apart from the ending:
server.key and server.crt, or server-key.pem and server.pem. One of the two is usually left from an earlier run.`,
	Bad:  "-- /etc/app/tls.crt --\n" + certificate + "-- /etc/app/tls.key 0600 --\n" + otherKey,
	Good: "-- /etc/app/tls.crt --\n" + certificate + "-- /etc/app/other.key 0600 --\n" + otherKey,
	Check: func(p *rule.Pass) {
		type pair struct{ owner, stem string }
		certified := map[pair][]holder{}
		for _, h := range holders(p) {
			if slices.ContainsFunc(h.blocks, func(b format.Block) bool { return b.Certificate != nil }) {
				id := pair{h.owner, stem(h.name)}
				certified[id] = append(certified[id], h)
			}
		}
		for _, h := range holders(p) {
			partners := certified[pair{h.owner, stem(h.name)}]
			i := slices.IndexFunc(h.blocks, func(b format.Block) bool { return b.Public != nil })
			if i < 0 || len(partners) == 0 || slices.ContainsFunc(partners, func(c holder) bool { return c.mayCertify(h.blocks[i].Public) }) {
				continue
			}
			p.Report(fault.Fault{Outcome: fault.Fails, At: h.blocks[i].Begin,
				Message: "the private key in " + h.name + " does not match the public key of the certificate in " + partners[0].name,
				Effect:  "whatever serves or logs in with the pair fails to load it",
				Hint:    "deliver the key that the certificate was issued for, or issue it again"})
		}
	},
}

// stem returns a name less the ending that tells a key from its certificate.
func stem(name string) string {
	name = strings.TrimSuffix(name, path.Ext(name))
	for _, ending := range [...]string{"key", "cert", "crt"} {
		name = strings.TrimSuffix(name, ending)
	}
	return strings.TrimRight(name, "-_.")
}

// mayCertify reports whether a certificate in the holder is for the key, or cannot be read.
func (h holder) mayCertify(key crypto.PublicKey) bool {
	public, ok := key.(interface{ Equal(crypto.PublicKey) bool })
	return !ok || slices.ContainsFunc(h.blocks, func(b format.Block) bool {
		return b.Label == "CERTIFICATE" && (b.Certificate == nil || public.Equal(b.Certificate.PublicKey))
	})
}
