// Package exception holds the special cases that exist for the sake of one
// source, each with its reason. What holds for a whole kind of input belongs in a model.
package exception

import (
	_ "embed"
	"slices"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
)

//go:embed exceptions.tsv
var exceptionsTSV string

// Case is a question to which some names are the exception.
type Case string

// The cases, by what their names are.
const (
	OKDExtensions          Case = "okd-extensions"           // a MachineConfig's name
	ReplacedConfig         Case = "replaced-config"          // a MachineConfig's name, with ROLE for its role
	NoPullSecret           Case = "no-pull-secret"           // a registry
	PrivateZincatiFragment Case = "private-zincati-fragment" // a file's name
	AddOnKind              Case = "add-on-kind"              // a kind
	AddOnNamespace         Case = "add-on-namespace"         // a namespace
	StaticPodKey           Case = "static-pod-key"           // the key that was meant
	RouteTermination       Case = "route-termination"        // a value in a Route
	OwnServer              Case = "own-server"               // a kind
	RemediationHeader      Case = "remediation-header"       // NAME in "# NAME = value"
	RemediationAnnotation  Case = "remediation-annotation"   // the domain of an annotation's key
	PartialCRD             Case = "partial-crd"              // the key of an annotation
	EarlyChannel           Case = "early-channel"            // the version in a channel's name
	SourceCR               Case = "source-cr"                // the key of an annotation
	SampleLinkKey          Case = "sample-link-key"          // a key in an NMState document
)

// Exception is one row of the table.
type Exception struct {
	Case           Case
	Names, Rules   []string
	Source, Reason string
}

// All returns the table.
var All = sync.OnceValue(func() []Exception {
	var all []Exception
	for row := range table.Rows(exceptionsTSV) {
		all = append(all, Exception{
			Case:   Case(row.Get("case")),
			Names:  row.List("names"),
			Rules:  row.List("rules"),
			Source: row.Get("source"),
			Reason: row.Get("reason"),
		})
	}
	return all
})

// Covers reports whether the name is an exception.
func (c Case) Covers(name string) bool {
	return slices.ContainsFunc(All(), func(e Exception) bool { return e.Case == c && slices.Contains(e.Names, name) })
}
