package input

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bootvet/bootvet/internal/load/config"
)

// This file tells a unit, a drop-in or a Quadlet by its name and its sections, and says where a node would have it.

// The folders in which a node is taken to have the files that lie in no tree.
const (
	// UserUnitFolder is for the units of every user's manager.
	UserUnitFolder = "/etc/systemd/user"
	// QuadletFolder is for the system's Quadlets, and UserQuadletFolder for those of every user.
	QuadletFolder     = "/etc/containers/systemd"
	UserQuadletFolder = QuadletFolder + "/users"
	networkdFolder    = "/etc/systemd/network"
)

// looseName is what a file's name says of it.
type looseName struct {
	// kind is its type, or that of the file that it amends, as in "service". It is empty if the name is no unit's.
	kind string
	// folder is where it lies, or where its folder of drop-ins does. The rest of the name is below.
	folder, below string
	// wantedAtLogin is set if default.target wants it, which is a user's way to start one.
	wantedAtLogin bool
}

func isLooseKind(kind string) bool {
	return kind != "" && (lists.Get("loose.units").Has(kind) || lists.Get("loose.quadlets").Has(kind))
}

// belongsToUnit reports whether a folder is for a unit's drop-ins or links, so that no file in it is loaded as a unit.
func belongsToUnit(folder string) bool {
	kind := strings.TrimPrefix(path.Ext(withoutExtension(folder)), ".")
	role := path.Ext(folder)
	return (role == ".d" || lists.Get("loose.link-folders").Has(role)) && isLooseKind(kind)
}

func looseNameOf(name string) looseName {
	kind := strings.ToLower(strings.TrimPrefix(path.Ext(name), "."))
	if kind != "conf" {
		if !isLooseKind(kind) || path.Base(name) == "."+kind || belongsToUnit(path.Dir(name)) {
			return looseName{}
		}
		return looseName{kind: kind, folder: path.Dir(name), below: path.Base(name)}
	}
	folder := path.Dir(name)
	// The folder is NAME.TYPE.d, or TYPE.d for all of the type.
	owner, isDropIn := strings.CutSuffix(path.Base(folder), ".d")
	kind = owner[strings.LastIndexByte(owner, '.')+1:]
	if !isDropIn || !isLooseKind(kind) {
		return looseName{}
	}
	return looseName{kind: kind, folder: path.Dir(folder), below: path.Join(path.Base(folder), path.Base(name))}
}

// tree splits the folder into the root of a tree that mirrors a node's, and the folder on that node.
func (n looseName) tree() (root, onNode string) {
	folder := "/" + n.folder + "/"
	for known := range lists.Get("loose.trees").All() {
		at := strings.LastIndex(folder, known+"/")
		if at < 0 {
			continue
		}
		// Only Quadlet looks into the folders below its own.
		onNode = path.Clean(folder[at:])
		if onNode == known || path.Base(path.Dir(known)) == "containers" {
			return path.Clean(folder[1:at+1] + "."), onNode
		}
	}
	return "", ""
}

// home returns the folder that the file shares with all its siblings.
func (n looseName) home() string {
	if root, _ := n.tree(); root != "" {
		return root
	}
	return n.folder
}

func (n looseName) isBelow(folders string) bool {
	return strings.Contains("/"+n.folder+"/", "/"+folders+"/")
}

// isForUser reports whether the file's place shows that a user's manager runs it.
func (n looseName) isForUser() bool {
	if _, onNode := n.tree(); path.Base(onNode) == "system" {
		return false
	}
	return path.Base(n.folder) == "user" || n.isBelow("systemd/user") ||
		n.isBelow(".config/containers/systemd") || n.isBelow("containers/systemd/users") ||
		n.wantedAtLogin && slices.ContainsFunc(strings.Split(n.folder, "/"), lists.Get("loose.user-folders").Has)
}

