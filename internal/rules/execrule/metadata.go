package execrule

import (
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/stock"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

var metadataName = &rule.Rule{
	ID:       "exec/metadata-name",
	Severity: fault.Warning,
	Summary:  "Instance metadata is named as another tool or OS names it",
	Explanation: `$private_ipv4 is filled in by cloud-config and {PRIVATE_IPV4} by the Container Linux config
transpiler. Ignition does neither. Afterburn writes AFTERBURN_ variables to /run/metadata/afterburn, and on Flatcar
COREOS_ variables to /run/metadata/flatcar.`,
	Bad:  appService + "EnvironmentFile=/run/metadata/afterburn\nExecStart=/usr/bin/echo ${COREOS_EC2_IPV4_LOCAL}",
	Good: appService + "EnvironmentFile=/run/metadata/afterburn\nExecStart=/usr/bin/echo ${AFTERBURN_AWS_IPV4_LOCAL}",
	Check: unitpass.Check(func(u unitpass.View) {
		for i := range u.Settings {
			if value := u.Settings[i].Value; strings.Contains(value.Value, "_ipv") || strings.Contains(value.Value, "_IPV") {
				checkForeignPlaceholder(u, value)
			}
		}
		checkMetadataPrefix(u)
	}),
}

func checkForeignPlaceholder(u unitpass.View, value source.Word) {
	text := value.Value
	for name := range lists.Get("address-placeholders").All() {
		at := strings.Index(text, name)
		if at < 0 {
			continue
		}
		isOtherSyntax := at > 0 && (text[at-1] == '$' || text[at-1] == '{')
		fillsItIn := shell.MaySet(value, name[1:]) || shell.HasWord(value, "sed")
		if isOtherSyntax || fillsItIn {
			continue
		}
		if _, set := u.Variables[name[1:]]; !set {
			u.Report(fault.Fault{
				Outcome: fault.Unintended,
				At:      value.Slice(at, at+len(name)).Span(),
				Message: "Ignition does not substitute the placeholder " + name,
				Effect:  "the program does not get the address",
				Hint:    "use a variable of the metadata agent, through EnvironmentFile=",
			})
		}
	}
}

func checkMetadataPrefix(u unitpass.View) {
	metadata, found := stock.MetadataAt(u.Value("EnvironmentFile"))
	if !found {
		return
	}
	for _, c := range u.Commands {
		for _, r := range c.References {
			if _, set := u.Variables[r.Name]; !set && metadata.IsForeign(r.Name) {
				u.Report(fault.Fault{
					Outcome: fault.Unintended,
					At:      r.Written.Span(),
					Message: u.Value("EnvironmentFile") + " does not set " + r.Name,
					Effect:  "it expands to nothing",
					Hint:    "use the variable's name there, which starts with " + metadata.Prefix,
				})
			}
		}
	}
}
