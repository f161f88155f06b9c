package installrule_test

import (
	"regexp"
	"testing"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/testkit/property"
	"github.com/bootvet/bootvet/internal/testkit/ruletest"
	"github.com/bootvet/bootvet/validate"
)

func TestNoValueInAnyPlaceBreaksARule(t *testing.T) {
	scalar := regexp.MustCompile(`: (\[[^\[\]]*\]|\{[^{}]*\}|"[^"]*"|[^ ,{}\[\]\n]+)`)
	strange := []string{
		"null", "[]", "{}", "[null]", "[[]]", "[{}]", `""`, "-1", "0", "999999999999999999999", "true", "'${X}'", "a.", ".",
		"0.0.0.0/0", `"::"`, `["::ffff:192.0.2.1/120"]`, "192.0.2.1/32", `[{cidr: "fd00::/128"}]`, `["fd00::1", "fd00::2", 192.0.2.7]`,
	}
	property.Check(t, func(r *rapid.T) {
		input := rapid.SampledFrom([]string{agent, provisioned, siteConfig, clusterInstance, manifests, onHub}).Draw(r, "input")
		for range rapid.IntRange(1, 4).Draw(r, "changes") {
			at := rapid.SampledFrom(scalar.FindAllStringSubmatchIndex(input, -1)).Draw(r, "place")
			input = input[:at[2]] + rapid.SampledFrom(strange).Draw(r, "value") + input[at[3]:]
		}
		files, options := ruletest.Unpack(t, input)
		report, err := validate.Check(t.Context(), files, []string{"."}, options)
		if err != nil || len(report.Summary.Faults) > 0 {
			r.Fatal(err, report, input)
		}
	})
}
