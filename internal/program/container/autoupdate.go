package container

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/imageref"
	"github.com/bootvet/bootvet/internal/text/source"
)

func (k *checker) checkAutoUpdate() {
	for _, label := range k.Values("--label") {
		if key, policy, _ := label.Cut("="); key.Value == "io.containers.autoupdate" && IsPlain(policy) {
			k.checkUpdatePolicy(policy)
		}
	}
}

func (k *checker) checkUpdatePolicy(policy source.Word) {
	const never = "podman auto-update reports an error, and never updates the container"
	image, policies := k.Image(), lists.Get("podman.autoupdate")
	switch host := imageref.Parse(image.Value).Host; {
	case !policies.Has(policy.Value):
		k.misreads(policy, say.Quote(policy.Value)+" is not a policy of auto-update", never, choose(policy.Value, policies))
	case policy.Value != "registry" && policy.Value != "image" || !IsPlain(image) || strings.Contains(image.Value, ":/"):
	case host == "localhost":
		k.misreads(policy, "updates are to come from a registry, and "+say.Quote(image.Value)+" is a local image", never, "write local")
	case host == "":
		message := "updates from a registry need a fully qualified image, and " + say.Quote(image.Value) + " is a short name"
		k.refuses(BadValue, policy, message, "auto updates require fully-qualified image reference",
			"start the image with its registry, such as docker.io/").Doubt = fault.Unsure
	}
}
