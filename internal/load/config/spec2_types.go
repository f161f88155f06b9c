package config

// These types declare the keys of specs 2.0 to 2.4, and the spec that added
// each. No value of them is made: only their shape is read.

type spec2Config struct {
	Ignition struct {
		Version string `json:"version"`
		Config  struct {
			Append  []spec2Reference `json:"append"`
			Replace spec2Reference   `json:"replace"`
		} `json:"config"`
		Timeouts struct {
			Headers int `json:"httpResponseHeaders"`
			Total   int `json:"httpTotal"`
		} `json:"timeouts" since:"2.1"`
		Security struct {
			TLS struct {
				Authorities []spec2Reference `json:"certificateAuthorities"`
			} `json:"tls"`
		} `json:"security" since:"2.2"`
		Proxy struct {
			HTTP    string   `json:"httpProxy"`
			HTTPS   string   `json:"httpsProxy"`
			NoProxy []string `json:"noProxy"`
		} `json:"proxy" since:"2.4"`
	} `json:"ignition"`
	Storage spec2Storage `json:"storage"`
	Systemd struct {
		Units []struct {
			spec2Text
			Enable  bool        `json:"enable"`
			Enabled bool        `json:"enabled" since:"2.1"`
			Mask    bool        `json:"mask"`
			Dropins []spec2Text `json:"dropins"`
		} `json:"units"`
	} `json:"systemd"`
	Networkd struct {
		Units []struct {
			spec2Text
			Dropins []spec2Text `json:"dropins" since:"2.2"`
		} `json:"units"`
	} `json:"networkd"`
	Passwd struct {
		Users []struct {
			Name         string    `json:"name"`
			PasswordHash string    `json:"passwordHash"`
			Keys         []string  `json:"sshAuthorizedKeys"`
			Create       spec2User `json:"create"`
			spec2User
		} `json:"users"`
		Groups []struct {
			Name         string `json:"name"`
			GID          int    `json:"gid"`
			PasswordHash string `json:"passwordHash"`
			System       bool   `json:"system"`
		} `json:"groups"`
	} `json:"passwd"`
}

type spec2Reference struct {
	Source  string `json:"source"`
	Headers []struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	} `json:"httpHeaders" since:"2.4"`
	Verification struct {
		Hash string `json:"hash"`
	} `json:"verification"`
}

type spec2Text struct {
	Name     string `json:"name"`
	Contents string `json:"contents"`
}

type spec2User struct {
	UID          int      `json:"uid"`
	Gecos        string   `json:"gecos"`
	HomeDir      string   `json:"homeDir"`
	NoCreateHome bool     `json:"noCreateHome"`
	PrimaryGroup string   `json:"primaryGroup"`
	Groups       []string `json:"groups"`
	NoUserGroup  bool     `json:"noUserGroup"`
	NoLogInit    bool     `json:"noLogInit"`
	Shell        string   `json:"shell"`
	System       bool     `json:"system"`
}

type spec2Storage struct {
	Disks []struct {
		Device     string           `json:"device"`
		WipeTable  bool             `json:"wipeTable"`
		Partitions []spec2Partition `json:"partitions"`
	} `json:"disks"`
	Raid []struct {
		Name    string   `json:"name"`
		Level   string   `json:"level"`
		Devices []string `json:"devices"`
		Spares  int      `json:"spares"`
		Options []string `json:"options" since:"2.2"`
	} `json:"raid"`
	Filesystems []struct {
		Name  string     `json:"name"`
		Path  string     `json:"path"`
		Mount spec2Mount `json:"mount"`
	} `json:"filesystems"`
	Files []struct {
		spec2Node
		Mode     int  `json:"mode"`
		Append   bool `json:"append" since:"2.2"`
		Contents struct {
			spec2Reference
			Compression string `json:"compression"`
		} `json:"contents"`
	} `json:"files"`
	Directories []struct {
		spec2Node
		Mode int `json:"mode"`
	} `json:"directories" since:"2.1"`
	Links []struct {
		spec2Node
		Target string `json:"target"`
		Hard   bool   `json:"hard"`
	} `json:"links" since:"2.1"`
}

type spec2Partition struct {
	Label       string `json:"label"`
	Number      int    `json:"number"`
	Size        int    `json:"size"`
	Start       int    `json:"start"`
	TypeGUID    string `json:"typeGuid"`
	GUID        string `json:"guid" since:"2.1"`
	SizeMiB     int    `json:"sizeMiB" since:"2.3"`
	StartMiB    int    `json:"startMiB" since:"2.3"`
	ShouldExist bool   `json:"shouldExist" since:"2.3"`
	WipeEntry   bool   `json:"wipePartitionEntry" since:"2.3"`
}

type spec2Mount struct {
	Device string `json:"device"`
	Format string `json:"format"`
	Create struct {
		Force   bool     `json:"force"`
		Options []string `json:"options"`
	} `json:"create"`
	Wipe    bool     `json:"wipeFilesystem" since:"2.1"`
	Label   string   `json:"label" since:"2.1"`
	UUID    string   `json:"uuid" since:"2.1"`
	Options []string `json:"options" since:"2.1"`
}

type spec2Node struct {
	Filesystem string     `json:"filesystem"`
	Path       string     `json:"path"`
	Overwrite  bool       `json:"overwrite" since:"2.2"`
	User       spec2Owner `json:"user"`
	Group      spec2Owner `json:"group"`
}

type spec2Owner struct {
	ID   int    `json:"id"`
	Name string `json:"name" since:"2.1"`
}
