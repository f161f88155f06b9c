package main

import (
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

func TestStructsBecomeKeysWithTheirVersions(t *testing.T) {
	const common = "package p\ntype Handler struct { Path string `toml:\"path\"` }\ntype Root struct { Dirs []string `toml:\"dirs\"` }\n"
	sources := []string{
		"type Config struct { Root; Old bool `toml:\"old\"`; Size int `toml:\"size\"`; hidden int }",
		"type Config struct { Root; Size string `toml:\"size,omitempty\"`; Skipped int `toml:\"-\"` }",
		"type Config struct { Root; Size string `toml:\"size\"`; Handlers map[string]*Handler `toml:\"handlers\"` }",
	}
	keys := newKeyTable("crio", []release{{version: 130}, {version: 131}, {version: 132}})
	for i, code := range sources {
		p := &goPackage{types: map[string]expression{}}
		p.add(clone.Must(parser.ParseFile(token.NewFileSet(), "config.go", common+code, 0)))
		add := func(section, key, kind string) { keys.add(keys.releases[i].version, section, key, kind) }
		describer{"toml", add}.fields("", p.types["Config"])
	}
	const want = `section	type	keys	crio
-	any	size	-
-	bool	old	..1.30
-	map	handlers	1.32..
-	strings	dirs	-
handlers	map	*	-
handlers.*	string	path	-
`
	if got := keys.text("Keys.", "a/b"); !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s", got)
	}
}
