package noderule

import (
	"fmt"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/tool"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// toolStep is a step that runs one of the OS's programs, as that reads it.
type toolStep struct {
	step
	call *tool.Command
}

// toolSteps are by the command's path, such as "rpm-ostree install".
var toolSteps = rule.Shared(func(p *rule.Pass) map[string][]toolStep {
	all := map[string][]toolStep{}
	for _, steps := range jobs(p) {
		for _, s := range steps {
			if call := s.of.on.Tool(s.Step.Step); call != nil && !s.Elsewhere {
				all[call.Path] = append(all[call.Path], toolStep{s, call})
			}
		}
	}
	return all
})

// stepsRunning returns those of some commands.
func stepsRunning(p *rule.Pass, paths ...string) (steps []toolStep) {
	for _, path := range paths {
		steps = append(steps, toolSteps(p)[path]...)
	}
	return steps
}

// onSameMachine returns a test for the steps that a machine runs, under any of its managers.
func onSameMachine(n *node.Node) func(toolStep) bool {
	return func(s toolStep) bool { return s.of.on.System() == n.System() }
}

const appFolder = "\n-- /etc/app/conf/app.yaml --\nport: 80"

var folderOperand = &rule.Rule{
	ID:          "node/folder-without-recursion",
	Severity:    fault.Warning,
	Needs:       rule.NeedsConfig,
	Summary:     "cp or rm is given a folder, and no -r",
	Explanation: `The configs make the path a folder. Without -r, cp passes over a folder and rm leaves it, and both fail.`,
	Bad:         oneshotApp + "ExecStart=/usr/bin/cp /etc/app/conf /var/lib" + appFolder,
	Good:        oneshotApp + "ExecStart=/usr/bin/cp -r /etc/app/conf /var/lib" + appFolder,
	Check: func(p *rule.Pass) {
		for _, s := range stepsRunning(p, "cp", "rm") {
			if !s.call.Lacks("--recursive", "-r", "-R", "--archive", "--dir", "--symbolic-link") {
				continue
			}
			sources, message := s.call.Operands, "Is a directory"
			if s.call.Path == "cp" {
				message = "-r not specified; omitting directory"
				if !s.call.Has("--target-directory") && len(sources) > 0 {
					sources = sources[:len(sources)-1]
				}
			}
			if i := slices.IndexFunc(sources, s.isDeliveredFolder); i >= 0 {
				p.Report(fault.Fault{
					Outcome: fault.Fails,
					Doubt:   fault.Unsure,
					At:      sources[i].Span(),
					Message: fmt.Sprintf("%s is a folder, and %s has no -r", say.Quote(sources[i].Value), s.call.Path),
					Effect:  s.failure(message),
					Hint:    "write " + s.call.Path + " -r",
				})
			}
		}
	},
}

func (s toolStep) isDeliveredFolder(name source.Word) bool {
	n := s.of.on
	if !tool.IsPlain(name) || !path.IsAbs(name.Value) {
		return false
	}
	if entry := n.Entry(path.Clean(name.Value)); entry != nil {
		return entry.Kind == config.Directory
	}
	return n.HasFolder(n.Landing(n.LikelyOS(), path.Clean(name.Value)))
}
