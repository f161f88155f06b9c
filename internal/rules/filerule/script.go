package filerule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var scriptSyntax = &rule.Rule{
	ID:       "file/script-syntax",
	Severity: fault.Error,
	Summary:  "A shell script does not parse",
	Explanation: `bash runs a script up to the command with the error, and then exits with status 2. A script is a file whose first
line names sh or bash, or whose name ends in .sh. On each of the operating systems, sh is bash.`,
	Bad: `-- /usr/local/bin/setup.sh 0755 --
#!/bin/bash
if [ -e /run/ready ] then
  echo ready
fi`,
	Good: `-- /usr/local/bin/setup.sh 0755 --
#!/bin/bash
if [ -e /run/ready ]; then
  echo ready
fi`,
	Check: report(check.ScriptSyntax),
}

var scriptInterpreter = &rule.Rule{
	ID:       "file/script-interpreter",
	Severity: fault.Warning,
	Summary:  "An executable script's interpreter line is missing or malformed",
	Explanation: `The kernel runs a script only if its first two bytes are #!, and passes all that follows the interpreter as one
argument. A blank first line is easily left by a template or a YAML block.`,
	Bad: `-- /etc/NetworkManager/dispatcher.d/50-mtu 0755 --
ip link set "$1" mtu 9000`,
	Good: `-- /etc/NetworkManager/dispatcher.d/50-mtu 0755 --
#!/bin/bash
ip link set "$1" mtu 9000`,
	Check: report(check.ScriptInterpreter),
}

var scriptCommand = &rule.Rule{
	ID:       "file/script-command",
	Severity: fault.Warning,
	Summary:  "A command in a script parses, but is not the one that was meant",
	Explanation: `The shell sees a [ without its ], spaces around the = of an assignment, or an option on a line of its own as an
ordinary command. It fails when it runs, and without set -e the script goes on.`,
	Bad: `-- /usr/local/bin/setup.sh 0755 --
#!/bin/bash
if [ -e /run/ready]; then
  echo ready
fi`,
	Good: `-- /usr/local/bin/setup.sh 0755 --
#!/bin/bash
if [ -e /run/ready ]; then
  echo ready
fi`,
	Check: report(check.ScriptCommand),
}

var scriptVariable = &rule.Rule{
	ID:       "file/script-unset-variable",
	Severity: fault.Warning,
	Summary:  "A script uses a variable that is never set",
	Explanation: `This is what a typo or a half-finished rename leaves. It is reported if it is a near miss of one that is set, or
the only lower-case name that the script leaves unset. A variable that another delivered file or unit sets, or that
has a default as in ${NAME:-x}, is let be.`,
	Bad: `-- /usr/local/bin/setup.sh 0755 --
#!/bin/bash
data_dir=/var/lib/app
mkdir -p "$datadir/cache"`,
	Good: `-- /usr/local/bin/setup.sh 0755 --
#!/bin/bash
data_dir=/var/lib/app
mkdir -p "$data_dir/cache"`,
	Check: report(check.ScriptVariable),
}
