package kubelet

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// script returns the delivered shell script that a word names, or nil.
func (f *finder) script(program source.Word) *source.Text {
	if program.Unknown || !path.IsAbs(program.Value) {
		return nil
	}
	text := f.read(program.Value)
	if text == nil || !shell.IsScript("", text.Data) {
		return nil
	}
	return text
}

// inShell finds the kubelet in the code that sh or bash is given.
func (f *finder) inShell(call shell.Invocation, env shell.Environment) *Command {
	if call.Inline.Value != "" {
		return f.inScript(call.Inline, call.Args, env)
	}
	if call.File.Value == "" || call.File.Unknown {
		return nil
	}
	if text := f.read(call.File.Value); text != nil {
		return f.inScript(text.All().Word(), call.Args, env)
	}
	return nil
}

// inScript returns the kubelet that is run last at the top level of a script, or else the only one below it.
func (f *finder) inScript(code source.Word, args []source.Word, env shell.Environment) *Command {
	script := f.scripts.Parse(code)
	if !mayRunKubelet(code.Value) && !f.callsScript(script) {
		return nil
	}
	f.scriptsEntered++
	var found *Command
	var nested []*Command
	for _, call := range script.Trace(args, env) {
		command := f.find(call.Argv, nil)
		if command != nil && call.Nested {
			nested = append(nested, command)
		} else if command != nil {
			found = command
		}
	}
	// Of several, each may be meant for another version.
	if found == nil && len(nested) == 1 {
		return nested[0]
	}
	return found
}

// callsScript reports whether a script runs a delivered one, which may run the kubelet in its turn.
func (f *finder) callsScript(script shell.Script) bool {
	if !f.leadsToKubelet(script.Code.Value, map[string]bool{}) {
		return false
	}
	for call := range script.Calls() {
		if call.Verb != shell.Sources && f.script(call.Object) != nil {
			return true
		}
	}
	return false
}

// leadsToKubelet saves the parser the many scripts that name no other which may run the kubelet, at any depth.
func (f *finder) leadsToKubelet(code string, seen map[string]bool) bool {
	const separators = " \t\r\n\"'`=;&|()"
	for {
		start := strings.IndexByte(code, '/')
		if start < 0 {
			return false
		}
		end := strings.IndexAny(code[start:], separators)
		if end < 0 {
			end = len(code) - start
		}
		name := code[start : start+end]
		startsWord := start == 0 || strings.IndexByte(separators, code[start-1]) >= 0
		code = code[start+end:]
		if !startsWord {
			continue
		}
		if text := f.script(source.Word{Value: name}); text != nil && !seen[name] {
			seen[name] = true
			if mayRunKubelet(text.Data) || f.leadsToKubelet(text.Data, seen) {
				return true
			}
		}
	}
}

// mayRunKubelet saves the parser the many scripts that only speak of the kubelet, its unit or its folders.
func mayRunKubelet(code string) bool {
	for {
		before, after, found := strings.Cut(code, "kubelet")
		if !found {
			return false
		}
		next := strings.TrimLeft(after, "\" \t")
		isPath := strings.HasSuffix(before, "bin/") && !strings.HasPrefix(after, "-")
		hasArguments := next != after && next != "" && strings.Contains(`-\$`, next[:1])
		hasTag := strings.HasPrefix(after, ":v") || strings.HasPrefix(after, ":$")
		if isPath || hasArguments || hasTag || strings.HasPrefix(after, "-wrapper") {
			return true
		}
		code = after
	}
}
