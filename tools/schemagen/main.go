// Command schemagen writes the table of types that internal/knowledge/schema embeds, from
// the Go types and CRDs of the modules in go.mod. It keeps names, types and
// constraints, and no prose. With -installers it writes that package's other table.
//
//	make schemas install-schemas
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/generated"
)

// sources are the modules whose files are read.
var sources = strings.Fields(`github.com/openshift/api github.com/operator-framework/api k8s.io/api k8s.io/apimachinery
	k8s.io/apiextensions-apiserver k8s.io/component-base k8s.io/kube-aggregator k8s.io/kubelet`)

// goKinds are the packages whose kinds are described by Go types.
var goKinds = strings.Fields(`
	k8s.io/api/admissionregistration/v1 k8s.io/api/admissionregistration/v1beta1
	k8s.io/api/apps/v1 k8s.io/api/apps/v1beta1 k8s.io/api/apps/v1beta2
	k8s.io/api/autoscaling/v1 k8s.io/api/autoscaling/v2 k8s.io/api/batch/v1 k8s.io/api/batch/v1beta1
	k8s.io/api/certificates/v1 k8s.io/api/coordination/v1 k8s.io/api/core/v1 k8s.io/api/discovery/v1
	k8s.io/api/extensions/v1beta1 k8s.io/api/flowcontrol/v1 k8s.io/api/networking/v1 k8s.io/api/networking/v1beta1
	k8s.io/api/node/v1 k8s.io/api/node/v1beta1 k8s.io/api/policy/v1 k8s.io/api/policy/v1beta1
	k8s.io/api/rbac/v1 k8s.io/api/rbac/v1beta1 k8s.io/api/resource/v1
	k8s.io/api/scheduling/v1 k8s.io/api/scheduling/v1beta1 k8s.io/api/storage/v1 k8s.io/api/storage/v1beta1
	k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1 k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1
	k8s.io/kube-aggregator/pkg/apis/apiregistration/v1
	k8s.io/kubelet/config/v1 k8s.io/kubelet/config/v1alpha1 k8s.io/kubelet/config/v1beta1
	github.com/openshift/api/apps/v1 github.com/openshift/api/build/v1 github.com/openshift/api/image/v1
	github.com/openshift/api/legacyconfig/v1
	github.com/openshift/api/machine/v1 github.com/openshift/api/machine/v1alpha1 github.com/openshift/api/machine/v1beta1
	github.com/openshift/api/oauth/v1 github.com/openshift/api/project/v1 github.com/openshift/api/route/v1
	github.com/openshift/api/template/v1 github.com/openshift/api/user/v1`)

// crdFiles are the CRDs to read, as a module and a pattern inside it.
var crdFiles = [][2]string{
	{"github.com/openshift/api", "*/*/zz_generated.crd-manifests/*.yaml"},
	{"github.com/operator-framework/api", "crds/*_catalogsources.yaml"},
	{"github.com/operator-framework/api", "crds/*_olmconfigs.yaml"},
	{"github.com/operator-framework/api", "crds/*_operatorgroups.yaml"},
	{"github.com/operator-framework/api", "crds/*_subscriptions.yaml"},
}

func main() {
	output := flag.String("output", "types.txt", "the file to write")
	clones := flag.String("installers", "", "a folder of Git clones: write the table of the installers' files instead")
	tuning := flag.String("tuning", "", "a folder of Git clones: write the table of PerformanceProfile and Tuned instead")
	flag.Parse()
	write := generate
	if *clones != "" {
		write = func() (string, error) { return generateInstall(*clones) }
	}
	if *tuning != "" {
		write = func() (string, error) { return generateTuning(*tuning) }
	}
	text, err := write()
	if err != nil {
		log.Fatal(err)
	}
	generated.Write(*output, text)
}

func generate() (string, error) {
	modules, err := listModules()
	if err != nil {
		return "", err
	}
	table := newTable()
	for _, pattern := range crdFiles {
		files, err := filepath.Glob(filepath.Join(modules[pattern[0]], pattern[1]))
		if err != nil || len(files) == 0 {
			return "", fmt.Errorf("%s has no files at %s", pattern[0], pattern[1])
		}
		if err := table.addCRDs(files); err != nil {
			return "", err
		}
	}
	reader := goReader{table: table, files: moduleFiles(modules), tag: "json", packages: map[string]*goPackage{}}
	for _, path := range goKinds {
		reader.addKinds(path)
	}
	if reader.err != nil {
		return "", reader.err
	}
	if err := table.amend(amendments); err != nil {
		return "", err
	}
	return table.String(), nil
}

// listModules downloads the sources at their versions in go.mod, and returns the folder of each.
func listModules() (map[string]string, error) {
	command := exec.Command("go", append([]string{"mod", "download", "-json"}, sources...)...)
	command.Stderr = os.Stderr
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go mod download: %w: %s", err, out)
	}
	modules := map[string]string{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var module struct{ Path, Dir string }
		if err := decoder.Decode(&module); err != nil {
			return nil, err
		}
		modules[module.Path] = module.Dir
	}
	return modules, nil
}
