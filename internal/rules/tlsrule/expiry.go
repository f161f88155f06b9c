package tlsrule

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"time"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format"
	"github.com/bootvet/bootvet/internal/rules/rule"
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
			end := first.Certificate.NotAfter
			finding := fault.Fault{At: first.Begin, Outcome: fault.Fails,
				Message: fmt.Sprintf("the installer's certificates expired at %s, %s ago, starting with %s", stamp(end), span(p.Now.Sub(end)), first.in),
				Effect:  "the bootstrap machine cannot bring up the control plane, and the install fails",
				Hint:    "make the Ignition configs again in an empty folder, with openshift-install create ignition-configs, and use all of the new ones"}
			if left := end.Sub(p.Now); left > day {
				continue
			} else if left >= 0 {
				finding.Message = fmt.Sprintf("the installer's certificates expire in %s, at %s", span(left), stamp(end))
				finding.Effect = "an install that has not finished by then fails"
				if finding.Outcome = fault.Harmless; left < installTime {
					finding.Outcome = fault.Unintended
				}
			}
			p.Report(finding)
		}
	},
}

// located is a certificate and the name of its holder.
type located struct {
	format.Block
	in string
}

// firstToExpire returns the earliest of the installer's certificates on each bootstrap machine.
var firstToExpire = rule.Shared(func(p *rule.Pass) []located {
	var firsts []located
	index := map[string]int{}
	for _, h := range holders(p) {
		for _, b := range h.blocks {
			if b.Certificate == nil || !h.installers() {
				continue
			}
			if i, found := index[h.owner]; !found {
				index[h.owner], firsts = len(firsts), append(firsts, located{b, h.name})
			} else if b.Certificate.NotAfter.Before(firsts[i].Certificate.NotAfter) {
				firsts[i] = located{b, h.name}
			}
		}
	}
	return firsts
})

var expired = &rule.Rule{
	ID:       "tls/expired",
	Severity: fault.Error,
	Summary:  "A certificate has expired, or is not yet valid",
	Explanation: `A server's or client's own certificate that has expired is an error. A bundle of authorities is a warning when none
of them is valid, and only an info while one is. The last 30 days of a certificate are an info too. --at sets the clock.`,
	Bad:  "--at 2040-01-01T00:00:00Z\n-- /etc/app/tls.crt --\n" + certificate,
	Good: "--at 2026-01-01T00:00:00Z\n-- /etc/app/tls.crt --\n" + certificate,
	Check: func(p *rule.Pass) {
		for _, h := range holders(p) {
			if !h.installers() {
				p.Report(judgeValidity(h, p.Now))
			}
		}
	},
}

// judgeValidity returns one finding for a holder, of no severity if all is well.
func judgeValidity(h holder, now time.Time) fault.Fault {
	var valid, invalid []format.Block
	for _, b := range h.blocks {
		switch c := b.Certificate; {
		case c == nil:
		case now.After(c.NotAfter) || now.Before(c.NotBefore):
			invalid = append(invalid, b)
		default:
			valid = append(valid, b)
		}
	}
	const renew = "deliver a current certificate"
	if len(invalid) == 0 {
		if len(valid) != 1 || valid[0].Certificate.NotAfter.Sub(now) > notice {
			return fault.Fault{}
		}
		c := valid[0].Certificate
		return fault.Fault{Outcome: fault.Harmless, At: valid[0].Begin, Hint: renew,
			Message: fmt.Sprintf("%s: %s expires in %s, at %s", h.name, describe(c), span(c.NotAfter.Sub(now)), stamp(c.NotAfter))}
	}
	c := invalid[0].Certificate
	finding := fault.Fault{Outcome: fault.Unintended, At: invalid[0].Begin, Hint: renew, Effect: "TLS connections that depend on it fail",
		Message: fmt.Sprintf("%s: %s expired at %s", h.name, describe(c), stamp(c.NotAfter))}
	// A chain starts with the certificate that is served. Old roots have no mark of an authority.
	isOwn := !c.IsCA && c.Version >= 3 && c == h.blocks[0].Certificate && !h.isTrustStore()
	switch {
	case len(valid) > 0 && !isOwn:
		finding.Outcome, finding.Effect, finding.Hint = fault.Harmless, "the valid ones in the bundle are still trusted", "remove it from the bundle"
	case now.After(c.NotAfter) && (isOwn || h.name == ignitionAuthorities):
		finding.Outcome = fault.Fails
	}
	if now.Before(c.NotBefore) {
		finding.Message = fmt.Sprintf("%s: %s is not valid until %s", h.name, describe(c), stamp(c.NotBefore))
	}
	return finding
}

func describe(c *x509.Certificate) string {
	return "the certificate of " + say.Quote(cmp.Or(c.Subject.CommonName, c.Subject.String()))
}

func stamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

func span(d time.Duration) string {
	switch {
	case d >= 2*day:
		return fmt.Sprintf("%d days", d/day)
	case d >= 2*time.Hour:
		return fmt.Sprintf("%d hours", d/time.Hour)
	}
	return fmt.Sprintf("%d minutes", d/time.Minute)
}
