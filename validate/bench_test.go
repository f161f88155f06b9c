package validate_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/bootvet/bootvet/validate"
)

// benchmarkCheck checks the files from a disk, as users do. MapFS lists a folder in time linear in all files.
func benchmarkCheck(b *testing.B, files fstest.MapFS) {
	folder := b.TempDir()
	for name, file := range files {
		name = filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, file.Data, 0o644)); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportAllocs()
	for b.Loop() {
		report, err := validate.Check(b.Context(), nil, []string{folder}, validate.Options{})
		if err != nil || report.Summary.Files != len(files) || len(report.Summary.Faults) > 0 {
			b.Fatalf("%v %+v", err, report.Summary)
		}
	}
}

// BenchmarkScale grows the input tenfold in each direction, which should take about ten times as long.
func BenchmarkScale(b *testing.B) {
	for _, direction := range []struct {
		name  string
		size  int
		input func(int) fstest.MapFS
	}{
		{"clusters", 50, func(n int) fstest.MapFS { return fleet(n, 20) }},
		{"configs-in-a-pool", 500, func(n int) fstest.MapFS { return fleet(1, n) }},
		{"megabytes", 3, blobs},
		{"units-in-a-chain", 2000, orderingChain},
		{"lines-in-a-unit", 10_000, func(n int) fstest.MapFS { return longUnit("Environment=NAME_%d=value\n", n) }},
		{"starts-in-a-unit", 500, func(n int) fstest.MapFS {
			return longUnit("[Unit]\nBefore=later-%d.service\n[Service]\nExecStartPre=/usr/bin/systemctl start a-%[1]d\n", n)
		}},
		{"paths-in-a-unit", 500, func(n int) fstest.MapFS {
			return longUnit("[Unit]\nConditionPathExists=/var/lib/%d\n[Service]\nExecStartPre=/usr/bin/mkdir /var/%[1]d\n", n)
		}},
		{"findings-in-a-file", 2000, func(n int) fstest.MapFS { return longUnit("Restrat%d=always\n", n) }},
	} {
		for _, size := range []int{direction.size, 10 * direction.size} {
			b.Run(fmt.Sprintf("%s=%d", direction.name, size), func(b *testing.B) { benchmarkCheck(b, direction.input(size)) })
		}
	}
}
