package validate_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bootvet/bootvet/validate"
)

const butaneHead = "variant: fcos\nversion: 1.5.0\n"

type inputFiles map[string]string

// numbered repeats a text, with each repetition's number in place of # and the next in place of ^.
func numbered(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.NewReplacer("#", strconv.Itoa(i), "^", strconv.Itoa(i+1)).Replace(text))
	}
	return all.String()
}

// withNumbered adds n files, whose names and contents are numbered so.
func (f inputFiles) withNumbered(n int, name, text string) inputFiles {
	for i := range n {
		number := strings.NewReplacer("#", strconv.Itoa(i), "^", strconv.Itoa(i+1))
		f[number.Replace(name)] = number.Replace(text)
	}
	return f
}

func gzipResource(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return `{"compression": "gzip", "source": "data:;base64,` + base64.StdEncoding.EncodeToString(packed.Bytes()) + `"}`
}

func withGzipFile(name, text string) inputFiles {
	const config = `{"ignition": {"version": "3.2.0"}, "storage": {"files": [{"path": %q, "contents": %s}]}}`
	return inputFiles{"a.ign": fmt.Sprintf(config, name, gzipResource(text))}
}

func (f inputFiles) check(tb testing.TB) *validate.Report {
	tb.Helper()
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	var options validate.Options
	if f[".bootvet.yaml"] != "" {
		options.Config = ".bootvet.yaml"
	}
	report, err := validate.Check(tb.Context(), fsys, []string{"."}, options)
	if err != nil || len(report.Summary.Faults) > 0 {
		tb.Fatal(err, report)
	}
	return report
}

const configMaps = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: m#, namespace: default}}\n"

const smallQuadlet = "[Container]\nImage=quay.io/example/app\n"

func TestWhatMultipliesIsRefused(t *testing.T) {
	lines := func(n int) string { return "[Service]\nExecStart=/bin/true\n" + strings.Repeat("Nice=1\n", n) }
	for _, shape := range []struct {
		name, limit  string
		sound, large int
		files        func(n int) inputFiles
	}{
		{"gzipped unit", "300000 words", 10, 300_000, func(n int) inputFiles {
			return withGzipFile("/etc/systemd/system/a.service", lines(n))
		}},
		{"gzipped settings", "300000 lines", 10, 400_000, func(n int) inputFiles {
			return withGzipFile("/etc/sysctl.d/a.conf", strings.Repeat("vm.swappiness=1\n", n))
		}},
		{"drop-in of all units", "300000 lines", 3, 700, func(n int) inputFiles {
			dropIn := "storage: {files: [{path: /etc/systemd/system/service.d/a.conf, contents: {local: a}}]}\n"
			units := numbered(n, `  - {name: a#.service, contents: "[Service]\nExecStart=/bin/true"}`+"\n")
			return inputFiles{"a": lines(n), "a.bu": butaneHead + dropIn + "systemd:\n  units:\n" + units}
		}},
		{"drop-in of all Quadlets", "300000 lines", 3, 700, func(n int) inputFiles {
			dropIn := "  - {path: /etc/containers/systemd/container.d/a.conf, contents: {local: a}}\n"
			files := dropIn + numbered(n, "  - {path: /etc/containers/systemd/c#.container, contents: {local: c}}\n")
			labels := "[Container]\n" + numbered(n, "Label=a#=b\n")
			return inputFiles{"a": labels, "c": smallQuadlet, "a.bu": butaneHead + "storage:\n  files:\n" + files}
		}},
		{"Quadlets of all users", "300000 lines", 3, 100, func(n int) inputFiles {
			files := numbered(n, "  - {path: /etc/containers/systemd/users/c#.container, contents: {local: c}}\n"+
				"  - {path: /etc/containers/systemd/users/10#/own.container, contents: {local: c}}\n")
			return inputFiles{"c": smallQuadlet, "a.bu": butaneHead + "storage:\n  files:\n" + files}
		}},
		{"Compose file of all units", "repeat container commands", 3, 150, func(n int) inputFiles {
			file := "storage: {files: [{path: /etc/compose.yaml, contents: {local: c}}]}\n"
			unit := `  - {name: a#.service, contents: "[Service]\nExecStart=/usr/bin/docker compose -f /etc/compose.yaml up"}` + "\n"
			services := "services:\n" + numbered(n, "  s#: {image: quay.io/example/app}\n")
			return inputFiles{"c": services, "a.bu": butaneHead + file + "systemd:\n  units:\n" + numbered(n, unit)}
		}},
		{"shared base", "300000 lines", 3, 400, func(n int) inputFiles {
			base := butaneHead + "storage:\n  files:\n" + numbered(n, "  - {path: /etc/f#}\n")
			return inputFiles{"base.bu": base}.withNumbered(n, "n#.bu", butaneHead+"ignition: {config: {merge: [{local: base.ign}]}}\n")
		}},
		{"partitions", "1000 partitions", 128, 1001, func(n int) inputFiles {
			partitions := numbered(n, "    - {label: p#, size_mib: 5}\n")
			return inputFiles{"a.bu": butaneHead + "storage:\n  disks:\n  - device: /dev/vdb\n    partitions:\n" + partitions}
		}},
		{"shared merges", "the merges multiply", 1, 10, func(n int) inputFiles {
			merges := "ignition:\n  config:\n    merge:\n" + strings.Repeat("    - local: l^.ign\n", n)
			return inputFiles{"l8.bu": butaneHead}.withNumbered(8, "l#.bu", butaneHead+merges)
		}},
		{"nested merges", "merged configs are past", 1, 10, func(n int) inputFiles {
			config := `{"ignition": {"version": "3.2.0"}, "x": [` + strings.Repeat("1,", 2000) + `1]}`
			for range 6 {
				merges := strings.Join(slices.Repeat([]string{gzipResource(config)}, n), ",")
				config = `{"ignition": {"version": "3.2.0", "config": {"merge": [` + merges + `]}}}`
			}
			return inputFiles{"a.ign": config}
		}},
		{"aliased unit", "aliases expand", 3, 1000, func(n int) inputFiles {
			first := "  - name: a.service\n    contents: &u |\n      [Service]\n" + strings.Repeat("      Nice=1\n", n)
			return inputFiles{"a.bu": butaneHead + "systemd:\n  units:\n" + first + numbered(n, "  - {name: a#.service, contents: *u}\n")}
		}},
		{"local unit", "local files are repeated", 3, 1000, func(n int) inputFiles {
			return inputFiles{"u": lines(n), "a.bu": butaneHead + "systemd:\n  units:\n" + numbered(n, "  - {name: a#.service, contents_local: u}\n")}
		}},
		{"component diamonds", "multiply past", 3, 30, func(n int) inputFiles {
			const head = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nnamePrefix: a\n"
			files := inputFiles{"a.yaml": numbered(1, configMaps), "kustomization.yaml": "resources: [a.yaml]\ncomponents: [c0]\n"}
			files[fmt.Sprintf("c%d/kustomization.yaml", n)] = head
			return files.withNumbered(n, "c#/kustomization.yaml", head+"components: [../c^, ../c^]\n")
		}},
		{"patches of all objects", "patches and transformers", 3, 400, func(n int) inputFiles {
			patches := numbered(n, `- {target: {kind: ConfigMap}, patch: '[{"op": "add", "path": "/data", "value": {"a": "#"}}]'}`+"\n")
			return inputFiles{"a.yaml": numbered(n, configMaps), "kustomization.yaml": "resources: [a.yaml]\npatches:\n" + patches}
		}},
	} {
		t.Run(shape.name, func(t *testing.T) {
			isLimit := func(f validate.Finding) bool { return f.Rule == "input/limit" }
			if findings := shape.files(shape.sound).check(t).Findings; slices.ContainsFunc(findings, isLimit) {
				t.Errorf("the small one is refused: %+v", findings)
			}
			findings := shape.files(shape.large).check(t).Findings
			if i := slices.IndexFunc(findings, isLimit); i < 0 || !strings.Contains(findings[i].Message, shape.limit) {
				t.Errorf("the large one is not refused with %q, among %d findings", shape.limit, len(findings))
			}
		})
	}
}

