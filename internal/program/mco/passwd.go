package mco

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

func (c checker) passwd(passwd *source.Node) {
	if groups := passwd.Field("groups"); len(groups.Value.List()) > 0 {
		c.unmanaged(groups.Key.Span(), "passwd.groups")
	}
	for _, user := range passwd.Get("users").List() {
		if name := user.Get("name"); name.Str() != "" && name.Value != "core" {
			c.otherUser(name)
		} else {
			c.core(user)
		}
	}
}

func (c checker) otherUser(name *source.Node) {
	d := draft{
		code:      OtherUser,
		at:        name.Span(),
		response:  irreconcilable,
		field:     "user",
		value:     name.Value,
		reason:    "is a non-core user, which the Machine Config Operator refuses",
		atInstall: never,
	}
	if c.object.Config.Spec.Major() == 2 {
		d.response = noRender
		d.atInstall = mergesByKey.In
		d.age = fault.Invalid
	}
	c.add(d)
}

func (c checker) core(user *source.Node) {
	for _, f := range user.Entries() {
		switch {
		case isZero(f.Value):
		case !isManaged(f):
			c.unmanaged(f.Key.Span(), f.Key.Value+" of user core")
		case f.Key.Value == "passwordHash":
			c.add(draft{
				code:     UnsetPassword,
				at:       f.Key.Span(),
				response: dropped,
				field:    "passwordHash of core",
				reason:   "is not set by the Machine Config Operator",
				in:       setsPassword.NotIn,
				age:      fault.TooNew,
			})
		}
	}
}

// isManaged reports whether some release's daemon applies a field of the user core.
func isManaged(f source.Field) bool { return lists.Get("core.fields").Has(f.Key.Value) }

// unmanaged adds the faults of a field that the API server drops in some releases, and the operator refuses in the rest.
func (c checker) unmanaged(at source.Span, field string) {
	c.add(draft{
		code:      UserField,
		at:        at,
		response:  irreconcilable,
		field:     field,
		reason:    cannotChange,
		in:        PrunesConfig.NotIn,
		atInstall: never,
	})
	c.add(draft{
		code:     PrunedField,
		at:       at,
		response: dropped,
		field:    field,
		reason:   "is pruned by the API server",
		in:       PrunesConfig.In,
	})
}

func isZero(n *source.Node) bool {
	isSet := func(f source.Field) bool { return !isZero(f.Value) }
	return n.Value == "" && len(n.Items) == 0 && !slices.ContainsFunc(n.Fields, isSet)
}
