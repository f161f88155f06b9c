package systemd

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// start returns the line that stands for the unit as a whole: its own section's header, or else its first.
func (l *loader) start() source.Span {
	if len(l.unit.Files) == 0 || l.unit.Files[0].Text == nil {
		return source.Span{}
	}
	file := l.unit.Files[0]
	section := l.unit.Name.Section()
	for i := range file.Lines {
		if line := &file.Lines[i]; line.Kind == Header && line.Section == section {
			return line.Text.Span()
		}
	}
	return file.Text.Line(1)
}

// refuse records a reason not to load the unit that no one line gives.
func (l *loader) refuse(kind ProblemKind, value string) {
	l.unit.Problems = append(l.unit.Problems, Problem{Kind: kind, Effect: Refused, At: l.start(), Value: value})
}

// object records a problem with a setting, in view of another.
func (l *loader) object(kind ProblemKind, effect Effect, setting, other *Setting, value string) {
	if setting.Value.Unknown || other != nil && other.Value.Unknown {
		return
	}
	p := Problem{Kind: kind, Effect: effect, At: setting.Line.Text.Span(), Line: setting.Line, Value: value}
	if other != nil {
		p.Other = other.Line
	}
	l.unit.Problems = append(l.unit.Problems, p)
}

func (l *loader) verifyName() bool {
	name := l.unit.Name
	switch {
	case !name.Filled().loadable():
		l.unit.Problems = nil
		l.refuse(BadName, string(name))
	case l.unit.Partial:
		// Drop-ins alone may be those of a prefix, as in user-.slice.d.
	case name.Type() == "slice" && hasStrayDash(name.Stem()) && l.has(checksSliceName):
		l.refuse(BadName, string(name))
	case name.Type() == "scope":
		l.refuse(NotFromFile, string(name))
	}
	return !l.unit.Refused()
}

// hasStrayDash reports whether a slice other than the root has an empty part in its name.
func hasStrayDash(stem string) bool { return stem != "-" && strings.Contains("-"+stem+"-", "--") }

// verify makes the checks that systemd makes once it has read every file.
func (l *loader) verify() {
	u := l.unit
	switch u.Name.Type() {
	case "service":
		l.verifyCommands()
		l.verifyService()
	case "socket":
		l.verifySocket()
	case "timer":
		l.needs("timer", u.Bool("OnClockChange", false) || u.Bool("OnTimezoneChange", false))
	case "path":
		l.needs("path", false)
	case "mount", "automount":
		l.verifyMount()
	case "swap":
		l.verifyPathName(u.Get("What"))
	case "slice":
		if parent := u.Get("Slice"); parent != nil && parent.Value.Value != parentSlice(u.Name) {
			l.object(Conflict, Refused, parent, nil, parentSlice(u.Name))
		}
	}
	l.verifyIsolation("OnFailure")
	l.verifyIsolation("OnSuccess")
	if pam, mode := u.Get("PAMName"), u.Value("KillMode"); pam != nil && mode != "" && mode != "control-group" &&
		(mode != "mixed" || u.Name.Type() != "service") {
		l.object(Conflict, Refused, u.Get("KillMode"), pam, "")
	}
}

func parentSlice(name Name) string {
	if dash := strings.LastIndexByte(name.Stem(), '-'); dash > 0 {
		return name.Stem()[:dash] + ".slice"
	}
	return "-.slice"
}

func (l *loader) verifyIsolation(key string) {
	u := l.unit
	mode := u.Get(key + "JobMode")
	if mode == nil || mode.Value.Value != "isolate" {
		mode = u.Get(key + "Isolate")
		if mode == nil || !u.Bool(mode.Key, false) {
			return
		}
	}
	units := u.List(key)
	if slices.ContainsFunc(units, func(w source.Word) bool { return w.Value != units[0].Value }) {
		l.object(Conflict, Refused, mode, u.Get(key), "")
	}
}

// needs refuses a unit that has no setting of the group left.
func (l *loader) needs(group string, otherwise bool) {
	if !otherwise && !l.unit.Partial && len(l.unit.inGroup(group)) == 0 {
		l.refuse(NoTrigger, "")
	}
}

func (l *loader) verifyCommands() {
	u := l.unit
	starts := u.Exec("ExecStart")
	kind := u.Get("Type")
	if kind != nil && kind.Value.Unknown {
		return
	}
	if len(starts) == 0 && !u.Partial {
		action := u.Value("SuccessAction")
		stays := u.Get("ExecStop") != nil && u.Bool("RemainAfterExit", false)
		if u.ServiceType() != "oneshot" || !stays && (action == "" || action == "none" || !l.has(successActionSuffices)) {
			l.refuse(NoCommand, "")
		}
	}
	typeKnown := !u.Partial || kind != nil && !u.templated
	if len(starts) > 1 && u.ServiceType() != "oneshot" && typeKnown {
		second := starts[1]
		u.Problems = append(u.Problems, Problem{
			Kind:   SeveralCommands,
			Effect: Refused,
			At:     second.Path.Span(),
			Value:  second.Path.Value,
			Line:   second.Line,
			Other:  starts[0].Line,
		})
	}
}

