// Package kernelrule has the rules on a node's kernel arguments and modules, together with what needs them.
package kernelrule

import (
	"strings"

	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Rules are in the order in which they win over each other at one place.
var Rules = []*rule.Rule{pageSize, builtInModule, multipathRoot, kdumpMemory, ipv6UnderOVN}

// argument is one word of the kernel's command line.
type argument struct {
	// name has _ for each -, as the kernel takes them for the same.
	name, value string
	at          source.Span
}

// commandLine is what a node's configs add to the kernel's.
type commandLine struct {
	on        *node.Node
	arguments []argument
	// hasHole is set if a template may add any argument.
	hasHole bool
}

var commandLines = rule.Shared(func(p *rule.Pass) (all []commandLine) {
	for _, n := range p.AllNodes {
		line := commandLine{on: n}
		for _, item := range n.KernelArguments() {
			line.hasHole = line.hasHole || template.IsWhole(item.Value)
			for word := range strings.FieldsSeq(item.Value) {
				name, value, _ := strings.Cut(word, "=")
				line.arguments = append(line.arguments, argument{strings.ReplaceAll(name, "-", "_"), value, item.Span()})
			}
		}
		all = append(all, line)
	}
	return all
})

func forCommandLines(check func(*rule.Pass, commandLine)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, line := range commandLines(p) {
			check(p, line)
		}
	}
}

// last returns the argument of a name that counts, which is the last.
func (c commandLine) last(name string) (found argument, given bool) {
	for _, a := range c.arguments {
		if a.name == name {
			found, given = a, true
		}
	}
	return found, given
}

// mayGet reports whether the node has an argument, or a template or a script may add it.
func (c commandLine) mayGet(name string) bool {
	_, given := c.last(name)
	return given || c.hasHole || c.on.NamesAny("kargs grubby kdumpctl")
}

const (
	workerArguments = `-- arguments.yaml --
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 99-worker-arguments
  labels: {machineconfiguration.openshift.io/role: worker}
spec:
  kernelArguments: `
	nodeSource = "-- node.bu --\nvariant: fcos\nversion: 1.5.0\n"
)
