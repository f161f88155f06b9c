package ignitionrule

import (
	"fmt"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var lacksExecBit = &rule.Rule{
	ID:       "ignition/no-exec-bit",
	Severity: fault.Warning,
	Summary:  "A folder or a downloaded program has a mode without an exec bit",
	Explanation: `Only root can enter a folder that has no exec bit. A file's mode is 0644 unless given, and nobody can
run a program with that.`,
	Bad:  storageExample(`"directories": [{"path": "/var/app", "mode": 420, "user": {"name": "core"}}]`),
	Good: storageExample(`"directories": [{"path": "/var/app", "mode": 493, "user": {"name": "core"}}]`),
	Check: func(p *rule.Pass) {
		forStorage("directories", checkFolderMode)(p)
		forStorage("files", checkProgramMode)(p)
	},
}

func checkFolderMode(p *rule.Pass, n *node.Node, folder *source.Node) {
	mode, given := folder.Get("mode").Int()
	id, _ := folder.Get("user", "id").Int()
	owner := folder.Get("user", "name").Str()
	ownedByRoot := id == 0 && (owner == "" || owner == "root")
	name := folder.Get("path").Str()
	if given && mode&0o111 == 0 && mode != 0 && !ownedByRoot && !n.ChangesMode(name) {
		p.Report(fault.Fault{
			At:      folder.Get("mode").Span(),
			Outcome: fault.Unintended,
			Message: "the directory " + say.Quote(name) + " has the permissions " + permissions(mode) + ", with no execute bit",
			Effect:  "its owner cannot enter it, or open what is in it",
			Hint:    "use mode 0755 or 0700",
		})
	}
}

func checkProgramMode(p *rule.Pass, n *node.Node, file *source.Node) {
	name := file.Get("path").Str()
	isDownload := strings.HasPrefix(file.Get("contents", "source").Str(), "http")
	if !isDownload || !lists.Get("os.program-folders").Has(path.Dir(name)) || path.Ext(name) != "" {
		return
	}
	if entry := n.Entry(name); entry != nil && entry.Mode&0o111 == 0 && !n.IsRun(entry) && !n.ChangesMode(name) {
		p.Report(fault.Fault{
			At:      file.Nearest("mode"),
			Outcome: fault.Unintended,
			Message: fmt.Sprintf("the program %s is not executable: its mode gives the permissions %s",
				say.Quote(name), permissions(int64(entry.Mode))),
			Effect: `running it fails with "Permission denied"`,
			Hint:   "set mode 0755 (493 in decimal)",
		})
	}
}
