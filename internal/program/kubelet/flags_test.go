package kubelet

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/testkit/property"
)

// TestFlagSyntaxIsPflags holds the parser, which keeps positions, against the one that the kubelet uses.
func TestFlagSyntaxIsPflags(t *testing.T) {
	names := []string{
		"--max-pods", "--max_pods", "--fail-swap-on", "--cluster-domain", "--cluster-dns", "--sync-frequency",
		"--v", "-v", "--max-pod", "-max-pods", "--", "-", "",
	}
	values := []string{"", "1", "0x10", "08", "true", "yes", "1m", `"a"`, `a"b`, "a,b", " "}
	word := rapid.Custom(func(t *rapid.T) string {
		name, text := rapid.SampledFrom(names).Draw(t, "name"), rapid.SampledFrom(values).Draw(t, "value")
		if strings.HasSuffix(name, "-v") && text == "0x10" {
			text = "10" // The kubelet's log level is decimal.
		}
		return rapid.SampledFrom([]string{name, name + "=" + text, strings.TrimPrefix(text, "0x")}).Draw(t, "form")
	})
	property.Check(t, func(t *rapid.T) {
		args := rapid.SliceOfN(word, 0, 3).Draw(t, "args")
		real := pflag.NewFlagSet("kubelet", pflag.ContinueOnError)
		real.SetOutput(io.Discard)
		real.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
			return pflag.NormalizedName(strings.ReplaceAll(name, "_", "-"))
		})
		real.Int32("max-pods", 0, "")
		real.Bool("fail-swap-on", true, "")
		real.String("cluster-domain", "", "")
		real.StringSlice("cluster-dns", nil, "")
		real.Duration("sync-frequency", 0, "")
		real.FuncP("v", "v", "", func(text string) error { return toInteger(builtinString(text), 10, 32) })
		want := real.Parse(args) != nil || real.NArg() > 0

		s := &settings{platforms: oneKubelet(31)}
		s.parseFlags(words(args...))
		if got := slices.ContainsFunc(s.faults, isRefusal); got != want {
			t.Fatalf("%q: refused is %t, and for pflag %t\n%s", args, got, want, describeAll(s.faults))
		}
	})
}

func requireSound(t *testing.T, faults []fault.Fault) {
	t.Helper()
	for _, f := range faults {
		if f.Severity() == fault.None || f.At.IsZero() || f.Message == "" || f.Hint == "" {
			t.Errorf("the fault lacks a severity, a place, a message or a hint: %+v", f)
		}
	}
}

func FuzzCommandLine(f *testing.F) {
	f.Add("/usr/bin/kubelet\x00--v\x003\x00--eviction-hard=memory.available<1Gi\x00--register-with-taints=a=b:NoSchedule")
	f.Add("kubelet\x00--reserved-memory=0:memory=1Gi;1:memory=1e3\x00--memory-manager-policy=Static\x00--feature-gates=AllBeta=false")
	f.Add("podman\x00run\x00-v\x00/a:/b\x00kubelet:v1.30.1\x00--config=/b/c\x00--node-labels=a=b\x00--cluster-dns=\"a\",b")
	f.Add("sh\x00-c\x00A='--v=1 -h'; exec env /bin/kubelet $A \"$@\" --port=\"${B}\\$\" | tee\x00sh\x00--vmodule=a=1")
	f.Fuzz(func(t *testing.T, line string) {
		if command := Find(words(strings.Split(line, "\x00")...), nil, testFiles{}, nil); command != nil {
			faults, _ := dryRun(t, target.Flags{}).Start([]Variant{{Command: command}}, testFiles{})
			requireSound(t, faults)
		}
	})
}
