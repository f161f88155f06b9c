package noderule

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/shell"
)

// isShipped reports whether an OS that is left, or the operator, may have the path.
func (u unit) isShipped(name string) bool {
	return u.on.Ships(func(image stock.Image) stock.Presence {
		_, presence := u.on.Stock(image.OS, u.on.Landing(image.OS, name))
		return max(presence, image.OperatorFile(name))
	}).Possible()
}

// writersOf says whether anything else may write a path and, if not, whether the unit itself or a script that it runs may.
func (u unit) writersOf(name string) (own, others bool) {
	for ending := range input.SampleEndings() {
		if sample := u.on.Entry(name + ending); sample != nil && u.on.Cluster.BuildAdds(sample) {
			return false, true
		}
	}
	for writer := range u.on.Writers(name) {
		runsIt := func(c *systemd.Command) bool {
			return c.Path.Value == writer.By || shell.Unwrap(c.CommandLine()).File.Value == writer.By
		}
		if writer.By != string(u.Name) && !slices.ContainsFunc(u.Commands, runsIt) {
			return own, true
		}
		own = true
	}
	return own, false
}

// writesEarly reports whether an ExecStartPre= command, or its script, names the very path or one below it.
func (u unit) writesEarly(name string) bool {
	return anyPaths(u.on, u.Unit, u.Exec("ExecStartPre"), func(paths node.Paths) bool { return paths.Named[name] })
}

// anyPaths reports whether the paths of one of a unit's commands, or of a file that it runs, pass a test.
func anyPaths(n *node.Node, u *systemd.Unit, commands []*systemd.Command, test func(node.Paths) bool) bool {
	return slices.ContainsFunc(commands, func(c *systemd.Command) bool { return slices.ContainsFunc(n.PathsOf(u, c), test) })
}

// upwards yields a path and the folders that it is in.
func upwards(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for len(name) > 1 && yield(name) {
			name = path.Dir(name)
		}
	}
}

// hasFolder reports whether the OS, the configs or systemd itself may make a folder.
func (u unit) hasFolder(name string) bool {
	n := u.on
	if u.asksForFolder(name) || isStockFolder(name) {
		return true
	}
	os := n.LikelyOS()
	landing := n.Canonical(os, name)
	for folder := range upwards(landing) {
		// A filesystem may come with anything on it.
		if n.MountUnit(folder) != nil || n.MountedByIgnition(folder) && folder == landing {
			return true
		}
	}
	user, home := n.HomeOf(os, landing)
	return name == "/" || u.isShipped(name) || user != nil && user.HasHome && home == landing || n.HasFolder(landing)
}

// asksForFolder reports whether StateDirectory= or the like may lead to a folder, by the first part of one of its paths.
func (u unit) asksForFolder(name string) bool {
	elements := strings.Split(name, "/")[1:]
	for key := range lists.Get("folder-settings").All() {
		for _, asked := range u.List(key) {
			// A link to the folder may follow a colon.
			for folder := range strings.SplitSeq(asked.Value, ":") {
				top, _, _ := strings.Cut(folder, "/")
				if asked.Unknown || slices.Contains(elements, top) {
					return true
				}
			}
		}
	}
	return false
}

func isStockFolder(name string) bool {
	return isInAny(name, lists.Get("stock-folders")) && !node.IsBelow(name, "/usr/local")
}

// isInAny reports whether a clean path is one of the folders, or is below one.
func isInAny(name string, folders table.Words) bool {
	for folder := range folders.All() {
		if name == folder || node.IsBelow(name, folder) {
			return true
		}
	}
	return false
}

// isThere reports whether a path may be there before any unit runs.
func (u unit) isThere(name string) bool {
	n := u.on
	real := n.Real(name)
	if real == "/" || n.Entry(name) != nil || n.HasFolder(real) || isInAny(real, lists.Get("image-folders")) || u.isShipped(real) {
		return true
	}
	if user, home := n.HomeOf(n.LikelyOS(), real); user != nil && (real == home || real == home+"/.ssh") {
		return true
	}
	for folder := range upwards(real) {
		// A filesystem may come with anything on it.
		if n.MountUnit(folder) != nil && folder != "/var" || n.MountedByIgnition(folder) && folder == real {
			return true
		}
	}
	return u.asksForFolder(name)
}

// isOwnPlace reports whether only the configs put anything at a path.
func (u unit) isOwnPlace(name string) bool {
	real := u.on.Real(name)
	if !u.on.HasKnownOS() {
		return isInAny(real, lists.Get("own-folders")) || node.IsBelow(real, "/tmp")
	}
	isOwn := isInAny(real, lists.Get("own-folders")) || isInAny(real, lists.Get("scratch-folders")) || u.isInOwnFolder(real)
	return isOwn && !isInAny(real, lists.Get("stock-folders"))
}

// isInOwnFolder reports whether a path is in a folder of /etc or /var/lib that belongs to none of the OS's programs.
func (u unit) isInOwnFolder(name string) bool {
	if !u.on.HasKnownOS() || u.on.Target.OpenShift {
		return false
	}
	for folder := range upwards(name) {
		// The boot writes some files directly in /etc.
		if parent := path.Dir(folder); parent == "/var/lib" || parent == "/etc" && folder != name {
			service := systemd.Name(path.Base(folder) + ".service")
			return !u.isShipped(folder) && !u.on.ShipsUnit(service).Possible() && !lists.Get("state-folders").Has(folder)
		}
	}
	return false
}

func isVolatile(real string) bool { return isInAny(real, lists.Get("volatile-folders")) }
