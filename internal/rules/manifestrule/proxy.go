package manifestrule

import (
	"net"
	"net/url"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

var invalidProxy = &rule.Rule{
	ID:       "manifest/invalid-proxy",
	Severity: fault.Error,
	Summary:  "The cluster's proxy settings are malformed",
	Explanation: `In install-config.yaml and in the Proxy object, httpProxy is an http:// URL and httpsProxy an http:// or
https:// one, with any special character of a password percent-encoded. noProxy is * alone, or domains,
addresses and CIDRs between commas, where .example.com stands for every subdomain.`,
	Bad:  installConfig + "proxy:\n  httpProxy: http://proxy.example.com:3128\n  noProxy: '*.example.com'",
	Good: installConfig + "proxy:\n  httpProxy: http://proxy.example.com:3128\n  noProxy: .example.com",
	Check: func(p *rule.Pass) {
		for _, config := range usersInstallConfigs(p) {
			checkProxy(p, config.Get("proxy"), installerRefuses)
		}
		for _, c := range p.Installs() {
			checkProxy(p, c.Spec.Get("proxy").Node, "the assisted service refuses the cluster")
		}
		for _, o := range objects(p) {
			if o.is(configGroup, "Proxy") {
				checkProxy(p, o.Root.Get("spec"), "the network operator refuses the proxy settings, and degrades")
			}
		}
	},
}

func checkProxy(p *rule.Pass, proxy *source.Node, effect string) {
	report := func(at *source.Node, message, hint string) {
		finding := fault.Fault{At: at.Span(), Outcome: fault.Fails, Message: message, Effect: effect, Hint: hint}
		if template.In(at) != template.None {
			finding.Doubted(fault.Unlikely)
		}
		p.Report(finding)
	}
	// The messages leave the URL out, since it may hold a password.
	for _, key := range [...]string{"httpProxy", "httpsProxy"} {
		value := proxy.Get(key)
		address, err := url.Parse(known(value))
		switch {
		case known(value) == "":
		case !strings.Contains(value.Value, "://"):
			report(value, key+" has no scheme", "start it with http://")
		case err != nil:
			report(value, key+" is not a valid URL", "percent-encode the special characters of its user name and password")
		case address.Scheme != "http" && (address.Scheme != "https" || key == "httpProxy"):
			report(value, key+" has the unsupported scheme "+say.Quote(address.Scheme), "start it with http://")
		}
	}
	if list := proxy.Get("noProxy"); known(list) != "" && list.Value != "*" {
		for entry := range strings.SplitSeq(list.Value, ",") {
			if !isNoProxyEntry(strings.TrimSpace(entry)) {
				report(list, "noProxy has "+say.Quote(entry)+", which is no domain, IP address or CIDR",
					"write .example.com for every subdomain, with no wildcard, port or empty entry")
				break
			}
		}
	}
}

func isNoProxyEntry(entry string) bool {
	_, _, err := net.ParseCIDR(entry)
	return err == nil || net.ParseIP(entry) != nil || label.IsDNSSubdomain(strings.ToLower(strings.Trim(entry, ".")))
}
