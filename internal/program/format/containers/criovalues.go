package containers

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/linux"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

const writeAbsolute = "write an absolute path"

// checkValues makes the checks of Config.Validate in CRI-O's pkg/config, but for those of runtimes and workloads.
func (c crioReading) checkValues() {
	r := c.Reading
	requireEach(r, c.kept, "log_dir", isAbsolute, "is not an absolute path", writeAbsolute)
	c.checkRuntimeSection(c.kept.Get("runtime"))
	c.checkImageSection(c.kept.Get("image"))
	api := c.kept.Get("api")
	c.whereKnown("api", "tls_min_version", func() { requireChoice(r, api, "tls_min_version", "VersionTLS12 VersionTLS13") })
	if api.Get("stream_enable_tls").IsTrue() && !c.isGiven("api", "stream_tls_cert") && !c.layers.Unknown {
		onlyWhere(r, check.CRIOChecksStreamTLS, func() {
			c.MayRefuse(check.Missing, api.Nearest("stream_enable_tls"), "stream_enable_tls is set, but stream_tls_cert is not",
				"set stream_tls_cert and stream_tls_key")
		})
	}
	onlyWhere(r, check.CRIOChecksPodMetrics, func() { checkPodMetrics(r, c.kept.Get("stats")) })
}

// isGiven reports whether any of CRI-O's files gives a key a value.
func (c crioReading) isGiven(section, key string) bool {
	return c.own.Get(section, key).Str() != "" || c.layers.Last("crio", section, key).Value.Str() != ""
}

// whereKnown runs the checks of a key that older versions pass over.
func (c crioReading) whereKnown(section, key string, checks func()) {
	amend(c.Reading, checks, func(f *fault.Fault) {
		versions := crioKeys().Field("crio", section).Key(key).Versions
		f.Reach = new(c.Node.Target().OnComponent(target.CRIO, versions.Has))
		f.Age = fault.Invalid
	})
}

func (c crioReading) checkRuntimeSection(runtime *source.Node) {
	r := c.Reading
	for _, limit := range runtime.Get("default_ulimits").List() {
		checkUlimit(r, limit)
	}
	for _, setting := range stringsIn(runtime.Get("default_sysctls")) {
		checkDefaultSysctl(r, setting)
	}
	for _, capability := range stringsIn(runtime.Get("default_capabilities")) {
		checkCapability(r, capability)
	}
	requireEach(r, runtime, "additional_devices", isDeviceMapping, "is not a device",
		`write HOST[:CONTAINER][:rwm] with paths in /dev, as in "/dev/fuse:/dev/fuse:rw"`)
	requireEach(r, runtime, "infra_ctr_cpuset", check.IsCPUList, "is not a list of CPUs", `write it as in "0-1,8-9"`)
	requireEach(r, runtime, "log_filter", isRegexp, "is not a regular expression", "correct it, in Go's syntax")
	requireChoice(r, runtime, "cgroup_manager", "systemd cgroupfs")
	requireLogLevel(r, runtime, "log_level", logLevels)
	checkLogSizeMax(r, runtime.Get("log_size_max"))
	c.checkMonitorCgroup(runtime, "conmon_cgroup")
	c.whereKnown("runtime", "timezone", func() {
		if !strings.EqualFold(runtime.Get("timezone").Str(), "local") {
			r.CheckTimeZone("timezone", runtime.Get("timezone"))
		}
	})
	c.whereKnown("runtime", "additional_artifact_stores", func() {
		requireEach(r, runtime, "additional_artifact_stores", isAbsolute, "is not an absolute path", writeAbsolute)
	})
	c.whereKnown("runtime", "min_injected_gomaxprocs", func() { requireBetween(r, runtime, "min_injected_gomaxprocs", 0, math.MaxInt64) })
}

func (c crioReading) checkImageSection(image *source.Node) {
	r := c.Reading
	requireChoice(r, image, "image_volumes", "mkdir bind ignore")
	c.whereKnown("image", "short_name_mode", func() { requireChoice(r, image, "short_name_mode", "enforcing disabled") })
	for _, key := range [...]string{"signature_policy_dir", "namespaced_auth_dir"} {
		c.whereKnown("image", key, func() { requireEach(r, image, key, isAbsolute, "is not an absolute path", writeAbsolute) })
	}
	onlyWhere(r, check.CRIOChecksPauseImage, func() {
		requireEach(r, image, "pause_image", mayBeImage, "is not the name of an image",
			"write REGISTRY/NAME:TAG in lower case, with no scheme")
	})
}

