package apiserver

import (
	"fmt"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/label"
)

// longestCronJobName leaves room for the suffix that the name of each of its Jobs gets.
const longestCronJobName = 52

func (v *validator) objectName(name field) {
	group := discovery.Group(v.APIVersion)
	switch {
	case name.Str() == "":
	case group == "" && (v.Kind == "Namespace" || v.Kind == "Service"), group == "project.openshift.io":
		v.dnsLabel(name)
	case group == "batch" && v.Kind == "CronJob":
		v.dnsName(name, nameForm{longest: longestCronJobName, dots: true})
	case group == "batch":
		// A Job's name becomes the value of a label on its pods.
		v.dnsName(name, nameForm{longest: label.LongestValue, dots: true})
	case !lists.Get("any-name.groups").Has(group) && !lists.Get("any-name.kinds").Has(v.Kind):
		v.dnsSubdomain(name)
	case strings.ContainsAny(name.Value, "/%") && group != "user.openshift.io":
		v.refuse(name, say.Quote(name.Value)+" is an invalid name, as it may not contain / or %", "take those characters out")
	}
}

func (v *validator) dnsLabel(f field) { v.dnsName(f, nameForm{longest: label.LongestDNSLabel}) }

func (v *validator) dnsSubdomain(f field) {
	v.dnsName(f, nameForm{longest: label.LongestDNSSubdomain, dots: true})
}

func (v *validator) dnsName(f field, form nameForm) {
	name := f.Str()
	if name == "" || form.takes(name) {
		return
	}
	reason := fmt.Sprintf("%s is an invalid name: it %s, and must be a %s", say.Quote(name), form.whyNot(name), form)
	v.refuse(f, reason, form.hint(name))
}

// nameForm is an RFC 1123 label or, with dots, a subdomain.
type nameForm struct {
	longest int
	dots    bool
}

func (form nameForm) String() string {
	if form.dots {
		return "lowercase RFC 1123 subdomain"
	}
	return "lowercase RFC 1123 label"
}

func (form nameForm) takes(name string) bool {
	if form.dots {
		return len(name) <= form.longest && label.IsDNSSubdomain(name)
	}
	return len(name) <= form.longest && label.IsDNSLabel(name)
}

func (form nameForm) whyNot(name string) string {
	switch {
	case len(name) > form.longest:
		return fmt.Sprintf("is too long, at %d characters for a limit of %d", len(name), form.longest)
	case strings.Contains(name, "_"):
		return "has an underscore"
	case strings.ToLower(name) != name:
		return "has uppercase letters"
	}
	for _, r := range name {
		if !label.IsDNSCharacter(r) && (r != '.' || !form.dots) {
			return fmt.Sprintf("has the character %q", r)
		}
	}
	return "has a part that does not start and end with a letter or digit"
}

func (form nameForm) hint(name string) string {
	mended := strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(name))
	mended = strings.Trim(mended, "-.")
	switch {
	case len(name) > form.longest:
		return fmt.Sprintf("shorten it to %d characters", form.longest)
	case form.takes(mended):
		return "write " + mended
	case form.dots:
		return "use only lowercase letters, digits, '-' and '.', with a letter or digit at each end"
	}
	return "use only lowercase letters, digits and '-', with a letter or digit at each end"
}
