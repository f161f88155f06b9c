package manifestrule

import (
	"slices"

	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// mayCreate reports whether the manifests run a program with the right to create a resource.
func mayCreate(p *rule.Pass, resource string) bool {
	rights := creatable(p)
	return rights[resource] || rights["*"]
}

var creatable = rule.Shared(func(p *rule.Pass) map[string]bool {
	rights := map[string]bool{}
	runs := false
	for _, o := range objects(p) {
		switch {
		case lists.Get("operator-kinds").Has(o.Kind):
			return map[string]bool{"*": true}
		case lists.Get("workload-kinds").Has(o.Kind):
			runs = true
		case o.Kind == "ClusterRoleBinding" && o.Root.Get("roleRef", "name").Str() == "cluster-admin":
			rights["*"] = true
		case o.Kind == "ClusterRole":
			addRightsToCreate(rights, o.Root)
		}
	}
	if !runs {
		return nil
	}
	return rights
})

func addRightsToCreate(rights map[string]bool, role *source.Node) {
	creates := func(verb *source.Node) bool { return verb.Value == "create" || verb.Value == "*" }
	for _, grant := range role.Get("rules").List() {
		if !slices.ContainsFunc(grant.Get("verbs").List(), creates) {
			continue
		}
		for _, resource := range grant.Get("resources").List() {
			rights[resource.Value] = true
		}
	}
}
