package node

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/systemd"
)

// A user's manager is a Node too: the same machine, with that user's units in place of the system's.

// userManager is what sets such a node apart.
type userManager struct {
	systemd.Manager
	system *Node
	// homes are the ways in which the configs spell the home folder.
	homes []string
	// entries are the user's own units and Quadlets, and those of every user.
	entries []*config.Entry
}

// The folders of a home that hold units and Quadlets.
const (
	homeUnits     = "/.config/systemd/user"
	homeDataUnits = "/.local/share/systemd/user"
	homeQuadlets  = "/.config/containers/systemd"
)

// IsUser reports whether the node's units are those of a user's manager, which has none of the system's.
func (n *Node) IsUser() bool { return n.units.user != nil }

// Manager returns the systemd that runs the node's units, which is nil for the system's.
func (n *Node) Manager() *systemd.Manager {
	if n.IsUser() {
		return &n.units.user.Manager
	}
	return nil
}

// RunsAs returns the account of a unit's commands, if it is known, and reports whether that is another than root.
func (n *Node) RunsAs(u *systemd.Unit) (user string, isRootless bool) {
	if m := n.Manager(); m != nil {
		return m.User, m.User != "root" && m.UID != "0"
	}
	user = u.Value("User")
	return user, user != "" && user != "root" && user != "0"
}

// System returns the machine as the system's manager has it.
func (n *Node) System() *Node {
	if n.IsUser() {
		return n.units.user.system
	}
	return n
}

// Managers returns the machine as each systemd on it has it: the system's, and then that of each user
// whom the configs give a unit or a Quadlet. If only those of every user are given, one manager stands for all.
func (n *Node) Managers() []*Node {
	n = n.System()
	if n.units.managers == nil {
		n.units.managers = append([]*Node{n}, n.findUsers()...)
	}
	return n.units.managers
}

// Managers returns those of each node.
func Managers(nodes []*Node) []*Node {
	all := make([]*Node, 0, len(nodes))
	for _, n := range nodes {
		all = append(all, n.Managers()...)
	}
	return all
}

// managed returns the entries that may be the manager's units and Quadlets.
func (n *Node) managed() []*config.Entry {
	if n.IsUser() {
		return n.units.user.entries
	}
	return n.Config.Entries
}

func (n *Node) findUsers() []*Node {
	var common []*config.Entry
	byOwner := map[string]*userManager{}
	for _, entry := range n.Config.Entries {
		home, uid, isUsers := ownerOf(entry.Path)
		switch {
		case !isUsers || entry.Kind == config.Directory:
		case home == "" && uid == "":
			common = append(common, entry)
		default:
			who := n.identify(home, uid)
			key := cmp.Or(who.User, who.Home, who.UID)
			if byOwner[key] == nil {
				byOwner[key] = &userManager{Manager: who}
			}
			byOwner[key].add(entry, home)
		}
	}
	if len(byOwner) == 0 && common != nil {
		byOwner[""] = &userManager{}
	}
	var users []*Node
	for _, key := range slices.Sorted(maps.Keys(byOwner)) {
		byOwner[key].entries = append(byOwner[key].entries, common...)
		users = append(users, n.asSeenBy(byOwner[key]))
	}
	return users
}

func (m *userManager) add(entry *config.Entry, home string) {
	m.entries = append(m.entries, entry)
	if home != "" && !slices.Contains(m.homes, home) {
		m.homes = append(m.homes, home)
	}
}

// ownerOf reports whether a path is for a user's manager, and says whose. It gives neither for that of every user.
func ownerOf(name string) (home, uid string, isUsers bool) {
	if !strings.Contains(name, "/systemd/") {
		return "", "", false
	}
	for _, folder := range [...]string{homeUnits, homeDataUnits, homeQuadlets} {
		if at := strings.Index(name, folder); at > 0 && IsBelow(name[at:], folder) {
			return name[:at], "", true
		}
	}
	if IsBelow(name, input.UserQuadletFolder) {
		first, _, isFolder := strings.Cut(name[len(input.UserQuadletFolder)+1:], "/")
		if isFolder && strings.Trim(first, "0123456789") == "" {
			uid = first
		}
		return "", uid, true
	}
	return "", "", IsBelow(name, input.UserUnitFolder)
}

