package journal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/discovery"
)

// outlook is whether a failure will pass.
type outlook string

const (
	expected outlook = "expected"
	doubtful outlook = "doubtful"
	never    outlook = "NEVER RESOLVES"
)

// verdict explains a failure. Manifests that wait for the same thing share its subject.
type verdict struct {
	outlook      outlook
	subject, why string
}

// judge explains a failure, or returns false for one that it does not understand.
func (f *filter) judge(e entry) (verdict, bool) {
	v, understood := f.judgeAlone(e)
	m := f.manifests[e.file]
	switch {
	case m.fault != "":
		return verdict{never, m.place, m.fault}, true
	case v.outlook == never && m.place != "":
		v.subject = m.place
	case v.outlook == doubtful && m.sound:
		v.outlook, v.why = expected, "another manifest in the install directory provides it"
	}
	return v, understood
}

// refusals are the phrases in which the API server says that it will never take an object.
var refusals = []string{
	" is invalid: ", " cannot be handled as a ", " denied the request", " denied request",
	"resourceVersion should not be set", "empty namespace may not be set", "name is required",
	"resource name may not be empty", "invalid resource name", "invalid namespace",
}

func (f *filter) judgeAlone(e entry) (verdict, bool) {
	switch rest, isNamespace := strings.CutPrefix(e.answer, "namespaces "); {
	case e.event == unmapped:
		return f.judgeKind(e), true
	case e.event == unreadable:
		return verdict{never, e.file, "the file does not hold one object, and no manifest at all is created until it does"}, true
	case isNamespace && strings.HasSuffix(rest, " not found"):
		name, _, _ := cutQuoted(rest)
		return judgeNamespace(e.file, name), true
	case mentions(e.answer, refusals...):
		return verdict{never, e.file, "the API server refuses the object, and bootkube retries it unchanged"}, true
	}
	return verdict{}, false
}

func (f *filter) judgeKind(e entry) verdict {
	subject := fmt.Sprintf("kind %s of %s", e.kind, e.apiVersion)
	kind := discovery.FindKind(e.apiVersion, e.kind)
	for _, release := range slices.Backward(f.releases) {
		serving := kind.In(release)
		if serving == nil {
			continue
		}
		why := "it is served once " + serving.Timing.Wait() + ", and bootkube retries until then"
		if newest := f.releases[len(f.releases)-1]; kind.RemovedBy(newest) {
			return verdict{doubtful, subject, fmt.Sprintf("%s; but after OpenShift %s it is never served", why, kind.Newest().Last)}
		}
		if slices.Contains(serving.Needs, discovery.Preview) {
			return verdict{doubtful, subject, "it is served only with a preview feature set"}
		}
		return verdict{expected, subject, why}
	}
	if len(kind) > 0 {
		return verdict{never, e.file, fmt.Sprintf("OpenShift %s does not serve the %s", f.releases[0], subject)}
	}
	if meant := discovery.NearMiss(e.apiVersion, e.kind); meant != nil {
		why := fmt.Sprintf("there is no %s; write kind: %s and apiVersion: %s", subject, meant.Kind, meant.APIVersion)
		return verdict{never, e.file, why}
	}
	why := fmt.Sprintf("OpenShift does not serve it, so %s waits for ever unless another manifest brings its CRD", e.file)
	return verdict{doubtful, subject, why}
}

func judgeNamespace(file, name string) verdict {
	subject := "namespace " + name
	if _, stock := discovery.StockNamespace(name); stock {
		return verdict{expected, subject, "OpenShift creates it during the install, and bootkube retries until then"}
	}
	why := fmt.Sprintf("OpenShift is not known to create it, so %s waits for ever unless another manifest does", file)
	return verdict{doubtful, subject, why}
}
