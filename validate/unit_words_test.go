package validate_test

import (
	"slices"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
)

func TestADownloadIsKnownByItsArguments(t *testing.T) {
	const early = "warning node/download-before-network: "
	var cases []onNode
	for arguments, want := range map[string]string{
		"https://example.com/a":                             early,
		"https://example.com/a--retry":                      early,
		"https://localhost.example.com/a":                   early,
		"https://example.com/?next=http://127.0.0.1":        early,
		"--retry 5 https://example.com/a":                   "",
		"http://localhost:8080/ready":                       "",
		"http://user@127.0.0.1/ready":                       "",
		"http://[::1]:8080/ready":                           "",
		"--unix-socket /run/podman/podman.sock http://d/v4": "",
		"file:///etc/hosts":                                 "",
	} {
		cases = append(cases, onNode{arguments, running("/usr/bin/curl " + arguments), want})
	}
	checkOnNode(t, cases)

	// An older curl refuses the "=", which is a finding of its own.
	var rules []string
	for _, f := range ruletest.Check(t, running("/usr/bin/curl --url=HTTPS://example.com/a")) {
		rules = append(rules, f.Rule)
	}
	if !slices.Contains(rules, "node/download-before-network") {
		t.Errorf("a URL that is joined to its option gives only %q", rules)
	}
}

func TestAnUnsetVariableForOptionsIsKnownByItsWords(t *testing.T) {
	const unset = "warning exec/unset-variable: "
	var cases []onNode
	for name, want := range map[string]string{
		"OPTIONS":     "",
		"EXTRA_ARGS":  "",
		"OPT_NAME":    "",
		"CRONDARGS":   "",
		"extra_flags": "",
		"TARGET":      unset,
		"LARGE_DISK":  unset,
		"ADOPTER":     unset,
	} {
		cases = append(cases, onNode{name, running("/usr/bin/logger $" + name), want})
	}
	checkOnNode(t, cases)
}
