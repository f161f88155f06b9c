package stock

import (
	_ "embed"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
)

//go:embed services.tsv
var servicesTSV string

// Service is a row of services.tsv, which explains the fields.
type Service struct {
	Unit, Daemon                             string
	Clients, Paths, Ports, Listens, Settings table.Words
	Off                                      bool
}

// Services returns those that other units may need, or get in the way of. The list must not be changed.
func Services() []Service { return services() }

var services = sync.OnceValue(func() (all []Service) {
	for row := range table.Rows(servicesTSV) {
		words := func(column string) table.Words { return table.Words(row.Get(column)) }
		all = append(all, Service{
			Unit: row.Get("unit"), Daemon: row.Get("daemon"), Clients: words("clients"), Paths: words("paths"),
			Ports: words("ports"), Listens: words("listens"), Settings: words("settings"), Off: row.Get("off") == "y",
		})
	}
	return all
})
