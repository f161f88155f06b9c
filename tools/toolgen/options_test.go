package main

import (
	"strings"
	"testing"
)

func rowsOf(t table) string { return strings.TrimPrefix(t.String(), header) }

func TestGetoptJoinsTheNamesOfAnOption(t *testing.T) {
	all := table{}
	readGetopt(all, "a", "spy short h\n\nspy short +m:qi::\nspy long mode 1 109\nspy long quiet 0 113\nspy long silent 0 113\n"+
		"spy long dry 0 0\nspy long wet 0 0\n")
	const want = "a\tbool\t--dry --quiet,--silent,-q --wet\na\toptional\t-i\na\ttext\t--mode,-m\na\ttraits\tabbreviates ordered\n"
	if got := rowsOf(all); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestHelpSaysWhichOptionsTakeAValue(t *testing.T) {
	all := table{}
	readHelp(all, "a", `
  -x, --extract, --get       unpack
  -f, --file=ARCHIVE         use this, and
                             --not-this
      --backup[=CONTROL]     keep
 -o, --output <file>  Write there
`)
	const want = "a\tbool\t--extract,--get,-x\na\toptional\t--backup\na\ttext\t--file,-f --output,-o\n"
	if got := rowsOf(all); got != want {
		t.Errorf("got:\n%s", got)
	}
}
