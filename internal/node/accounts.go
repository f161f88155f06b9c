package node

import (
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// User is a user that the configs or the OS give a home.
type User struct {
	Name string
	// Node is the merged item of passwd.users, or nil.
	Node *source.Node
	// HasHome is set if the home folder is made.
	HasHome bool
}

// Accounts are the users and groups that Ignition makes or changes.
type Accounts struct {
	Users map[string]*User
	// Groups are those of passwd.groups, and those that useradd makes for a new user.
	Groups map[string]bool
	// Removed are the users that the configs delete.
	Removed map[string]bool
	// Unknown is set if a template has yet to name one, or the configs write the databases themselves.
	Unknown bool

	homes map[string]*User
}

// Accounts returns the configs' users and groups, with root and core.
func (n *Node) Accounts() *Accounts {
	if n.accounts != nil {
		return n.accounts
	}
	a := &Accounts{
		Users:   map[string]*User{"root": {Name: "root", HasHome: true}, "core": {Name: "core", HasHome: true}},
		Groups:  map[string]bool{},
		Removed: map[string]bool{},
		Unknown: n.entries["/etc/passwd"] != nil || n.entries["/etc/group"] != nil || len(n.folders["/etc/userdb"]) > 0,
		homes:   map[string]*User{},
	}
	n.accounts = a
	for _, group := range n.Config.Tree.Get("passwd", "groups").List() {
		if name := group.Get("name"); name != nil && !group.Get("shouldExist").IsFalse() {
			a.Groups[name.Value] = true
			a.Unknown = a.Unknown || name.Unknown
		}
	}
	a.homes["/root"] = a.Users["root"]
	a.homes["/home/core"] = a.Users["core"]
	for _, item := range n.Config.Tree.Get("passwd", "users").List() {
		if name := item.Get("name"); name != nil {
			a.add(name.Value, item)
			a.Unknown = a.Unknown || name.Unknown
		}
	}
	return a
}

func (a *Accounts) add(name string, item *source.Node) {
	home := "/home/" + name
	if name == "root" {
		home = "/root"
	}
	delete(a.homes, home)
	if item.Get("shouldExist").IsFalse() {
		delete(a.Users, name)
		a.Removed[name] = true
		return
	}
	if given := item.Get("homeDir").Str(); path.IsAbs(given) {
		home = path.Clean(given)
	}
	a.Users[name] = &User{Name: name, Node: item, HasHome: !item.Get("noCreateHome").IsTrue()}
	a.homes[plainHome(home)] = a.Users[name]
	if MakesOwnGroup(item) {
		a.Groups[name] = true
	}
}

// MakesOwnGroup reports whether useradd makes a group named after an item of passwd.users.
func MakesOwnGroup(user *source.Node) bool {
	return !user.Get("noUserGroup").IsTrue() && user.Get("primaryGroup").Str() == ""
}

// plainHome spells a home folder as it is reached on every OS.
func plainHome(home string) string {
	if home == "/var/roothome" {
		return "/root"
	}
	if strings.HasPrefix(home, "/var/home/") {
		return home[len("/var"):]
	}
	return home
}

// HomeOf returns the user whose home folder is or holds a Landing, and that folder.
func (n *Node) HomeOf(os target.OS, landing string) (*User, string) {
	homes := n.Accounts().homes
	for folder := landing; len(folder) > 1; folder = folder[:strings.LastIndexByte(folder, '/')] {
		if user := homes[plainHome(folder)]; user != nil && (n.Image(os).OSTree() || folder == plainHome(folder)) {
			return user, folder
		}
	}
	return nil, ""
}

type accountKind struct {
	os   target.OS
	user bool
}

// NearestUser returns the user of the configs or of an OS that a name is a typo for.
func (n *Node) NearestUser(os target.OS, name string) (string, bool) {
	return cached(&n.accountNames, accountKind{os, true}, func() *spelling.Index {
		return indexOf(maps.Keys(n.Accounts().Users), n.Image(os).Users())
	}).Nearest(name, nil)
}

// NearestGroup returns the group of the configs or of an OS that a name is a typo for.
func (n *Node) NearestGroup(os target.OS, name string) (string, bool) {
	return cached(&n.accountNames, accountKind{os, false}, func() *spelling.Index {
		return indexOf(maps.Keys(n.Accounts().Groups), n.Image(os).Groups())
	}).Nearest(name, nil)
}

func indexOf(own, shipped iter.Seq[string]) *spelling.Index {
	return spelling.NewIndex(slices.Values(slices.AppendSeq(slices.Collect(own), shipped)))
}
