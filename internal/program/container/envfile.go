package container

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// EnvFiles returns the files that give the container variables.
func (c *Command) EnvFiles() []source.Word { return c.Values("--env-file") }

// CheckEnvFile returns the faults of a file that is given to --env-file. Neither program reads
// it as a shell or systemd would: all that follows the first = is the value. No fault shows one.
func (t Tool) CheckEnvFile(text *source.Text) (faults []fault.Fault) {
	hasQuotes := false
	for _, line := range split(text.All().Word(), "\n") {
		trimmed := strings.TrimLeft(strings.TrimPrefix(line.Value, "\uFEFF"), " \t")
		if !strings.Contains(trimmed, "=") || trimmed[0] == '#' {
			continue
		}
		key, value, _ := line.Slice(len(line.Value)-len(trimmed), len(strings.TrimSuffix(line.Value, "\r"))).Cut("=")
		name := strings.TrimSpace(strings.TrimPrefix(key.Value, "export "))
		switch {
		case !isName(strings.TrimLeft(name, "_")) || !IsPlain(key):
		case name != key.Value:
			faults = append(faults, t.spacedName(key, name))
		case isQuoted(value.Value) && !hasQuotes:
			hasQuotes = true
			faults = append(faults, fault.Fault{
				Code:    BadValue,
				Outcome: fault.Unintended,
				At:      value.At(0),
				Message: string(t) + " keeps the quotes around the value of " + name + " in a file for --env-file",
				Effect:  "the container gets them as a part of the value",
				Hint:    "remove the quotes in this file: a value may have spaces without them",
			})
		}
	}
	return faults
}

func isQuoted(value string) bool {
	return len(value) >= 2 && value[0] == value[len(value)-1] && (value[0] == '"' || value[0] == '\'')
}

func (t Tool) spacedName(key source.Word, name string) fault.Fault {
	f := fault.Fault{
		Code:    BadValue,
		Outcome: fault.Unintended,
		At:      key.Span(),
		Message: string(t) + " takes all of " + say.Quote(key.Value) + " as the name of the variable",
		Effect:  "the container does not get " + name,
		Hint:    "write " + name + "=VALUE, with no export and no spaces",
	}
	if t == Docker {
		f.Outcome, f.Effect = fault.Fails, `docker fails with "contains whitespaces"`
	}
	return f
}
