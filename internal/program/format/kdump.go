package format

func kdump() format {
	return format{program: "kdump", refusal: "kdump.service fails, and no crash dump is kept", fatal: true, keepsCR: true, read: readKdump}
}

const kdumpOptions names = "auto_reset_crashkernel btrfs core_collector default dracut_args ext2 ext3 ext4 extra_bins extra_modules " +
	"failure_action fence_kdump_args fence_kdump_nodes final_action force_no_rebuild force_rebuild kdump_post kdump_pre minix nfs " +
	"override_resettable path raw ssh sshkey virtiofs xfs"

func readKdump(r *reading) {
	for line := range r.lines("#") {
		words := fields(uncommented(line))
		switch {
		case len(words) == 0 || !oneOf(r.refuses, UnknownKey, words[0], kdumpOptions, "a kdump option"):
		case len(words) == 1:
			r.refuses(Missing, line, show(line)+" has no value", "write the option, a space and the value")
		case names("default failure_action").has(words[0].String()):
			oneOf(r.refuses, BadValue, words[1], "reboot halt poweroff shell dump_to_rootfs", "a failure action")
		}
	}
}
