package tool

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/imageref"
)

const anImage = "an image reference of rpm-ostree"

// judgeRefspec follows OstreeImageReference. What that refuses is taken for REMOTE:BRANCH of an OSTree repository.
func judgeRefspec(value string) (what, hint string) {
	scheme, rest, _ := strings.Cut(value, ":")
	if lists.Get("remote-schemes").Has(scheme) {
		_, rest, _ = strings.Cut(rest, ":")
	}
	switch {
	case lists.Get("registry-schemes").Has(scheme):
		return judgeImageName(rest, "after "+scheme+":")
	case lists.Get("image-schemes").Has(scheme):
		transport, name, _ := strings.Cut(rest, ":")
		switch {
		case transport == "registry":
			return judgeImageName(name, "after registry:")
		case transport == "docker" && strings.HasPrefix(name, "//"):
			return judgeImageName(name[2:], "after docker://")
		case transport == "docker" || !lists.Get("transports").Has(transport):
			return anImage, "write docker:// before the name of the image"
		}
		return "", ""
	}
	schemes := slices.AppendSeq(slices.Collect(lists.Get("registry-schemes").All()), lists.Get("image-schemes").All())
	if meant, isNear := spelling.Nearest(scheme, slices.Values(schemes)); isNear {
		return anImage, say.Correct(scheme, meant)
	}
	// The name of a remote has no slash, and that of a branch does not start with one.
	name := strings.TrimPrefix(value, "docker://")
	if host, _, hasPath := strings.Cut(name, "/"); name != value || hasPath && strings.Contains(host, ".") && !isRemote(host) {
		return anImage, "write ostree-unverified-registry:" + name + ", or ostree-image-signed:docker://" + name
	}
	if strings.HasPrefix(scheme, "ostree-") && strings.Contains(rest, ":") {
		return anImage, say.Choose(scheme, schemes)
	}
	return "", ""
}

// isRemote tells REMOTE:BRANCH from HOST:PORT.
func isRemote(start string) bool {
	_, after, found := strings.Cut(start, ":")
	return found && strings.Trim(after, "0123456789") != ""
}

func judgeImageName(name, where string) (what, hint string) {
	if imageref.Parse(name).IsValid() {
		return "", ""
	}
	return anImage, "write only HOST/PATH:TAG " + where + ", with the path in lowercase"
}

func judgeTransport(value string) (what, hint string) {
	if transports := lists.Get("transports"); !transports.Has(value) {
		return "a transport", say.Choose(value, slices.Collect(transports.All()))
	}
	return "", ""
}

// checkSwitch is for bootc, which takes the transport as an option and not in the name.
func (c *Command) checkSwitch() *fault.Fault {
	transport := c.Option("--transport")
	if c.placed != 1 || !c.Whole || transport != nil && transport.Value.Value != "registry" {
		return nil
	}
	if image := c.Operands[0]; IsPlain(image) && !imageref.Parse(image.Value).IsValid() {
		return c.refuses(BadValue, image, "bootc switch is given "+say.Quote(image.Value)+", which is not the name of an image",
			"write only HOST/PATH:TAG, and another transport with --transport")
	}
	return nil
}
