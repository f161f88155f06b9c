package stock

import (
	_ "embed"
	"iter"
	"strconv"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
)

//go:embed accounts.tsv
var accountsTSV string

// Account is a stock user or group.
type Account struct {
	// ID is -1 if it is not the same everywhere.
	ID int
	// InEtc is set if it is in /etc/passwd or /etc/group. Any other can own
	// files and run services, but useradd and usermod do not see it.
	InEtc bool
}

var accounts = sync.OnceValue(func() map[string]index[Account] {
	byKind := map[string]index[Account]{"user": {}, "group": {}}
	for row := range table.Rows(accountsTSV) {
		on := readShipped(row)
		for entry := range strings.FieldsSeq(row.Get("entries")) {
			account := Account{ID: -1, InEtc: row.Get("etc") == "y"}
			name, id, fixed := strings.Cut(entry, ":")
			if fixed {
				account.ID = table.Must(strconv.Atoi(id))
			}
			byKind[row.Get("kind")].add(name, &listing[Account]{shipped: on, value: &account})
		}
	}
	return byKind
})

// User returns a stock user.
func (im Image) User(name string) (Account, Presence) { return accounts()["user"].find(name, im) }

// Group returns a stock group.
func (im Image) Group(name string) (Account, Presence) { return accounts()["group"].find(name, im) }

// Users yields the name of every user that the image may have.
func (im Image) Users() iter.Seq[string] { return accounts()["user"].names(im) }

// Groups yields the name of every group that the image may have.
func (im Image) Groups() iter.Seq[string] { return accounts()["group"].names(im) }
