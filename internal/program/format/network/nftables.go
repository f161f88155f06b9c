package network

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

func nftables() check.Format {
	return check.Format{
		Program: "nft",
		Refusal: "nft refuses the whole ruleset, and none of its rules is loaded",
		Outcome: fault.Fails,
		Read:    func(r *check.Reading) { r.Faults = append(r.Faults, r.Node.FirewallFaults(r.Path)...) },
	}
}
