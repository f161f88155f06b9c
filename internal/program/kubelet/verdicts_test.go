package kubelet

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// verdictRow is a set of flags and settings, with what five upstream kubelets answer: ok, ignored or refused.
// The row lists the versions whose binary ran; the others were read from source.
type verdictRow struct {
	Name    string
	Args    []string
	Config  *string
	Verdict map[string]string
}

func readVerdicts(t *testing.T) (rows []verdictRow) {
	t.Helper()
	data, err := os.ReadFile("testdata/verdicts.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var row verdictRow
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

// warnsOnAccepted lists, by row, the codes of the faults that the model finds in what the kubelet takes in silence.
var warnsOnAccepted = map[string][]fault.Code{
	// A threshold that is left out is off.
	"eviction-flag-valid":              {DroppedEvictionDefaults},
	"eviction-hard-allocatable-memory": {DroppedEvictionDefaults},
	"eviction-hard-fractional-percent": {DroppedEvictionDefaults},
	"eviction-hard-imagefs-inodes":     {DroppedEvictionDefaults},
	"eviction-hard-inodes-count":       {DroppedEvictionDefaults},
	"eviction-hard-percent":            {DroppedEvictionDefaults},
	"eviction-hard-quantity":           {DroppedEvictionDefaults},
	"numa-memory-own-eviction-map":     {DroppedEvictionDefaults},

	// Nothing reads the setting.
	"cfs-period-without-gate":             {GateOff},
	"float-as-int":                        {GateOff},
	"numa-memory-mismatch-policy-none":    {IgnoredValue},
	"reserved-flag-replaces-bad-file-map": {IgnoredValue},

	// An old kubelet starts, and the API server refuses the node.
	"label-literal-quotes":   {BadLabel},
	"label-value-space":      {BadLabel},
	"label-value-unexpanded": {BadLabel},

	// The value is legal, and not what was meant.
	"reserved-memory-lower-m":   {SuspectUnit},
	"string-literal-quotes":     {BadFlagValue},
	"string-swallows-next-flag": {BadFlagValue},

	// The suite is insecure, though an old kubelet does not say so.
	"tls-cipher-rc4": {Deprecated},
}

func TestVerdicts(t *testing.T) {
	warned := map[string][]fault.Code{}
	for _, row := range readVerdicts(t) {
		for name, want := range row.Verdict {
			version, _ := target.ParseKubelet(name)
			faults := start(oneKubelet(version), row.Config, row.Args...)
			refused := slices.ContainsFunc(faults, isRefusal)
			if refused != (want == "refused") || want == "ignored" && len(faults) == 0 {
				t.Errorf("%s on %s: the kubelet says %s, and the model\n%s", row.Name, name, want, describeAll(faults))
			}
			if want != "ok" {
				continue
			}
			for _, d := range faults {
				warned[row.Name] = append(warned[row.Name], d.Code)
				if !slices.Contains(warnsOnAccepted[row.Name], d.Code) {
					t.Errorf("%s on %s: the kubelet takes it, and the model says %s: %s", row.Name, name, d.Code, d.Message)
				}
			}
		}
	}
	for name, codes := range warnsOnAccepted {
		for _, code := range codes {
			if !slices.Contains(warned[name], code) {
				t.Errorf("%s is listed with %s, which it no longer draws", name, code)
			}
		}
	}
}

func TestVerdictsOnAllVersionsAtOnce(t *testing.T) {
	all := kubeletsOf(dryRun(t, target.Flags{}).Target)
	for _, row := range readVerdicts(t) {
		faults := start(all, row.Config, row.Args...)
		for name, want := range row.Verdict {
			version, _ := target.ParseKubelet(name)
			refused := slices.ContainsFunc(faults, func(d *draft) bool {
				return isRefusal(d) && all.versionsOn(d.on).has(version)
			})
			if refused != (want == "refused") {
				t.Errorf("%s on %s: the kubelet says %s, and the model\n%s", row.Name, name, want, describeAll(faults))
			}
		}
	}
}
