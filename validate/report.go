package validate

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	// Error means that provisioning, the install, a pool or a service will fail.
	Error Severity = "error"
	// Warning means that it fails on some possible targets, is silently
	// dropped, or is almost surely not what was meant.
	Warning Severity = "warning"
	// Info is worth knowing.
	Info Severity = "info"
)

var severityNames = [...]Severity{fault.Info: Info, fault.Warning: Warning, fault.Error: Error}

// AtLeast reports whether s is as bad as other, or worse.
func (s Severity) AtLeast(other Severity) bool {
	return s == other || s == Error && other == Warning || s != Info && other == Info
}

// Report is the result of a check. Its JSON form is that of bootvet check --format json.
type Report struct {
	// Findings are sorted by file, line, column and rule.
	Findings []Finding `json:"findings"`
	Summary  Summary   `json:"summary"`
}

// Finding is one mistake. None of its texts holds a secret.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// Message names the value at fault, and what will happen. It is Problem, and then any Effect after "; ".
	Message string `json:"message"`
	// Problem is the start of Message, which says what is wrong.
	Problem string `json:"-"`
	// Effect says what will happen, where Problem does not.
	Effect string `json:"effect,omitempty"`
	// Hint says what to write instead.
	Hint string `json:"hint"`
	// File is as the caller named it, or below that.
	File string `json:"file"`
	// Lines and columns start at 1, and a column counts characters. The end is
	// one past the last character, and on the same line.
	Line      int `json:"line"`
	Column    int `json:"column"`
	EndColumn int `json:"endColumn"`
	// EndLine and EndLineColumn are the end of all the text at fault, which may go on over several lines.
	EndLine       int `json:"endLine"`
	EndLineColumn int `json:"endLineColumn"`
	// Fixable is set if the function Fix would try to mend it.
	Fixable bool `json:"fixable,omitempty"`
	// Fix is that change, before any check of its result. It is empty for a change in a payload
	// that is long, hashed, or encoded as a whole, and for one that would show a secret.
	Fix []Edit `json:"fix,omitempty"`
	// Clusters are those that the mistake reaches, if it lies in a file that they share or pull in.
	Clusters []string `json:"clusters,omitempty"`
	// Copies are the places, as FILE:LINE, where generated files and wrappers repeat it.
	Copies []string `json:"copies,omitempty"`
	// Within is what the finding lies in, outermost first, such as an object and then a unit with its line.
	Within []string `json:"within"`
	// Fingerprint tells the finding from others in its file, and stays the same when
	// lines move or the wording changes. The same mistake made twice in one place shares it.
	Fingerprint string  `json:"fingerprint"`
	Excerpt     Excerpt `json:"-"`

	fingerprints []string
	trail        []source.Step
	// edits are kept only for the function Fix, since they hold on to their cluster's texts.
	edits []source.Edit
	// doubt says why its fix is not offered, if it has one.
	doubt string
	// generated is set in a file that Butane wrote.
	generated bool
}

// Fingerprints returns every fingerprint that this or another version of bootvet may give the finding, from the
// one that says the least to those that say the most. Fingerprint is among them, and becomes another when bootvet
// learns that its line holds a secret. Store and show only that one, since the rest may be hashes of the secret.
func (f Finding) Fingerprints() []string {
	if len(f.fingerprints) == 0 {
		return []string{f.Fingerprint}
	}
	return slices.Clone(f.fingerprints)
}

// Excerpt is the text around a finding. It has no lines if that is a secret.
type Excerpt struct {
	// Lines start with the one at fault, whose number is First. A long one is cut.
	Lines []string
	First int
	// Decoded is set when the lines are those of a payload and not of the file.
	Decoded bool
	// Start and Width give the characters at fault in the first line, counting from 0.
	Start, Width int
	// Label is a few words about those characters.
	Label string
}

// Summary says how much was checked, and for which targets.
type Summary struct {
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Infos    int `json:"infos"`
	// Ignored counts the findings that an ignore left out of the report, or the command's --select and --ignore.
	Ignored int `json:"ignored"`
	// Baselined counts those that the command's --baseline left out.
	Baselined int `json:"baselined,omitempty"`
	Files     int `json:"files"`
	Objects   int `json:"objects"`
	Units     int `json:"units"`
	// NodeFiles counts the files that the configs write.
	NodeFiles int       `json:"nodeFiles"`
	Skipped   []Skipped `json:"skipped"`
	Clusters  []Cluster `json:"clusters"`
	// Changed is set if only the clusters that some changes reach were asked for.
	Changed *Changed `json:"changed,omitempty"`
	// Config is the config file that applied.
	Config string `json:"config,omitempty"`
	// FailOnGap is set if the config file, or the command's --fail-on-gap, says that a gap fails the run.
	FailOnGap bool `json:"failOnGap,omitempty"`
	// FailOn and Baseline are those that the config file names, which Check leaves to its caller. The command gives those that held.
	FailOn   string `json:"failOn,omitempty"`
	Baseline string `json:"baseline,omitempty"`
	// Notes are about the run, such as that a version is newer than bootvet's tables.
	Notes []string `json:"notes,omitempty"`
	// Faults are bootvet's own failures. If there are any, some checks did not finish.
	Faults []string `json:"faults,omitempty"`
}

// Skipped is a file, or a part of one, that was not checked.
type Skipped struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
	// Gap is set if it looks like node config, as a remote base or a template that cannot be followed does.
	Gap bool `json:"gap,omitempty"`
	// Cause is the kind of a gap: remote, template, local-file, link, outside, wrapper, generator, butane or unrecognised.
	Cause string `json:"cause,omitempty"`
	// Line is where a gap starts, if the file was read. Reason then starts with it too.
	Line int `json:"line,omitempty"`
}

// Cluster is a group of files that were judged together.
type Cluster struct {
	Name string `json:"name"`
	// Target is what was assumed. A part is empty where nothing narrowed it,
	// and a range is written FIRST..LAST.
	Target Target `json:"target"`
	// Evidence says what in the input gave the release.
	Evidence string `json:"evidence,omitempty"`
	Complete bool   `json:"complete"`
}

// Target says where the input will run. An empty part is left to the evidence in the input.
type Target struct {
	// OpenShift is a release such as 4.16, or a range such as 4.16..4.19.
	OpenShift string `json:"openshift,omitempty"`
	// OS is rhcos, fcos or flatcar. The last two may have a release or a range, as in fcos:42 or flatcar:4081..4230.
	OS string `json:"os,omitempty"`
	// Systemd, such as 252, and Kubelet, such as 1.29, override what OpenShift implies.
	Systemd string `json:"systemd,omitempty"`
	Kubelet string `json:"kubelet,omitempty"`
	// Stage is install or day2.
	Stage string `json:"stage,omitempty"`
}
