package rule

import "github.com/bootvet/bootvet/internal/program/install"

// Installs returns the clusters that the input is about to install.
func (p *Pass) Installs() []*install.Cluster { return installs(p) }

var installs = Shared(func(p *Pass) []*install.Cluster { return install.Read(p.Cluster) })
