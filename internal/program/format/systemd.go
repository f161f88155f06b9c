package format

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

const systemdDaemons names = "system user journald logind resolved timesyncd coredump"

var systemdKeys = lazyShape("systemd")

// systemdConf is the format of /etc/systemd/DAEMON.conf and its drop-ins.
func systemdConf(daemon string) format {
	program, sectionName := "systemd-"+daemon, ""
	switch daemon {
	case "system", "user":
		program, sectionName = "systemd", "Manager"
	case "journald":
		sectionName = "Journal"
	case "logind":
		sectionName = "Login"
	case "resolved":
		sectionName = "Resolve"
	case "timesyncd":
		sectionName = "Time"
	case "coredump":
		sectionName = "Coredump"
	}
	return format{program: program, refusal: program + " ignores the rest of the file", skipsBOM: true, read: func(r *reading) {
		root := &shape{keys: map[string]*shape{sectionName: systemdKeys().get(sectionName)}}
		checkSystemdLines(r, lexSystemd(r), root, r.skips)
	}}
}

func lexSystemd(r *reading) []systemd.Line {
	lines, _ := systemd.Lex(r.Text, systemd.BuildOf(r.node.Target().NewestSystemd()))
	return lines
}

// checkSystemdLines checks a file in systemd's INI syntax against its sections.
func checkSystemdLines(r *reading, lines []systemd.Line, root *shape, judge verdict) {
	var in *shape
	var header source.Span
	for _, line := range lines {
		at := line.Text.Span()
		switch {
		case r.isHopeless():
			return
		case line.Kind == systemd.BadHeader:
			r.refuses(Syntax, at, show(at)+" is an invalid section header", "write [Section] alone on its line")
			return
		case line.Kind == systemd.Header:
			header, in = at.Slice(1, 1+len(line.Section)), nil
			if !strings.HasPrefix(line.Section, "X-") {
				in = knownSection(r.skips, root, header)
			}
		case line.Kind == systemd.Stray:
			judge(Syntax, at, "the line is missing its =", `write Key=Value; to continue a value, end the line above with \`)
		case line.Kind != systemd.Assignment:
		case header.IsZero():
			instead := "put a [Section] line above it"
			if homes := root.homes(line.Key, ""); len(homes) > 0 {
				instead = "put [" + homes[0] + "] above it"
			}
			judge(Syntax, at, quote(line.Key)+" is an assignment outside of any section", instead)
			return
		case in != nil && !strings.HasPrefix(line.Key, "X-"):
			if want := knownKey(judge, root, in, header, line.KeyAt()); want != nil && line.Value.Value != "" {
				checkSystemdValue(r, line, want)
			}
		}
	}
}

func checkSystemdValue(r *reading, line systemd.Line, want *shape) {
	value, instead := line.Value.Value, ""
	_, isBool := systemd.ParseBool(value)
	switch want.kind {
	case "obsolete":
		r.skips(Obsolete, line.KeyAt(), line.Key+"= is deprecated and has been removed", "remove the line")
	case "bool":
		instead = unless(isBool, "write yes or no")
	case "int":
		_, ok := systemd.ParseInt(value)
		instead = unless(ok, "write a whole number")
	case "time":
		instead = unless(isTimeSpan(value), "write a time span such as 30s, 5min or 1month")
	case "size":
		_, ok := systemd.ParseSize(value)
		instead = unless(ok || value == "infinity", "write a size such as 500M or 8G")
	case "address":
		instead = unless(isSubnet(value), "write one address on each line, as in 192.0.2.10/24")
	case "gateway":
		instead = unless(isAddress(value) || value[0] == '_', "write one address, with no prefix length")
	case "servers":
		instead = unless(!strings.ContainsAny(value, ",;"), "separate the servers with spaces")
	default:
		if choices := want.choices(); choices != "" && !choices.has(value) && (!isBool || !choices.has("yes")) {
			instead = choices.suggest(value)
		}
	}
	if instead == "" {
		return
	}
	if strings.Contains(value, " #") {
		instead = "put the comment on a line of its own"
	} else if isQuoted(value) {
		instead = "remove the quotes"
	}
	r.skips(BadValue, line.Value.Span(), quote(value)+" is not a valid value of "+line.Key+"=", instead)
}

func unless(sound bool, hint string) string {
	if sound {
		return ""
	}
	return hint
}

func isTimeSpan(text string) bool {
	_, ok := systemd.ParseTimespan(text)
	return ok
}

// lastValue returns the last line that sets a key in a section, or nil.
func lastValue(lines []systemd.Line, section, key string) *systemd.Line {
	for i := len(lines) - 1; i >= 0; i-- {
		if line := &lines[i]; line.Kind == systemd.Assignment && line.Section == section && line.Key == key {
			return line
		}
	}
	return nil
}
