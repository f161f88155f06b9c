package kubelet

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The tables that go by OpenShift release.
var (
	//go:embed operator.tsv
	operatorTSV string
	//go:embed stock.tsv
	stockTSV string
	//go:embed unit.tsv
	unitTSV string

	operatorTable = table.Lazy(func() operatorFacts { return parseOperatorFacts(operatorTSV) })
	stockTable    = table.Lazy(func() map[Role]stockSettings { return parseStockSettings(stockTSV) })
)

// operatorFacts is operator.tsv.
type operatorFacts struct {
	behaviours map[string]target.Range[target.Release]
	// forbidden is keyed by the field that a KubeletConfig may not set.
	forbidden map[string]target.Range[target.Release]
}

func parseOperatorFacts(tsv string) operatorFacts {
	facts := operatorFacts{
		behaviours: map[string]target.Range[target.Release]{},
		forbidden:  map[string]target.Range[target.Release]{},
	}
	for row := range table.Rows(tsv) {
		behaviour := row.Get("behaviour")
		if path, forbids := strings.CutPrefix(behaviour, "forbid:"); forbids {
			facts.forbidden[path] = target.ReleasesIn(row)
		} else {
			facts.behaviours[behaviour] = target.ReleasesIn(row)
		}
	}
	return facts
}

// Role picks the stock settings of a pool. A custom pool's is Worker.
type Role string

// The roles.
const (
	Master Role = "master"
	Worker Role = "worker"
)

// stockSettings holds the rows of stock.tsv for one role, by setting.
type stockSettings map[string][]stockRow

type stockRow struct {
	releases target.Range[target.Release]
	node     func() *source.Node
}

func parseStockSettings(tsv string) map[Role]stockSettings {
	roles := map[Role]stockSettings{Master: {}, Worker: {}}
	for row := range table.Rows(tsv) {
		path, only := row.Get("setting"), Role(row.Get("role"))
		parsed := stockRow{releases: target.ReleasesIn(row), node: lazyJSON(row.Get("value"))}
		for role, settings := range roles {
			if only == "" || only == role {
				settings[path] = append(settings[path], parsed)
			}
		}
	}
	return roles
}

// stockValues returns a setting's stock values on the platforms.
func (list platforms) stockValues(stock stockSettings, path string) (values []value) {
	for _, row := range stock[path] {
		values = append(values, value{Node: row.node(), name: path, on: list.inReleases(row.releases), origin: fromStock})
	}
	return values
}

// Where OpenShift's stock unit has the kubelet look for its settings.
const (
	OpenShiftConfig  = "/etc/kubernetes/kubelet.conf"
	OpenShiftDropIns = "/etc/openshift/kubelet.conf.d"
)

// StockUnit is what a node's files can reach of the kubelet.service that OpenShift or kubeadm's package supplies.
type StockUnit struct {
	EnvFiles table.Words
	// Sizing holds the variables for the reservations of a node that does not size itself.
	Sizing table.Words
	// Flags returns, as they are written in the unit, those that it has anywhere in a target.
	Flags func(*target.Set) []string
}

// KubeadmUnit returns the unit of kubeadm's package.
func KubeadmUnit() StockUnit {
	return StockUnit{EnvFiles: lists.Get("unit.kubeadm-files"), Flags: kubeadmFlags}
}

// OpenShiftUnit returns the unit that the Machine Config Operator writes.
func OpenShiftUnit() StockUnit {
	return StockUnit{
		EnvFiles: lists.Get("unit.openshift-files"),
		Sizing:   lists.Get("unit.openshift-sizing"),
		Flags:    openShiftFlags,
	}
}

func kubeadmFlags(*target.Set) []string { return slices.Collect(lists.Get("unit.kubeadm-flags").All()) }

func openShiftFlags(t *target.Set) (flags []string) {
	list := releasesOf(t)
	for row := range table.Rows(unitTSV) {
		if list.inReleases(target.ReleasesIn(row)) != 0 {
			flags = append(flags, row.Get("flag"))
		}
	}
	return flags
}
