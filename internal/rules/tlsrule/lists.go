package tlsrule

import (
	_ "embed"

	"github.com/bootvet/bootvet/internal/base/table"
)

//go:embed lists.tsv
var listsTable string

var lists = table.Lists{Table: listsTable}
