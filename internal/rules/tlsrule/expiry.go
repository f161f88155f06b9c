package tlsrule

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"time"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/armor"
)

const (
	day = 24 * time.Hour
	// installTime is what an install may need of the bootstrap certificates' 24 hours.
	installTime = 2 * time.Hour
	// notice is how long before its end a certificate is worth a word.
	notice = 30 * day
)

var bootstrapExpiry = &rule.Rule{
	ID:       "tls/bootstrap-expiry",
	Severity: fault.Error,
	Summary:  "The installer's 24-hour certificates have run out, or will",
	Explanation: `openshift-install puts certificates that last 24 hours in bootstrap.ign, so a kept copy stops working the next day.
This says once how long is left: an info, a warning in the last two hours, and then an error. --at sets the clock.`,
	Bad:  "--at 2040-01-01T00:00:00Z\n-- /opt/openshift/tls/kubelet-signer.crt --\n" + certificate,
	Good: "--at 2026-01-01T00:00:00Z\n-- /opt/openshift/tls/kubelet-signer.crt --\n" + certificate,
	Check: func(p *rule.Pass) {
		for _, first := range firstToExpire(p) {
			p.Report(judgeBootstrap(first, p.Now))
		}
	},
}

// judgeBootstrap returns no fault for a certificate that lasts longer than the installer's do.
func judgeBootstrap(first heldBlock, now time.Time) fault.Fault {
	end := first.Certificate.NotAfter
	left := end.Sub(now)
	if left > day {
		return fault.Fault{}
	}
	f := fault.Fault{
		At:      first.Begin,
		Outcome: fault.Fails,
		Message: fmt.Sprintf("the installer's certificates expire in %s, at %s", duration(left), timestamp(end)),
		Effect:  "an install that has not finished by then fails",
		Hint: "make the Ignition configs again in an empty folder, with openshift-install create ignition-configs, " +
			"and use all of the new ones",
	}
	switch {
	case left < 0:
		f.Message = fmt.Sprintf("the installer's certificates expired at %s, %s ago, starting with %s",
			timestamp(end), duration(-left), first.holder)
		f.Effect = "the bootstrap machine cannot bring up the control plane, and the install fails"
	case left < installTime:
		f.Doubt = fault.Unsure
	default:
		f.Doubt = fault.Unlikely
	}
	return f
}

// heldBlock is a block and the name of its holder.
type heldBlock struct {
	armor.Block
	holder string
}

// firstToExpire returns the earliest of the installer's certificates on each bootstrap machine.
func firstToExpire(p *rule.Pass) []heldBlock {
	var firsts []heldBlock
	indexByOwner := map[string]int{}
	for _, h := range holders(p) {
		for _, b := range h.blocks {
			if b.Certificate == nil || !h.isInstallers() {
				continue
			}
			i, found := indexByOwner[h.owner]
			switch {
			case !found:
				indexByOwner[h.owner] = len(firsts)
				firsts = append(firsts, heldBlock{b, h.name})
			case b.Certificate.NotAfter.Before(firsts[i].Certificate.NotAfter):
				firsts[i] = heldBlock{b, h.name}
			}
		}
	}
	return firsts
}

var expired = &rule.Rule{
	ID:       "tls/expired",
	Severity: fault.Error,
	Summary:  "A certificate has expired, or is not yet valid",
	Explanation: `A server's or client's own certificate that has expired is an error. A bundle of authorities is a warning when none
of them is valid, and only an info while one is. The last 30 days of a certificate are an info too. --at sets the clock.`,
	Bad:           "--at 2040-01-01T00:00:00Z\n-- /etc/app/tls.crt --\n" + certificate,
	Good:          "--at 2026-01-01T00:00:00Z\n-- /etc/app/tls.crt --\n" + certificate,
	OfCredentials: true,
	Check: func(p *rule.Pass) {
		for _, h := range holders(p) {
			if !h.isInstallers() {
				p.Report(judgeValidity(h, p.Now))
			}
		}
	},
}

// judgeValidity returns one fault for a holder, or none if all is well.
func judgeValidity(h holder, now time.Time) fault.Fault {
	var valid, invalid []armor.Block
	for _, b := range h.blocks {
		switch {
		case b.Certificate == nil:
		case now.After(b.Certificate.NotAfter) || now.Before(b.Certificate.NotBefore):
			invalid = append(invalid, b)
		default:
			valid = append(valid, b)
		}
	}
	switch {
	case len(invalid) > 0:
		return describeInvalid(h, invalid[0], len(valid) > 0, now)
	case len(valid) == 1 && valid[0].Certificate.NotAfter.Sub(now) <= notice:
		c := valid[0].Certificate
		left := duration(c.NotAfter.Sub(now))
		return fault.Fault{
			At:      valid[0].Begin,
			Outcome: fault.Harmless,
			Message: fmt.Sprintf("%s: %s expires in %s, at %s", h.name, describe(c), left, timestamp(c.NotAfter)),
			Hint:    renew,
		}
	}
	return fault.Fault{}
}

const renew = "deliver a current certificate"

// describeInvalid is for a certificate that has expired, or is not yet valid.
func describeInvalid(h holder, b armor.Block, othersAreValid bool, now time.Time) fault.Fault {
	c := b.Certificate
	f := fault.Fault{
		At:      b.Begin,
		Outcome: fault.Fails,
		Message: fmt.Sprintf("%s: %s expired at %s", h.name, describe(c), timestamp(c.NotAfter)),
		Effect:  "TLS connections that depend on it fail",
		Hint:    renew,
	}
	if now.Before(c.NotBefore) {
		f.Message = fmt.Sprintf("%s: %s is not valid until %s", h.name, describe(c), timestamp(c.NotBefore))
	}
	// A chain starts with the certificate that is served. Old roots have no mark of an authority.
	isOwn := !c.IsCA && c.Version >= 3 && c == h.blocks[0].Certificate && !h.isTrustStore()
	isSurelyUsed := isOwn || h.forIgnition
	switch {
	case othersAreValid && !isOwn:
		f.Outcome = fault.Harmless
		f.Effect = "the valid ones in the bundle are still trusted"
		f.Hint = "remove it from the bundle"
	case !isSurelyUsed || !now.After(c.NotAfter):
		// Nothing may depend on it, or it may be valid by the time that the node boots.
		f.Doubt = fault.Unsure
	}
	return f
}

func describe(c *x509.Certificate) string {
	return "the certificate of " + say.Quote(cmp.Or(c.Subject.CommonName, c.Subject.String()))
}

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

func duration(d time.Duration) string {
	switch {
	case d >= 2*day:
		return say.Count(int(d/day), "day")
	case d >= 2*time.Hour:
		return say.Count(int(d/time.Hour), "hour")
	}
	return say.Count(int(d/time.Minute), "minute")
}
