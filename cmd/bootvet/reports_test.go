package main

import (
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	junit "github.com/joshdk/go-junit"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/validate"
)

// hostile holds what a runner, a terminal, XML, Markdown or SARIF might obey.
const hostile = "::error::x, ##[error]y ]]> `z` [a](b) {0} %0A \x1b[31m\u009b\u202e\n::stop-commands::.ign"

// writeAll checks a file with a hostile name and content, in a repository's folder, and returns each report.
func writeAll(t *testing.T, config map[string]any, wantStatus int) map[string]string {
	t.Helper()
	root := t.TempDir()
	config["ignition"] = map[string]string{"version": "3.4.0"}
	data, err := json.Marshal(config)
	must(t, err, os.Mkdir(filepath.Join(root, ".git"), 0o700), os.Mkdir(filepath.Join(root, "hosts"), 0o700))
	t.Chdir(filepath.Join(root, "hosts"))
	must(t, os.WriteFile(hostile, data, 0o600))
	args := []string{"bootvet", "."}
	for _, format := range report.Formats() {
		args = append(args, "--report", format+"=../reports/"+format)
	}
	var out strings.Builder
	if status := run(t.Context(), args, nil, &out, &out); status != wantStatus {
		t.Fatalf("exit status %d: %s", status, &out)
	}
	reports := map[string]string{}
	for _, format := range report.Formats() {
		data, err := os.ReadFile("../reports/" + format)
		must(t, err)
		reports[format] = string(data)
	}
	if reports["text"] != out.String() {
		t.Errorf("standard output is not the text report:\n%s", &out)
	}
	return reports
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// twoFindings gives an error and a warning that both quote the hostile text.
func twoFindings() map[string]any {
	return map[string]any{hostile: []int{1}, "storage": map[string]any{"files": []any{map[string]string{"path": hostile}}}}
}

func TestNoFormatLetsInputBeObeyed(t *testing.T) {
	config := twoFindings()
	config["systemd"] = map[string]any{"units": []any{map[string]string{"name": "a.service",
		"contents": "[Service]\nExecStart=/usr/bin/true\n::error::x ##[error]y ]]> `z` \x1b[31m=1\n"}}}
	obeyed := regexp.MustCompile(`(?m)^\s*::|##\[|]]>.*</|[\x00-\x09\x0b-\x1f\x7f-\x9f\x{202e}]`)
	ours := regexp.MustCompile(`(?m)^::(error|warning) file=[^:,]+,line=\d+,endLine=\d+,col=\d+,endColumn=\d+,title=[a-z/-]+::hosts/`)
	for format, text := range writeAll(t, config, exitFindings) {
		if !strings.Contains(text, "stop-commands") {
			t.Errorf("%s lacks the file's name:\n%s", format, text)
		}
		if format == "github" {
			text = ours.ReplaceAllString(text, "ours ")
		}
		if found := obeyed.FindString(text); found != "" || format == "github" && strings.Contains(text, "%0A") {
			t.Errorf("%s holds %q:\n%s", format, found, text)
		}
	}
}

func TestEachReportParsesAndHasEveryFinding(t *testing.T) {
	schema := sarifSchema(t)
	for _, c := range []struct {
		config                   map[string]any
		status, findings, errors int
	}{{twoFindings(), exitFindings, 2, 1}, {map[string]any{}, exitClean, 0, 0}} {
		reports := writeAll(t, c.config, c.status)
		var own validate.Report
		must(t, json.Unmarshal([]byte(reports["json"]), &own))
		if len(own.Findings) != c.findings || own.Summary.Errors != c.errors || c.findings > 0 && own.Findings[0].File != hostile {
			t.Fatalf("the JSON report is %s", reports["json"])
		}
		if strings.Count(reports["line"], "\n") != c.findings || strings.Count("\n"+reports["github"], "\n::") != c.findings {
			t.Errorf("want %d findings in:\n%s%s", c.findings, reports["line"], reports["github"])
		}
		checkSARIF(t, schema, reports["sarif"], own.Findings)
		checkGitLab(t, reports["gitlab"], own.Findings)
		suites, err := junit.Ingest([]byte(reports["junit"]))
		must(t, err)
		if totals := suites[0].Totals; totals.Failed != c.errors || totals.Skipped != c.findings-c.errors || totals.Passed != 1 {
			t.Errorf("the JUnit report counts %+v", totals)
		}
	}
}

// sarifSchema returns OASIS's schema, which go-sarif ships as a constant that it does not export.
func sarifSchema(t *testing.T) *gojsonschema.Schema {
	t.Helper()
	folder, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	must(t, err)
	code, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(folder)), "schema.go"))
	must(t, err)
	text := string(code)
	schema, err := gojsonschema.NewSchema(gojsonschema.NewStringLoader(text[strings.Index(text, "`")+1 : strings.LastIndex(text, "`")]))
	must(t, err)
	return schema
}

func checkSARIF(t *testing.T, schema *gojsonschema.Schema, text string, want []validate.Finding) {
	t.Helper()
	verdict, err := schema.Validate(gojsonschema.NewStringLoader(text))
	must(t, err)
	log, err := sarif.FromString(text)
	must(t, err)
	run := log.Runs[0]
	if !verdict.Valid() || strings.Contains(text, "null") || len(run.Results) != len(want) {
		t.Fatalf("%v in:\n%s", verdict.Errors(), text)
	}
	for i, result := range run.Results {
		place, message := result.Locations[0].PhysicalLocation, *result.Message.Text
		uri, err := url.Parse(*place.ArtifactLocation.URI)
		must(t, err)
		if uri.Path != "hosts/"+hostile || *place.Region.StartColumn != want[i].Column || *run.Tool.Driver.Rules[result.RuleIndex].ID != want[i].Rule ||
			!strings.Contains(message, `\[a\](b) {{0}}`) {
			t.Errorf("result %d is not %+v:\n%s", i, want[i], text)
		}
	}
}

func checkGitLab(t *testing.T, text string, want []validate.Finding) {
	t.Helper()
	var issues []struct {
		Description, Fingerprint, Severity string
		Rule                               string `json:"check_name"`
		Location                           struct {
			Path  string
			Lines struct{ Begin int }
		}
	}
	must(t, json.Unmarshal([]byte(text), &issues))
	if issues == nil || len(issues) != len(want) {
		t.Fatalf("want %d issues in:\n%s", len(want), text)
	}
	seen := map[string]bool{"": true}
	for i, issue := range issues {
		if issue.Rule != want[i].Rule || issue.Location.Path != "hosts/"+hostile || issue.Location.Lines.Begin != want[i].Line ||
			issue.Description == "" || issue.Severity == "" || seen[issue.Fingerprint] {
			t.Errorf("issue %d is not %+v:\n%s", i, want[i], text)
		}
		seen[issue.Fingerprint] = true
	}
}