func (l *loader) verifyService() {
	u := l.unit
	kind := u.Get("Type")
	bus := u.Get("BusName")
	if u.templated || u.Refused() {
		return
	}
	if u.ServiceType() == "oneshot" {
		l.verifyOneshot(kind)
	}
	if u.ServiceType() == "dbus" && bus == nil && !u.Partial {
		l.object(Requires, Refused, kind, nil, "BusName")
	}
	if u.ServiceType() != "dbus" && bus != nil && l.has(busNameNeedsType) {
		l.object(NoEffect, Logged, bus, kind, "")
	}
	for _, pair := range [...][2]string{
		{"USBFunctionDescriptors", "USBFunctionStrings"},
		{"USBFunctionStrings", "USBFunctionDescriptors"},
		{"RuntimeRandomizedExtraSec", "RuntimeMaxSec"},
		{"RestartSteps", "RestartMaxDelaySec"},
		{"RestartMaxDelaySec", "RestartSteps"},
	} {
		if setting := u.Get(pair[0]); setting != nil && isActive(setting) && u.Get(pair[1]) == nil && !u.Partial {
			l.object(Requires, Dropped, setting, nil, pair[1])
		}
	}
}

// isActive reports whether a limit is set to something other than "none at all".
func isActive(s *Setting) bool { return s.Value.Value != "0" && s.Value.Value != "infinity" }

func (l *loader) verifyOneshot(kind *Setting) {
	u := l.unit
	restart := u.Value("Restart")
	if restart == "always" || restart == "on-success" || restart != "" && restart != "no" && !l.has(oneshotRestarts) {
		l.object(Conflict, Refused, u.Get("Restart"), kind, "")
	}
	if len(u.List("RestartForceExitStatus")) > 0 && !l.has(oneshotForcedRestart) {
		l.object(Conflict, Refused, u.Get("RestartForceExitStatus"), kind, "")
	}
	if u.Value("ExitType") == "cgroup" {
		l.object(Conflict, Refused, u.Get("ExitType"), kind, "")
	}
	if limit := u.Get("RuntimeMaxSec"); limit != nil && limit.Value.Value != "infinity" {
		l.object(NoEffect, Dropped, limit, kind, "")
	}
}

func (l *loader) verifySocket() {
	u := l.unit
	l.needs("listen", false)
	nodes := 0
	accept := u.Bool("Accept", false)
	for _, port := range u.inGroup("listen") {
		accepts := port.Key == "ListenStream" || port.Key == "ListenSequentialPacket"
		if !accepts && accept {
			l.object(Conflict, Refused, u.Get("Accept"), port, "")
			return
		}
		mayBeNode := accepts || port.Key == "ListenDatagram" || port.Key == "ListenFIFO"
		if mayBeNode && (port.Value.Unknown || port.Value.Value[0] == '/') {
			nodes++
		}
	}
	if accept {
		if service := u.Get("Service"); service != nil {
			l.object(Conflict, Refused, service, u.Get("Accept"), "")
		} else if intIn(u.Value("MaxConnections"), 0, 0) {
			l.object(Conflict, Refused, u.Get("MaxConnections"), u.Get("Accept"), "")
		}
	}
	if len(u.List("Symlinks")) > 0 && nodes != 1 && !u.Partial && !u.Refused() {
		l.object(Requires, Refused, u.Get("Symlinks"), nil, "ListenStream")
	}
}

func (l *loader) verifyMount() {
	u := l.unit
	l.verifyPathName(u.Get("Where"))
	if u.Refused() || u.Partial {
		return
	}
	where := u.Name.Path()
	switch {
	case u.Name.Type() == "automount":
		if where == "/" {
			l.refuse(APIMount, where)
		}
	case isNamed("api-mount", where) || strings.HasPrefix(where, "/sys/fs/cgroup/") || strings.HasPrefix(where, "/run/host/"):
		l.refuse(APIMount, where)
	case u.Get("What") == nil && where != "/":
		l.refuse(NoWhat, where)
	}
}

// verifyPathName checks that the unit is named after the path in the setting, or after some path if there is none.
func (l *loader) verifyPathName(setting *Setting) {
	name := l.unit.Name
	if setting == nil {
		if want := NameForPath(name.Path(), name.Type()); want != name && !l.unit.Partial {
			l.refuse(NameMismatch, string(want))
		}
		return
	}
	path := setting.Value.Value
	if device := taggedDevice(path); device != "" {
		path = device
	}
	if clean := simplify(path); !strings.Contains(path+"/", "/./") || l.has(simplifiesPaths) {
		path = clean
	}
	if want := NameForPath(path, name.Type()); want != name {
		l.object(NameMismatch, Refused, setting, nil, string(want))
	}
}

// taggedDevice returns the device that "LABEL=x" or the like stands for, or "".
func taggedDevice(text string) string {
	tag, value, _ := strings.Cut(text, "=")
	if value == "" || !isNamed("device-tag", tag) {
		return ""
	}
	return "/dev/disk/by-" + strings.ToLower(tag) + "/" + value
}
