package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"testing"
)

func versionOf(t *testing.T, name, code string) version {
	t.Helper()
	code = "package quadlet\nconst (KeyA = \"A\"; KeyB = \"B\"; KeyC = \"C\")\n" + code
	file, err := parser.ParseFile(token.NewFileSet(), name, code, 0)
	if err != nil {
		t.Fatal(err)
	}
	return version{name: name, code: code, converters: []*ast.File{file}}
}

func TestTables(t *testing.T) {
	versions := []version{
		versionOf(t, "4.9", "var supportedPodKeys = map[string]bool{KeyA: true, KeyC: true}"),
		versionOf(t, "5.0", "var supportedPodKeys = map[string]bool{KeyA: true, KeyB: true}"),
		versionOf(t, "5.1", `var groups = map[string]Info{PodGroup: {Name: PodGroup, Keys: map[string]bool{KeyA: true, KeyB: true}}}
			func ConvertPod() { boolKeys := map[string]string{KeyB: "--b"} }`),
	}
	behaviours, err := behaviourTable(versions, "# a\tcomment\ncame\tKeyB: true\nwent\t!supportedPodKeys\n")
	if err != nil {
		t.Fatal(err)
	}
	for got, want := range map[string]string{
		keyTable(versions):       "-\tmap\tPod\t4.9..\nPod\tstring\tA B@5.0.. C@4.9..4.9\t-\n",
		optionTable(versions[2]): "Pod\tbool\tB=--b\n",
		behaviours:               "newest\t5.1..\ncame\t5.0..\nwent\t5.1..\n",
	} {
		if !strings.HasSuffix(got, want) {
			t.Errorf("got %q, which does not end in %q", got, want)
		}
	}
	if _, err := behaviourTable(versions, "renamed\tKeyC: true\n"); err == nil {
		t.Error("a probe that the newest version fails is no error")
	}
}
