package manifestrule

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

const network = `-- network.yaml --
apiVersion: config.openshift.io/v1
kind: Network
metadata: {name: cluster}
spec:
  networkType: OVNKubernetes
  clusterNetwork: [{cidr: 10.128.0.0/14, hostPrefix: 23}]
  serviceNetwork: `

var invalidNetwork = &rule.Rule{
	ID:       "manifest/invalid-network",
	Severity: fault.Error,
	Summary:  "The network operator cannot bring the cluster's network up",
	Explanation: `The pod and service networks must be CIDRs that do not overlap, and each node's share must fit in the
pod network. A networkType that the operator does not know is taken for a third party's plugin, so with a
misspelt one no plugin is deployed, and every node stays NotReady.`,
	Bad:  network + "[10.130.0.0/16]",
	Good: network + "[172.30.0.0/16]",
	Check: func(p *rule.Pass) {
		for _, o := range objects(p) {
			if spec := o.Root.Get("spec"); o.is(configGroup, "Network") || o.is(operatorsGroup, "Network") {
				checkNetwork(p, spec)
				checkNetworkType(p, spec.Get("defaultNetwork", "type"))
			}
		}
		for _, config := range usersInstallConfigs(p) {
			checkNetwork(p, config.Get("networking"))
		}
		for _, c := range p.Installs() {
			if c.Spec.Node != nil {
				checkNetworkType(p, c.Networking.Get("networkType").Node)
			}
		}
	},
}

const noNetwork = "the cluster gets no pod network, and its nodes stay NotReady"

// mostSubnets bounds the comparison of every subnet with every other.
const mostSubnets = 256

func checkNetwork(p *rule.Pass, spec *source.Node) {
	checkNetworkType(p, spec.Get("networkType"))
	var earlier []netip.Prefix
	subnet := func(cidr *source.Node) netip.Prefix {
		prefix, err := netip.ParsePrefix(known(cidr))
		if known(cidr) == "" || template.In(cidr) != template.None || len(earlier) == mostSubnets {
			return prefix
		}
		finding := fault.Fault{Outcome: fault.Fails, At: cidr.Span(), Effect: noNetwork}
		if err != nil {
			finding.Message = say.Quote(cidr.Value) + " is not a CIDR"
			finding.Hint = "write an address and a prefix length, such as 10.128.0.0/14"
			p.Report(finding)
		} else if i := slices.IndexFunc(earlier, prefix.Overlaps); i >= 0 {
			finding.Message = fmt.Sprintf("the network %s overlaps %s", prefix, earlier[i])
			finding.Hint = "give pods and services ranges of their own"
			p.Report(finding)
		}
		earlier = append(earlier, prefix)
		return prefix
	}
	for _, pods := range spec.Get("clusterNetwork").List() {
		prefix := subnet(pods.Get("cidr"))
		if share, _ := pods.Get("hostPrefix").Int(); share > 0 && share < int64(prefix.Bits()) {
			p.Report(fault.Fault{
				At:      pods.Nearest("hostPrefix"),
				Outcome: fault.Fails,
				Message: fmt.Sprintf("a hostPrefix of %d gives each node more than the whole clusterNetwork %s", share, prefix),
				Effect:  noNetwork,
				Hint:    fmt.Sprintf("write a number above %d", prefix.Bits()),
			})
		}
	}
	for _, services := range spec.Get("serviceNetwork").List() {
		subnet(services)
	}
}

func checkNetworkType(p *rule.Pass, value *source.Node) {
	written := known(value)
	if written == "" {
		return
	}
	types := discovery.NetworkTypes()
	for name, releases := range types {
		// The operator ignores letter case.
		if strings.EqualFold(written, name) {
			checkRemovedNetworkType(p, value, name, releases)
			return
		}
	}
	if meant, near := spelling.Nearest(written, maps.Keys(types)); near {
		p.Report(fault.Fault{
			At:      value.Span(),
			Outcome: fault.Fails,
			Message: "the networkType " + say.Quote(written) + " is unknown to the network operator",
			Effect:  noNetwork,
			Hint:    say.Correct(written, meant),
		})
	}
}

func checkRemovedNetworkType(p *rule.Pass, value *source.Node, name string, releases target.Range[target.Release]) {
	t := p.Cluster.Target
	if !t.Known.Release || releases.Has(t.NewestRelease()) {
		return
	}
	reach := t.OnRelease(func(r target.Release) bool { return !releases.Has(r) })
	p.Report(fault.Fault{
		At:      value.Span(),
		Outcome: fault.Fails,
		Reach:   &reach,
		Message: "the networkType " + name + " was removed, and is not supported" + reach.Where,
		Effect:  noNetwork,
		Hint:    "use OVNKubernetes",
	})
}
