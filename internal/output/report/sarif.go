package report

import (
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/validate"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	ColumnKind  string            `json:"columnKind"`
	Results     []sarifResult     `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version"`
	Rules   []sarifRule `json:"rules"`
}

type sarifInvocation struct {
	Successful bool `json:"executionSuccessful"`
	// Notifications are the gaps, which are no results: they say nothing of the file.
	Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
}

type sarifNotification struct {
	Descriptor struct {
		ID string `json:"id"`
	} `json:"descriptor"`
	Level     string           `json:"level"`
	Message   sarifText        `json:"message"`
	Locations [1]sarifLocation `json:"locations"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID    string    `json:"id"`
	Short sarifText `json:"shortDescription"`
	Full  sarifText `json:"fullDescription"`
	Help  struct {
		sarifText
		Markdown string `json:"markdown"`
	} `json:"help"`
}

type sarifResult struct {
	RuleID       string            `json:"ruleId"`
	RuleIndex    int               `json:"ruleIndex"`
	Level        string            `json:"level"`
	Message      sarifText         `json:"message"`
	Locations    [1]sarifLocation  `json:"locations"`
	Fingerprints map[string]string `json:"partialFingerprints"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region sarifRegion `json:"region"`
	} `json:"physicalLocation"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

// sarif writes SARIF 2.1.0 as GitHub code scanning wants it, with the rules that have results.
func sarif(out io.Writer, report *validate.Report, options Options) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Invocations = []sarifInvocation{{Successful: len(report.Summary.Faults) == 0}}
	for _, gap := range gapsAsFindings(report.Summary) {
		note := sarifNotification{Level: sarifLevel(gap), Message: sarifText{literal(sentence(gap))}}
		note.Descriptor.ID, note.Locations[0] = gap.Rule, sarifPlace(options.InRepository(gap.File), gap)
		run.Invocations[0].Notifications = append(run.Invocations[0].Notifications, note)
	}
	driver := sarifDriver{Name: "bootvet", Version: options.Version, Rules: []sarifRule{}}
	rules, index, seen := validate.Rules(), map[string]int{}, identities{}
	for _, f := range report.Findings {
		if _, listed := index[f.Rule]; !listed {
			r := rules[slices.IndexFunc(rules, func(r validate.Rule) bool { return r.ID == f.Rule })]
			index[f.Rule], driver.Rules = len(driver.Rules), append(driver.Rules, describeRule(r))
		}
		path := options.InRepository(f.File)
		result := sarifResult{RuleID: f.Rule, RuleIndex: index[f.Rule], Level: sarifLevel(f),
			Message: sarifText{literal(sentence(f))}, Fingerprints: map[string]string{"primaryLocationLineHash": seen.next(path, f)}}
		result.Locations[0] = sarifPlace(path, f)
		run.Results = append(run.Results, result)
	}
	run.Tool.Driver = driver
	return JSON(out, sarifLog{sarifSchema, "2.1.0", []sarifRun{run}})
}

func sarifLevel(f validate.Finding) string {
	return strings.Replace(string(f.Severity), "info", "note", 1)
}

func sarifPlace(path string, f validate.Finding) (place sarifLocation) {
	place.Physical.Artifact.URI = uriOf(path)
	place.Physical.Region = sarifRegion{f.Line, f.Column, f.EndLine, f.EndLineColumn}
	return place
}

// longestDescription is the most characters that GitHub takes.
const longestDescription = 1024

func describeRule(r validate.Rule) sarifRule {
	full := []rune(strings.Join(strings.Fields(r.Explanation), " "))
	if len(full) > longestDescription {
		full = append(full[:longestDescription-1], '…')
	}
	out := sarifRule{ID: r.ID, Short: sarifText{r.Summary}, Full: sarifText{string(full)}}
	out.Help.Text, out.Help.Markdown = explanation(r), markdown(r)
	return out
}

// literal escapes what SARIF would take for a link or a placeholder. Many viewers
// show an escape as it is, so a text that holds neither is left alone.
func literal(message string) string {
	if strings.Contains(message, "](") {
		message = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(message)
	}
	misread := strings.Contains(message, "{{") || strings.Contains(message, "}}")
	for _, after := range strings.Split(message, "{")[1:] {
		misread = misread || after != "" && after[0] >= '0' && after[0] <= '9'
	}
	if misread {
		message = strings.NewReplacer("{", "{{", "}", "}}").Replace(message)
	}
	return message
}

func uriOf(path string) string {
	if filepath.IsAbs(path) {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String()
	}
	// A colon in the first step would make it a scheme.
	return strings.ReplaceAll((&url.URL{Path: path}).EscapedPath(), ":", "%3A")
}
