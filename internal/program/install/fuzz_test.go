package install_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/txtar"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/install"
	"github.com/bootvet/bootvet/internal/testkit/faulttest"
	"github.com/bootvet/bootvet/validate"
)

// FuzzCheck takes the files of an install as a txtar archive, and starts from the examples of the install/ rules.
func FuzzCheck(f *testing.F) {
	for _, r := range validate.Rules() {
		if strings.HasPrefix(r.ID, "install/") {
			f.Add(r.Bad)
			f.Add(r.Good)
		}
	}
	f.Fuzz(func(t *testing.T, archive string) {
		files := fstest.MapFS{}
		for _, file := range txtar.Parse([]byte(archive)).Files {
			files[file.Name] = &fstest.MapFile{Data: file.Data}
		}
		groups, _ := input.FindExcept(t.Context(), files, []string{"."}, func(string) string { return "" })
		for _, group := range groups {
			for _, in := range group.Open(input.Options{FS: files, Target: table.Must(target.New(target.Flags{}))}) {
				clusters := install.Read(in)
				faulttest.Placed(t, install.Check(in, clusters)...)
				for _, cluster := range clusters {
					for _, host := range cluster.Hosts {
						faulttest.Placed(t, host.NetworkFaults...)
					}
				}
			}
		}
	})
}
