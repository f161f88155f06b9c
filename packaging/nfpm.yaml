# packaging/dist runs nfpm with this file, in a folder that holds the contents.
name: bootvet
arch: ${ARCH}
version: ${VERSION}
maintainer: The bootvet project
license: Apache-2.0
section: admin
description: |-
  tell why a node will not boot
  Checks Ignition configs, MachineConfigs and openshift-install directories
  as the target's Ignition, systemd, kubelet and Machine Config Operator will.
rpm:
  buildhost: localhost
contents:
  - {src: bootvet, dst: /usr/bin/bootvet, file_info: {mode: 0755}}
  - {src: /usr/bin/bootvet, dst: /usr/bin/kubectl-bootvet, type: symlink}
  - {src: /usr/bin/bootvet, dst: /usr/bin/kubectl_complete-bootvet, type: symlink}
  - {src: bash, dst: /usr/share/bash-completion/completions/bootvet, file_info: {mode: 0644}}
  - {src: fish, dst: /usr/share/fish/vendor_completions.d/bootvet.fish, file_info: {mode: 0644}}
  - {src: zsh, dst: /usr/share/zsh/vendor-completions/_bootvet, file_info: {mode: 0644}, packager: deb}
  - {src: zsh, dst: /usr/share/zsh/site-functions/_bootvet, file_info: {mode: 0644}, packager: rpm}
  - {src: bootvet.1.gz, dst: /usr/share/man/man1/bootvet.1.gz, file_info: {mode: 0644}}
  - {src: manual, dst: /usr/share/doc/bootvet, type: tree}
  - {src: LICENSE, dst: /usr/share/doc/bootvet/copyright, file_info: {mode: 0644}, packager: deb}
  - {src: LICENSE, dst: /usr/share/licenses/bootvet/LICENSE, file_info: {mode: 0644}, packager: rpm}
