package validate_test

import (
	"slices"
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/exception"
	"github.com/bootvet/bootvet/validate"
)

func TestEachExceptionHasAReasonAndRealRules(t *testing.T) {
	for _, e := range exception.All() {
		if len(e.Names) == 0 || e.Source == "" || e.Reason == "" {
			t.Errorf("%s lacks its names, its source or its reason", e.Case)
		}
		for _, id := range e.Rules {
			if !slices.ContainsFunc(validate.Rules(), func(r validate.Rule) bool { return r.ID == id }) {
				t.Errorf("%s names the rule %s, which does not exist", e.Case, id)
			}
		}
	}
}
