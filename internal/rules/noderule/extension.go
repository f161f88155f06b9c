package noderule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

const (
	podmanOnFlatcar = "--os flatcar\n" + wantedApp + "ExecStart=/usr/bin/podman run --rm quay.io/example/app:1\n"
	enabling        = "-- " + stock.EnabledExtensions + " --\n"
)

var missingExtension = &rule.Rule{
	ID:       "node/missing-extension",
	Severity: fault.Warning,
	Needs:    rule.NeedsConfig,
	Summary:  "A config uses a part of Flatcar whose extension is not turned on",
	Explanation: `Flatcar has podman, and so Quadlet, only if /etc/flatcar/enabled-sysext.conf names it. The same goes for
python, zfs, incus and overlaybd. Docker and containerd are extensions too, which are on until a link
to /dev/null turns them off. A node that gets any other extension may have anything, and is left alone.`,
	Bad:  podmanOnFlatcar,
	Good: podmanOnFlatcar + enabling + "podman",
	Check: func(p *rule.Pass) {
		judged := map[subject]bool{}
		need := func(n *node.Node, u use) {
			extension, found := n.Image(target.Flatcar).ExtensionOf(u.name)
			key := subject{n.System(), extension.Name}
			if !found || judged[key] || isOwnFile(n, u.name) {
				return
			}
			judged[key] = true
			if n.System().LacksExtension(extension) {
				p.Report(u.without(n, extension))
			}
		}
		for _, n := range node.Managers(p.Nodes) {
			if isFlatcar(n) {
				for _, u := range usesOfConfig(n) {
					need(n, u)
				}
			}
		}
		for _, c := range commands(p) {
			if isFlatcar(c.of.on) && !c.of.mayWait && !c.IgnoresFailure() && !c.of.on.IsGenerated(c.of.Name) {
				for _, u := range c.uses() {
					need(c.of.on, u)
				}
			}
		}
	},
}

func isFlatcar(n *node.Node) bool { return len(n.Target.OS) == 1 && n.Target.OS[0] == target.Flatcar }

// isOwnFile reports whether the configs deliver a unit or a program of the name themselves.
func isOwnFile(n *node.Node, name string) bool {
	return n.Delivers(systemd.Name(name)) || n.Entry("/opt/bin/"+name) != nil || n.IsNamed("/opt/bin/"+name)
}

// use is a place that needs a program or a unit.
type use struct {
	name string
	at   source.Span
	// what is the subject of the finding, if that is not the name.
	what, effect string
}

func (u use) without(n *node.Node, extension stock.Extension) fault.Fault {
	if u.what == "" {
		u.what = u.name
	}
	finding := fault.Fault{
		Outcome: fault.Fails,
		// The image may have been built with it, or a tool may merge in the config that enables it.
		Doubt:   fault.Unsure,
		At:      u.at,
		Message: fmt.Sprintf("Flatcar has %s only in its %s extension, which no config turns on", u.what, extension.Name),
		Effect:  u.effect,
		Hint:    fmt.Sprintf("deliver %s with the line %s", stock.EnabledExtensions, extension.Name),
	}
	if extension.Default {
		link := n.TurnsOff(extension.Name).Path
		finding.Message = fmt.Sprintf("Flatcar has %s only in its %s extension, which %s turns off", u.what, extension.Name, link)
		finding.Hint = "remove that link, or deliver another extension in its place"
	} else if beforeExtension(n.Target, extension.Name).Extent != target.Nowhere {
		finding.Hint = fmt.Sprintf("use Flatcar %s or later, and %s", stock.FirstOffering(extension.Name), finding.Hint)
	}
	return finding
}

// beforeExtension returns the named releases that are too old for an extension. An alpha just before its first may have it.
func beforeExtension(t *target.Set, name string) target.Reach {
	stable := target.Flatcar.Releases()
	first := slices.Index(stable, stock.FirstOffering(name))
	return t.OnOSRelease(func(r target.OSRelease) bool { return first > 0 && r <= stable[first-1] })
}

// usesOfConfig returns the Quadlets, and the units of others that the configs enable or require.
func usesOfConfig(n *node.Node) []use {
	var uses []use
	for _, service := range n.Quadlets() {
		file := service.Files[0]
		uses = append(uses, use{"podman", file.At, "Quadlet", "no unit is made from " + path.Base(file.Path)})
	}
	for _, item := range n.Config.Tree.Get("systemd", "units").List() {
		if item.Get("enabled").IsTrue() {
			uses = append(uses, use{name: item.Get("name").Str(), at: item.Nearest("name"), effect: "enabling it does nothing"})
		}
	}
	for _, u := range n.Units() {
		for key := range lists.Get("requirements").All() {
			for _, other := range u.Newest().List(key) {
				uses = append(uses, use{name: other.Value, at: other.Span(), effect: string(u.Name) + " never starts"})
			}
		}
	}
	return uses
}

