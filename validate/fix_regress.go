package validate

import (
	"fmt"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/fix"
)

// regressions objects where a fixed finding is still there, and where an error has come.
// Lines move, so findings are counted by rule and file, and their fingerprints only say which they are.
func regressions(before, after *Report, fixed []Finding, isProved []bool) (objections []fix.Objection) {
	type kind struct{ rule, file string }
	type identity struct {
		kind
		fingerprint string
	}
	findings, errors, known := map[kind]int{}, map[kind]int{}, map[identity]int{}
	count := func(all []Finding, step int) {
		for _, f := range all {
			findings[kind{f.Rule, f.File}] += step
			known[identity{kind{f.Rule, f.File}, f.Fingerprint}] += step
			// Mending a Butane source uncovers the fault in its generated file, until Butane runs again.
			if f.Severity == Error && !f.generated {
				errors[kind{f.Rule, f.File}] += step
			}
		}
	}
	// A copy is folded into its original, and shows once that is fixed.
	for _, f := range before.Findings {
		for _, copied := range f.Copies {
			count([]Finding{{Rule: f.Rule, Severity: f.Severity, File: copied[:strings.LastIndexByte(copied, ':')]}}, -1)
		}
	}
	count(before.Findings, -1)
	count(fixed, 1)
	count(after.Findings, 1)
	isFixed, near := map[kind]bool{}, map[string][]int{}
	for i, f := range fixed {
		isFixed[kind{f.Rule, f.File}] = true
		for _, scope := range scopesOf(f) {
			if !isProved[i] {
				near[scope] = append(near[scope], i)
			}
		}
	}
	blamed := map[string]bool{}
	object := func(f Finding, reason string) {
		for _, scope := range scopesOf(f) {
			if len(near[scope]) == 0 {
				continue
			}
			if !blamed[scope] {
				blamed[scope] = true
				subject := f.Rule + f.File + f.Fingerprint
				objections = append(objections, fix.Objection{Reason: reason, Subject: subject, Suspects: near[scope]})
			}
			return
		}
	}
	// A finding that was only a warning before has a fingerprint that is known.
	for _, isNew := range [...]bool{true, false} {
		met := map[kind]bool{}
		for _, f := range after.Findings {
			k := kind{f.Rule, f.File}
			switch {
			case isNew != (known[identity{k, f.Fingerprint}] > 0):
			case f.Severity == Error && errors[k] > 0:
				met[k] = true
				object(f, "a check would then find "+f.Rule)
			case isFixed[k] && findings[k] > 0:
				met[k] = true
				object(f, "the finding would stay")
			}
		}
		for k := range met {
			errors[k], findings[k] = 0, 0
		}
	}
	if len(objections) == 0 && (len(after.Summary.Faults) > len(before.Summary.Faults) || after.Summary.Files != before.Summary.Files) {
		object(Finding{}, "the input would no longer be read as it is now")
	}
	return objections
}

// scopesOf names all that a finding lies in, from its line out to the whole input.
func scopesOf(f Finding) []string {
	scopes := []string{fmt.Sprint(f.File, "\n", f.Line, f.Within)}
	names := []string{f.File}
	for _, step := range f.trail {
		names = append(names, step.Name)
	}
	for n := len(names); n > 0; n-- {
		scopes = append(scopes, strings.Join(names[:n], "\x00"))
	}
	return append(scopes, path.Dir(f.File)+"/", "")
}
