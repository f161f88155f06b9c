package kernel

import (
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

func kdump() check.Format {
	return check.Format{Program: "kdump", Refusal: "kdump.service fails, and no crash dump is kept", Fatal: true, KeepsCR: true, Read: readKdump}
}

const kdumpOptions table.Words = "auto_reset_crashkernel btrfs core_collector default dracut_args ext2 ext3 ext4 extra_bins extra_modules " +
	"failure_action fence_kdump_args fence_kdump_nodes final_action force_no_rebuild force_rebuild kdump_post kdump_pre minix nfs " +
	"override_resettable path raw ssh sshkey virtiofs xfs"

func readKdump(r *check.Reading) {
	for line := range r.Lines("#") {
		words := check.Fields(check.Uncommented(line))
		switch {
		case len(words) == 0 || !check.OneOf(r.Refuses, check.UnknownKey, words[0], kdumpOptions, "a kdump option"):
		case len(words) == 1:
			r.Refuses(check.Missing, line, check.Show(line)+" has no value", "write the option, a space and the value")
		case table.Words("default failure_action").Has(words[0].String()):
			check.OneOf(r.Refuses, check.BadValue, words[1], "reboot halt poweroff shell dump_to_rootfs", "a failure action")
		}
	}
}
