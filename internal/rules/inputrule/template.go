package inputrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

const chronyTemplate = `-- chrony.yaml.j2 --
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  labels:
    machineconfiguration.openshift.io/role: worker
`

var badTemplate = &rule.Rule{
	ID:       "input/bad-template",
	Severity: fault.Error,
	Summary:  "A template's own tool refuses it",
	Explanation: `Terraform, Ansible or Helm stops at a template that does not parse in its language, and produces
nothing. Terraform also refuses a ${NAME} that the call of templatefile does not pass: a variable that is meant
for systemd or a shell needs a second dollar.`,
	Bad:        chronyTemplate + "  name: {{ role | default('worker' }}-chrony",
	Good:       chronyTemplate + "  name: {{ role | default('worker') }}-chrony",
	Structural: true,
	Check:      fileFaults(input.BadTemplate),
}
