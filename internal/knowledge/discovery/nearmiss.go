package discovery

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/exception"
)

// NearMiss returns the kind that an unknown apiVersion and kind were surely
// meant to be, or nil. What may be an add-on's own kind is no near miss.
func NearMiss(apiVersion, kind string) *Serving {
	var meant *Serving
	rows := namesakes(kind)
	// A group that has the kind was meant, whatever the version.
	ownGroup := slices.ContainsFunc(rows, func(s Serving) bool { return Group(s.APIVersion) == Group(apiVersion) })
	for i, s := range rows {
		if ownGroup && Group(s.APIVersion) != Group(apiVersion) || !isMistakenFor(apiVersion, s) {
			continue
		}
		if meant == nil || rank(apiVersion, s) > rank(apiVersion, *meant) {
			meant = &rows[i]
		}
	}
	if meant != nil || ownGroup || !HasGroup(Group(apiVersion)) || exception.AddOnKind.Covers(kind) {
		return meant
	}
	nearest, _ := spelling.Nearest(kind, func(yield func(string) bool) {
		for _, s := range servings() {
			if s.APIVersion == apiVersion && !yield(s.Kind) {
				return
			}
		}
	})
	if found := FindKind(apiVersion, nearest); len(found) > 0 {
		return found.Newest()
	}
	return nil
}

// rank prefers the group that was written, then a version that is still served, then a stable one.
func rank(written string, s Serving) (points int) {
	merits := [...]bool{
		Group(written) == Group(s.APIVersion),
		s.Last == 0,
		!isPrerelease(s.APIVersion),
		s.Timing == Builtin,
	}
	// Each merit outweighs all those after it.
	for _, has := range merits {
		points *= 2
		if has {
			points++
		}
	}
	return points
}

// isMistakenFor reports whether an apiVersion was written in place of that of a kind with the same name.
func isMistakenFor(apiVersion string, s Serving) bool {
	written, group := Group(apiVersion), Group(s.APIVersion)
	switch {
	case written == group && s.Timing == Builtin:
		// The table leaves out the versions that are off by default.
		return !isPrerelease(apiVersion)
	case written == group:
		return IsReserved(group) || IsOpenShiftGroup(group) && !isPrerelease(apiVersion) || group == "operators.coreos.com"
	case nodeKinds.Has(s.Kind) && (HasGroup(written) || isPlatformGroup(written) || firstLabel(written) == firstLabel(group)):
		return true
	case written == "" && apiVersion == "v1" && IsOpenShiftGroup(group):
		// OpenShift 3 had its kinds in the core group, and oc still converts them.
		return IsReserved(group) && len(namesakes(s.Kind)) == len(FindKind(s.APIVersion, s.Kind)) && s.Kind != "OAuth"
	case written == "":
		return apiVersion == "v1" || apiVersion == group
	case IsReserved(written), written == "core" && group == "":
		return true
	case HasGroup(written):
		return false
	case group == "machineconfiguration.openshift.io" && namesMachineConfig(written):
		return true
	}
	// Cluster API's groups differ from Kubernetes' by little more than an x-.
	_, near := spelling.Nearest(written, slices.Values([]string{group}))
	return near && !strings.HasSuffix(written, ".x-k8s.io")
}

// nodeKinds configure nodes, and no add-on has another kind of the same name.
const nodeKinds table.Words = "MachineConfig MachineConfigPool KubeletConfig ContainerRuntimeConfig Tuned PerformanceProfile " +
	"ImageContentSourcePolicy ImageDigestMirrorSet ImageTagMirrorSet"

// IsNodeKind reports whether a kind configures nodes.
func IsNodeKind(kind string) bool { return nodeKinds.Has(kind) }

// isPlatformGroup reports whether a group is the core one, or in the domain of OpenShift or Kubernetes.
func isPlatformGroup(group string) bool {
	return group == "" || strings.HasSuffix("."+group, ".openshift.io") || strings.HasSuffix(group, ".k8s.io")
}

func firstLabel(group string) string {
	first, _, _ := strings.Cut(group, ".")
	return first
}

// namesMachineConfig reports whether a group starts with the operator's name, in full or short, whatever its domain.
func namesMachineConfig(group string) bool {
	first := firstLabel(group)
	names := []string{"machineconfig", "machineconfiguration"}
	_, near := spelling.Nearest(first, slices.Values(names))
	return near || slices.Contains(names, first)
}