func TestDataThatIsNotParsedHasNoLimitOfLines(t *testing.T) {
	if findings := withGzipFile("/var/lib/list", strings.Repeat("a\n", 1_000_000)).check(t).Findings; len(findings) > 0 {
		t.Errorf("got %+v", findings)
	}
}

// BenchmarkPairs grows two things that could each be compared with the other. The time for one pair should not grow.
func BenchmarkPairs(b *testing.B) {
	const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
 spec: {group: example.com, scope: Cluster, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%s}}}}}}]}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {%s}}`
	for name, files := range map[string]func(n int) inputFiles{
		"units and missing paths": func(n int) inputFiles {
			unit := "  - {name: u#.service, enabled: true, contents: \"[Service]\\nType=oneshot\\nExecStart=touch /var/srv/f# /var/srv/g#/f\\n" +
				"ExecStart=cat /var/srv/f^\\n[Install]\\nWantedBy=multi-user.target\"}\n"
			return inputFiles{"a.bu": butaneHead + "systemd:\n  units:\n" + numbered(n, unit)}
		},
		"steps and their paths": func(n int) inputFiles {
			code := numbered(n, "mkdir /var/srv/d# && cp /tmp/a# /var/srv/d^/a; ")
			return inputFiles{"a.service": "[Service]\nUser=core\nExecStart=sh -ec '" + code + "'\n"}
		},
		"links and folders": func(n int) inputFiles {
			links, folders := numbered(n, "  - {path: /etc/l#, target: /etc/l^}\n"), numbered(n, "  - {path: /etc/d#}\n")
			return inputFiles{"a.bu": butaneHead + "storage:\n  links:\n" + links + "  directories:\n" + folders}
		},
		"sources and a missing file": func(n int) inputFiles {
			return inputFiles{}.withNumbered(n, "f#.bu", butaneHead+"storage: {files: [{path: /etc/a, contents: {local: absent}}]}\n")
		},
		"fields and typos": func(n int) inputFiles {
			text := fmt.Sprintf(crd, numbered(n, "fieldname#: {type: string},\n "), numbered(n, "fieldnme#: a,\n "))
			return inputFiles{"a.yaml": "---\n" + text}
		},
		"ignores and findings": func(n int) inputFiles {
			ignores := numbered(n, "- {rule: ignition/decimal-mode, paths: ['**/f#.bu'], reason: known}\n")
			files := inputFiles{".bootvet.yaml": "version: 1\nignore:\n" + ignores}
			return files.withNumbered(n, "f#.bu", butaneHead+"storage: {files: [{path: /etc/a, mode: 644}]}\n")
		},
	} {
		for _, n := range []int{400, 4000} {
			input := files(n)
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				for b.Loop() {
					input.check(b)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/pair")
			})
		}
	}
}
