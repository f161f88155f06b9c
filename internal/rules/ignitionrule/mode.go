package ignitionrule

import (
	"fmt"
	"io/fs"
	"path"
	"strconv"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var decimalMode = &rule.Rule{
	ID:       "ignition/decimal-mode",
	Severity: fault.Warning,
	Summary:  "A mode is written in octal digits but read as decimal",
	Explanation: `JSON has no octal numbers, and YAML reads one only with a leading zero. So 644 is octal
1204, which its owner cannot read. Write 0644 in YAML and 420 in JSON. The opposite mistake,
0420 in YAML, is caught too. Either is an info for a file that only root reads, if its owner still may.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"files": [
  {"path": "/etc/hostname", "mode": 644, "contents": {"source": "data:,edge-1"}}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"files": [
  {"path": "/etc/hostname", "mode": 420, "contents": {"source": "data:,edge-1"}}]}}`,
	Check: func(p *rule.Pass) {
		for _, c := range p.Cluster.Configs.All {
			for _, list := range [...]string{"files", "directories"} {
				for _, entry := range c.Tree.Get("storage", list).List() {
					checkMode(p, entry)
				}
			}
		}
	},
}

func checkMode(p *rule.Pass, entry *source.Node) {
	value := entry.Get("mode")
	mode, given := value.Int()
	if !given || isUsualMode(mode) {
		return
	}
	written, name := value.Span().String(), entry.Get("path").Str()
	finding := fault.Fault{
		At:      value.Span(),
		Outcome: fault.Unintended,
		Effect:  fmt.Sprintf("%s gets the permissions %s", name, permissions(mode)),
	}
	meant, err := strconv.ParseInt(value.Value, 8, 32)
	if written != value.Value {
		meant, err = strconv.ParseInt(written, 10, 32)
		finding.Message = fmt.Sprintf("mode %s is read as octal, and looks like the decimal form of %04o", written, meant)
	} else {
		finding.Message = fmt.Sprintf("mode %d is read as decimal, which is octal %04o", mode, mode)
	}
	if err != nil || !isUsualMode(meant) || meant == 0 {
		return
	}
	if entry.Get("user") == nil && mode&0o402 == 0o400 && isReadByRoot(name) {
		finding.Outcome = fault.Harmless
		finding.Effect += ", which is enough, since root is its only reader"
	}
	literal := value.ModeLiteral(int(meant))
	finding.Hint = fmt.Sprintf("write %s, for %s", literal, permissions(meant))
	finding.Fix = value.Replace(literal)
	p.Report(finding)
}

func isReadByRoot(file string) bool {
	return lists.Get("read-by-root").Has(file) || lists.Get("read-by-root").Has(path.Dir(file))
}

// isUsualMode reports whether a mode is one that people choose: the owner may
// read, nobody may do what the owner may not, and nobody writes without reading.
func isUsualMode(mode int64) bool {
	owner, group, others := mode>>6&7, mode>>3&7, mode&7
	return mode == 0 || mode > 0 && mode <= 0o7777 && owner&4 != 0 && group&^owner == 0 && others&^owner == 0 &&
		group&6 != 2 && others&6 != 2 && (mode <= 0o777 || owner == 7 && others&^group == 0)
}

func permissions(mode int64) string { return fs.FileMode(mode & 0o777).String()[1:] }
