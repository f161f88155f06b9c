package mcorule

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/exception"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// write is one MachineConfig's content for a path.
type write struct {
	by     *input.Object
	path   string
	at     source.Span
	text   *source.Text
	asUnit bool
}

// writes holds what each MachineConfig gives content to, where that content is known.
var writes = rule.Shared(func(p *rule.Pass) map[*input.Object][]*write {
	all := map[*input.Object][]*write{}
	for _, o := range p.Cluster.Objects {
		if o.Config == nil || o.Partial || !taken(p)[o] {
			continue
		}
		var own []*write
		for _, file := range o.Config.Tree.Get("storage", "files").List() {
			name := file.Get("path")
			text := p.Cluster.Configs.Payload(file.Get("contents")).Text
			if text != nil && name != nil {
				own = append(own, &write{by: o, path: name.Value, at: name.Span(), text: text})
			}
		}
		for _, unit := range o.Config.Tree.Get("systemd", "units").List() {
			own = appendUnit(own, o, config.UnitFolder, unit)
			for _, dropin := range unit.Get("dropins").List() {
				own = appendUnit(own, o, config.UnitFolder+"/"+unit.Get("name").Str()+".d", dropin)
			}
		}
		all[o] = own
	}
	return all
})

func appendUnit(own []*write, o *input.Object, folder string, unit *source.Node) []*write {
	name, contents := unit.Get("name"), unit.Get("contents")
	if name == nil || contents.Str() == "" {
		return own
	}
	return append(own, &write{by: o, path: folder + "/" + name.Value, at: name.Span(), text: contents.Text(), asUnit: true})
}

// contest is the writes of one pool, and the last for each path.
type contest struct {
	pool   *mco.Pool
	writes []*write
	last   map[string]*write
}

var contests = rule.Shared(func(p *rule.Pass) []contest {
	var all []contest
	for _, pool := range p.Pools {
		c := contest{pool: pool, last: make(map[string]*write, 4*len(pool.MachineConfigs))}
		for _, o := range pool.MachineConfigs {
			for _, w := range writes(p)[o] {
				c.writes = append(c.writes, w)
				c.last[w.path] = w
			}
		}
		if len(c.writes) > 0 {
			all = append(all, c)
		}
	}
	return all
})

var overridden = &rule.Rule{
	ID:       "mco/overridden",
	Severity: fault.Warning,
	Summary:  "A file or unit loses to another MachineConfig by name order",
	Explanation: `Of the MachineConfigs that give one path, the last by name wins. Names are compared byte by byte, so
100-site comes before 99-site, and the operator's own configs take part. Before OpenShift 4.15 a custom pool's configs
do not beat the worker's by being the custom pool's. A custom pool that overrides a worker's file is not reported.`,
	Bad: anyConfig + "100-site" + withSiteFile + `contents: {source: "data:,new"}` +
		otherConfig + "99-base" + withSiteFile + `contents: {source: "data:,old"}`,
	Good: anyConfig + "99-site" + withSiteFile + `contents: {source: "data:,new"}`,
	Check: func(p *rule.Pass) {
		for _, c := range contests(p) {
			generated := c.pool.Generated(c.pool.Target.NewestRelease())
			for _, w := range c.writes {
				// A worker's file is judged in the worker pool, and not again in each that inherits it.
				if c.pool.Name != mco.Worker && mco.Role(w.by) == mco.Worker || mco.IsGenerated(w.by) {
					continue
				}
				if !checkRival(p, c, w) && !checkGenerated(p, c.pool, w, generated[w.path]) {
					checkStock(p, c.pool, w)
				}
			}
		}
	},
}

// checkOrder reports a write that another place overrides in some release, and says whether it does.
// The origin follows the other MachineConfig's name in the message.
func checkOrder(p *rule.Pass, pool *mco.Pool, w *write, other func(target.Release) mco.Place, origin string) bool {
	own := mco.PlaceOf(w.by)
	var winner mco.Place
	reach := pool.Target.OnRelease(func(r target.Release) bool {
		loses := own.Compare(other(r), r) < 0
		if loses {
			winner = other(r)
		}
		return loses
	})
	finding := fault.Fault{At: w.at, Outcome: fault.Unintended, Reach: &reach, Age: fault.TooNew}
	if finding.Severity() == fault.None {
		return false
	}
	finding.Message = say.Quote(w.path) + " is overridden by MachineConfig " + say.Quote(winner.Name) + origin +
		", which sorts later by name" + reach.Where
	finding.Effect = "the nodes of pool " + pool.Name + " never get this content"
	finding.Hint = "keep the content in one MachineConfig, or give this one a name that sorts after " + winner.Name
	if leadingNumber(own.Name) > leadingNumber(winner.Name) {
		finding.Hint += "; names are compared as text, and not as numbers"
	}
	// A cluster runs like this already, so it is likely meant.
	if mco.IsLive(w.by) {
		finding.Doubted(fault.Unlikely)
	}
	p.Report(finding)
	return true
}

