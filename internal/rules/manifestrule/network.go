package manifestrule

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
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
			finding.Message, finding.Hint = say.Quote(cidr.Value)+" is not a CIDR", "write an address and a prefix length, such as 10.128.0.0/14"
			p.Report(finding)
		} else if i := slices.IndexFunc(earlier, prefix.Overlaps); i >= 0 {
			finding.Message, finding.Hint = fmt.Sprintf("the network %s overlaps %s", prefix, earlier[i]), "give pods and services ranges of their own"
			p.Report(finding)
		}
		earlier = append(earlier, prefix)
		return prefix
	}
	for _, pods := range spec.Get("clusterNetwork").List() {
		prefix := subnet(pods.Get("cidr"))
		if share, _ := pods.Get("hostPrefix").Int(); share > 0 && share < int64(prefix.Bits()) {
			p.Report(fault.Fault{Outcome: fault.Fails, At: pods.Nearest("hostPrefix"), Effect: noNetwork,
				Message: fmt.Sprintf("a hostPrefix of %d gives each node more than the whole clusterNetwork %s", share, prefix),
				Hint:    fmt.Sprintf("write a number above %d", prefix.Bits())})
		}
	}
	for _, services := range spec.Get("serviceNetwork").List() {
		subnet(services)
	}
}

// lastWithSDN is the last release that has the OpenShiftSDN plugin.
const lastWithSDN target.Release = 416

func checkNetworkType(p *rule.Pass, value *source.Node) {
	name, stock := known(value), []string{"OVNKubernetes", "OpenShiftSDN"}
	if t := p.Cluster.Target; strings.EqualFold(name, "OpenShiftSDN") && t.Known.Release {
		reach := t.OnRelease(func(r target.Release) bool { return r > lastWithSDN })
		p.Report(fault.Fault{Outcome: rule.Failure(reach), At: value.Span(), Effect: noNetwork, Hint: "use OVNKubernetes",
			Message: "the networkType OpenShiftSDN was removed, and is not supported" + reach.Where})
	}
	// The operator ignores letter case.
	if meant, near := spelling.Nearest(name, slices.Values(stock)); near && !strings.EqualFold(name, meant) && !slices.Contains(stock, name) {
		p.Report(fault.Fault{Outcome: fault.Fails, At: value.Span(), Effect: noNetwork, Hint: "write " + meant,
			Message: "the networkType " + say.Quote(name) + " is unknown to the network operator"})
	}
}
