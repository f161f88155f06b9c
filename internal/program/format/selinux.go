package format

import "strings"

func selinux() format {
	return format{program: "SELinux", refusal: "the mode is not the one that was meant", read: readSELinux}
}

func readSELinux(r *reading) {
	for line := range r.lines("#") {
		key, value, _ := cut(uncommented(line), "=")
		switch text := strings.ToLower(value.String()); {
		case key.String() == "SELINUX" && !hasAnyPrefix(text, "enforcing permissive disabled"):
			r.refuses(BadValue, value, show(value)+" is not a value of SELINUX", "write enforcing or permissive, without quotes")
		case key.String() == "SELINUXTYPE" && hasAnyPrefix(text, "enforcing permissive disable"):
			r.suspects(BadValue, value, "SELINUXTYPE names a policy, and "+show(value)+" is a mode", "no policy loads, and the boot freezes",
				"write SELINUXTYPE=targeted, and put the mode in SELINUX").Fatal = true
		}
	}
}
