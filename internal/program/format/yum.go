package format

import "strings"

func yumRepo() format {
	return format{program: "rpm-ostree", refusal: "the repository is not loaded, and packages from it cannot be installed", read: readYumRepo}
}

const commonRepoKeys names = "name baseurl metalink mirrorlist enabled gpgcheck gpgkey repo_gpgcheck metadata_expire sslverify sslcacert " +
	"priority exclude includepkgs skip_if_unavailable module_hotfixes"

func readYumRepo(r *reading) {
	sections, _ := readINI(r, "#;", true)
	for _, repo := range sections {
		before := len(r.problems)
		if strings.ContainsAny(repo.name.String(), " /") {
			r.refuses(BadValue, repo.name, "the repository's id "+show(repo.name)+" has a space or a slash", "use letters, digits and -_.: alone")
		}
		for _, entry := range repo.settings {
			checkRepoSetting(r, entry)
		}
		hasURL := !repo.get("baseurl").IsZero() || !repo.get("metalink").IsZero() || !repo.get("mirrorlist").IsZero()
		if !hasURL && len(r.problems) == before && repo.get("enabled").String() != "0" && !r.Appended {
			r.refuses(Missing, repo.name, "the repository "+show(repo.name)+" has no baseurl, metalink or mirrorlist", "add baseurl=URL")
		}
	}
}

func checkRepoSetting(r *reading, entry setting) {
	switch key, value := entry.key.String(), entry.value.String(); key {
	case "enabled", "gpgcheck", "repo_gpgcheck", "sslverify":
		if !names("0 1 true false yes no on off").hasFold(value) && !strings.HasPrefix(value, "$") {
			r.skips(BadValue, entry.value, show(entry.value)+" is not a boolean, which "+key+" takes", "write 1 or 0")
		}
	case "baseurl", "metalink", "mirrorlist", "gpgkey":
		if value != "" && !strings.Contains(value, ":/") && !strings.ContainsAny(value[:1], "$/") {
			r.refuses(BadValue, entry.key, key+" is not a URL", "start it with https:// or file://")
		}
	default:
		for known := range commonRepoKeys.all() {
			if key != known && isOneSlip(key, known) {
				r.skips(UnknownKey, entry.key, show(entry.key)+" is an unknown key", "did you mean "+quote(known)+"?")
			}
		}
	}
}