func checkUlimit(r *check.Reading, limit *source.Node) {
	const form = `write NAME=SOFT:HARD, as in "nofile=1024:2048"`
	const unlimited = -1
	if !limit.Is(source.String) {
		return
	}
	name, values, _ := strings.Cut(limit.Value, "=")
	softText, hardText, hasHard := strings.Cut(values, ":")
	if !hasHard {
		hardText = softText
	}
	soft, softErr := strconv.ParseInt(softText, 10, 64)
	hard, hardErr := strconv.ParseInt(hardText, 10, 64)
	switch {
	case softErr != nil || hardErr != nil:
		refuseValue(r, "default_ulimits", limit, "is not a ulimit", form+"; -1 is no limit")
	case !lists.Get("crio.ulimits").Has(name):
		refuseValue(r, "default_ulimits", limit, "is not a ulimit", check.Suggest(lists.Get("crio.ulimits"), name))
	case hard != unlimited && (soft == unlimited || soft > hard):
		refuseValue(r, "default_ulimits", limit, "has a soft limit above its hard limit", form)
	}
}

func checkDefaultSysctl(r *check.Reading, setting *source.Node) {
	const hint = "write KEY=VALUE, with no space around the ="
	key, value, found := strings.Cut(setting.Value, "=")
	switch {
	case !found:
		refuseValue(r, "default_sysctls", setting, "is not KEY=VALUE", hint)
	case key != strings.TrimSpace(key) || value != strings.TrimSpace(value):
		onlyWhere(r, check.CRIORefusesSysctlSpaces, func() { refuseValue(r, "default_sysctls", setting, "has an extra space", hint) })
	}
}

func checkCapability(r *check.Reading, capability *source.Node) {
	name := strings.TrimPrefix(strings.ToUpper(capability.Value), "CAP_")
	if linux.Capabilities().Has("CAP_" + name) {
		return
	}
	known := strings.Fields(strings.ReplaceAll(string(linux.Capabilities()), "CAP_", ""))
	slices.Sort(known)
	refuseValue(r, "default_capabilities", capability, "is not a capability", say.Choose(name, known))
}

func checkLogSizeMax(r *check.Reading, limit *source.Node) {
	const readBuffer = 8192
	size, isNumber := limit.Int()
	if isNumber && size >= 0 && size < readBuffer {
		r.Refuses(check.BadValue, limit.Span(), "log_size_max is below 8192 bytes", "write at least 8192, or -1 for no limit")
	}
}

func checkPodMetrics(r *check.Reading, stats *source.Node) {
	known := lists.Get("crio.pod-metrics")
	metrics := stats.Get("included_pod_metrics")
	for _, name := range stringsIn(metrics) {
		switch {
		case name.Value == "all" && len(metrics.Items) > 1:
			refuseValue(r, "included_pod_metrics", name, "is not alone", `write ["all"], or name each metric`)
		case name.Value != "all" && !known.Has(name.Value):
			refuseValue(r, "included_pod_metrics", name, "is not a metric", check.Suggest(known, name.Value)).Doubt = fault.Unsure
		}
	}
}

// checkMonitorCgroup checks where conmon is to run.
func (c crioReading) checkMonitorCgroup(in *source.Node, key string) {
	group := in.Get(key)
	manager := c.layers.Last("crio", "runtime", "cgroup_manager").Value
	if manager == nil {
		manager = c.own.Get("runtime", "cgroup_manager")
	}
	switch {
	case group.Str() == "" || group.Value == "pod" || group.Value == "system.slice":
	case !strings.HasSuffix(group.Value, ".slice"):
		refuseValue(c.Reading, key, group, `is neither "pod" nor a slice`, `write "pod", or a name such as "system.slice"`)
	case manager.Str() == "cgroupfs":
		refuseValue(c.Reading, key, group, "is a slice, but cgroup_manager is "+say.Quote(manager.Value), `write "pod"`)
	}
}

// isDeviceMapping accepts HOST[:CONTAINER][:MODE].
func isDeviceMapping(text string) bool {
	isMode := func(mode string) bool {
		letters := []byte(mode)
		slices.Sort(letters)
		return mode != "" && strings.Trim(mode, "rwm") == "" && len(slices.Compact(letters)) == len(mode)
	}
	parts := strings.Split(text, ":")
	if len(parts) > 3 || len(parts) == 3 && !isMode(parts[2]) {
		return false
	}
	inside := parts[0]
	if len(parts) > 1 && parts[1] != "" && !isMode(parts[1]) {
		inside = parts[1]
	}
	return strings.HasPrefix(inside, "/dev/")
}

func isRegexp(text string) bool {
	_, err := regexp.Compile(text)
	return err == nil
}