func leadingNumber(name string) int {
	number, _ := strconv.Atoi(name[:len(name)-len(strings.TrimLeft(name, "0123456789"))])
	return number
}

func checkRival(p *rule.Pass, c contest, w *write) bool {
	rival := c.last[w.path]
	if rival.by == w.by && c.pool.Name != mco.Worker && c.pool.Base() == mco.Worker {
		// In an older release, the worker's own winner may be the one.
		if i := slices.IndexFunc(contests(p), func(c contest) bool { return c.pool.Name == mco.Worker }); i >= 0 {
			rival = contests(p)[i].last[w.path]
		}
	}
	if rival == nil || rival.by.Name == w.by.Name || rival.asUnit != w.asUnit || rival.text.Data == w.text.Data {
		return false
	}
	if exception.ReplacedConfig.Covers(strings.Replace(w.by.Name, mco.Role(w.by), "ROLE", 1)) {
		return false
	}
	return checkOrder(p, c.pool, w, func(target.Release) mco.Place { return mco.PlaceOf(rival.by) }, " in "+rival.by.At().File())
}

func checkGenerated(p *rule.Pass, pool *mco.Pool, w *write, g mco.Generated) bool {
	if g.From == nil {
		return false
	}
	return checkOrder(p, pool, w, func(target.Release) mco.Place { return g.Place }, ", generated from "+mco.Describe(g.From))
}

const kubeletUnit = config.UnitFolder + "/kubelet.service"

func isOperators(pool *mco.Pool, name string) bool {
	return name == kubeletUnit || stock.Of(target.RHCOS, pool.Target).Managed().OperatorFile(name) == stock.Present
}

func checkStock(p *rule.Pass, pool *mco.Pool, w *write) {
	// Only the generated kubelet.conf comes later than the 01- configs.
	if early := w.by.Name < "02" || w.path == mco.KubeletFile; early && pool.Base() != "" && isOperators(pool, w.path) {
		checkOrder(p, pool, w, func(r target.Release) mco.Place { return pool.StockPlace(w.path, r) }, ", the operator's own")
	}
}

var fileAndUnit = &rule.Rule{
	ID:       "mco/file-and-unit",
	Severity: fault.Warning,
	Summary:  "One path is given both as a file and as a unit or drop-in",
	Explanation: `Files and units are merged apart, so neither replaces the other. The daemon writes both, checks both,
and finds that one of them has "content mismatch". The operator gives kubelet.service and its own drop-ins as units.`,
	Bad: workerFile + "path: /etc/systemd/system/kubelet.service\n        overwrite: true\n        " +
		`contents: {source: "data:,%5BService%5D%0AExecStart=/usr/bin/kubelet%0A"}`,
	Good: workerConfig + "systemd:\n      units:\n      - name: kubelet.service\n        " +
		`dropins: [{name: 90-site.conf, contents: "[Service]\nNice=-5\n"}]`,
	Check: func(p *rule.Pass) {
		for _, c := range contests(p) {
			for _, w := range c.writes {
				if !w.asUnit && strings.HasPrefix(w.path, config.UnitFolder+"/") && !mco.IsGenerated(w.by) {
					checkFileAndUnit(p, c, w)
				}
			}
		}
	},
}

var unitWrites = rule.Shared(func(p *rule.Pass) map[*mco.Pool]map[string]*write {
	byPool := map[*mco.Pool]map[string]*write{}
	for _, c := range contests(p) {
		byPool[c.pool] = map[string]*write{}
		for _, w := range c.writes {
			if w.asUnit {
				byPool[c.pool][w.path] = w
			}
		}
	}
	return byPool
})

func checkFileAndUnit(p *rule.Pass, c contest, file *write) {
	finding := fault.Fault{
		At:      file.at,
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		Message: say.Quote(file.path) + " is also given under systemd.units, by ",
		Effect:  `the node's check of its disk fails with "content mismatch", and the node is degraded`,
		Hint:    "give " + path.Base(file.path) + " under systemd.units, where it replaces the other",
	}
	unit, given := unitWrites(p)[c.pool][file.path]
	switch {
	case given && unit.text.Data != file.text.Data && (unit.by == file.by || unit.by.Name != file.by.Name):
		finding.Message += mco.Describe(unit.by)
	case !given && (file.path == kubeletUnit || strings.HasPrefix(path.Base(file.path), "10-mco-") && isOperators(c.pool, file.path)):
		finding.Message += "the operator's own MachineConfig"
	default:
		return
	}
	p.Report(finding)
}
