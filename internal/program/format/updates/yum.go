package updates

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

func yumRepo() check.Format {
	return check.Format{Program: "rpm-ostree", Refusal: "the repository is not loaded, and packages from it cannot be installed", Read: readYumRepo}
}

const commonRepoKeys table.Words = "name baseurl metalink mirrorlist enabled gpgcheck gpgkey repo_gpgcheck metadata_expire sslverify sslcacert " +
	"priority exclude includepkgs skip_if_unavailable module_hotfixes"

func readYumRepo(r *check.Reading) {
	sections, _ := check.ReadINI(r, "#;", true)
	for _, repo := range sections {
		before := len(r.Problems)
		if strings.ContainsAny(repo.Name.String(), " /") {
			r.Refuses(check.BadValue, repo.Name, "the repository's id "+check.Show(repo.Name)+" has a space or a slash", "use letters, digits and -_.: alone")
		}
		for _, entry := range repo.Settings {
			checkRepoSetting(r, entry)
		}
		hasURL := !repo.Get("baseurl").IsZero() || !repo.Get("metalink").IsZero() || !repo.Get("mirrorlist").IsZero()
		if !hasURL && len(r.Problems) == before && repo.Get("enabled").String() != "0" && !r.Appended {
			r.Refuses(check.Missing, repo.Name, "the repository "+check.Show(repo.Name)+" has no baseurl, metalink or mirrorlist", "add baseurl=URL")
		}
	}
}

func checkRepoSetting(r *check.Reading, entry check.Setting) {
	switch key, value := entry.Key.String(), entry.Value.String(); key {
	case "enabled", "gpgcheck", "repo_gpgcheck", "sslverify":
		if !table.Words("0 1 true false yes no on off").HasFold(value) && !strings.HasPrefix(value, "$") {
			r.Skips(check.BadValue, entry.Value, check.Show(entry.Value)+" is not a boolean, which "+key+" takes", "write 1 or 0")
		}
	case "baseurl", "metalink", "mirrorlist", "gpgkey":
		if value != "" && !strings.Contains(value, ":/") && !strings.ContainsAny(value[:1], "$/") {
			r.Refuses(check.BadValue, entry.Key, key+" is not a URL", "start it with https:// or file://")
		}
	default:
		for known := range commonRepoKeys.All() {
			if key != known && spelling.IsTypo(key, known) {
				r.Skips(check.UnknownKey, entry.Key, check.Show(entry.Key)+" is an unknown key", "did you mean "+check.Quote(known)+"?")
			}
		}
	}
}