// pathOnNode returns where a node has the file, for the program that its name and outline show.
func (n looseName) pathOnNode(o outline) string {
	_, onNode := n.tree()
	isUnit := lists.Get("loose.units").Has(n.kind)
	folder := QuadletFolder
	switch {
	case isUnit && n.isForUser():
		folder = UserUnitFolder
	case isUnit && onNode == "/lib/systemd/system":
		folder = "/usr" + onNode
	case isUnit && path.Base(onNode) == "system":
		folder = onNode
	case isUnit:
		folder = config.UnitFolder
	case n.kind == "network" && !n.isBelow("containers/systemd") && (n.isBelow("systemd/network") || o.isNetworkd()):
		folder = networkdFolder
	case strings.HasPrefix(onNode, QuadletFolder):
		folder = onNode
	case n.isForUser():
		folder = UserQuadletFolder
	}
	if onNode == "" {
		return folder + "/" + installedName(n.below)
	}
	return folder + "/" + n.below
}

// installedName returns a name that systemd takes, for a file that is renamed when it is installed, as {{name}}.service is.
func installedName(name string) string {
	name = withoutExtension(name) + strings.ToLower(path.Ext(name))
	if rest, isMarked := strings.CutPrefix(name, "@"); isMarked {
		name = "_" + strings.Replace(rest, "@", "_", 1)
	}
	return strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(`:-_.\@/`, r)) {
			return r
		}
		return '_'
	}, name)
}

// outline is the names in a file of systemd's syntax.
type outline struct {
	// first is the first line that is no comment.
	first string
	// sections are in lower case, since a wrong letter case leaves it a unit.
	sections, keys []string
	// wantedBy is the value of the last WantedBy=.
	wantedBy string
}

// outlined is how much of a file is searched for its sections.
const outlined = 32 << 10

func outlineOf(data string) (o outline) {
	for line := range strings.Lines(strings.TrimPrefix(data[:min(len(data), outlined)], "\uFEFF")) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || line[0] == ';' {
			continue
		}
		if o.first == "" {
			o.first = line
		}
		if header, opens := strings.CutPrefix(line, "["); opens {
			section, _, _ := strings.Cut(header, "]")
			o.sections = append(o.sections, strings.ToLower(section))
		} else if key, value, assigns := strings.Cut(line, "="); assigns {
			o.keys = append(o.keys, strings.TrimSpace(key))
			if key == "WantedBy" {
				o.wantedBy = value
			}
		}
	}
	return o
}

func (o outline) isNetworkd() bool {
	return slices.ContainsFunc(o.sections, lists.Get("networkd.sections").Has) ||
		slices.ContainsFunc(o.keys, lists.Get("networkd.keys").Has)
}

// shows reports whether a file of the kind is systemd's or Quadlet's. Other tools have the same endings.
func (o outline) shows(kind string, named bool) bool {
	hasOwn := slices.Contains(o.sections, kind) && kind != "target"
	switch {
	case o.holdsAnother():
		return false
	case hasOwn, slices.ContainsFunc(o.sections, lists.Get("loose.sections").Has), kind == "network" && o.isNetworkd():
		return true
	case lists.Get("loose.shared-endings").Has(kind), slices.Contains(o.sections, "d-bus service"):
		return false
	}
	return named || len(o.sections) == 0 && slices.ContainsFunc(o.keys, lists.Get("loose.keys").Has)
}

// holdsAnother reports whether the file starts as XML, a manifest or a Butane source does, which may quote a unit.
func (o outline) holdsAnother() bool {
	key, _, _ := strings.Cut(o.first, ":")
	return o.first == "---" || lists.Get("first.keys").Has(key) ||
		strings.HasPrefix(o.first, "<") && !strings.HasPrefix(o.first, "<%")
}

// nameBySections returns a name for a unit that is piped in, or for a drop-in that was named outside its folder.
func (o outline) nameBySections(name string) looseName {
	if !strings.HasPrefix(o.first, "[") {
		return looseName{}
	}
	kinds := lists.Get("loose.nameless")
	i := slices.IndexFunc(o.sections, kinds.Has)
	switch {
	case i >= 0 && name == Stdin:
		return looseName{kind: o.sections[i], folder: Stdin, below: "stdin." + o.sections[i]}
	case i >= 0:
		return looseName{kind: o.sections[i], folder: name, below: o.sections[i] + ".d/" + path.Base(name)}
	case name != Stdin && slices.Equal(o.sections, []string{"unit"}):
		return looseName{kind: "service", folder: name, below: "service.d/" + path.Base(name)}
	}
	return looseName{}
}
