package mco

import (
	"fmt"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// registrySources checks the Image named cluster.
func (c checker) registrySources() {
	sources := c.object.Root.Get("spec", "registrySources")
	for _, list := range [...]string{"insecureRegistries", "blockedRegistries", "allowedRegistries"} {
		for i, scope := range sources.Get(list).List() {
			c.registryScope(scope, fmt.Sprintf("%s[%d]", list, i))
		}
	}
	blocked := sources.Field("blockedRegistries")
	if len(blocked.Value.List()) > 0 && len(sources.Get("allowedRegistries").List()) > 0 {
		c.add(draft{
			code:     AllowedAndBlocked,
			at:       blocked.Key.Span(),
			response: rejected,
			field:    "blockedRegistries",
			reason:   "cannot be set together with allowedRegistries: only one of them may be specified",
		})
	}
}

func (c checker) registryScope(scope *source.Node, field string) {
	d := draft{code: RegistryScope, at: scope.Span(), response: rejected, field: field, value: scope.Value}
	rest, wild := strings.CutPrefix(scope.Value, "*.")
	switch {
	case !scope.Is(source.String):
	case scope.Value == "":
		d.reason = "is an invalid entry: it is empty"
	case strings.Contains(rest, "://") || strings.ContainsAny(rest, ", \t\n"):
		d.reason = "is an invalid entry: it has a URL scheme, a space or a comma"
	case strings.Contains(rest, "*") || wild && strings.ContainsAny(rest, "/@:"):
		d.reason = "is an invalid entry: a wildcard must be *.DOMAIN, with no port or path"
		d.in = checksRegistryScopes.In
		d.age = fault.Invalid
	}
	if d.reason != "" && template.In(scope) == template.None {
		c.add(d)
	}
}
