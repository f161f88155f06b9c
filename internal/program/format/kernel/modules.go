package kernel

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func modprobe() check.Format {
	return check.Format{
		Program: "modprobe",
		Refusal: "modprobe ignores the line",
		KeepsCR: true,
		Read:    readModprobe,
	}
}

func modulesLoad() check.Format {
	return check.Format{
		Program: "systemd-modules-load",
		Refusal: "the module is not loaded",
		Read:    readModulesLoad,
	}
}

func readModprobe(r *check.Reading) {
	commands := lists.Get("modprobe.commands")
	for line := range r.ContinuedLines() {
		words := check.Fields(line)
		if len(words) == 0 {
			continue
		}
		command := words[0].String()
		switch {
		case len(words) == 1 && isModuleName(command) && !commands.Has(command):
			r.Skips(check.Syntax, line, "the bad line "+check.Show(line)+" has no command",
				"to load a module at boot, list it in /etc/modules-load.d/NAME.conf")
		case !check.OneOf(r.Skips, check.Syntax, words[0], commands, "a modprobe command"):
		case len(words) < 2, len(words) < 3 && command != "blacklist":
			r.Skips(check.Syntax, line, "the bad line "+check.Show(line)+" is incomplete",
				"write the command, the module's name, and then its arguments")
		case command == "blacklist" && namesSeveralModules(words[1:]):
			r.Suspects(check.BadValue, line, check.Show(line)+" names several modules",
				"the rest of them can still be loaded", "write one blacklist line for each module")
		case command == "options":
			checkModuleOptions(r, line, words[2:])
		}
	}
}

// ModuleSetting is a line of modprobe.d that keeps a module out, or gives it options.
type ModuleSetting struct {
	Module    source.Span
	IsOptions bool
}

// ModuleSettings returns those of a file.
func ModuleSettings(text *source.Text) (settings []ModuleSetting) {
	for line := range text.Lines() {
		words := check.Fields(line)
		if len(words) < 2 {
			continue
		}
		command := words[0].String()
		keepsOut := command == "install" && len(words) == 3 && lists.Get("modprobe.no-ops").Has(path.Base(words[2].String()))
		if command == "blacklist" || command == "options" || keepsOut {
			settings = append(settings, ModuleSetting{words[1], command == "options"})
		}
	}
	return settings
}

func namesSeveralModules(arguments []source.Span) bool {
	hasSecond := len(arguments) > 1 && !strings.HasPrefix(arguments[1].String(), "#")
	return hasSecond || strings.Contains(arguments[0].String(), ",")
}

func checkModuleOptions(r *check.Reading, line source.Span, options []source.Span) {
	for _, option := range options {
		if strings.HasPrefix(option.String(), "=") {
			r.Suspects(check.BadValue, option, "an option in "+check.Show(line)+" has a space at its =",
				"the kernel does not get the value", "write NAME=VALUE")
			return
		}
	}
}

func readModulesLoad(r *check.Reading) {
	for line := range r.Lines("#;") {
		name := line.String()
		switch {
		case strings.HasSuffix(name, ".ko"):
			r.Refuses(check.BadValue, line, check.Show(line)+" is a file and not a module's name",
				"write the name alone, with no folder or .ko")
		case lists.Get("modules.in-conntrack").Has(name):
			r.Refuses(check.Obsolete, line, "the module "+name+" has become a part of nf_conntrack",
				"write nf_conntrack")
		case strings.ContainsAny(name, " \t,=\"'\\"):
			r.Refuses(check.Syntax, line, "the whole line "+check.Show(line)+" is taken as one module's name",
				"write one name on each line; options and blacklist lines go in /etc/modprobe.d, and comments on lines of their own")
		}
	}
}

func isModuleName(s string) bool {
	return strings.Trim(strings.ToLower(s), "abcdefghijklmnopqrstuvwxyz0123456789_-") == ""
}
