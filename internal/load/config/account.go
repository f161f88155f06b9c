package config

import "github.com/bootvet/bootvet/internal/text/source"

// Account returns the name or number of the entry's "user" or "group", and "" for root.
func (e *Entry) Account(kind string) (string, source.Span) {
	for _, value := range [...]*source.Node{e.Node.Get(kind, "name"), e.Node.Get(kind, "id")} {
		if value.IsSet() && value.Value != "" && value.Value != "root" && value.Value != "0" {
			return value.Value, value.Span()
		}
	}
	return "", source.Span{}
}
