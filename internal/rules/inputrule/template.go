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

var misspeltVariable = &rule.Rule{
	ID:       "input/misspelt-variable",
	Severity: fault.Warning,
	Summary:  "A template reads a name that nothing defines, and that is a slip away from another",
	Explanation: `Ansible stops at a variable that is not defined, and plain Jinja takes it as empty. Behind a default or
"is defined" the setting is silently lost. It is reported if the template or a variable file nearby has nearly the
same name, and no other file of the repository has this one. An inventory that is kept elsewhere may still define it.`,
	Bad:        roleDefaults + chronyTemplate + "  name: {{ chrony_confg_name }}",
	Good:       roleDefaults + chronyTemplate + "  name: {{ chrony_config_name }}",
	Structural: true,
	Check:      func(p *rule.Pass) { p.ReportCodes(p.Cluster.Misspelt, input.BadTemplate) },
}

const roleDefaults = `-- defaults/main.yml --
chrony_config_name: 99-worker-chrony
`
