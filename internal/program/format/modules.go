package format

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

func modprobe() format {
	return format{program: "modprobe", refusal: "modprobe ignores the line", keepsCR: true, read: readModprobe}
}

func modulesLoad() format {
	return format{program: "systemd-modules-load", refusal: "the module is not loaded", read: readModulesLoad}
}

const modprobeCommands names = "alias blacklist install options remove softdep weakdep"

func readModprobe(r *reading) {
	for line := range r.continuedLines() {
		words := fields(line)
		if len(words) == 0 {
			continue
		}
		switch command := words[0].String(); {
		case len(words) == 1 && isModuleName(command) && !modprobeCommands.has(command):
			r.skips(Syntax, line, "the bad line "+show(line)+" has no command", "to load a module at boot, list it in /etc/modules-load.d/NAME.conf")
		case !oneOf(r.skips, Syntax, words[0], modprobeCommands, "a modprobe command"):
		case len(words) < 2 || len(words) < 3 && command != "blacklist":
			r.skips(Syntax, line, "the bad line "+show(line)+" is incomplete", "write the command, the module's name, and then its arguments")
		case command == "blacklist" && (len(words) > 2 && words[2].String()[0] != '#' || strings.Contains(words[1].String(), ",")):
			r.suspects(BadValue, line, show(line)+" names several modules", "the rest of them can still be loaded", "write one blacklist line for each module")
		case command == "options":
			checkModuleOptions(r, line, words[2:])
		}
	}
}

func checkModuleOptions(r *reading, line source.Span, options []source.Span) {
	for _, option := range options {
		if text := option.String(); text == "=" || text[0] == '=' {
			r.suspects(BadValue, option, "an option in "+show(line)+" has a space at its =", "the kernel does not get the value", "write NAME=VALUE")
			return
		}
	}
}

func readModulesLoad(r *reading) {
	for line := range r.lines("#;") {
		switch name := line.String(); {
		case strings.HasSuffix(name, ".ko"):
			r.refuses(BadValue, line, show(line)+" is a file and not a module's name", "write the name alone, with no folder or .ko")
		case name == "nf_conntrack_ipv4" || name == "nf_conntrack_ipv6":
			r.refuses(Obsolete, line, "the module "+name+" became a part of nf_conntrack in Linux 4.19", "write nf_conntrack")
		case strings.ContainsAny(name, " \t,=\"'\\"):
			r.refuses(Syntax, line, "the whole line "+show(line)+" is taken as one module's name",
				"write one name on each line; options and blacklist lines go in /etc/modprobe.d, and comments on lines of their own")
		}
	}
}

func isModuleName(s string) bool {
	return strings.Trim(strings.ToLower(s), "abcdefghijklmnopqrstuvwxyz0123456789_-") == ""
}
