package input

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/terraform"
	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// document is a template or a heredoc of ours, with what it gives.
type document struct {
	terraform.Document
	terraform.Rendering
	member     member
	isManifest bool
}

// readUnlessTerraform is read, but a module or a Terraform template it adds at once, and returns nil.
func (l *loader) readUnlessTerraform(c *Cluster, m member) *source.Text {
	if m.module != nil {
		l.addModule(c, m.module)
		return nil
	}
	// Without its call, a template that a walk comes upon would describe a node that nobody has.
	if m.installPath != "" || (l.NodesOnly || l.AsGiven) && !m.named {
		return l.read(c, m)
	}
	if strings.EqualFold(path.Ext(m.name), ".tftpl") {
		text, err := ReadText(l.FS, m.name)
		c.noteFailure(m.name, err)
		if text != nil && !l.addUncalled(c, m, text) {
			c.skip(m.name, notOurs)
		}
		return nil
	}
	text := l.read(c, m)
	if text != nil && terraform.HasDirectives(text.Data) && !parses(text) && l.addUncalled(c, m, text) {
		return nil
	}
	return text
}

// addModule adds the node configs and manifests that a Terraform module makes.
func (l *loader) addModule(c *Cluster, m *module) {
	opened := m.open(l.FS)
	documents := m.documents(opened)
	used := map[string]bool{}
	seen := map[string]bool{}
	held := terraform.Held{}
	for _, d := range documents {
		held.Add(d.Rendering)
	}
	for _, d := range documents {
		// What lies in another document is judged there. A manifest is judged as one only by itself.
		if !d.isManifest && held.Has(d.Document) {
			continue
		}
		d.Variants = slices.DeleteFunc(d.Variants, func(v render.Variant) bool {
			return !once(seen, d.Template, d.member.as+v.Output.String())
		})
		d.Refusals = slices.DeleteFunc(d.Refusals, func(err *render.Error) bool { return !once(seen, err.At, err.Reason) })
		if d.Err != nil && !once(seen, d.Err.At, d.Err.Reason) {
			d.Err = nil
		}
		if !l.addTerraform(c, d) {
			continue
		}
		for _, name := range [...]string{d.member.name, d.In.File} {
			used[name] = true
			c.borrow(name, true)
		}
		for _, text := range d.Files {
			used[text.File] = true
			_, isTemplate := m.templates[opened.places[text]]
			c.borrow(text.File, isTemplate || claimOf(text.File) == claimsNothing)
		}
	}
	for _, text := range opened.files {
		if err := opened.Unparsed[text]; err != nil && slices.Contains(m.asked, text.File) && mentions(text.Data, "nodes") {
			used[text.File] = true
			c.gap(err.At, "this Terraform file does not parse, so its node configs were not read")
		}
	}
	names := slices.Clone(m.asked)
	for _, template := range m.templates {
		names = append(names, template.name)
	}
	slices.Sort(names)
	for _, name := range names {
		if !used[name] {
			c.skip(name, notOurs)
		}
	}
}

// once reports whether something is met for the first time at a place.
func once(seen map[string]bool, at source.Span, what string) bool {
	key := at.File() + ":" + lineOf(at) + ":" + what
	first := !seen[key]
	seen[key] = true
	return first
}

// documents renders what is asked for and may be ours, and returns what is.
func (m *module) documents(opened openModule) []document {
	var ours []document
	for _, found := range opened.Documents(opened.mentioning("calls", "nodes", "manifests")) {
		d := document{Document: found, member: member{name: found.In.File}}
		asked := slices.Contains(m.asked, found.In.File)
		if found.IsFile {
			d.member, asked = m.templates[opened.places[found.Template.Text]]
		}
		if !asked || !d.mayBeOurs() {
			continue
		}
		d.Rendering = opened.Render(found)
		if d.identify() {
			ours = append(ours, d)
		}
	}
	return ours
}

// mayBeOurs is a quick test of the text as it is written.
func (d *document) mayBeOurs() bool {
	text := d.Template.String()
	return d.ForNodes || d.Unit != "" || d.Indirect || mentions(text, "nodes") || mentions(text, "manifests") ||
		d.IsFile && looksOurs(member{name: d.member.name, as: OutputName(d.member.name)}, d.Template.Text)
}

