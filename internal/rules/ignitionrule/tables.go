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

// behaviour is something that Ignition does in some of its versions only.
type behaviour string

// changesGroups is running groupmod for a group that exists. Older versions run groupadd, which fails.
const changesGroups behaviour = "changes-groups"

// since returns the version of Ignition that brought the behaviour.
func (b behaviour) since() target.Version {
	for row := range table.Rows(ignitionTable) {
		if row.Get("behaviour") == string(b) {
			return table.Must(target.ParseRange(row.Get("versions"), target.ParseVersion)).First
		}
	}
	panic("malformed table: no behaviour " + b)
}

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
