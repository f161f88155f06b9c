package ignition

import "time"

// Node is what one machine, or each machine of one pool, gets.
type Node struct {
	// Name is that of the Ignition file, of the pool, or of a MachineConfig that no pool selects.
	Name string `json:"name"`
	// Pool is set for a MachineConfigPool.
	Pool bool `json:"pool"`
	// Nested is set for a machine that another's config describes, as bootstrap.ign does the pools.
	Nested bool `json:"nested"`
	// Files are sorted by path, and include what units and drop-ins write.
	Files []File `json:"files"`
	// Units are sorted by name.
	Units           []Unit    `json:"units"`
	Users           []User    `json:"users"`
	KernelArguments []Setting `json:"kernelArguments"`
	// Disks describe each partition, RAID array, LUKS volume and filesystem.
	Disks []Setting `json:"disks"`
	// Remote are the URLs of merged configs that were not read. The node gets their contents too.
	Remote []Setting `json:"remote"`
	// Authorities are the certificates that Ignition trusts when it fetches.
	Authorities []Certificate `json:"authorities"`
}

// Origin is the config that brought something, and the place in it.
type Origin struct {
	// Config is an object, as in "MachineConfig 99-worker-ssh", or else the file.
	Config string `json:"config"`
	File   string `json:"file"`
	Line   int    `json:"line"`
}

// FileType is what is at a path.
type FileType string

// The types of file.
const (
	Regular   FileType = "file"
	Directory FileType = "directory"
	Symlink   FileType = "symlink"
	HardLink  FileType = "hardlink"
)

// File is a file, folder or link on the node.
type File struct {
	Path string   `json:"path"`
	Type FileType `json:"type"`
	// Mode holds the Unix permission bits, as Ignition's own field does.
	Mode int `json:"mode"`
	// User and Group are names, or numbers where the config gives those.
	User  string `json:"user"`
	Group string `json:"group"`
	// Contents are decoded, and may be secret. They are left out of the JSON form.
	Contents string `json:"-"`
	Size     int    `json:"size"`
	// Unknown is set if the contents are remote, broken, or yet to be filled in by a template.
	Unknown bool `json:"unknown,omitempty"`
	// Appended is set if Contents go after whatever the OS has at the path.
	Appended bool `json:"appended,omitempty"`
	// Target is where a link points.
	Target       string        `json:"target,omitempty"`
	Certificates []Certificate `json:"certificates,omitempty"`
	Origin       Origin        `json:"origin"`
}

// Certificate is an X.509 certificate.
type Certificate struct {
	Subject  string    `json:"subject"`
	NotAfter time.Time `json:"notAfter"`
}

// Unit is a systemd unit that the configs write, extend, enable, disable or mask.
type Unit struct {
	Name string `json:"name"`
	// User is empty for a unit of the system. For one of a user's manager it is the user's name, or else the
	// home folder or ID by which the configs know the user, or "*" for every user.
	User string `json:"user,omitempty"`
	// State is enabled, disabled or masked, or empty where the configs do not say.
	// For the service of a Quadlet file it may also be generated or refused.
	State string `json:"state"`
	// Starts is set if anything may start it: a target, another unit, a script or the OS.
	Starts bool `json:"starts"`
	// Path is that of the unit's file, or Quadlet file, among the node's Files. It is empty if the configs give none.
	Path string `json:"path"`
	// Generated is the unit that Quadlet writes, which may be secret. It is left out of the JSON form.
	Generated string `json:"-"`
	// DropIns are the paths of its drop-ins, in the order in which they apply.
	DropIns []string `json:"dropIns"`
	Origin  Origin   `json:"origin"`
}

// User is an account that the configs add or change.
type User struct {
	Name        string   `json:"name"`
	Groups      []string `json:"groups"`
	SSHKeys     int      `json:"sshKeys"`
	HasPassword bool     `json:"hasPassword"`
	Origin      Origin   `json:"origin"`
}

// Setting is a value with its origin. A secret in it is masked.
type Setting struct {
	Value  string `json:"value"`
	Origin Origin `json:"origin"`
}
