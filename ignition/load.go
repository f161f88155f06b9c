// Package ignition shows what a node gets from Ignition configs, MachineConfigs
// or an openshift-install directory: its files and units, merged and decoded,
// as plain data. It never uses the network. To judge them, see package validate.
package ignition

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Options adjust a load. The zero value is fine.
type Options struct {
	// OpenShift is the release, such as 4.16, by whose rules pools are merged.
	// It defaults to what the input shows, or else the newest.
	OpenShift string
	// Config is the path in fsys of a config file, such as .bootvet.yaml, whose targets and exclude apply.
	// Load looks for none by itself. OpenShift wins over what the file says.
	Config string
	// Node keeps only the pool or the Ignition file of this name, or for LoadContents the host.
	Node string
	// Remote maps the URL of a remote source to a file that stands in for it.
	Remote map[string]string
	// FilesDir is where the local files of Butane sources are, if not beside them.
	FilesDir string
	// Values are files that override the values of each Helm chart, as with helm --values.
	Values []string
	// Root is the folder outside which nothing is read, but for what the paths and these options name.
	// It defaults to the Git work tree of the paths.
	Root string
	// OnOutside, if set, is told of each file that is left out for lying beyond Root.
	OnOutside func(file, reason string)
	// Stdin is read for the path "-".
	Stdin io.Reader
}

// Load reads the files and folders at the paths in fsys as one cluster, and
// returns its nodes. A nil fsys is the operating system's. It is an error if a
// file does not parse, or if there is no node.
func Load(ctx context.Context, fsys fs.FS, paths []string, options Options) ([]Node, error) {
	all, _, err := read(ctx, fsys, paths, options)
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, node.NoneIn(paths)
	}
	return nodesNamed(all, options.Node)
}

// Contents are what `bootvet ls` shows.
type Contents struct {
	Nodes []Node `json:"nodes"`
	// Installs are the clusters that the input is about to install.
	Installs []Install `json:"installs,omitempty"`
}

// LoadContents is Load, and also returns the hosts that install-config.yaml, agent-config.yaml,
// cluster-manifests/ or a hub's objects list. It is an error if there is neither a node nor an install.
func LoadContents(ctx context.Context, fsys fs.FS, paths []string, options Options) (*Contents, error) {
	all, clusters, err := read(ctx, fsys, paths, options)
	if err != nil {
		return nil, err
	}
	contents := &Contents{Nodes: []Node{}, Installs: installs(clusters, options.Node)}
	switch {
	case len(all) > 0:
		named, err := nodesNamed(all, options.Node)
		if err != nil && len(contents.Installs) == 0 {
			return nil, err
		}
		contents.Nodes = append(contents.Nodes, named...)
	case len(contents.Installs) > 0:
	case options.Node != "":
		return nil, fmt.Errorf("there is no node or host %q in %s", options.Node, strings.Join(paths, ", "))
	default:
		return nil, node.NoneIn(paths)
	}
	return contents, nil
}

func read(ctx context.Context, fsys fs.FS, paths []string, options Options) ([]*node.Node, []*input.Cluster, error) {
	flags := target.Flags{OpenShift: options.OpenShift}
	said, err := target.New(flags)
	if err != nil {
		return nil, nil, err
	}
	load := input.Options{FS: fsys,
		Stdin: options.Stdin, Target: said, Remote: options.Remote, FilesDir: options.FilesDir, Values: options.Values}
	confined, err := load.Confine(options.Root, options.Config)
	if err != nil {
		return nil, nil, err
	}
	defer confined.Close()
	confined.OnOutside = options.OnOutside
	scope, err := input.ReadScope(load.FS, options.Config, flags, false, nil)
	if err != nil {
		return nil, nil, err
	}
	return node.LoadClusters(ctx, paths, scope, load)
}

func nodesNamed(all []*node.Node, name string) ([]Node, error) {
	named, err := node.Named(all, name)
	if err != nil {
		return nil, err
	}
	nodes := make([]Node, len(named))
	for i, n := range named {
		nodes[i] = Node{
			Name: n.Name, Pool: n.Pool != nil, Nested: isNested(n),
			Files: files(n), Units: units(n), Users: users(n), KernelArguments: kernelArguments(n),
			Disks: disks(n), Remote: remote(n), Authorities: authorities(n),
		}
	}
	return nodes, nil
}

func isNested(n *node.Node) bool {
	if n.Ignition != nil {
		return n.Ignition.Object != nil
	}
	for _, c := range n.Config.Configs {
		if c.Root.Span().Outermost().Text.File != "" {
			return false
		}
	}
	return len(n.Config.Configs) > 0
}

func originOf(at source.Span) Origin {
	inFile := at.InFile()
	if inFile.IsZero() {
		return Origin{}
	}
	origin := Origin{Config: inFile.Text.File, File: inFile.Text.File, Line: inFile.Text.LineOf(inFile.Start)}
	for _, step := range at.Trail() {
		if step.Line == 0 {
			origin.Config = step.Name
		}
	}
	return origin
}