// identify reports whether what a document gives is ours, and names it for what it is.
// A script or a cloud-config is not, though it may quote a manifest.
func (d *document) identify() bool {
	name := OutputName(d.member.name)
	d.member.named = false
	d.member.as = name
	if d.Unit != "" {
		d.member.as = path.Join(path.Dir(name), d.Unit)
		return true
	}
	data := d.Template.String()
	if len(d.Variants) > 0 {
		data = d.Variants[0].Output.String()
	}
	text := source.NewFile(name, withoutMargin(data))
	first := firstLiteralLine(text.Data)
	key, _, _ := strings.Cut(first, ":")
	key = strings.Trim(key, `"`)
	switch {
	case strings.HasPrefix(text.Data, "#cloud-config"), strings.HasPrefix(text.Data, "#!"):
		return false
	case claimOf(name) != claimsNothing:
	case strings.HasPrefix(first, "{"):
		d.member.as += ".json"
	case d.ForNodes, lists.Get("first.keys").Has(key), terraformLists.Get("sections").Has(key):
		d.member.as += ".yaml"
	case !d.IsFile || !strings.HasPrefix(first, "["):
		return false
	}
	d.isManifest = !d.ForNodes && startsLine(text.Data, "apiVersion:")
	// The quick tests that come later would miss it for its margin.
	d.member.named = text.Data != data && hasVariant(text)
	return d.ForNodes || looksOurs(d.member, text)
}

// withoutMargin takes the first line's indentation off each. <<- leaves it on if a line starts with %{~.
func withoutMargin(data string) string {
	first := firstLiteralLine(data)
	before := data[:max(strings.Index(data, first), 0)]
	margin := before[strings.LastIndexByte(before, '\n')+1:]
	if margin == "" || strings.TrimSpace(margin) != "" {
		return data
	}
	return strings.ReplaceAll("\n"+data, "\n"+margin, "\n")[1:]
}

// firstLiteralLine returns the first line that is no comment, directive or hole.
func firstLiteralLine(data string) string {
	for line := range strings.Lines(data) {
		line = strings.TrimSpace(line)
		if line != "" && line != "---" && !strings.ContainsAny(line[:1], "#%$") {
			return line
		}
	}
	return ""
}

// addTerraform adds what a document gives, and reports whether anything came of it.
func (l *loader) addTerraform(c *Cluster, d document) bool {
	r := rendering{Result: d.Result, template: d.Template, tool: "Terraform", as: d.member.as, separate: d.isManifest}
	clusters, machines := len(l.clusters), len(c.Ignitions)
	ours := l.addRendering(c, d.member, r)
	added := slices.Clone(c.Ignitions[machines:])
	for _, beside := range l.clusters[clusters:] {
		added = append(added, beside.Ignitions...)
	}
	for _, machine := range added {
		// Only a ct_config shows that no snippets are added.
		machine.Config.Partial = machine.Config.Partial || !d.Whole
		machine.Config.Faults = slices.DeleteFunc(machine.Config.Faults, func(f fault.Fault) bool {
			return f.Code == config.Invalid && d.Repeats(f.At)
		})
	}
	for _, err := range append(d.Refusals, d.Err) {
		r.Err = err
		c.noteUnrendered(r)
		ours = ours || err != nil
	}
	return ours
}

// addUncalled adds a template of which no call is known, and reports whether it is ours.
func (l *loader) addUncalled(c *Cluster, m member, text *source.Text) bool {
	d := document{Document: terraform.Document{Template: text.All(), IsFile: true}, member: m}
	if !d.mayBeOurs() {
		return false
	}
	d.Rendering = terraform.RenderAlone(text)
	return d.identify() && l.addTerraform(c, d)
}

// parses tells a file that only quotes a template, or has its directives inside a block of text, from one that needs rendering.
func parses(text *source.Text) bool {
	_, err := source.Parse(text)
	return err == nil
}
