package node

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/systemd"
)

// neighbours is the part of formatView that tells a format about other files, units and accounts.
type neighbours struct {
	node   *Node
	layers map[string]*check.Layers
	// gids has the numbers that groups may get, and the sysusers.d file that gives each, if only one does.
	gids map[string]string
}

func (v *neighbours) IsComplete() bool { return v.node.Complete }

func (v *neighbours) Service(name systemd.Name) *systemd.Unit {
	if unit := v.node.Unit(name); unit != nil {
		return unit.Newest()
	}
	return nil
}

func (v *neighbours) Layers(paths ...string) *check.Layers {
	key := strings.Join(paths, " ")
	if layers := v.layers[key]; layers != nil {
		return layers
	}
	layers := &check.Layers{}
	for _, top := range paths {
		var files []*config.Entry
		for _, entry := range v.node.Config.Entries {
			if entry.Kind != config.Directory && (entry.Path == top || IsBelow(entry.Path, top)) {
				files = append(files, entry)
			}
		}
		// As a walk of the folders meets them.
		slices.SortFunc(files, func(a, b *config.Entry) int {
			return slices.Compare(strings.Split(a.Path, "/"), strings.Split(b.Path, "/"))
		})
		for _, file := range files {
			layers.Add(file.Path, file.Text)
		}
	}
	if v.layers == nil {
		v.layers = map[string]*check.Layers{}
	}
	v.layers[key] = layers
	return layers
}

func (v *neighbours) UsersWithKeys() (names []string) {
	for _, user := range v.node.Config.Tree.Get("passwd", "users").List() {
		if name := user.Get("name"); name != nil && !name.Unknown && len(user.Get("sshAuthorizedKeys").List()) > 0 {
			names = append(names, name.Value)
		}
	}
	return names
}

func (v *neighbours) LacksAccount(kind, name string) (meant string, lacks bool) {
	n := v.node
	accounts := n.Accounts()
	isMade, lookUp, nearest := accounts.Users[name] != nil, stock.Image.User, n.NearestUser
	if kind == "group" {
		isMade, lookUp, nearest = accounts.Groups[name], stock.Image.Group, n.NearestGroup
	}
	if isMade || accounts.Unknown || n.IsLoose() {
		return "", false
	}
	shipped := n.Ships(func(image stock.Image) stock.Presence {
		_, presence := lookUp(image, name)
		return presence
	})
	if shipped.Possible() || n.MakesAccount(name) {
		return "", false
	}
	meant, isNear := nearest(n.LikelyOS(), name)
	if isNear {
		return meant, true
	}
	return "", n.Complete && !n.Installs()
}

// The OS's own groups have numbers outside these, as far as their numbers are not in its tables.
const firstFreeGID, lastFreeGID = 300, 899

func (v *neighbours) LacksGID(id int, except string) bool {
	n := v.node
	// useradd numbers the groups of new users from 1000 on.
	mayBeTaken := id < firstFreeGID || id > lastFreeGID && id <= 1000+len(n.Accounts().Groups) || id == 65534
	if mayBeTaken || !n.Complete || n.Accounts().Unknown || n.Installs() {
		return false
	}
	if v.gids == nil {
		v.indexGIDs()
	}
	file, isGiven := v.gids[strconv.Itoa(id)]
	_, isAnyUnknown := v.gids[Unknown]
	return !isAnyUnknown && (!isGiven || file == except)
}

func (v *neighbours) indexGIDs() {
	v.gids = map[string]string{}
	for _, os := range v.node.Target.OS {
		image := v.node.Image(os)
		for name := range image.Groups() {
			group, _ := image.Group(name)
			v.gids[strconv.Itoa(group.ID)] = ""
		}
	}
	for list, key := range map[string]string{"groups": "gid", "users": "uid"} {
		for _, item := range v.node.Config.Tree.Get("passwd", list).List() {
			if id := item.Get(key); id != nil {
				v.gids[id.Value] = ""
			}
		}
	}
	for _, file := range v.node.Folder("/etc/sysusers.d") {
		if file.Text == nil {
			v.gids[Unknown] = ""
			continue
		}
		for word := range strings.FieldsSeq(file.Text.Data) {
			if first, seen := v.gids[word]; !seen {
				v.gids[word] = file.Path
			} else if first != file.Path {
				v.gids[word] = ""
			}
		}
	}
}
