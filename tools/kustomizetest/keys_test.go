package kustomizetest

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/types"
)

// The test of internal/load/kustomize holds its list of keys against this file.
const everyKey = "../../internal/load/kustomize/testdata/every-key.json"

func TestEveryKeyIsWhatKustomizeHas(t *testing.T) {
	now, err := json.Marshal(sample(reflect.TypeFor[types.Kustomization]()))
	check(t, err)
	if *update {
		check(t, os.WriteFile(everyKey, append(now, '\n'), 0o644))
	}
	old, err := os.ReadFile(everyKey)
	check(t, err)
	if strings.TrimSpace(string(old)) != string(now) {
		t.Error("every-key.json is not what kustomize has: run this test with -update")
	}
}

// sample returns a value that decodes into the type, and has each of its keys.
func sample(t reflect.Type) any {
	switch t.Kind() {
	case reflect.Pointer:
		return sample(t.Elem())
	case reflect.Slice:
		return []any{sample(t.Elem())}
	case reflect.Map:
		return map[string]any{"key": sample(t.Elem())}
	case reflect.Struct:
		keys := map[string]any{}
		for _, f := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
				keys[name] = sample(f.Type)
			}
		}
		return keys
	}
	return reflect.Zero(t).Interface()
}
