package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/ignition"
	"github.com/bootvet/bootvet/internal/output/report"
)

// writeInstall writes what the hosts must agree with, and then a row for each link of each host.
func writeInstall(page *strings.Builder, install ignition.Install) {
	title := "hosts"
	if install.Name != "" {
		title = "cluster " + install.Name
	}
	title += fmt.Sprintf(" (%s:%d)", install.Origin.File, install.Origin.Line)
	page.WriteString(report.InertLine(report.Inert(title)) + "\n")
	if facts := factsOf(install); len(facts) > 0 {
		writeTable(page, "  ", facts)
	}
	if len(install.Hosts) == 0 {
		page.WriteString("  no host is listed\n")
		return
	}
	rows := []string{tableRow("NAME", "ROLE", "INTERFACES", "ADDRESSES", "GATEWAY")}
	for _, h := range install.Hosts {
		name, role := nameOf(h), cmp.Or(h.Role, "-")
		for _, link := range h.Interfaces {
			rows = append(rows, tableRow(name, role, linkCell(link), addressCell(link), strings.Join(link.Gateways, " ")))
			name, role = "", ""
		}
	}
	page.WriteString("\n")
	writeTable(page, "  ", rows)
}

func factsOf(install ignition.Install) (rows []string) {
	add := func(title string, values ...string) {
		if text := strings.Join(values, ", "); text != "" {
			rows = append(rows, tableRow(title, text))
		}
	}
	var replicas []string
	count := func(role string, n *int) {
		if n != nil {
			replicas = append(replicas, fmt.Sprintf("%s %d", role, *n))
		}
	}
	count("master", install.ControlPlane)
	if install.Arbiters != nil && *install.Arbiters > 0 {
		count("arbiter", install.Arbiters)
	}
	count("worker", install.Workers)
	add("platform", install.Platform)
	add("replicas", replicas...)
	add("machine network", install.MachineNetworks...)
	add("API", install.APIVIPs...)
	add("ingress", install.IngressVIPs...)
	add("rendezvous", install.RendezvousIP)
	return rows
}

func nameOf(h ignition.Host) string {
	if h.Name == "" && h.Object != "" {
		return "(" + h.Object + ")"
	}
	return cmp.Or(h.Name, "-")
}

func linkCell(link ignition.Interface) string {
	words := []string{link.Name, link.MAC}
	if len(link.Over) > 0 {
		words = append(words, link.Type, link.VLAN, "on", strings.Join(link.Over, "+"))
	}
	if link.Down {
		words = append(words, "down")
	}
	return cmp.Or(strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " "), "-")
}

func addressCell(link ignition.Interface) string {
	words := slices.Clone(link.Addresses)
	switch len(link.Dynamic) {
	case 0:
	case 1:
		words = append(words, "dynamic "+link.Dynamic[0])
	default:
		words = append(words, "dynamic")
	}
	return strings.Join(words, " ")
}
