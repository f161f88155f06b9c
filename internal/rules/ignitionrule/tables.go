package ignitionrule

import (
	_ "embed"
	"strconv"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

var (
	//go:embed lists.tsv
	listsTable string
	//go:embed ignition.tsv
	ignitionTable string
	//go:embed crypt.tsv
	cryptTable string

	lists = table.Lists{Table: listsTable}
)

var behaviours = target.Behaviours{Table: ignitionTable, Of: target.Ignition}

// changesGroups is running groupmod for a group that exists. Older versions run groupadd, which fails.
const changesGroups = "changes-groups"

// digestLengths gives, for each crypt(3) method, the length of the part after the last $.
var digestLengths = sync.OnceValue(func() map[string]int {
	lengths := map[string]int{}
	for row := range table.Rows(cryptTable) {
		for _, method := range row.List("methods") {
			lengths[method] = table.Must(strconv.Atoi(row.Get("length")))
		}
	}
	return lengths
})
