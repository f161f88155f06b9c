package filerule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var neverRead = &rule.Rule{
	ID:       "file/never-read",
	Severity: fault.Warning,
	Needs:    rule.NeedsConfig,
	Summary:  "A file is in a place, or has a name, that its program does not read",
	Explanation: `Most drop-in folders are read only for one suffix, and a program says nothing of the other files. The same goes
for a folder with a typo in its name, a path of another distribution, and the settings of a program that the OS
does not ship. A file that another delivered file or unit names is let be.`,
	Bad: `-- /etc/sysctl.d/90-forward.cfg --
net.ipv4.ip_forward = 1`,
	Good: `-- /etc/sysctl.d/90-forward.conf --
net.ipv4.ip_forward = 1`,
	Check: report(check.NeverRead),
}

var permissions = &rule.Rule{
	ID:       "file/wrong-permissions",
	Severity: fault.Error,
	Needs:    rule.NeedsConfig,
	Summary:  "A file has a mode or an owner for which its program will not use it",
	Explanation: `NetworkManager skips a keyfile that others can read, and a dispatcher hook that is not executable or that others
can write. sudo, logrotate, USBGuard and OpenSSH have rules of the same kind. Zincati, polkitd and
systemd-networkd run as users of their own, and cannot read a file that is for root alone.`,
	Bad: `-- /etc/NetworkManager/system-connections/eth0.nmconnection 0644 --
[connection]
id=eth0
type=ethernet`,
	Good: `-- /etc/NetworkManager/system-connections/eth0.nmconnection 0600 --
[connection]
id=eth0
type=ethernet`,
	Check: report(check.Permissions),
}

var dropsStock = &rule.Rule{
	ID:       "file/drops-stock-setting",
	Severity: fault.Warning,
	Needs:    rule.NeedsOS,
	Summary:  "A file replaces one of the OS, and leaves out what the OS relies on",
	Explanation: `Ignition replaces a file whole. An sshd_config without its Include loses the lookup of the keys that Ignition and
the Machine Config Operator write, and a chrony.conf without a source leaves the clock unset. Start from the stock
file, or use a drop-in.`,
	Bad: `--openshift 4.16
-- /etc/ssh/sshd_config 0600 --
PermitRootLogin no`,
	Good: `--openshift 4.16
-- /etc/ssh/sshd_config 0600 --
Include /etc/ssh/sshd_config.d/*.conf
PermitRootLogin no`,
	Check: report(check.DropsStock),
}
