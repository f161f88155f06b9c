// Package kubeletfields holds the kubelet's table of fields against the upstream
// Go type, which the main module does not link.
package kubeletfields

import (
	"encoding/csv"
	"os"
	"reflect"
	"strings"
	"testing"

	"k8s.io/kubelet/config/v1beta1"
)

func TestFieldTableMatchesUpstream(t *testing.T) {
	upstream := map[string]string{}
	addFields(upstream, reflect.TypeFor[v1beta1.KubeletConfiguration](), "")
	for _, row := range readTable(t, "../../internal/program/kubelet/fields.tsv") {
		path, typ, current := row[0], row[1], strings.HasSuffix(row[2], "..")
		switch want, found := upstream[path]; {
		case current && !found:
			t.Errorf("%s is gone upstream: give its row a last version", path)
		case !current && found:
			t.Errorf("%s is still there upstream, but its row ends at %s", path, row[2])
		case current && typ != want:
			t.Errorf("%s has the type %s upstream, and %s in the table", path, want, typ)
		}
		delete(upstream, path)
	}
	for path, typ := range upstream {
		t.Errorf("the table lacks the row: %s\t%s", path, typ)
	}
}

func readTable(t *testing.T, name string) [][]string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	reader := csv.NewReader(strings.NewReader(string(data)))
	reader.Comma, reader.Comment, reader.FieldsPerRecord, reader.LazyQuotes = '\t', '#', -1, true
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

// addFields records the type of each field by its path, in the table's words.
func addFields(types map[string]string, parent reflect.Type, prefix string) {
	for field := range parent.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous {
			if field.Type.Name() != "TypeMeta" {
				addFields(types, field.Type, prefix)
			}
			continue
		}
		typ, pointer := field.Type, ""
		if typ.Kind() == reflect.Pointer {
			typ, pointer = typ.Elem(), "*"
		}
		types[prefix+name] = pointer + typeName(typ)
		if typeName(typ) == "struct" {
			addFields(types, typ, prefix+name+".")
		}
	}
}

func typeName(typ reflect.Type) string {
	switch {
	case typ.Name() == "Duration":
		return "duration"
	case typ.Name() == "TimeOrMetaDuration":
		return "period"
	case typ.Name() == "QuantityValue":
		return "quantity"
	case typ.Kind() == reflect.Slice:
		return "list"
	}
	return typ.Kind().String()
}
