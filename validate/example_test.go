package validate_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/bootvet/bootvet/validate"
)

// An installer can check the manifests that it holds in memory, before it writes them.
func ExampleCheck() {
	files := fstest.MapFS{"reserved.yaml": {Data: []byte(`
apiVersion: machineconfiguration.openshift.io/v1
kind: KubeletConfig
metadata:
  name: reserved
spec:
  machineConfigPoolSelector:
    matchLabels:
      pools.operator.machineconfiguration.openshift.io/worker: ""
  kubeletConfig:
    systemReserved:
      cpu: -200m
`)}}

	options := validate.Options{Target: validate.Target{OpenShift: "4.16"}}
	report, err := validate.Check(context.Background(), files, []string{"."}, options)
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Findings {
		fmt.Printf("%s:%d:%d: %s\n", f.File, f.Line, f.Column, f.Severity)
	}
	// Output: reserved.yaml:12:12: error
}

// An installer can leave out what its own manifests do on purpose.
func ExampleIgnore() {
	files := fstest.MapFS{"motd.yaml": {Data: []byte(`
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 99-worker-motd
  labels: {machineconfiguration.openshift.io/role: worker}
spec:
  config:
    ignition: {version: 3.2.0}
    storage:
      files: [{path: /etc/motd, mode: 644, overwrite: true, contents: {source: "data:,hello"}}]
`)}}

	var options validate.Options
	options.Ignore = []validate.Ignore{{Rule: "ignition/decimal-mode", Within: "MachineConfig 99-worker-motd"}}
	report, err := validate.Check(context.Background(), files, []string{"."}, options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(report.Findings), "findings,", report.Summary.Ignored, "ignored")
	// Output: 0 findings, 1 ignored
}