// uses returns the programs of the OS that a command cannot do without, in its line and in the scripts that it runs.
func (c command) uses() []use {
	var uses []use
	for _, program := range c.ownPrograms() {
		uses = appendProgram(uses, program, string(c.of.Name)+" fails")
	}
	var scripts []shell.Script
	if script, found := c.inlineScript(); found {
		scripts = append(scripts, script)
	}
	for _, effect := range c.effects() {
		if script, found := c.of.on.ScriptOf(effect); found {
			scripts = append(scripts, script)
		}
	}
	for _, script := range scripts {
		if care := precautionsOf(script); care.adapts || care.setsPath {
			continue
		}
		for call := range script.Calls() {
			if call.Verb == shell.Runs && !call.Optional {
				uses = appendProgram(uses, call.Object, "the script fails there with: command not found")
			}
		}
	}
	return uses
}

// ownPrograms returns what a command executes and what its wrappers run, or the words of its script's interpreter line.
func (c command) ownPrograms() (programs []source.Word) {
	if c.program == nil {
		if call := shell.Unwrap(c.CommandLine()); !call.Elsewhere && len(call.Argv) > 0 {
			return []source.Word{c.Path, call.Argv[0]}
		}
		return []source.Word{c.Path}
	}
	if !c.program.IsText() {
		return nil
	}
	line, _, _ := strings.Cut(c.program.Text.Data, "\n")
	if interpreter, found := strings.CutPrefix(line, "#!"); found {
		for word := range strings.FieldsSeq(interpreter) {
			programs = append(programs, c.program.Text.Span(0, len(line)).As(word))
		}
	}
	return programs
}

// appendProgram adds a use if the program is sought among the image's own.
func appendProgram(uses []use, program source.Word, effect string) []use {
	folder, name := path.Split(program.Value)
	if program.Unknown || folder != "" && !lists.Get("image-program-folders").Has(folder) {
		return uses
	}
	return append(uses, use{name: name, at: program.Span(), effect: effect})
}

var unknownExtension = &rule.Rule{
	ID:       "node/unknown-extension",
	Severity: fault.Warning,
	Needs:    rule.NeedsConfig,
	Summary:  "enabled-sysext.conf names an extension that Flatcar does not offer",
	Explanation: `Flatcar downloads each extension in /etc/flatcar/enabled-sysext.conf before it leaves the initramfs, and stops
the boot if one is not there. A name that is nothing like those in bootvet's tables may be a newer one, and is an info.`,
	Bad:  enabling + "flatcar-podman",
	Good: enabling + "podman",
	Check: func(p *rule.Pass) {
		for _, n := range p.Nodes {
			if !isFlatcar(n) || len(n.Folder("/etc/flatcar/sysext")) > 0 {
				continue
			}
			names, _ := n.EnabledExtensions()
			for _, name := range names {
				checkExtensionName(p, n, name)
				if strings.HasSuffix(name.String(), "\r") {
					break
				}
			}
		}
	},
}

func checkExtensionName(p *rule.Pass, n *node.Node, at source.Span) {
	name := at.String()
	finding := fault.Fault{
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		At:      at,
		Message: "Flatcar has no extension " + say.Quote(name),
		Effect:  "its download fails, and that stops the boot",
	}
	bare := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(name), "flatcar-"), ".raw")
	meant, isNear := spelling.Nearest(bare, stock.Extensions())
	builtIn, _ := n.Image(target.Flatcar).ExtensionOf(bare)
	switch first := stock.FirstOffering(name); {
	case first != 0:
		finding.Reach = new(beforeExtension(n.Target, name))
		finding.Message += finding.Reach.Where
		finding.Effect = "the node does not get it"
		finding.Hint = fmt.Sprintf("use Flatcar %s or later", first)
	case strings.HasSuffix(name, "\r"):
		finding.Message = "the file has CRLF line endings, so Flatcar asks for the extension " + say.Quote(name)
		finding.Hint = "convert it to Unix line endings, as dos2unix does"
	case stock.FirstOffering(bare) != 0:
		finding.Hint = say.DidYouMean(bare)
	case builtIn.Default:
		finding.Hint = "remove the line: the image has it already"
	case isNear && !spelling.DifferInNumber(meant, bare):
		finding.Hint = say.DidYouMean(meant)
	default:
		finding.Doubt = fault.Unlikely
		finding.Message = "Flatcar is not known to have an extension " + say.Quote(name)
		finding.Hint = "unless it is a new one of Flatcar's own, deliver its image in /etc/extensions instead"
	}
	p.Report(finding)
}
