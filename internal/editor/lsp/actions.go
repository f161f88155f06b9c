package lsp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/editor/assist"
	"github.com/bootvet/bootvet/internal/editor/workspace"
	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/validate"
)

// mostActedOn bounds the findings of one request, since each action is proved by checks of its own.
const mostActedOn = 32

func (s *server) codeActions(ctx context.Context, params codeActionParams) ([]codeAction, error) {
	actions, d := []codeAction{}, s.current(params.TextDocument)
	if d == nil {
		return actions, nil
	}
	file, err := s.findingsOf(ctx, d)
	if err != nil {
		return nil, err
	}
	only := params.Context.Only
	isAskedFor := func(kind string) bool {
		return slices.ContainsFunc(only, func(outer string) bool { return strings.HasPrefix(kind+".", outer+".") })
	}
	in := newRuler(d.text, s.encoding)
	// A cursor stands for its line.
	here := slices.DeleteFunc(slices.Clone(file.Findings), func(f validate.Finding) bool {
		at := in.rangeOf(in.extent(f))
		return at.End.Line < params.Range.Start.Line || at.Start.Line > params.Range.End.Line
	})
	if len(only) == 0 || isAskedFor(kindQuickFix) {
		actions, err = s.quickFixes(ctx, file, here[:min(len(here), mostActedOn)], in)
		if err != nil {
			return nil, err
		}
	}
	inAll := countFixable(file.Findings)
	isWanted := isAskedFor(kindFixAll) && inAll > 0 || len(only) == 0 && countFixable(here) > 0 && inAll > 1
	if !isWanted {
		return actions, nil
	}
	changes, err := s.workspace.FixAll(ctx, d.name)
	if len(changes) > 0 {
		actions = append(actions, codeAction{Title: "Fix all that bootvet can in this file", Kind: kindFixAll, Edit: s.editOf(changes...)})
	}
	return actions, err
}

func countFixable(findings []validate.Finding) (count int) {
	for _, f := range findings {
		if f.Fixable {
			count++
		}
	}
	return count
}

// quickFixes returns the fixes of some findings, and after those the comments that ignore them.
func (s *server) quickFixes(ctx context.Context, file workspace.File, findings []validate.Finding, in *ruler) ([]codeAction, error) {
	fixes, ignores := []codeAction{}, []codeAction{}
	offered := map[string]bool{"": true}
	for _, f := range findings {
		about := []diagnostic{diagnose(f, in)}
		if f.Fixable {
			changes, err := s.workspace.Fix(ctx, file.Name, f)
			if err != nil {
				return nil, err
			}
			if len(changes) > 0 {
				title := withoutLinks.Replace("Fix " + f.Rule + ": " + report.Inert(cmp.Or(f.Hint, f.Problem)))
				fixes = append(fixes, codeAction{title, kindQuickFix, about, true, s.editOf(changes...)})
			}
		}
		start, _ := in.extent(f)
		commented, err := assist.Ignore(ctx, s.workspace, file, f, start)
		if err != nil {
			return nil, err
		}
		if !offered[commented] {
			offered[commented] = true
			edit := s.editOf(workspace.Change{Name: file.Name, Before: file.Text, After: commented})
			ignores = append(ignores, codeAction{"Ignore " + f.Rule + " here, with a comment", kindQuickFix, about, false, edit})
		}
	}
	return append(fixes, ignores...), nil
}

// editOf names the version of each open text where the editor takes that, so that a late fix spoils no newer one.
func (s *server) editOf(changes ...workspace.Change) (edit workspaceEdit) {
	edit.Changes = map[string][]textEdit{}
	for _, change := range changes {
		var each documentEdit
		each.TextDocument.URI, each.TextDocument.Version = s.identify(change.Name)
		each.Edits = editsBetween(newRuler(change.Before, s.encoding), change.After)
		if s.client.Workspace.WorkspaceEdit.DocumentChanges {
			edit.DocumentChanges = append(edit.DocumentChanges, each)
		} else {
			edit.Changes[each.TextDocument.URI] = each.Edits
		}
	}
	return edit
}
