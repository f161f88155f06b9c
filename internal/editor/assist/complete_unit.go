package assist

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/quadlet"
	"github.com/bootvet/bootvet/internal/program/systemd"
)

// unitFile is a unit, a Quadlet, or a drop-in for either.
type unitFile struct {
	// sections are those that it may have.
	sections  []string
	isQuadlet bool
}

// unitAt says which kind of unit a text is. If its name does not say, its sections do.
func unitAt(file string, c cursor) (unitFile, bool) {
	// The endings of networkd's files are Quadlet's too.
	isSystemds := node.IsBelow(file, "/etc/systemd") || node.IsBelow(file, "/usr/lib/systemd")
	if kind, _ := quadlet.KindOf(file); kind != "" && !isSystemds {
		return unitFile{quadlet.Sections(kind), true}, true
	}
	name := path.Base(file)
	if owner, isDropIn := strings.CutSuffix(path.Base(path.Dir(file)), ".d"); isDropIn && path.Ext(name) == ".conf" {
		// The folder is NAME.TYPE.d, or TYPE.d for all of the type.
		name = "any." + owner
	}
	if unit, isUnit := unitOfType(systemd.Name(name).Type()); isUnit || path.IsAbs(file) {
		return unit, isUnit
	}
	return unitBySections(c.lines)
}

func unitOfType(unitType string) (unit unitFile, found bool) {
	name := systemd.Name("any." + unitType)
	unit.sections = slices.DeleteFunc([]string{"Unit", name.Section(), "Install"}, func(section string) bool { return section == "" })
	return unit, name.Type() != ""
}

// unitBySections is for a text that has no name. It must start with a section, as YAML that holds a unit does not.
func unitBySections(lines []line) (unit unitFile, found bool) {
	for _, l := range lines {
		section, isHeader := header(l)
		content := l.content()
		if !isHeader && !found && content != "" && !isComment(content) {
			break
		}
		if kind, _ := quadlet.KindOf("any." + strings.ToLower(section)); kind != "" {
			return unitFile{quadlet.Sections(kind), true}, true
		}
		if own, isOwn := unitOfType(strings.ToLower(section)); isOwn {
			return own, true
		}
		if section == "Unit" || section == "Install" {
			unit, found = unitOfType("service")
		}
	}
	return unit, found
}

func header(l line) (section string, found bool) {
	section, found = strings.CutPrefix(l.content(), "[")
	if !found {
		return "", false
	}
	return strings.TrimSuffix(section, "]"), true
}

func isComment(content string) bool {
	return strings.HasPrefix(content, "#") || strings.HasPrefix(content, ";")
}

// logicalStart returns the index of the line that one continues, or else its own.
func logicalStart(lines []line, at int) int {
	for above := at - 1; above >= 0; above-- {
		switch content := lines[above].content(); {
		case isComment(content):
		case strings.HasSuffix(content, `\`):
			at = above
		default:
			return at
		}
	}
	return at
}

func (u unitFile) complete(c cursor) Offers {
	if logicalStart(c.lines, c.at) != c.at {
		return Offers{}
	}
	typed, _ := c.typed()
	if name, isHeader := strings.CutPrefix(typed, "["); isHeader {
		return u.completeSection(c, name)
	}
	var section string
	for _, l := range c.lines[:c.at] {
		if name, isHeader := header(l); isHeader {
			section = name
		}
	}
	builds := systemd.BuildsToWriteFor(c.target)
	key, value, hasValue := strings.Cut(typed, "=")
	switch {
	case !slices.Contains(u.sections, section):
		return Offers{}
	case hasValue:
		return c.values(strings.TrimLeft(value, " \t"), choicesOf(systemd.FindDirective(section, strings.TrimSpace(key)), builds))
	case !isWord(typed):
		return Offers{}
	}
	offers, rest := c.replacing(typed)
	add := func(name, detail string) {
		offer := Offer{Kind: Key, Label: name, Text: name + "=", Detail: detail}
		if strings.HasPrefix(strings.TrimSpace(rest), "=") {
			offer.Text = name
		}
		offers.Items = append(offers.Items, offer)
	}
	if u.isQuadlet && !quadlet.IsCopied(section) {
		for _, name := range quadlet.KeysIn(section, c.target) {
			add(name, "")
		}
		return offers
	}
	for _, d := range systemd.DirectivesIn(section, builds) {
		add(d.Name, detailOf(d, builds))
	}
	return offers
}

func (u unitFile) completeSection(c cursor, typed string) Offers {
	if !isWord(typed) {
		return Offers{}
	}
	offers, rest := c.replacing(typed)
	for _, section := range u.sections {
		offer := Offer{Kind: Section, Label: section, Text: section + "]"}
		if strings.HasPrefix(rest, "]") {
			offer.Text = section
		}
		offers.Items = append(offers.Items, offer)
	}
	return offers
}

func choicesOf(d *systemd.Directive, builds systemd.Builds) (choices []string) {
	if d == nil {
		return nil
	}
	if kind := d.Grammar.Kind(); kind == "bool" || kind == "bool-enum" {
		choices = []string{"yes", "no"}
	}
	for choice, on := range d.Grammar.Choices() {
		if on&builds == builds && !slices.Contains(choices, choice) {
			choices = append(choices, choice)
		}
	}
	return choices
}

func detailOf(d *systemd.Directive, builds systemd.Builds) string {
	if choices := choicesOf(d, builds); len(choices) > 0 {
		return strings.Join(choices, ", ")
	}
	if kind := d.Grammar.Kind(); kind != "any" {
		return strings.ReplaceAll(kind, "-", " ")
	}
	return ""
}
