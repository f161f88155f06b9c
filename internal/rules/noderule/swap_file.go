package noderule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/tool"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

const (
	// mkswap refuses less than ten pages.
	leastSwap = 10 * 4096
	// Below this, a size was meant in other units.
	leastUsefulSwap = 16 << 20

	makingSwap = "ExecStart=/usr/sbin/mkswap /var/swapfile\n[Unit]\nConditionPathExists=!/var/swapfile"
)

var swapFile = &rule.Rule{
	ID:       "node/unusable-swap-file",
	Severity: fault.Warning,
	Summary:  "A swap file is made too small, or with holes",
	Explanation: `A size with no suffix is in bytes, and dd counts blocks of 512 unless it is given bs=. mkswap refuses a
file of less than 40 KiB. truncate makes a file that is all holes, which swapon refuses.`,
	Bad:  oneshotApp + "ExecStart=/usr/bin/fallocate -l 4096 /var/swapfile\n" + makingSwap,
	Good: oneshotApp + "ExecStart=/usr/bin/fallocate -l 4096M /var/swapfile\n" + makingSwap,
	Check: func(p *rule.Pass) {
		swaps := stepsRunning(p, "mkswap")
		if len(swaps) == 0 {
			return
		}
		isSwap := map[subject]bool{}
		for _, s := range swaps {
			if len(s.call.Operands) > 0 && tool.IsPlain(s.call.Operands[0]) {
				isSwap[subject{s.of.on, s.call.Operands[0].Value}] = true
			}
		}
		// The last command that sizes a file counts, as btrfs needs it made empty first.
		for _, s := range slices.Backward(stepsRunning(p, "truncate", "fallocate", "dd")) {
			file, size := s.sizes()
			if key := (subject{s.of.on, file}); isSwap[key] {
				delete(isSwap, key)
				s.checkSwapSize(p, file, size)
			}
		}
	},
}

// sizes returns the file that a step makes, and the words whose product is its size.
func (s toolStep) sizes() (file string, size []source.Word) {
	if s.call.Path != "dd" {
		if len(s.call.Operands) == 0 {
			return "", nil
		}
		return s.call.Operands[0].Value, s.call.Values("--length", "--size")
	}
	operands := map[string]source.Word{"bs": s.Argv[0].Span().As("512")}
	for _, operand := range s.call.Operands {
		name, value, _ := operand.Cut("=")
		operands[name.Value] = value
	}
	if _, counts := operands["count"]; counts && s.call.Whole && operands["seek"].Value+operands["ibs"].Value == "" {
		size = []source.Word{operands["count"], operands["bs"]}
	}
	return operands["of"].Value, size
}

func (s toolStep) checkSwapSize(p *rule.Pass, file string, size []source.Word) {
	// A device keeps its size, whatever is written to it.
	if len(size) == 0 || strings.HasPrefix(file, "/dev/") {
		return
	}
	bytes := 1.0
	for _, factor := range size {
		number, known := tool.Bytes(factor.Value)
		if !known || factor.Unknown {
			return
		}
		bytes *= number
	}
	f := fault.Fault{
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		At:      size[0].Span(),
		Message: fmt.Sprintf("%s makes the swap file %s %.0f bytes long", s.call.Path, say.Quote(file), bytes),
		Effect:  "the node has next to no swap",
		Hint:    "write the size with a suffix, as in " + size[0].Value + "M",
	}
	if s.call.Path == "dd" {
		f.Hint = "give the size of a block, as in bs=1M"
	}
	switch {
	case bytes < leastSwap:
		f.Effect = "mkswap refuses it as too small, and the node has no swap"
	case bytes < leastUsefulSwap:
	case s.call.Path == "truncate" && !s.of.on.IsNamed("losetup"):
		f.At, f.Message = s.Argv[0].Span(), "truncate makes the swap file "+say.Quote(file)+" of nothing but holes"
		f.Effect, f.Hint = "swapon refuses it, and the node has no swap", "write fallocate -l"
	default:
		return
	}
	p.Report(f)
}
