package kustomize

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The codes of a build's faults, beside config.PastLimit.
const (
	// Missing is a path that leads to nothing that kustomize can use.
	Missing fault.Code = "kustomize-missing"
	// Loop is a base that pulls in the kustomization that names it.
	Loop fault.Code = "kustomize-loop"
	// BadPatch is a patch that cannot be applied.
	BadPatch fault.Code = "kustomize-bad-patch"
	// Remote is a base or a resource that would have to be fetched.
	Remote fault.Code = "kustomize-remote"
	// Unrendered is a path or a patch that a template has yet to fill in.
	Unrendered fault.Code = "kustomize-unrendered"
	// OutOfReach is a path where nothing can be read.
	OutOfReach fault.Code = "kustomize-out-of-reach"
	// Outside is a path that leads beyond the boundary of the run.
	Outside fault.Code = "kustomize-outside"
	// LeftOut is a generator or a plugin.
	LeftOut fault.Code = "kustomize-left-out"
)

func (b *builder) note(f fault.Fault) {
	b.Faults = append(b.Faults, f)
	b.Whole = false
}

// leaveOut notes what kustomize would build, and bootvet does not. The reason goes on from the subject, if there is one.
func (b *builder) leaveOut(code fault.Code, at source.Span, subject, reason string) {
	subject = withoutCredentials(subject)
	b.note(fault.Fault{Code: code, At: at, Subject: subject, Message: strings.TrimSpace(subject + " " + reason)})
}

func failure(code fault.Code, at source.Span, message, hint string) fault.Fault {
	return fault.Fault{
		Code:    code,
		At:      at,
		Outcome: fault.Fails,
		Message: message,
		Effect:  "kustomize build fails, so nothing in this kustomization is applied",
		Hint:    hint,
	}
}

// unusable returns the fault of a path. A script may put it right before the build.
func unusable(entry *source.Node, reason string) fault.Fault {
	message := "the resource " + say.Quote(firstLine(entry)) + " " + reason
	f := failure(Missing, entry.Span(), message, "correct the path, add what is missing, or remove the entry")
	f.Subject = firstLine(entry)
	f.Doubt = fault.Unsure
	return f
}

// absent returns the fault of a path that does not exist, given the one that may have been meant.
func absent(entry *source.Node, meant string) fault.Fault {
	f := unusable(entry, "does not exist")
	if meant == "" {
		return f
	}
	f.Meant = meant
	f.Hint = say.Correct(entry.Value, meant)
	// No script writes a file that is already there with another ending or letter case.
	if strings.EqualFold(stem(meant), stem(entry.Value)) {
		f.Doubt = fault.Sure
		f.Hint = "write " + meant
	}
	return f
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// longestCycle is how many folders of a cycle a message names.
const longestCycle = 8

func cycle(entry *source.Node, folders []string) fault.Fault {
	shown := strings.Join(folders[:min(len(folders), longestCycle)], " → ")
	message := say.Quote(firstLine(entry)) + " closes a cycle of bases: " + shown
	return failure(Loop, entry.Span(), message, "break the loop: move what both need into a base of its own")
}

// firstLine returns a path, or the start of a document that is written in its place.
func firstLine(entry *source.Node) string {
	line, _, _ := strings.Cut(entry.Value, "\n")
	return line
}

// withoutCredentials drops the user, password and query of a remote base's URL.
func withoutCredentials(url string) string {
	scheme, rest, found := strings.Cut(url, "://")
	if !found {
		return url
	}
	rest, _, _ = strings.Cut(rest, "?")
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + rest[strings.LastIndexByte(host, '@')+1:]
}
