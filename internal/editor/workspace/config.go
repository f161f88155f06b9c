package workspace

import (
	"errors"
	"sync"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/load/settings"
	"github.com/bootvet/bootvet/internal/output/project"
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/validate"
)

var ruleIDs = sync.OnceValue(project.RuleIDs)

// readConfig reads the config file. While that has a mistake, as it has halfway through most edits, its last sound
// text applies. Otherwise all that it ignores would come and go with each key.
func (r *run) readConfig() error {
	t := r.tree
	read := func() (err error) {
		r.scope, err = input.ReadScope(r.files, r.check.Config, target.Flags(r.check.Target), r.check.Complete, ruleIDs())
		return err
	}
	err := read()
	if t.config == "" {
		return err
	}
	text := r.textOf(t.config)
	if err == nil {
		if text != t.soundConfig {
			// It says what is walked, and where local files are.
			t.soundConfig, t.isWalked = text, false
			t.forgetUnless(r.scope.FilesDir)
		}
		return nil
	}
	r.noteMistake(err, text)
	if t.soundConfig == "" {
		r.check.Config = ""
	} else {
		r.put(r.disk.Real(t.config), []byte(t.soundConfig))
	}
	return read()
}

// forgetUnless forgets what the clusters read, unless their local files are where they were.
func (t *tree) forgetUnless(filesDir string) {
	if filesDir != t.filesDir {
		t.filesDir, t.clusters = filesDir, nil
	}
}

func (r *run) noteMistake(err error, text string) {
	found := validate.Finding{Severity: validate.Error, File: r.tree.config, Line: 1, Column: 1, Message: err.Error()}
	if mistake, isPlaced := errors.AsType[*settings.Mistake](err); isPlaced {
		found.Line, found.Column, found.Message = mistake.Line, mistake.Column, mistake.Message
	}
	found.Message = secret.Prose(found.Message)
	found.EndLine, found.EndLineColumn = found.Line, len(text)+1
	name, real := r.identify(r.tree.config)
	r.broken = &File{Name: name, Text: text, Findings: []validate.Finding{found}}
	if r.buffers[real] == nil {
		r.note(true, err.Error())
	}
}

// settings returns what applies the baseline to a report.
func (r *run) settings() project.Run {
	return project.Run{Root: r.options.Root, Baseline: r.options.Baseline, NoBaseline: r.options.NoBaseline}
}