// identify returns what is known of the user who has a home folder or an ID.
func (n *Node) identify(home, uid string) systemd.Manager {
	homes := n.Accounts().homes
	if home == "" {
		home = n.homesByUID()[uid]
	}
	user := homes[plainHome(home)]
	if user == nil || n.IsLoose() {
		return systemd.Manager{UID: uid, Home: home}
	}
	return systemd.Manager{User: user.Name, UID: cmp.Or(uid, n.uidOf(user)), Home: n.Landing(n.LikelyOS(), plainHome(home))}
}

func (n *Node) homesByUID() map[string]string {
	if n.units.homes == nil {
		n.units.homes = map[string]string{}
		for _, home := range slices.Sorted(maps.Keys(n.Accounts().homes)) {
			n.units.homes[n.uidOf(n.Accounts().homes[home])] = home
		}
	}
	return n.units.homes
}

// uidOf returns a user's ID, or "" if useradd is left to choose it.
func (n *Node) uidOf(user *User) string {
	if uid := user.Node.Get("uid"); uid.IsSet() && !uid.Unknown {
		return uid.Value
	}
	switch {
	case user.Name == "root":
		return "0"
	case user.Name == "core" && n.Image(n.LikelyOS()).OSTree():
		return "1000"
	}
	return ""
}

func (n *Node) asSeenBy(m *userManager) *Node {
	m.system = n
	for _, home := range m.homes {
		m.UnitFolders = append(m.UnitFolders, home+homeUnits)
	}
	m.UnitFolders = append(m.UnitFolders, input.UserUnitFolder)
	for _, home := range m.homes {
		m.UnitFolders = append(m.UnitFolders, home+homeDataUnits)
	}
	// What is known of the files and the OS is shared, and all that rests on units is not.
	n.Written(n.LikelyOS())
	user := *n
	user.units = unitIndex{cluster: n.units.cluster, user: m}
	user.startup, user.boots = nil, nil
	user.unitNames, user.orphans, user.instantiated = nil, nil, nil
	return &user
}

// quadletRoots returns the folders that Quadlet searches for the manager, from the highest priority down.
func (n *Node) quadletRoots() (roots []string) {
	if !n.IsUser() {
		return []string{"/run/containers/systemd", input.QuadletFolder, "/usr/share/containers/systemd"}
	}
	for _, home := range n.units.user.homes {
		roots = append(roots, home+homeQuadlets)
	}
	roots = append(roots, input.UserQuadletFolder)
	if uid := n.units.user.UID; uid != "" {
		roots = append(roots, path.Join(input.UserQuadletFolder, uid))
	}
	return roots
}

// IsOnlySystems reports whether a unit that is named in a user's manager is one of the system's, and so absent there.
func (n *Node) IsOnlySystems(name systemd.Name) bool {
	if !n.IsUser() || n.Delivers(name) || name.IsShippedForUsers() {
		return false
	}
	switch name.Type() {
	case "mount", "device", "swap", "slice", "scope":
		// Every manager sees these.
		return false
	}
	if u := n.System().Unit(name); u != nil && u.Main.Path != "" || n.System().IsGenerated(name) {
		return true
	}
	return name.IsSystemTarget() || n.HasKnownOS() && n.shipsUnit(n.LikelyOS(), name) == stock.Present
}

// LingerFolder has a file for each user whose manager starts at boot.
const LingerFolder = "/var/lib/systemd/linger"

// MayLinger reports whether a user's manager may start with no login. It does for a user who is not known.
func (n *Node) MayLinger() bool {
	user := n.Manager().User
	if user == "" || n.Entry(LingerFolder+"/"+user) != nil || n.Accounts().Unknown {
		return true
	}
	system := n.System()
	logsIn := func(u *Unit) bool {
		return u.Name.Prefix() == "user" || strings.HasSuffix(u.Name.Prefix(), "getty") || u.Newest().Get("PAMName") != nil
	}
	return n.IsNamed("enable-linger") || n.IsNamed(LingerFolder) || n.IsNamed(LingerFolder+"/"+user) || n.Installs() ||
		system.IsWanted(systemd.Name("user@"+n.Manager().UID+".service")) || slices.ContainsFunc(system.Units(), logsIn)
}
