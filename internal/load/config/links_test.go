package config

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coreos/vcontext/report"

	"github.com/bootvet/bootvet/internal/knowledge/target"
)

func TestManyLinksGetIgnitionsVerdicts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	name := func() string { return fmt.Sprintf("/%d", random.IntN(40)) + strings.Repeat("/a", random.IntN(3)) }
	verdicts := func(r report.Report) []string {
		return slices.Compact(slices.Sorted(strings.Lines(r.String())))
	}
	for _, spec := range []target.Spec{30, 32, 35} {
		var links, others []string
		for range 2 * fewLinks {
			goal := []string{name(), "a", ""}[random.IntN(3)]
			links = append(links, fmt.Sprintf(`{"path": %q, "target": %q, "hard": %t}`, name(), goal, random.IntN(2) == 0))
			others = append(others, fmt.Sprintf(`{"path": %q}`, name()))
		}
		storage := reflect.New(GoType(spec)).Elem().FieldByName("Storage")
		data := fmt.Sprintf(`{"links": [%s], "files": [%s], "directories": [%[2]s]}`, strings.Join(links, ","), strings.Join(others, ","))
		if err := json.Unmarshal([]byte(data), storage.Addr().Interface()); err != nil {
			t.Fatal(err)
		}
		got, want := verdicts(validateStorage(storage)), verdicts(runValidate(storage))
		if len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("spec %v: got %q, want %q", spec, got, want)
		}
	}
}
