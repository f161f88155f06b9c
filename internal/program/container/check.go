package container

import (
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// The codes of the faults.
const (
	// BadOption is a subcommand, an option or a type of value that the program's parser refuses.
	BadOption fault.Code = "container-option"
	// BadOperand is about an operand too many, the image, and what comes after that.
	BadOperand fault.Code = "container-operand"
	// NoOperand is a command that ends too early.
	NoOperand fault.Code = "container-no-operand"
	// BadValue is a value, or a pair of options, that is refused or ignored later.
	BadValue fault.Code = "container-value"
)

// checker collects the faults of one command.
type checker struct {
	*Command
	// on says where in the target something holds of the tool's version.
	on func(func(target.Version) bool) target.Reach
	// isNewer is set if the user named a release that came after the tables.
	isNewer bool
	faults  []fault.Fault
}

// Check returns what the target's podman or docker makes of the command. Where
// its parser stops, that is the last fault. The outcome is that for the command.
func (c *Command) Check(set *target.Set) []fault.Fault {
	if c.Tool != Podman && c.Tool != Docker || c.Composed {
		return nil
	}
	k := checker{Command: c, isNewer: set.Newer.Release || set.Newer.OS}
	k.on = func(holds func(target.Version) bool) target.Reach {
		return set.OnComponent(target.Component(c.Tool), holds)
	}
	if k.parses() && c.Option("--help", "--version") == nil {
		k.checkOperands()
		k.checkValues()
		k.checkVerbatim()
	}
	return k.faults
}

// refuses adds a fault that ends the command, and returns it until the next one is added.
func (k *checker) refuses(code fault.Code, at source.Word, message, says, hint string) *fault.Fault {
	effect := string(k.Tool) + " refuses the command"
	if says != "" {
		effect = string(k.Tool) + " fails with " + say.Quote(says)
	}
	f := fault.Fault{Code: code, At: at.Span(), Outcome: fault.Fails, Message: message, Effect: effect, Hint: hint}
	k.faults = append(k.faults, f)
	return &k.faults[len(k.faults)-1]
}

// limit keeps a fault to the versions on which it holds.
func (k *checker) limit(f *fault.Fault, fails func(target.Version) bool) {
	f.Reach = new(k.on(fails))
	f.Effect += f.Where()
	if !fails(k.Tool.newest()) {
		f.Age = fault.TooNew
	}
}

// parses checks the subcommands and options, and reports whether the rest of the command is worth a look.
func (k *checker) parses() bool {
	for _, step := range k.steps {
		if names := step.parent.commands[step.word.Value]; !names.always() {
			f := k.refuses(BadOption, step.word, say.Quote(step.word.Value)+" is not a command of every "+string(k.Tool),
				"unrecognized command", "do without it, or run the node on a release that has it")
			k.limit(f, func(v target.Version) bool { return names.on(v) == nil })
		}
	}
	isRead := !k.isOpen()
	for i := 0; isRead && i < len(k.Options); i++ {
		if o := k.Options[i]; o.Name == "" {
			k.unknownOption(o)
			isRead = false
		} else {
			k.checkOption(o)
		}
	}
	if isRead && len(k.unread) > 0 && len(k.spec().commands) > 0 && IsPlain(k.unread[0]) {
		k.unknownCommand(k.unread[0])
	}
	k.faults = slices.DeleteFunc(k.faults, func(f fault.Fault) bool { return f.Severity() == fault.None })
	stop := slices.IndexFunc(k.faults, func(f fault.Fault) bool { return f.Severity() == fault.Error })
	if stop >= 0 {
		k.faults = k.faults[:stop+1]
	}
	return isRead && stop < 0
}

func (k *checker) isOpen() bool {
	first, _, _ := strings.Cut(k.Verb, " ")
	return k.spec().open || k.Tool == Docker && lists.Get("plugged").Has(first)
}

func (k *checker) unknownCommand(word source.Word) {
	known := slices.Sorted(maps.Keys(k.spec().commands))
	message := say.Quote(word.Value) + " is not a command of " + k.path
	if k.path != string(Docker) {
		hint := say.Nearest(word.Value, slices.Values(known), "see "+k.path+" --help")
		f := k.refuses(BadOption, word, message, "unrecognized command", hint)
		if _, isNear := spelling.Nearest(word.Value, slices.Values(known)); !isNear && k.mayBeNewer() {
			f.Doubt = fault.Unsure
		}
		return
	}
	// A plugin may have any name.
	i := slices.IndexFunc(known, func(name string) bool { return spelling.IsTypo(name, word.Value) })
	if i >= 0 && word.Value != "buildx" {
		k.refuses(BadOption, word, message, "unknown command", say.DidYouMean(known[i])).Doubt = fault.Unsure
	}
}

// mayBeNewer reports whether the node may have a version that came after the tables.
func (k *checker) mayBeNewer() bool {
	isOld := func(v target.Version) bool { return v <= k.Tool.newest() }
	return k.isNewer || k.on(isOld).Extent != target.Surely
}

func (k *checker) unknownOption(o Option) {
	name, _, _ := strings.Cut(o.Word.Value, "=")
	at := o.Word.Slice(0, len(name))
	if o.Word.Unknown && name == o.Word.Value || strings.ContainsAny(name, "$%") || template.Within(at.Span()) != template.None {
		return
	}
	says := "unknown flag: " + o.Written
	if len(o.Written) == len("-x") {
		says = fmt.Sprintf("unknown shorthand flag: '%s'", o.Written[1:])
	}
	hint, isMistake := k.meantOption(o, name)
	f := k.refuses(BadOption, at, o.of+" has no option "+say.Quote(o.Written), says, hint)
	if !isMistake && k.mayBeNewer() {
		f.Doubt = fault.Unsure
	}
}

// meantOption returns the hint for an unknown option, and whether it is plainly a mistake and not a new one.
func (k *checker) meantOption(o Option, written string) (hint string, isMistake bool) {
	t := k.Tool.tree()
	names := slices.Sorted(t.scope(o.of).longNames(k.Tool.newest()))
	if slices.Contains(names, "-"+written) {
		return "write -" + written + ", with two dashes", true
	}
	if name, _ := t.scope(k.path).latest(written); name != "" || len(k.steps) == 0 && len(k.Options) > 0 && k.Options[0].hasValue {
		return "the options of a subcommand come after it", true
	}
	if name, _ := t.scope(string(k.Tool)).latest(written); name != "" {
		return "move it before the subcommand", true
	}
	if first, second, isJoined := strings.Cut(written[min(2, len(written)):], "--"); isJoined {
		return "write --" + first + " --" + second + ", with a space", true
	}
	if strings.ContainsAny(written, " \t") {
		return "the option and its value are one word: remove the quotes around them, or join them with =", true
	}
	other := map[Tool]Tool{Podman: Docker, Docker: Podman}[k.Tool]
	if name, _ := other.tree().scope(string(other) + strings.TrimPrefix(o.of, string(k.Tool))).latest(written); name != "" {
		return "it is an option of " + string(other) + ": see " + o.of + " --help", true
	}
	if meant, found := spelling.Nearest(written, slices.Values(names)); found {
		return say.Correct(written, meant), true
	}
	for _, name := range names {
		if len(written) > len("--x") && (strings.HasPrefix(name, written) || strings.HasPrefix(written, name) && len(name) > len("--rm")) {
			return say.DidYouMean(name), true
		}
	}
	name, _ := t.scope(string(k.Tool) + " run").latest(written)
	return "see " + o.of + " --help", name != "" || len(o.Written) == len("-x")
}

func (k *checker) checkOption(o Option) {
	options := k.Tool.tree().scope(o.of)
	if !options.always(o.Written) {
		name := o.Word.Slice(0, min(len(o.Written), len(o.Word.Value)))
		f := k.refuses(BadOption, name, say.Quote(o.Written)+" is not an option of every "+o.of, "unknown flag: "+o.Written,
			"do without it, or run the node on a release that has it")
		k.limit(f, func(v target.Version) bool { return options.kindOn(o.Written, v) == "" })
	}
	if !o.hasValue {
		if o.kind != "bool" && o.kind != "optional" {
			k.refuses(BadOption, o.Word, o.Written+" has no value", "flag needs an argument", "give it one, or remove it")
		}
		return
	}
	if o.Value.Value != "" && !IsPlain(o.Value) || o.Value.Unknown {
		return
	}
	if !slices.ContainsFunc(options.kinds(o.Name), func(kind string) bool { return !fits(kind, o.Value.Value) }) {
		return
	}
	at := o.Value
	if at.Value == "" {
		at = o.Word
	}
	kind := options.kinds(o.Name)[0]
	if !fits(o.kind, o.Value.Value) {
		kind = o.kind
	}
	f := k.refuses(BadOption, at, say.Quote(o.Value.Value)+" is not a value of "+o.shown(), "invalid argument", "write "+wanted[kind])
	k.limit(f, func(v target.Version) bool { return !fits(options.kindOn(o.Written, v), o.Value.Value) })
	if f.Age != fault.TooNew {
		f.Age = fault.Invalid
	}
}

var wanted = map[string]string{
	"bool": "true or false", "float": "a number, such as 0.5", "duration": "a time with its unit, such as 30s",
	"int16": "a whole number", "int32": "a whole number", "int64": "a whole number",
	"uint16": "a whole number up to 65535", "uint32": "a whole number that is not negative",
	"uint64": "a whole number that is not negative",
	"ip":     "an IP address, with no prefix length", "ips": "an IP address, with no prefix length",
	"cidr": "a subnet, such as 192.0.2.0/24", "pairs": "KEY=VALUE",
}

// fits reports whether pflag takes a value for an option of that kind.
func fits(kind, value string) bool {
	var err error
	switch kind {
	case "bool":
		_, err = strconv.ParseBool(value)
	case "float":
		_, err = strconv.ParseFloat(value, 64)
	case "duration":
		_, err = time.ParseDuration(value)
	case "int16", "int32", "int64":
		bits, _ := strconv.Atoi(kind[len("int"):])
		_, err = strconv.ParseInt(value, 0, bits)
	case "uint16", "uint32", "uint64":
		bits, _ := strconv.Atoi(kind[len("uint"):])
		_, err = strconv.ParseUint(value, 0, bits)
	case "cidr":
		_, _, err = net.ParseCIDR(strings.TrimSpace(value))
	case "pairs":
		return strings.Contains(value, "=")
	case "ip":
		return value == "" || net.ParseIP(strings.TrimSpace(value)) != nil
	case "ips":
		return value == "" || !slices.ContainsFunc(strings.Split(value, ","), func(ip string) bool { return ip == "" || !fits("ip", ip) })
	}
	return err == nil
}
