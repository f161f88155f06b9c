package execrule

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
)

var repeatedKey = &rule.Rule{
	ID:       "exec/repeated-key",
	Severity: fault.Warning,
	Summary:  "A value repeats its own key",
	Explanation: `A line that was pasted after its key, or two lines that were joined, leave the key inside the value. Where any
text is valid, systemd takes it without a word.`,
	Bad:  appService + "Environment=Environment=MODE=edge\nExecStart=/usr/bin/sleep infinity",
	Good: appService + "Environment=MODE=edge\nExecStart=/usr/bin/sleep infinity",
	Check: unitpass.Check(func(u unitpass.View) {
		for i := range u.Settings {
			line := u.Settings[i].Line
			if f, found := systemd.RepeatedKey(line.Key, line.Value); found {
				u.Report(f)
			}
		}
	}),
}

var selfDependency = &rule.Rule{
	ID:       "exec/self-dependency",
	Severity: fault.Warning,
	Summary:  "A unit requires, wants or is wanted by itself",
	Explanation: `systemd silently drops a unit's dependency on itself. The line was nearly always meant for another unit,
which is then not started.`,
	Bad:  appService + "ExecStart=/usr/bin/sleep infinity\n[Unit]\nRequires=app.service",
	Good: appService + "ExecStart=/usr/bin/sleep infinity\n[Unit]\nRequires=chronyd.service",
	Check: unitpass.Check(func(u unitpass.View) {
		for _, file := range u.Files {
			// A drop-in for several units may well name one of them.
			folder := path.Base(path.Dir(file.Path))
			if strings.HasSuffix(folder, u.Name.Type()+".d") && folder != string(u.Name)+".d" {
				continue
			}
			for i := range file.Lines {
				checkSelfDependency(u, &file.Lines[i])
			}
		}
	}),
}

func checkSelfDependency(u unitpass.View, line *systemd.Line) {
	name := string(u.Name)
	if !strings.Contains(line.Value.Value, name) || !lists.Get("silent-dependencies").Has(line.Key) {
		return
	}
	if start := strings.Index(" "+line.Value.Value+" ", " "+name+" "); start >= 0 {
		u.Report(fault.Fault{
			Outcome: fault.Unintended,
			At:      line.Value.Slice(start, start+len(name)).Span(),
			Message: line.Key + "= names " + say.Quote(name) + ", which is the unit itself",
			Effect:  "that has no effect",
			Hint:    "name the other unit that was meant, or remove it",
		})
	}
}
