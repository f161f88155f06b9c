package containers

import (
	"strings"

	"k8s.io/utils/cpuset"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var crioKeys = check.LazyShape(tables, "crio")

func crio() check.Format {
	return check.Format{Program: "CRI-O", Refusal: "CRI-O will not start", Fatal: true, SkipsBOM: true, Read: readCRIO}
}

func readCRIO(r *check.Reading) {
	root := check.ReadTOML(r)
	check.Decoder{Shape: crioKeys, AnyCase: true}.Check(r, root)
	runtime := root.Get("crio", "runtime")
	for _, limit := range runtime.Get("default_ulimits").List() {
		name, values, _ := strings.Cut(limit.Value, "=")
		soft, hard, hasHard := strings.Cut(values, ":")
		if limit.Is(source.String) && (!resourceLimits.Has(name) || !check.IsInteger(soft) || hasHard && !check.IsInteger(hard)) {
			r.Refuses(check.BadValue, limit.Span(), check.Quote(limit.Value)+" in default_ulimits is not a ulimit", `write NAME=SOFT:HARD, as in "nofile=1024:2048"`)
		}
	}
	for _, setting := range runtime.Get("default_sysctls").List() {
		if key, _, found := strings.Cut(setting.Value, "="); setting.Str() != "" && (!found || strings.HasSuffix(key, " ")) {
			r.Refuses(check.BadValue, setting.Span(), check.Quote(setting.Value)+" in default_sysctls is not KEY=VALUE", "write KEY=VALUE, with no space around the =")
		}
	}
	for _, capability := range runtime.Get("default_capabilities").List() {
		if name := strings.TrimPrefix(strings.ToUpper(capability.Str()), "CAP_"); name != "" && !capabilities.Has(name) {
			r.Refuses(check.BadValue, capability.Span(), check.Quote(capability.Value)+" in default_capabilities is not a capability", check.Suggest(capabilities, name))
		}
	}
	if cpus := runtime.Get("infra_ctr_cpuset"); cpus.Str() != "" {
		if _, err := cpuset.Parse(cpus.Value); err != nil {
			r.Refuses(check.BadValue, cpus.Span(), check.Quote(cpus.Value)+" in infra_ctr_cpuset is not a list of CPUs", `write it as in "0-1,8-9"`)
		}
	}
	const readBuffer = 8192
	if size, ok := runtime.Get("log_size_max").Int(); ok && size >= 0 && size < readBuffer {
		r.Refuses(check.BadValue, runtime.Get("log_size_max").Span(), "log_size_max is below 8192 bytes", "write at least 8192, or -1 for no limit")
	}
}

const (
	resourceLimits table.Words = "as core cpu data fsize locks memlock msgqueue nice nofile nproc rss rtprio rttime sigpending stack"
	capabilities   table.Words = "AUDIT_CONTROL AUDIT_READ AUDIT_WRITE BLOCK_SUSPEND BPF CHECKPOINT_RESTORE CHOWN DAC_OVERRIDE DAC_READ_SEARCH " +
		"FOWNER FSETID IPC_LOCK IPC_OWNER KILL LEASE LINUX_IMMUTABLE MAC_ADMIN MAC_OVERRIDE MKNOD NET_ADMIN NET_BIND_SERVICE " +
		"NET_BROADCAST NET_RAW PERFMON SETFCAP SETGID SETPCAP SETUID SYSLOG SYS_ADMIN SYS_BOOT SYS_CHROOT SYS_MODULE SYS_NICE " +
		"SYS_PACCT SYS_PTRACE SYS_RAWIO SYS_RESOURCE SYS_TIME SYS_TTY_CONFIG WAKE_ALARM"
)
