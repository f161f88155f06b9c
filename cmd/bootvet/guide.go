package main

// This file has what the help and the man page say beyond each command's and flag's own line.

const (
	purpose = "tell why a node will not boot"
	about   = "bootvet reads Ignition configs, Butane sources, MachineConfigs, openshift-install directories, units, Quadlets " +
		"and the templates that make them. It judges them as the target's own programs will, and needs no cluster and no network."
	aboutPaths  = "A PATH is a file, a folder, or - for standard input. With none, it is the working folder."
	aboutManual = "The manual starts at README.md: in /usr/share/doc/bootvet from a deb or an rpm, " +
		"and otherwise in the archive or the clone."
)

// row is a term and what it means.
type row struct{ term, meaning string }

// guide is what the help says of one command.
type guide struct {
	// examples are command lines, each with what it does.
	examples []row
	// fails says what gives exit status 1, if anything does.
	fails string
}

var guides = map[string]guide{
	"check": {fails: "findings at or above --fail-on, a gap with --fail-on-gap, or changes that --diff shows", examples: []row{
		{"bootvet", "check the working folder"},
		{"bootvet --openshift 4.18 install-dir", "check an install before it starts"},
		{"bootvet --changed-since origin/main...", "check what this branch can break"},
		{"bootvet --select 'unit/*' --fix", "correct the mistakes in units that have one right answer"},
		{"bootvet --write-baseline .bootvet-baseline.json", "record what an old repository has today"},
		{"bootvet --stdin-filename hosts/web.bu < draft.bu", "check text as if it were saved in that file"},
	}},
	"argv": {fails: "systemd would refuse the unit", examples: []row{
		{"bootvet argv --pool worker kubelet.service manifests", "show how the workers start the kubelet"},
	}},
	"ls": {examples: []row{
		{"bootvet ls bootstrap.ign", "list what the bootstrap machine and each pool get"},
	}},
	"cat": {examples: []row{
		{"bootvet cat /etc/chrony.conf worker.ign", "print one file, decoded"},
	}},
	"extract": {examples: []row{
		{"bootvet extract --node bootstrap -o rootfs bootstrap.ign", "write the bootstrap machine's files below rootfs"},
	}},
	"journal": {fails: "the log shows something that stops the install", examples: []row{
		{"bootvet journal install-dir < bootkube.log", "read a failed install's log beside its manifests"},
	}},
	"render": {fails: "the Machine Config Operator would refuse the pool's config", examples: []row{
		{"bootvet render --pool worker manifests", "merge the workers' MachineConfigs"},
	}},
	"diff": {fails: "a change needs the action of --fail-on-action, or a worse one", examples: []row{
		{"bootvet diff --fail-on-action reboot old new", "fail if the change reboots a pool"},
	}},
	"lsp": {fails: "the editor left without asking for a shutdown", examples: []row{
		{"bootvet lsp", "the command to give an editor; docs/editors.md has the set-up"},
	}},
	"rules": {examples: []row{
		{"bootvet rules | grep ^kubelet/", "list one family"},
	}},
	"explain": {examples: []row{
		{"bootvet explain exec/swallowed-directive", "say what the rule finds, and why that fails"},
	}},
	"completion": {examples: []row{
		{"bootvet completion fish | source", "complete in this shell"},
	}},
	"help": {examples: []row{
		{"bootvet help --format man | man -l -", "read the man page without installing it"},
	}},
}

// statuses returns the exit statuses of a command.
func (g guide) statuses() []row {
	failure := row{"2", "bootvet could not do its job, as with bad usage, a path that does not exist, or nothing there to read"}
	if g.fails == "" {
		return []row{{"0", "it did its job"}, failure}
	}
	return []row{{"0", "it did its job, and nothing fails"}, {"1", g.fails}, failure}
}

var environment = []row{
	{"NO_COLOR", "Unless it is empty, output has no colour without --color always. The same holds if TERM is dumb."},
}

var filesRead = []row{
	{".bootvet.yaml", "The targets, exclusions, ignores, baseline and other settings of a repository. " +
		"The nearest one in the working folder or above it is read, and flags win over it."},
	{"/usr/share/doc/bootvet", "The manual, in Markdown. It starts at README.md, and docs/configuration.md has the keys of .bootvet.yaml."},
}
