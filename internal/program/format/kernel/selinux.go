package kernel

import (
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

func selinux() check.Format {
	return check.Format{Program: "SELinux", Refusal: "the mode is not the one that was meant", Read: readSELinux}
}

func readSELinux(r *check.Reading) {
	for line := range r.Lines("#") {
		key, value, _ := check.Cut(check.Uncommented(line), "=")
		text := strings.ToLower(value.String())
		switch {
		case key.String() == "SELINUX" && !check.HasAnyPrefix(text, lists.Get("selinux.modes")):
			r.Refuses(check.BadValue, value, check.Show(value)+" is not a value of SELINUX",
				"write enforcing or permissive, without quotes")
		case key.String() == "SELINUXTYPE" && check.HasAnyPrefix(text, lists.Get("selinux.not-policies")):
			f := r.Suspects(check.BadValue, value, "SELINUXTYPE names a policy, and "+check.Show(value)+" is a mode",
				"no policy loads, and the boot freezes", "write SELINUXTYPE=targeted, and put the mode in SELINUX")
			f.Outcome = fault.Fails
		}
	}
}
