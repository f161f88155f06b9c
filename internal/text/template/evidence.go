package template

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// writtenIn returns the user's file in which a span can be read. It is nil for
// what is encoded there, and so out of a template's reach.
func writtenIn(s source.Span) *source.Text {
	for !s.IsZero() {
		s = s.InPart()
		if s.Text.Parent.IsZero() {
			return s.Text
		}
		outer, exact := s.Up()
		if !exact || s.Text.Encoding == source.Percent && outer.String() != s.String() {
			return nil
		}
		s = outer
	}
	return nil
}

// templateEndings name the templates that take ${name}, as in a.yaml.tmpl or a.tmpl.yaml.
var templateEndings = []string{"in", "tmpl", "tpl", "tftpl", "template", "envsubst"}

func hasTemplateName(t *source.Text) bool {
	endings := strings.Split(path.Base(t.All().File()), ".")[1:]
	return slices.ContainsFunc(endings, func(ending string) bool { return slices.Contains(templateEndings, ending) })
}

// showsTemplate reports whether the content of a file shows that a ${name} or a $$ in it is a template's.
func showsTemplate(file *source.Text, dialect Dialect, name string) bool {
	m := markOf(file)
	if m.variableInField {
		return true
	}
	// Terraform's names are in lower case, and the environment's are not.
	isTerraforms := dialect == Terraform || name == strings.ToLower(name)
	return isTerraforms && m.signs.get(func() bool { return hasTerraformSigns(file.Data) })
}

// hasTerraformSigns reports whether a file has a directive, or two different things of which
// each alone may be a mistake: a $${, an expression, or a ${name} in lower case that it never assigns.
func hasTerraformSigns(data string) bool {
	if slices.ContainsFunc(Actions(data), func(h Hole) bool { return h.Dialect == Terraform }) {
		return true
	}
	var assigned lazy[map[string]bool]
	signs := map[string]bool{}
	for at := 0; len(signs) < 2; at++ {
		next := strings.Index(data[at:], "${")
		if next < 0 {
			return false
		}
		at += next
		hole, found := variable(data, at)
		if !found {
			continue
		}
		written := data[at:hole.End]
		name := variableName(written)
		switch {
		case byteAt(data, at-1) == '$':
			signs["$$"] = true
		case hole.Dialect == Terraform:
			signs[written] = true
		case len(name) > 2 && written == "${"+strings.ToLower(name)+"}":
			if !assigned.get(func() map[string]bool { return assignedNames(data) })[name] {
				signs[written] = true
			}
		}
	}
	return true
}

// assignedNames returns the variables that a unit or a script gives a value: by name=, for or read.
func assignedNames(data string) map[string]bool {
	names := map[string]bool{}
	previous, reading := "", false
	for at := 0; at < len(data); {
		end := nameEnd(data, at)
		if end == at {
			reading = reading && (data[at] == ' ' || data[at] == '-')
			at++
			continue
		}
		name, before := data[at:end], byteAt(data, at-1)
		if before == '\\' {
			// It follows a \n in a quoted string.
			name = name[1:]
		}
		if reading || previous == "for" || before != '-' && isAssignment(name, data[end:]) {
			names[name] = true
		}
		reading = reading || name == "read"
		previous, at = name, end
	}
	return names
}

// isAssignment reports whether a value follows a name. NAME=${NAME} passes one on, and gives none.
func isAssignment(name, rest string) bool {
	value, assigns := strings.CutPrefix(rest, "=")
	value = strings.TrimLeft(value, `"'\`)
	return assigns && (byteAt(value, 0) != '$' || variableName(value) != name)
}
