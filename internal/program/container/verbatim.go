package container

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// checkVerbatim looks at what Quadlet passes on as it is written, where a shell would have taken a comment or quotes away.
func (k *checker) checkVerbatim() {
	faulty := map[source.Span]int{}
	for i, f := range k.faults {
		faulty[lineOf(f.At)] = i
	}
	for _, o := range k.Options {
		if o.shown() == o.Written || o.Value.Value == "" || template.Holds(o.Value.Value) {
			continue
		}
		at, what, hint := o.verbatim()
		if what == "" {
			continue
		}
		if i, found := faulty[lineOf(at.Span())]; found {
			k.faults[i].Hint = hint
			continue
		}
		f := k.misreads(at, what+" of the value of "+o.shown(), "podman gets it as it is written", hint)
		if slices.Contains([]string{"--network", "--user", "--publish"}, o.Name) {
			f.Outcome = fault.Fails
		}
	}
}

func lineOf(at source.Span) source.Span {
	if at.IsZero() {
		return at
	}
	return at.Text.LineAt(at.Start)
}

// verbatim returns the comment, the repeated key or the quotes in a value.
func (o Option) verbatim() (at source.Word, what, hint string) {
	text := o.Value.Value
	isFree := lists.Get("free-text").Has(o.Name)
	if comment := strings.Index(strings.ReplaceAll(text, "\t", " "), " #"); comment >= 0 && !isFree {
		return o.Value.From(comment + 1), "the comment is a part", "put it on a line of its own"
	}
	if strings.HasPrefix(text, o.shown()) && !isFree {
		return o.Value, "the key itself is a part", "remove the second " + o.shown()
	}
	quote := text[:1]
	// A list is read as CSV, which takes double quotes away.
	isKept := quote == "'" || quote == `"` && o.kind != "list"
	isWhole := strings.Count(text, quote) == 2 && strings.HasSuffix(text, quote)
	if isKept && (!isFree || o.Name == "--health-cmd" && isWhole && strings.Contains(text, " ")) {
		return o.Value, "the quotes are a part", "remove them"
	}
	return at, "", ""
}

// checkQuotedCommand looks for a command and its options that quotes have made one word.
func (k *checker) checkQuotedCommand() {
	words := k.Arguments()
	if !k.Creates() || len(words) != 1 || k.Option("--entrypoint") != nil || !strings.Contains(words[0].Value, " -") {
		return
	}
	k.misreads(words[0], "the container's command and its options are all one word",
		"unless the image hands it to a shell, it is taken for a program's name or a single argument", "remove the quotes around it")
}
