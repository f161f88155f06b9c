package main

import (
	"path/filepath"
)

// profileCRDs are where the CRD of PerformanceProfile lies, the oldest first. A later clone's branch replaces an earlier one's.
var profileCRDs = [][2]string{
	{"performance-addon-operators", "config/crd/bases/performance.openshift.io_performanceprofiles.yaml"},
	{"cluster-node-tuning-operator", "manifests/20-performance-profile.crd.yaml"},
}

// tunedCRDs are where that of Tuned lies.
var tunedCRDs = [][2]string{
	{"cluster-node-tuning-operator", "manifests/20-crd-tuned.yaml"},
	{"cluster-node-tuning-operator", "manifests/20-tuned.crd.yaml"},
}

// generateTuning returns the table of each version of PerformanceProfile and Tuned, from a folder of clones.
func generateTuning(clones string) (string, error) {
	t := newTable()
	for _, places := range [...][][2]string{profileCRDs, tunedCRDs} {
		if err := t.addHistory(clones, places); err != nil {
			return "", err
		}
	}
	return t.String(), nil
}

// addHistory adds a kind, with the releases in which its CRD has each field.
func (t *table) addHistory(clones string, places [][2]string) error {
	var releases []string
	crds := map[string]crd{}
	for _, place := range places {
		branches, err := releaseBranches(filepath.Join(clones, place[0]), "")
		if err != nil {
			return err
		}
		for _, b := range branches {
			if !b.has(place[1]) {
				continue
			}
			if _, seen := crds[b.release()]; !seen {
				releases = append(releases, b.release())
			}
			crds[b.release()], err = readCRD(b, place[1])
			if err != nil {
				return err
			}
		}
	}
	histories := map[string][]dated{}
	for _, release := range releases {
		c := crds[release]
		for _, version := range c.Spec.Versions {
			line := c.Spec.Group + "/" + version.Name + "." + c.Spec.Names.Kind
			kind := customKind(version.Schema.OpenAPIV3Schema)
			histories[line] = append(histories[line], dated{release, kind.fields["spec"].shape})
			t.addKind(line, kind)
		}
	}
	for line, history := range histories {
		spec := t.types[line].fields["spec"]
		merged := merge(history, releases[len(releases)-1])
		merged.takeConstraints(spec.shape)
		spec.shape = merged
	}
	return nil
}

// takeConstraints gives a merged shape the required fields, the openness and the limits of the newest release's.
func (s *shape) takeConstraints(from *shape) {
	s.open = from.open
	if s.name == from.name {
		s.limits = from.limits
	}
	if s.elem != nil && from.elem != nil {
		s.elem.takeConstraints(from.elem)
	}
	for name, field := range s.fields {
		if other := from.fields[name]; other != nil {
			field.required = other.required
			field.takeConstraints(other.shape)
		}
	}
}
