package updates

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

func yumRepo() check.Format {
	return check.Format{
		Program: "rpm-ostree",
		Refusal: "the repository is not loaded, and packages from it cannot be installed",
		Read:    readYumRepo,
	}
}

func readYumRepo(r *check.Reading) {
	repos, _ := check.ReadINI(r, "#;", true)
	for _, repo := range repos {
		checkRepo(r, repo)
	}
}

func checkRepo(r *check.Reading, repo check.Section) {
	before := len(r.Faults)
	id := repo.Name
	if strings.ContainsAny(id.String(), " /") {
		r.Refuses(check.BadValue, id, "the repository's id "+check.Show(id)+" has a space or a slash",
			"use letters, digits and -_.: alone")
	}
	for _, setting := range repo.Settings {
		checkRepoSetting(r, setting)
	}
	hasURL := !repo.Get("baseurl").IsZero() || !repo.Get("metalink").IsZero() || !repo.Get("mirrorlist").IsZero()
	isEnabled := repo.Get("enabled").String() != "0"
	if isEnabled && !hasURL && len(r.Faults) == before && !r.Appended {
		r.Refuses(check.Missing, id, "the repository "+check.Show(id)+" has no baseurl, metalink or mirrorlist",
			"add baseurl=URL")
	}
}

func checkRepoSetting(r *check.Reading, setting check.Setting) {
	key := setting.Key.String()
	value := setting.Value.String()
	isVariable := strings.HasPrefix(value, "$")
	switch {
	case lists.Get("yum.boolean-keys").Has(key):
		if !isVariable && !lists.Get("yum.booleans").HasFold(value) {
			r.Skips(check.BadValue, setting.Value, say.Quote(value)+" is not a boolean, which "+key+" takes", "write 1 or 0")
		}
	case lists.Get("yum.url-keys").Has(key):
		isURL := strings.Contains(value, ":/") || strings.HasPrefix(value, "/")
		if value != "" && !isVariable && !isURL {
			r.Refuses(check.BadValue, setting.Key, key+" is not a URL", "start it with https:// or file://")
		}
	default:
		for known := range lists.Get("yum.common-keys").All() {
			if key != known && spelling.IsTypo(key, known) {
				r.Skips(check.UnknownKey, setting.Key, say.Quote(key)+" is an unknown key",
					say.Correct(key, known))
			}
		}
	}
}
