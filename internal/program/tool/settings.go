package tool

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

func (c *Command) checkSysctl() *fault.Fault {
	if i := slices.IndexFunc(c.Operands, func(word source.Word) bool { return word.Value == "=" }); i >= 0 {
		f := c.refuses(Misread, c.Operands[i], "the spaces around = split the setting for sysctl into three words", "write NAME=VALUE")
		f.Effect = "sysctl fails, and sets nothing"
		return f
	}
	if !c.Has("--write") || c.Has("--load", "-f", "--system") {
		return nil
	}
	for _, word := range c.Operands[:c.placed] {
		if IsPlain(word) && !strings.Contains(word.Value, "=") {
			return c.refuses(Misread, word, "sysctl -w is given "+say.Quote(word.Value)+", which is not NAME=VALUE",
				"write each setting as one word, in quotes if its value has a space")
		}
	}
	return nil
}

func (c *Command) checkModprobe() *fault.Fault {
	if c.placed < 2 || !c.Whole || slices.ContainsFunc(c.Options, func(o Option) bool { return !o.Is("--quiet", "--verbose") }) {
		return nil
	}
	module, next := c.Operands[0], c.Operands[1]
	if next.Value == "" || strings.Trim(next.Value, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		return nil
	}
	return misreads(next, "modprobe takes "+say.Quote(next.Value)+" as a parameter of "+say.Quote(module.Value),
		"only the first module is loaded", "write modprobe -a to load several")
}

// checkBooleans is for setsebool, which takes NAME VALUE, or any number of NAME=VALUE.
func (c *Command) checkBooleans() *fault.Fault {
	const hint = "write NAME=on or NAME=off for each"
	if !c.Whole || slices.ContainsFunc(c.Operands, func(word source.Word) bool { return !IsPlain(word) }) {
		return nil
	}
	for _, word := range c.Operands {
		_, value, isJoined := word.Cut("=")
		isPair := !strings.Contains(c.Operands[0].Value, "=") && len(c.Operands) == 2
		if isPair {
			value = c.Operands[1]
		}
		if !isPair && !isJoined {
			return c.refuses(Misread, word, "setsebool takes one NAME VALUE, or else only NAME=VALUE", hint)
		}
		if !lists.Get("selinux-booleans").HasFold(value.Value) {
			return c.refuses(BadValue, value, "setsebool is given "+say.Quote(value.Value)+", which is not a boolean", hint)
		}
	}
	return nil
}

// checkProperties is for nmcli, whose properties and values take turns.
func (c *Command) checkProperties() *fault.Fault {
	words := c.Operands
	if !c.Whole {
		return nil
	}
	if c.Path == "nmcli connection modify" && len(words) > 0 {
		if lists.Get("connection-selectors").Has(words[0].Value) && len(words) > 1 {
			words = words[1:]
		}
		words = words[1:]
	}
	for ; len(words) > 0 && IsPlain(words[0]); words = words[2:] {
		name := words[0]
		switch {
		case !syntaxes()["property"].matches().MatchString(name.Value):
			return c.refuses(Misread, name, fmt.Sprintf("%s takes %s as the name of a property", c.Path, say.Quote(name.Value)),
				"write PROPERTY VALUE, and quote a name or a value that has a space in it")
		case len(words) == 1:
			return c.refuses(Misread, name, fmt.Sprintf("%s has no value for %s", c.Path, say.Quote(name.Value)),
				"write PROPERTY VALUE, and quote a name or a value that has a space in it")
		case words[1].Unknown:
			return nil
		}
	}
	return nil
}

func (c *Command) checkKargs() *fault.Fault {
	if !c.Whole || len(c.Operands) == 0 {
		return nil
	}
	return misreads(c.Operands[0], "rpm-ostree kargs ignores "+say.Quote(c.Operands[0].Value)+", which is the value of no option",
		"the kernel does not get it", "write --append-if-missing= before each argument")
}
