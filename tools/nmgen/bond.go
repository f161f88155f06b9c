package main

import (
	"regexp"
	"slices"
	"strings"
)

const bondHeader = `# The options of a bond. type: int, choice, ip, ip6, mac or ifname. A choice may also be written as its index in values.
# modes: those in which the option counts, or - for all.
option	type	default	least	most	values	modes
`

var (
	bondName   = regexp.MustCompile(`#define (NM_SETTING_BOND_OPTION_\w+)\s+"([^"]+)"`)
	bondValues = regexp.MustCompile(`(_option_default_strv_\w+)(?:\[\])?\s+=\s*(?:NM_MAKE_STRV\(|\{)([^)}]*)`)
	bondMeta   = regexp.MustCompile(`\{(NM_SETTING_BOND_OPTION_\w+),\s*\{(?:"([^"]*)"|NULL), ` +
		`NM_BOND_OPTION_TYPE_(\w+)(?:, (\w+), (\w+))?(?:, (\w+))?\}\}`)
	bondRefused = regexp.MustCompile(`\{(NM_SETTING_BOND_OPTION_\w+),\s*(~?)\((BIT[^}]*)\}`)
	bondMode    = regexp.MustCompile(`NM_BOND_MODE_(\w+)`)
	quoted      = regexp.MustCompile(`"([^"]*)"`)
)

// modeConstants are the bond modes as the source names them, in the kernel's order.
var modeConstants = []string{"ROUNDROBIN", "ACTIVEBACKUP", "XOR", "BROADCAST", "8023AD", "TLB", "ALB"}

// checkedModes are the options that verify() holds against the mode in code, and not by its table.
var checkedModes = map[string]string{
	"lacp_active":    "802.3ad",
	"balance-slb":    "balance-xor",
	"arp_missed_max": "balance-rr active-backup balance-xor broadcast",
}

// bondTable returns the rows for nm-setting-bond.h and nm-setting-bond.c.
func bondTable(header, code string) string {
	names := map[string]string{}
	for _, found := range bondName.FindAllStringSubmatch(header, -1) {
		names[found[1]] = found[2]
	}
	values := map[string][]string{}
	for _, found := range bondValues.FindAllStringSubmatch(code, -1) {
		values[found[1]] = captures(quoted, found[2])
	}
	modes := map[string]string{}
	for _, found := range bondRefused.FindAllStringSubmatch(code, -1) {
		var allowed []string
		listed, isInverted := captures(bondMode, found[3]), found[2] != ""
		for i, constant := range modeConstants {
			if slices.Contains(listed, constant) == isInverted {
				allowed = append(allowed, values["_option_default_strv_mode"][i])
			}
		}
		modes[names[found[1]]] = strings.Join(allowed, " ")
	}
	table := bondHeader
	for _, found := range bondMeta.FindAllStringSubmatch(code, -1) {
		name, kind := names[found[1]], strings.ToLower(found[3])
		least, most := found[4], strings.ReplaceAll(found[5], "G_MAXINT", "2147483647")
		if kind == "both" {
			kind, least, most = "choice", "", ""
		}
		table += row(name, kind, found[2], least, most, strings.Join(values[found[6]], " "), modes[name]+checkedModes[name])
	}
	return table
}

// captures returns the first group of each match.
func captures(pattern *regexp.Regexp, text string) (all []string) {
	for _, found := range pattern.FindAllStringSubmatch(text, -1) {
		all = append(all, found[1])
	}
	return all
}

func row(cells ...string) string {
	for i, cell := range cells {
		if cell == "" {
			cells[i] = "-"
		}
	}
	return strings.Join(cells, "\t") + "\n"
}
