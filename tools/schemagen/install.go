package main

import (
	_ "embed"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

//go:embed install_amendments.txt
var installAmendments string

const (
	installerModule = "github.com/openshift/installer"
	assistedAPI     = "github.com/openshift/assisted-service/api"
	hiveAPI         = "github.com/openshift/hive/apis/hive/v1"
	ztpModule       = "github.com/openshift-kni/cnf-features-deploy"
	installerCRD    = "data/data/install.openshift.io_installconfigs.yaml"
)

// goKind is a line of the table, and the Go type that its file is decoded into.
type goKind struct{ line, importPath, name string }

var installConfig = goKind{"installer.InstallConfig", installerModule + "/pkg/types", "InstallConfig"}

// agentKinds are agent-config.yaml and what lies in cluster-manifests/.
var agentKinds = []goKind{
	{"installer.AgentConfig", installerModule + "/pkg/types/agent", "Config"},
	{"installer.AgentClusterInstall", assistedAPI + "/hiveextension/v1beta1", "AgentClusterInstall"},
	{"installer.InfraEnv", assistedAPI + "/v1beta1", "InfraEnv"},
	{"installer.NMStateConfig", assistedAPI + "/v1beta1", "NMStateConfig"},
	{"installer.ClusterDeployment", hiveAPI, "ClusterDeployment"},
	{"installer.ClusterImageSet", hiveAPI, "ClusterImageSet"},
}

var siteConfig = goKind{"hub.SiteConfig", ztpModule + "/ztp/siteconfig-generator/siteConfig", "SiteConfig"}

// hubCRDs are the kinds that a hub's API server judges, each as a clone and a file in it.
var hubCRDs = [][2]string{
	{"assisted-service", "config/crd/bases/agent-install.openshift.io_infraenvs.yaml"},
	{"assisted-service", "config/crd/bases/agent-install.openshift.io_nmstateconfigs.yaml"},
	{"assisted-service", "config/crd/bases/extensions.hive.openshift.io_agentclusterinstalls.yaml"},
	{"siteconfig", "config/crd/bases/siteconfig.open-cluster-management.io_clusterinstances.yaml"},
}

// generateInstall returns the table of what the installers read, from a folder of clones.
func generateInstall(clones string) (string, error) {
	t := newTable()
	if err := t.addInstaller(filepath.Join(clones, "installer")); err != nil {
		return "", err
	}
	if err := t.addSiteConfig(filepath.Join(clones, "cnf-features-deploy")); err != nil {
		return "", err
	}
	for _, file := range hubCRDs {
		c, err := readCRD(branch{clone: clone.Clone(filepath.Join(clones, file[0])), name: "HEAD"}, file[1])
		if err != nil {
			return "", err
		}
		t.addKind("hub."+c.Spec.Names.Kind, customKind(c.Spec.Versions[0].Schema.OpenAPIV3Schema))
	}
	if err := t.amend(installAmendments); err != nil {
		return "", err
	}
	return t.String(), nil
}

func (t *table) addKind(line string, s *shape) { t.types[line], t.kinds[line] = s, true }

func (t *table) addInstaller(folder string) error {
	branches, err := releaseBranches(folder, installerModule)
	if err != nil {
		return err
	}
	histories := map[string][]dated{}
	for _, b := range branches {
		reader := b.reader("json")
		config := reader.tree(installConfig)
		if b.has(installerCRD) {
			c, err := readCRD(b, installerCRD)
			if err != nil {
				return err
			}
			config.takeChoices(c.Spec.Versions[0].Schema.OpenAPIV3Schema)
		}
		histories[installConfig.line] = append(histories[installConfig.line], dated{b.release(), config})
		for _, kind := range agentKinds {
			if b.has(b.folder(agentKinds[0].importPath)) {
				histories[kind.line] = append(histories[kind.line], dated{b.release(), reader.tree(kind)})
			}
		}
		if reader.err != nil {
			return fmt.Errorf("%s: %w", b.name, reader.err)
		}
	}
	for line, history := range histories {
		t.addKind(line, merge(history, branches[len(branches)-1].release()))
	}
	return nil
}

// addSiteConfig takes the fields of every release, since the generator is the hub's and not the new cluster's.
func (t *table) addSiteConfig(folder string) error {
	branches, err := releaseBranches(folder, ztpModule)
	if err != nil {
		return err
	}
	var history []dated
	for _, b := range branches {
		if !b.has(b.folder(siteConfig.importPath)) {
			continue
		}
		reader := b.reader("yaml")
		history = append(history, dated{shape: reader.tree(siteConfig)})
		if reader.err != nil {
			return fmt.Errorf("%s: %w", b.name, reader.err)
		}
	}
	t.addKind(siteConfig.line, merge(history, ""))
	return nil
}

func readCRD(b branch, name string) (c crd, err error) {
	data, err := b.file(name)
	if err == nil {
		err = yaml.Unmarshal(data, &c)
	}
	return c, err
}

func (b branch) reader(tag string) *goReader {
	return &goReader{table: newTable(), files: b.goFiles, tag: tag, packages: map[string]*goPackage{}}
}

// tree returns a kind with each named type written out, so that releases can be compared field by field.
func (r *goReader) tree(kind goKind) *shape {
	s := r.table.expand(r.declared(r.load(kind.importPath), kind.name), nil)
	if s.fields["status"] != nil {
		s.fields["status"].shape = named("any")
	}
	if s.fields["metadata"] != nil && r.tag == "json" {
		s.fields["metadata"].shape = named("meta.k8s.io/v1.ObjectMeta")
	}
	return s
}

func (t *table) expand(s *shape, within []string) *shape {
	switch {
	case slices.Contains(within, s.name):
		return named("any")
	case t.types[s.name] != nil:
		return t.expand(t.types[s.name], append(within, s.name))
	case s.elem != nil:
		return &shape{bracket: s.bracket, elem: t.expand(s.elem, within)}
	case s.fields == nil:
		return named(s.name)
	}
	out := newStruct()
	for name, field := range s.fields {
		out.fields[name] = &member{shape: t.expand(field.shape, within)}
	}
	return out
}

// takeChoices notes the choices of each string from the CRD that `openshift-install explain` prints.
func (s *shape) takeChoices(from *openAPI) {
	switch {
	case from == nil:
	case s.bracket == "[":
		s.elem.takeChoices(from.Items)
	case s.name == "string":
		for _, value := range from.Enum {
			s.choices = append(s.choices, strings.Trim(string(value), `"`))
		}
	}
	for name, field := range s.fields {
		if from != nil {
			field.takeChoices(from.Properties[name])
		}
	}
}

// dated is a type as one release has it.
type dated struct {
	release string
	*shape
}

// merge returns one type for all the releases of a history, whose fields say which releases have them.
func merge(history []dated, newest string) *shape {
	last := history[len(history)-1]
	var elems []dated
	var choices []string
	for _, d := range history {
		if d.bracket != last.bracket || (d.fields == nil) != (last.fields == nil) || isText(d.shape) != isText(last.shape) {
			return named("any")
		}
		elems = append(elems, dated{d.release, d.elem})
		choices = append(choices, d.choices...)
	}
	switch {
	case last.elem != nil:
		return &shape{bracket: last.bracket, elem: merge(elems, newest)}
	case last.fields != nil:
		return mergeFields(history, newest)
	}
	s := named(last.name)
	if len(choices) > 0 {
		// The empty string stands for the default.
		s.limit("enum", slices.Compact(slices.Sorted(slices.Values(append(choices, ""))))...)
	}
	return s
}

func isText(s *shape) bool { return strings.HasPrefix(s.name, "string") }

func mergeFields(history []dated, newest string) *shape {
	// The installer ignores the case of a key, so the newest spelling stands for all.
	spelling := map[string]string{}
	fields := map[string][]dated{}
	for _, d := range history {
		for _, name := range slices.Sorted(maps.Keys(d.fields)) {
			folded := strings.ToLower(name)
			spelling[folded] = name
			fields[folded] = append(fields[folded], dated{d.release, d.fields[name].shape})
		}
	}
	s := newStruct()
	for folded, field := range fields {
		s.fields[spelling[folded]] = &member{shape: merge(field, newest), versions: ranges(field, history, newest)}
	}
	return s
}

// ranges writes the releases that have a field, or nothing if they are all that have its parent.
func ranges(field, parent []dated, newest string) string {
	if len(field) >= len(parent) || newest == "" {
		return ""
	}
	var runs []string
	first := ""
	has := func(i int) bool {
		return i < len(parent) && slices.ContainsFunc(field, func(d dated) bool { return d.release == parent[i].release })
	}
	for i, d := range parent {
		if has(i) && first == "" {
			first = d.release
		}
		if has(i) && !has(i+1) {
			runs = append(runs, strings.TrimSuffix(first+".."+d.release, newest))
			first = ""
		}
	}
	return strings.Join(runs, ",")
}
