package validate_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing/fstest"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
)

func base64Of(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func gzipOf(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func oneFile(name, text string) fstest.MapFS { return fstest.MapFS{name: {Data: []byte(text)}} }

// ignitionOf returns a config that delivers the units and files that each yields, by name.
func ignitionOf(count int, each func(i int) (name, text string)) fstest.MapFS {
	var config ruletest.Config
	config.Ignition.Version = "3.2.0"
	for i := range count {
		if name, text := each(i); name[0] == '/' {
			config.Add(name, text)
		} else {
			config.Systemd.Units = append(config.Systemd.Units, ruletest.Unit{Name: name, Contents: text, Enabled: true})
		}
	}
	data, _ := json.Marshal(config)
	return oneFile("node.ign", string(data))
}

// machineConfig returns a sound MachineConfig with a script, a setting and a unit that no other has.
func machineConfig(name string) string {
	script := "#!/bin/bash\nset -euo pipefail\n" +
		strings.Repeat("if [ -e /sys/class/net/ens1 ]; then\n  ip link set dev ens1 mtu \"$1\" alias "+name+"\nfi\n", 8)
	return fmt.Sprintf(`apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 60-%[1]s
  labels:
    machineconfiguration.openshift.io/role: worker
spec:
  config:
    ignition:
      version: 3.2.0
    storage:
      files:
      - path: /usr/local/bin/%[1]s.sh
        mode: 0755
        overwrite: true
        contents:
          source: data:;base64,%[2]s
      - path: /etc/sysctl.d/60-%[1]s.conf
        mode: 0644
        overwrite: true
        contents:
          source: data:,net.core.somaxconn%%20=%%204096%%0A
    systemd:
      units:
      - name: %[1]s.service
        enabled: true
        contents: |
          [Unit]
          Wants=network-online.target
          After=network-online.target
          Before=kubelet.service

          [Service]
          Type=oneshot
          Environment=MTU=1400
          ExecStart=/usr/local/bin/%[1]s.sh \
              ${MTU}

          [Install]
          WantedBy=multi-user.target
`, name, base64Of(script))
}

func fleet(clusters, manifests int) fstest.MapFS {
	files := fstest.MapFS{}
	for site := range clusters {
		for i := range manifests {
			name := fmt.Sprintf("task-%d-%d", site, i)
			files[fmt.Sprintf("site-%d/%s.yaml", site, name)] = &fstest.MapFile{Data: []byte(machineConfig(name))}
		}
	}
	return files
}

func blobs(count int) fstest.MapFS {
	random, blob := rand.NewChaCha8([32]byte{}), make([]byte, 750_000)
	return ignitionOf(count, func(i int) (string, string) {
		_, _ = random.Read(blob)
		return fmt.Sprintf("/var/lib/blobs/%d", i), string(blob)
	})
}

func orderingChain(units int) fstest.MapFS {
	return ignitionOf(units, func(i int) (string, string) {
		return fmt.Sprintf("step-%d.service", i), fmt.Sprintf(
			"[Unit]\nAfter=step-%d.service\n[Service]\nExecStart=/usr/bin/true\n[Install]\nWantedBy=multi-user.target\n", i+1)
	})
}

// longUnit returns a config with one unit that has a line of the format for each number.
func longUnit(format string, lines int) fstest.MapFS {
	var unit strings.Builder
	unit.WriteString("[Install]\nWantedBy=multi-user.target\n[Service]\nExecStart=/usr/bin/true\n")
	for i := range lines {
		fmt.Fprintf(&unit, format, i)
	}
	return ignitionOf(1, func(int) (string, string) { return "long.service", unit.String() })
}
