package quadlet

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/text/source"
)

// command is a podman command that is being put together for a unit.
type command struct {
	*unit
	argv []source.Word
}

// podman starts a command, with the global options and then the words given.
func (u *unit) podman(words ...string) *command {
	c := &command{unit: u, argv: []source.Word{own("/usr/bin/podman")}}
	for _, module := range u.each("ContainersConfModule") {
		c.argv = append(c.argv, prefixed("--module=", module.Word))
	}
	return c.values(u.words("GlobalArgs", asCommand)...).fixed(words...)
}

// fixed adds words of Quadlet's own.
func (c *command) fixed(words ...string) *command {
	for _, word := range words {
		c.argv = append(c.argv, own(word))
	}
	return c
}

func (c *command) word(w source.Word) *command {
	c.argv = append(c.argv, w)
	return c
}

func (c *command) values(values ...value) *command {
	for _, v := range values {
		c.word(v.Word)
	}
	return c
}

// flag adds words that stand for a key.
func (c *command) flag(v value, words ...string) {
	for _, word := range words {
		c.word(as(v.key, word))
	}
}

// option adds an option for each value that is set.
func (c *command) option(name string, values ...value) {
	for _, v := range values {
		switch {
		case !v.isSet():
		case !c.writes(separatesValues) && lists.Get("joined-options").Has(name):
			c.word(prefixed(name+"=", v.Word))
		default:
			c.flag(v, name)
			c.word(v.Word)
		}
	}
}

// optionIfGiven adds an option for a key, unless its value is empty.
func (c *command) optionIfGiven(name, key string) {
	if v := c.get(key); v.Value != "" {
		c.option(name, v)
	}
}

// boolOption adds an option that is on or off, if its key is set.
func (c *command) boolOption(name, key string) {
	switch v := c.get(key); {
	case !v.isSet():
	case c.boolean(v):
		c.flag(v, name)
	default:
		c.flag(v, name+"=false")
	}
}

// with returns a value with another word.
func (v value) with(w source.Word) value { return value{w, v.key} }

// after returns a value with text before it.
func (v value) after(prefix string) value { return v.with(prefixed(prefix, v.Word)) }

//go:embed options.tsv
var optionsTable string

// form is how the values of a key become options. Its values are those of options.tsv.
type form string

const (
	lastValue form = "last"
	eachValue form = "each"
	onOrOff   form = "bool"
	eachPair  form = "pairs"
)

// plainOptions holds the items of options.tsv, each KEY=OPTION, by section and form.
var plainOptions = sync.OnceValue(func() map[[2]string][]string {
	items := map[[2]string][]string{}
	for row := range table.Rows(optionsTable) {
		items[[2]string{row.Get("section"), row.Get("form")}] = row.List("options")
	}
	return items
})

// plain adds the options that need no logic of their own. Quadlet's order within one form is random.
func (c *command) plain(forms ...form) {
	for _, f := range forms {
		for _, item := range plainOptions()[[2]string{c.kind, string(f)}] {
			key, name, _ := strings.Cut(item, "=")
			switch f {
			case lastValue:
				c.optionIfGiven(name, key)
			case eachValue:
				c.option(name, c.each(key)...)
			case onOrOff:
				c.boolOption(name, key)
			case eachPair:
				c.option(name, c.pairs(key)...)
			}
		}
	}
}

func (c *command) podmanArgs() *command { return c.values(c.words("PodmanArgs", asCommand)...) }

// into writes the command into the service.
func (c *command) into(key string) {
	var line source.WordBuilder
	space := own(" ")
	for i, w := range c.argv {
		if i > 0 {
			line.Add(space)
		}
		line.Add(c.escaped(w))
	}
	c.service.add("Service", key, line.Take())
}
