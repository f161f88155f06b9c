package noderule

import (
	"slices"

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
