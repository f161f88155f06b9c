package tlsrule

import (
	"cmp"
	"crypto"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/armor"
)

var damagedBlock = &rule.Rule{
	ID:       "tls/damaged-block",
	Severity: fault.Error,
	Summary:  "A PEM or PGP block is cut short, or does not parse",
	Explanation: `Copying and templating lose a block's last lines or its line breaks, indent it, or join two with no newline between.
Nothing checks it before a program needs the certificate or key. A block that looks like a stand-in is a warning, or an info
where people keep stand-ins on purpose. Keys that were scrubbed for sharing are one info.`,
	Bad:           "-- /etc/app/tls.crt --\n" + certificateStart,
	Good:          "-- /etc/app/tls.crt --\n" + certificate,
	OfCredentials: true,
	Check: func(p *rule.Pass) {
		for _, h := range holders(p) {
			if i := slices.IndexFunc(h.blocks, isDamaged); i >= 0 {
				p.Report(describeDamage(p, h, h.blocks[i]))
			}
		}
	},
}

func isDamaged(b armor.Block) bool { return b.Damage != "" }

func describeDamage(p *rule.Pass, h holder, b armor.Block) fault.Fault {
	kind := "PEM"
	if b.IsPGP() {
		kind = "armored"
	}
	f := fault.Fault{
		At:      b.Begin,
		Outcome: fault.Fails,
		Message: h.name + ": the " + kind + " " + b.Label + " block is invalid: " + b.Damage,
		Effect:  "whatever needs it cannot load it",
		Hint:    "copy the whole block again, with its BEGIN and END lines and its line breaks",
	}
	if h.isBundle {
		// The rule for the whole value has nothing to add.
		f.Cause = h.text.Parent.Slice(0, 1)
	}
	switch {
	case b.Scrubbed:
		f.Doubt = fault.Unlikely
		f.Once = true
	case b.Filler:
		f.Doubt = p.DoubtOfStandIn(f.At)
	}
	return f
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
			if !h.lacksCertificate() {
				continue
			}
			message := h.name + " holds no PEM block, and so no certificate"
			if len(h.blocks) > 0 {
				message = h.name + " holds a " + h.blocks[0].Label + " and no certificate"
			}
			p.Report(fault.Fault{
				At:      h.text.All().Trim().Slice(0, 1),
				Outcome: fault.Unintended,
				Message: message,
				Effect:  "nothing is trusted or served from it",
				Hint:    "deliver the certificate in PEM, from -----BEGIN CERTIFICATE----- to -----END CERTIFICATE-----",
			})
		}
	},
}

// lacksCertificate reports a file on a node that is named for a certificate, and has some other content.
func (h holder) lacksCertificate() bool {
	suffix := path.Ext(h.file)
	// A .pem file may as well hold a key or a request.
	isExpected := suffix == ".crt" || strings.HasPrefix(h.file, anchors) || suffix == ".pem" && len(h.blocks) == 0
	content := h.text.All().Trim().String()
	if !isExpected || !path.IsAbs(h.file) || content == "" || strings.HasPrefix(content, "#") {
		return false
	}
	return !slices.ContainsFunc(h.blocks, func(b armor.Block) bool {
		return strings.HasSuffix(b.Label, "CERTIFICATE") || isDamaged(b)
	})
}

var keyMismatch = &rule.Rule{
	ID:       "tls/key-mismatch",
	Severity: fault.Error,
	Summary:  "A private key does not belong to its certificate",
	Explanation: `A key and a certificate belong together when they are in one file, or have the same name apart from the ending:
server.key and server.crt, or server-key.pem and server.pem. One of the two is usually left from an earlier run.`,
	Bad:   "-- /etc/app/tls.crt --\n" + certificate + "-- /etc/app/tls.key 0600 --\n" + otherKey,
	Good:  "-- /etc/app/tls.crt --\n" + certificate + "-- /etc/app/other.key 0600 --\n" + otherKey,
	Check: checkKeyPairs,
}

// pair is what a key and its certificate have in common.
type pair struct{ owner, stem string }

func (h holder) pair() pair { return pair{h.owner, stem(cmp.Or(h.file, h.name))} }

func checkKeyPairs(p *rule.Pass) {
	certified := map[pair][]holder{}
	for _, h := range holders(p) {
		if slices.ContainsFunc(h.blocks, func(b armor.Block) bool { return b.Certificate != nil }) {
			certified[h.pair()] = append(certified[h.pair()], h)
		}
	}
	for _, h := range holders(p) {
		partners := certified[h.pair()]
		i := slices.IndexFunc(h.blocks, func(b armor.Block) bool { return b.Public != nil })
		if i < 0 || len(partners) == 0 {
			continue
		}
		key := h.blocks[i]
		if slices.ContainsFunc(partners, func(partner holder) bool { return partner.mayCertify(key.Public) }) {
			continue
		}
		p.Report(fault.Fault{
			At:      key.Begin,
			Outcome: fault.Fails,
			Message: "the private key in " + h.name + " does not match the public key of the certificate in " + partners[0].name,
			Effect:  "whatever serves or logs in with the pair fails to load it",
			Hint:    "deliver the key that the certificate was issued for, from outside Git, or issue it again",
		})
	}
}

// stem returns a name less the ending that tells a key from its certificate. It need not be a word, as in serverkey.pem.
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
	return !ok || slices.ContainsFunc(h.blocks, func(b armor.Block) bool {
		return b.Label == "CERTIFICATE" && (b.Certificate == nil || public.Equal(b.Certificate.PublicKey))
	})
}
