package ignitionrule

import (
	"cmp"
	"fmt"
	"strings"

	ignerrors "github.com/coreos/ignition/v2/config/shared/errors"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// hints says what to write instead, for what Ignition's validation reports.
var hints = []struct {
	err  error
	hint string
}{
	{config.ErrUnknownFilesystem, "write filesystem: root, or define that name in storage.filesystems"},
	{config.ErrNoFilesystem, "add filesystem: root, which spec 2 needs on every entry"},
	{ignerrors.ErrDuplicate, "keep one of the two entries; to add to a file, use append in the same entry"},
	{ignerrors.ErrCompressionInvalid, "write gzip, or leave compression out"},
	{ignerrors.ErrFileUsedSymlink, "write the path that the link leads to"},
	{ignerrors.ErrDirectoryUsedSymlink, "write the path that the link leads to"},
	{ignerrors.ErrLinkUsedSymlink, "write the path that the link leads to"},
	{ignerrors.ErrLinkTargetRequired, "add target"},
	{ignerrors.ErrHardLinkToDirectory, "make it a symbolic link, by leaving hard out"},
	{ignerrors.ErrHardLinkSpecifiesOwner, "set the owner on the file that it links to"},
	{ignerrors.ErrDiskDeviceRequired, "add device, such as /dev/disk/by-id/coreos-boot-disk"},
	{ignerrors.ErrPartitionNumbersCollide, "give each partition its own number"},
	{ignerrors.ErrPartitionsOverlap, "start each partition at or after startMiB + sizeMiB of the one before"},
	{ignerrors.ErrOverwriteAndNilSource, `add contents.source ("data:," for an empty file), or remove overwrite`},
	{ignerrors.ErrVerificationAndNilSource, "add source, or remove verification"},
	{ignerrors.ErrFilesystemInvalidFormat, "write ext4, xfs, btrfs, vfat or swap"},
	{ignerrors.ErrLabelNeedsFormat, "add format"},
	{ignerrors.ErrFormatNilWithOthers, "add format, such as xfs"},
	{ignerrors.ErrFileIllegalMode, "write permission bits only: 0644 in YAML, which is 420 in JSON"},
	{ignerrors.ErrBothIDAndNameSet, "keep either id or name"},
	{ignerrors.ErrLabelContainsColon, "remove the colon"},
	{ignerrors.ErrNoPath, "add the absolute path; check that it is not nested under another key"},
	{ignerrors.ErrPathRelative, "start the path with /"},
	{ignerrors.ErrDirtyPath, "remove the trailing slash, doubled slash, . or .. from the path"},
	{ignerrors.ErrPartitionsOverwritten, "put the filesystem on a partition, as /dev/disk/by-partlabel/LABEL"},
	{ignerrors.ErrFilesystemImplicitWipe, "remove wipeTable to keep the data, or set wipeFilesystem to say that it may go"},
	{ignerrors.ErrUnrecognizedRaidLevel, "write linear, raid0, raid1, raid4, raid5, raid6 or raid10"},
	{ignerrors.ErrShouldNotExistWithOthers, "give only number and wipePartitionEntry with shouldExist: false"},
	{ignerrors.ErrZeroesWithShouldNotExist, "give the other partitions their startMiB and sizeMiB"},
	{ignerrors.ErrNeedLabelOrNumber, "add label or number"},
	{ignerrors.ErrDuplicateLabels, "give each partition its own label"},
	{ignerrors.ErrInvalidProxy, "start the proxy's URL with http:// or https://"},
	{ignerrors.ErrPathConflictsSystemd, "give the unit under either systemd.units or storage, not both"},
	{ignerrors.ErrInvalidSystemdExt, "end the name with its unit type, such as .service or .timer"},
	{ignerrors.ErrInvalidSystemdDropinExt, "end the drop-in's name with .conf"},
	{ignerrors.ErrSourceRequired, "add source"},
	{ignerrors.ErrInvalidScheme, `give a URL with a scheme that this spec has; inline text starts with "data:,"`},
	{ignerrors.ErrInvalidUrl, `give a URL on one line; inline text starts with "data:," and is percent-encoded`},
	{ignerrors.ErrUnsupportedSchemeForHTTPHeaders, "remove httpHeaders, or use an http or https source"},
	{ignerrors.ErrHashMalformed, "write sha512- or sha256- and then the hex digest"},
	{ignerrors.ErrHashWrongSize, "write the whole hex digest, of the function that the prefix names"},
	{ignerrors.ErrHashUnrecognized, "use sha512, or from spec 3.1.0 on sha256"},
}

func wordValidation(c *config.Config, problem config.Problem) fault.Fault {
	reason, subject := problem.Err.Error(), problem.Path
	value := problem.Field.Value
	if value.Is(source.Map) {
		value = cmp.Or(value.Get("path"), value.Get("name"), value.Get("device"))
	}
	if value != nil && value.Value != "" && !value.Span().IsSecret() {
		subject += " (" + say.Quote(value.Value) + ")"
	}
	finding := fault.Fault{Message: subject + ": " + reason,
		Hint: fmt.Sprintf("change it as spec %s requires", cmp.Or(c.Spec, config.NewestSpec))}
	for _, row := range hints {
		if row.err.Error() == reason {
			finding.Hint = row.hint
		}
	}
	if strings.Contains(reason, "longer than") || strings.Contains(reason, "may not exceed") {
		finding.Hint = "shorten the label"
	}
	return finding
}

var invalid = &rule.Rule{
	ID:       "ignition/invalid",
	Severity: fault.Error,
	Summary:  "Ignition's own validation refuses the config",
	Explanation: `bootvet runs the validation of the config's own spec, as Ignition and the Machine Config
Operator do before they use any of it. The message is Ignition's.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"files": [{"path": "etc/hostname"}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"files": [{"path": "/etc/hostname"}]}}`,
	Check: forProblems(config.Invalid, func(c *config.Config, problem config.Problem) fault.Fault {
		finding := wordValidation(c, problem)
		finding.Outcome, finding.Effect = fault.Fails, refusal(c)
		return finding
	}),
}

var doubtful = &rule.Rule{
	ID:          "ignition/doubtful",
	Severity:    fault.Warning,
	Summary:     "Ignition's own validation warns of something",
	Explanation: `Ignition accepts the config, but logs that a part of it will not do what it seems to.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"files": [{"path": "/var/data/tool", "mode": 2541}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.6.0"}, "storage": {"files": [{"path": "/var/data/tool", "mode": 2541}]}}`,
	Check: forProblems(config.Doubtful, func(c *config.Config, problem config.Problem) fault.Fault {
		// A unit without [Install] may be pulled in by another, which only the node rules can see.
		if strings.Contains(strings.ToLower(problem.Err.Error()), "install section") {
			return fault.Fault{}
		}
		finding := wordValidation(c, problem)
		finding.Outcome = fault.Unintended
		if problem.Err.Error() == ignerrors.ErrModeSpecialBits.Error() {
			finding.Hint = "set the bit at boot with tmpfiles.d, or outside a MachineConfig use spec 3.6.0"
		}
		return finding
	}),
}

var unitSyntax = &rule.Rule{
	ID:       "ignition/unit-syntax",
	Severity: fault.Error,
	Summary:  "Ignition cannot parse a unit",
	Explanation: `Ignition reads each unit with a parser of its own, which is stricter than systemd's. It
refuses a line without =, text after a section header, and lines of 2,048 bytes or more. To it a
backslash continues a line only as its very last character, so not before a space or CRLF.`,
	Bad: `-- app.service --
[Service]
ExecStart=/usr/bin/podman run
  quay.io/example/app`,
	Good: `-- app.service --
[Service]
ExecStart=/usr/bin/podman run \
  quay.io/example/app`,
	Check: forProblems(config.BadUnit, func(c *config.Config, problem config.Problem) fault.Fault {
		text, reason := problem.At.Text, problem.Err.Error()
		line := text.LineOf(problem.At.Start)
		before := text.Line(line - 1)
		// A hole may yet become a whole setting, and an action on the line before may put a backslash at its end.
		if template.IsWhole(problem.At.String()) || template.HasAction(before.Trim().Slice(0, 1)) {
			return fault.Fault{}
		}
		finding := fault.Fault{Outcome: fault.Fails, Effect: refusal(c), Cause: problem.At,
			Message: fmt.Sprintf("Ignition cannot parse %s at %s: %s", text.Label, say.Quote(problem.At.String()), reason),
			Hint:    "write Key=value, or continue the line before with a backslash"}
		switch trimmed := strings.TrimRight(before.String(), " \t"); {
		case strings.Contains(reason, "too long"):
			finding.Hint = "break the line with backslashes, or move the command into a script"
		case strings.Contains(reason, "section"):
			finding.Hint = "put the [Section] header alone on its line"
		case line > 1 && strings.HasSuffix(trimmed, `\`):
			finding.At, finding.Cause = before.Slice(len(trimmed)-1, len(before.String())), text.Span(before.Start, problem.At.End)
			finding.Message = fmt.Sprintf("trailing whitespace or a carriage return follows this backslash, so %s does not continue with %s",
				text.Label, say.Quote(problem.At.String()))
			finding.Hint = "make the backslash the last character of the line, and use LF line ends"
			if trimmed != before.String() {
				finding.Fix = []source.Edit{{At: finding.At, New: `\`}}
			}
		case line > 2 && trimmed == "":
			finding.Hint = "write Key=value; if it continues a command, remove the blank line before it"
		}
		return finding
	}),
}
