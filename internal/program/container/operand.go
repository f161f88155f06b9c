package container

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/imageref"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Creates reports whether the command makes a container.
func (c *Command) Creates() bool { return c.Verb == "run" || c.Verb == "create" }

// Image returns the image of a container, which is empty if it or a word before it cannot be known.
func (c *Command) Image() source.Word {
	if !c.Creates() || len(c.Operands) == 0 || c.Switch("--rootfs") != nil {
		return source.Word{}
	}
	return c.Operands[0]
}

// Arguments returns the words after the image.
func (c *Command) Arguments() []source.Word { return c.Operands[min(1, len(c.Operands)):] }

func (k *checker) checkOperands() {
	k.checkCount()
	switch {
	case k.Verb == "pull":
		for _, image := range k.Operands {
			k.checkImage(image)
		}
	case k.Creates() && len(k.Operands) > 0:
		k.checkImage(k.Image())
		k.checkLateOption()
		k.checkEntrypoint()
		k.checkHostArguments()
	}
}

func (k *checker) checkCount() {
	least, most := k.spec().least, k.spec().most
	if k.path == "podman import" || k.path == "podman image import" {
		// It counts them itself, and not through cobra.
		least, most = 1, 2
	}
	isOdd := func(word source.Word) bool { return !IsPlain(word) }
	switch n := len(k.Operands); {
	case !k.Whole() || len(k.steps) == 0:
	case n < least && k.Creates() && len(k.Options) > 0 && k.Options[len(k.Options)-1].hasValue:
		last := k.Options[len(k.Options)-1]
		if IsPlain(last.Value) {
			k.refuses(NoOperand, last.Value, k.path+" has no image: its last word is the value of "+last.Written,
				"requires at least 1 arg(s)", "end the command with the image, and each line before that with a backslash")
		}
	case n < least && k.Creates():
		k.refuses(NoOperand, k.VerbWord(), k.path+" has no image", "requires at least 1 arg(s)", "end the command with the image")
	case n < least:
		message := fmt.Sprintf("%s needs %s, and has %d", k.path, say.Count(least, "argument"), n)
		k.refuses(NoOperand, k.VerbWord(), message, "", "see "+k.path+" --help")
	case n > most && !slices.ContainsFunc(k.Operands, isOdd):
		extra := k.Operands[most]
		message := fmt.Sprintf("%s takes %s, and %s is one too many", k.path, say.Count(most, "argument"), say.Quote(extra.Value))
		hint := "see " + k.path + " --help"
		if strings.HasPrefix(extra.Value, "-") {
			hint = "options end at the first argument: move it before " + say.Quote(k.Operands[0].Value)
		}
		k.refuses(BadOperand, extra, message, "", hint)
	}
}

func (k *checker) checkImage(image source.Word) {
	transport, _, hasTransport := strings.Cut(image.Value, ":")
	ref := imageref.Parse(image.Value)
	// A name all in capitals is a placeholder.
	isPlaceholder := ref.Path == strings.ToUpper(ref.Path) && ref.Path != strings.ToLower(ref.Path) && !strings.Contains(image.Value, "=")
	if !IsPlain(image) || isPlaceholder || hasTransport && lists.Get("transports").Has(transport) && !strings.Contains(ref.Host, ".") {
		return
	}
	taken := say.Quote(image.Value) + " is taken as the image"
	const invalid = "invalid reference format"
	switch before, isLast := k.switchBefore(image); {
	case isLast && (image.Value == "true" || image.Value == "false"):
		k.refuses(BadOperand, image, taken+", since "+before+" takes no word after it", "", "write "+before+"="+image.Value)
	case strings.Contains(image.Value, "="):
		name, _, _ := strings.Cut(image.Value, "=")
		k.refuses(BadOperand, image.Slice(0, len(name)), "the setting of "+say.Quote(name)+" is taken as the image", invalid,
			"write its option before it, as in --env, or check the quotes of the option before it")
	case strings.Contains(image.Value, ":/") && !strings.Contains(image.Value, "://"):
		k.refuses(BadOperand, image, taken, invalid, "write --volume before it")
	case isPortPair(image.Value):
		k.refuses(BadOperand, image, taken, "", "write --publish before it").Doubt = fault.Unsure
	case ref.Path != strings.ToLower(ref.Path) && !strings.Contains(image.Value, "://"):
		k.refuses(BadOperand, image, taken+", but a repository name must be lowercase", invalid,
			"write it in lower case, or check the quotes of the option before it").Doubt = fault.Unsure
	case !ref.IsValid() || strings.HasPrefix(image.Value, "/") || strings.HasSuffix(ref.Host, ":"):
		f := k.refuses(BadOperand, image, taken+", and is not the name of one", invalid, "write REGISTRY/REPOSITORY:TAG, with no scheme")
		if ref.Version != strings.ToLower(ref.Version) || ref.Host != strings.ToLower(ref.Host) || strings.Contains(image.Value, "__") {
			// Such a part is often a placeholder.
			f.Doubt = fault.Unsure
		}
	case ref.Host == "docker.io" && strings.HasPrefix(ref.Path, "library/") && strings.Count(ref.Path, "/") > 1:
		k.refuses(BadOperand, image, "docker.io/library has only Docker's own images, and no "+say.Quote(ref.Path[len("library/"):]),
			"requested access to the resource is denied", "remove library/").Doubt = fault.Unsure
	}
}

