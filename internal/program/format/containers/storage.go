package containers

import (
	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

var (
	storageKeys    = check.LazyKeys(tables, "storage")
	containersKeys = check.LazyKeys(tables, "containers")
)

func containersConf() check.Format {
	return check.Format{
		Program:  "Podman",
		Refusal:  "every Podman command fails",
		Outcome:  fault.Fails,
		SkipsBOM: true,
		Read:     readContainersConf,
	}
}

func readContainersConf(r *check.Reading) {
	check.Decoder{Keys: containersKeys, AnyCase: true}.Check(r, check.ReadTOML(r))
}

func storageConf() check.Format {
	return check.Format{
		Program:  containerTools,
		Refusal:  "CRI-O and Podman will not start",
		Outcome:  fault.Fails,
		SkipsBOM: true,
		Read:     readStorageConf,
	}
}

func readStorageConf(r *check.Reading) {
	root := check.ReadTOML(r)
	check.Decoder{Keys: storageKeys, AnyCase: true}.Check(r, root)
	for _, key := range [...]string{"graphroot", "runroot"} {
		folder := root.Get("storage", key)
		if folder.Str() != "" && !check.HasAnyPrefix(folder.Value, "/ $") {
			r.Suspects(check.BadValue, folder.Span(), key+" is the relative path "+say.Quote(folder.Value),
				"each program looks for its images in another place", "write an absolute path")
		}
	}
	if root != nil && len(r.Faults) == 0 && !r.Appended && root.Get("storage", "driver") == nil {
		r.Suspects(check.DropsStock, r.End(), "the file replaces the stock storage.conf whole, and sets no driver",
			"the storage driver is guessed, and the stock options are lost",
			`start from the stock file, and keep driver = "overlay", runroot and graphroot`)
	}
}

func storageDropIn() check.Format {
	format := storageConf()
	format.Read = func(r *check.Reading) {
		reach := r.On(check.LacksStorageDropIns)
		if !r.NeverReadOn(reach, "storage.conf has no drop-ins before Podman 6", "put the settings in /etc/containers/storage.conf") {
			check.ReadTOML(r)
		}
	}
	return format
}