// switchBefore returns the last option, if that is a switch with no value and the image is the word after it.
func (k *checker) switchBefore(image source.Word) (written string, found bool) {
	if len(k.Options) == 0 || k.Operands[0].Span() != image.Span() {
		return "", false
	}
	last := k.Options[len(k.Options)-1]
	return last.Written, !last.hasValue
}

func isPortPair(text string) bool {
	left, right, paired := strings.Cut(text, ":")
	return paired && left != "" && strings.Trim(left+right, "0123456789") == ""
}

// checkLateOption looks at the first word after the image, for an option that only the tool would take.
func (k *checker) checkLateOption() {
	words := k.Arguments()
	if len(words) == 0 {
		return
	}
	name, value, joined := strings.Cut(words[0].Value, "=")
	if !joined && len(words) > 1 {
		value = words[1].Value
	}
	left, right, _ := strings.Cut(value, ":")
	isOwn := name == "--rm" || name == "--privileged"
	switch name {
	case "-p", "--publish":
		isOwn = isPortPair(value)
	case "-v", "--volume":
		isOwn = path.IsAbs(left) && path.IsAbs(right)
	case "--net", "--network":
		isOwn = value == "host"
	}
	if isOwn {
		k.misreads(words[0], "the option "+say.Quote(words[0].Value)+" comes after the image "+say.Quote(k.Operands[0].Value),
			"it goes to the container's command, and not to "+string(k.Tool), "move it before the image").Code = BadOperand
	}
}

// checkEntrypoint looks at the program that --entrypoint names, to which all the words after the image are arguments.
func (k *checker) checkEntrypoint() {
	program, words := k.Value("--entrypoint"), k.Arguments()
	switch {
	case !IsPlain(program) || strings.HasPrefix(program.Value, "["):
	case strings.Contains(program.Value, " "):
		k.refuses(BadOperand, program, "all of the entrypoint "+say.Quote(program.Value)+" is taken as a program's name",
			"executable file not found", "give the program alone, and its arguments after the image").Doubt = fault.Unsure
	case len(words) > 0 && (words[0].Value == program.Value || words[0].Value == path.Base(program.Value)):
		k.misreads(words[0], say.Quote(words[0].Value)+" after the image repeats the entrypoint",
			"the program gets its own name as its first argument", "remove the word").Code = BadOperand
	}
}

// checkHostArguments looks for a word after the image that names a volume by its path on the host.
func (k *checker) checkHostArguments() {
	// A command with more words than this is a script of its own.
	const mostCompared = 256
	mounts, words := k.Mounts(), k.Arguments()
	isUnknown := func(m Mount) bool { return !IsPlain(m.Word) }
	if len(mounts)+len(words) > mostCompared || slices.ContainsFunc(mounts, isUnknown) || k.Option("--volumes-from", "--pod") != nil {
		return
	}
	for _, word := range words {
		if _, value, _ := word.Cut("="); strings.HasPrefix(word.Value, "--") {
			word = value
		}
		isInside := func(m Mount) bool { return isAtOrBelow(word.Value, m.Target.Value) }
		// An image has its own /proc, /etc and the like.
		isOutside := func(m Mount) bool {
			return m.Bind && strings.Count(path.Clean(m.Source.Value), "/") > 1 && isAtOrBelow(word.Value, m.Source.Value)
		}
		i := slices.IndexFunc(mounts, isOutside)
		if i < 0 || !IsPlain(word) || slices.ContainsFunc(mounts, isInside) {
			continue
		}
		inside := say.Quote(path.Join(mounts[i].Target.Value, strings.TrimPrefix(word.Value, path.Clean(mounts[i].Source.Value))))
		k.misreads(word, say.Quote(word.Value)+" is the volume's path on the host, and the container has it at "+inside,
			"the container's command does not find it", "write "+inside).Code = BadOperand
	}
}

func isAtOrBelow(name, folder string) bool {
	return strings.HasPrefix(name+"/", path.Clean(folder)+"/")
}
