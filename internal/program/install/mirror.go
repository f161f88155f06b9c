package install

import (
	"net"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/imageref"
	"github.com/bootvet/bootvet/internal/text/source"
)

// A release is one image in the first repository, which names its components in the second.
const (
	releaseRepository    = "quay.io/openshift-release-dev/ocp-release"
	componentsRepository = "quay.io/openshift-release-dev/ocp-v4.0-art-dev"
)

// covers reports whether a source, or a key of a pull secret, is for the repository.
func covers(scope, repository string) bool {
	return scope != "" && strings.HasPrefix(repository+"/", scope+"/")
}

// isForRelease reports whether the install itself pulls through the mirror.
func (m Mirror) isForRelease() bool {
	name := m.Source.Text()
	return covers(name, releaseRepository) || covers(name, componentsRepository) || covers("quay.io/okd", name) ||
		strings.HasPrefix(name, "quay.io/openshift/okd") || lists.Get("release.other-names").Has(path.Base(name))
}

// Logins returns the registries and repositories that the pull secret has credentials for, and whether it can be read.
func (c *Cluster) Logins() (scopes map[string]bool, known bool) {
	secret := c.Config.Get("pullSecret")
	if !secret.Node.Is(source.String) || secret.Text() == "" {
		return nil, false
	}
	root, err := source.ParseJSON(secret.Node.Text())
	if err != nil {
		return nil, false
	}
	scopes = map[string]bool{}
	for _, f := range root.Get("auths").Entries() {
		// Docker's older keys are URLs.
		if _, rest, isURL := strings.Cut(f.Key.Value, "://"); isURL {
			scopes[imageref.ParseScope(rest).Host] = true
		} else {
			scopes[f.Key.Value] = true
		}
	}
	return scopes, len(scopes) > 0
}

func (k *checker) checkMirrors() {
	if len(k.Mirrors) == 0 {
		return
	}
	logins, hasLogins := k.Logins()
	judged := map[string]bool{}
	for _, m := range k.Mirrors {
		k.checkRepository(m.Source)
		k.checkSource(m, logins)
		k.require(m.Source, "this mirror")
		if m.Mirrors.IsAbsent() && m.Source.IsGiven() {
			k.warn(MirrorSource, m.Source.At(), "this source has no mirrors", "its images are pulled from the source itself",
				"list them under mirrors")
		}
		for _, v := range m.Mirrors.Items() {
			k.checkRepository(v)
			host := imageref.ParseScope(v.Text()).Host
			if !m.isForRelease() || judged[host] || !imageref.IsRepository(v.Text()) || v.isStandIn() ||
				lists.Get("registries").Has(host) {
				continue
			}
			judged[host] = true
			if hasLogins {
				k.checkLogin(v, host, logins)
			}
			k.checkTrust(host)
		}
	}
	k.checkBothRepositories()
}

// checkRepository leaves URLs, tags and digests to the rule for any mirror's name.
func (k *checker) checkRepository(v Value) {
	name := v.Text()
	isOthers := name == "" || strings.ContainsAny(name, "[* \t\n,") || strings.Contains(name, "://") ||
		imageref.ParseScope(name).Version != ""
	if !isOthers && !imageref.IsRepository(name) {
		k.refuse(MirrorSource, v, say.Quote(name)+" is not the name of a registry or a repository",
			"write HOST[:PORT]/PATH, with the path in lower case and no slash at its end")
	}
}

func (k *checker) checkSource(m Mirror, logins map[string]bool) {
	name := m.Source.Text()
	const effect = "it matches no image, so the hosts pull from the source itself"
	host := imageref.ParseScope(name).Host
	for i, r := range host[:min(len(host), longestHostname)] {
		registry, rest := host[:i], host[min(i+1, len(host)):]
		if r != '.' || logins[host] || !logins[registry] && !lists.Get("registries").Has(registry) {
			continue
		}
		// A mirror that ends in the same path leaves no doubt.
		meant := registry + "/" + name[i+1:]
		hasSamePath := func(v Value) bool { return strings.Contains(v.Text()+"/", "/"+rest+"/") }
		k.fail(MirrorSource, m.Source.At(),
			"the mirror source "+say.Quote(name)+" has a dot after its registry, in place of a slash", effect, "write "+meant).
			unsureIf(!slices.ContainsFunc(m.Mirrors.Items(), hasSamePath) && rest != "openshift-release-dev")
		return
	}
	for _, meant := range [...]string{releaseRepository, componentsRepository} {
		isMeant := func(v Value) bool { return v.Text() == meant }
		switch {
		case m.isForRelease() || name == "":
		case slices.ContainsFunc(m.Mirrors.Items(), isMeant):
			k.fail(MirrorSource, m.Source.At(), "the source and its mirror are the wrong way round", effect,
				"write "+meant+" as the source").unsure()
		case spelling.IsTypo(name, meant) && !strings.HasPrefix(name, "quay.io/openshift-release-dev/ocp-v5"):
			k.fail(MirrorSource, m.Source.At(), "the mirror source "+say.Quote(name)+" is no repository of a release", effect,
				say.DidYouMean(meant)).unsure()
		}
	}
}

func (k *checker) checkLogin(mirror Value, host string, logins map[string]bool) {
	for scope := mirror.Text(); scope != "." && scope != "/"; scope = path.Dir(scope) {
		if logins[scope] {
			return
		}
	}
	k.fail(MirrorLogin, mirror.At(), "pullSecret has no credentials for the mirror "+host,
		"unless it lets anyone pull, the hosts get no release image",
		"add an entry for "+host+" to auths, with the port just as it is written here").unsure()
}

// isPrivate reports whether no public authority is likely to have certified a registry.
func isPrivate(host string) bool {
	name, port, err := net.SplitHostPort(host)
	if err != nil {
		name, port = host, "443"
	}
	_, err = netip.ParseAddr(name)
	dot := strings.LastIndexByte(name, '.')
	return err == nil || port != "443" || dot < 0 || lists.Get("private-domains").Has(name[dot+1:])
}

func (k *checker) checkTrust(host string) {
	bundle := k.Config.Get("additionalTrustBundle")
	if !bundle.IsAbsent() {
		return
	}
	// Its place is not the mirror's, where a fault of its credentials may be.
	d := k.fail(MirrorTrust, k.Config.Get("imageDigestSources").Or(k.Config.Get("imageContentSources")).At(),
		"the release is mirrored on "+host+", but there is no additionalTrustBundle",
		"unless a public authority signed its certificate, every pull fails with x509: certificate signed by unknown authority",
		"add the certificate of the registry's CA as additionalTrustBundle").unsure()
	if !isPrivate(host) {
		d.Doubted(fault.Unlikely)
	}
}

func (k *checker) checkBothRepositories() {
	var release, components *Mirror
	for i, m := range k.Mirrors {
		name := m.Source.Text()
		if name == "" || m.Source.open {
			return
		}
		if covers(name, releaseRepository) || lists.Get("release.other-names").Has(path.Base(name)) {
			release = &k.Mirrors[i]
		}
		// The components of each major version have a repository of their own.
		if covers(name, componentsRepository) || strings.HasSuffix(name, "-art-dev") {
			components = &k.Mirrors[i]
		}
	}
	switch {
	case release == nil && components != nil:
		k.fail(MirrorSource, components.Source.At(), "the components are mirrored, but not the release image in "+releaseRepository,
			"with no way to quay.io the hosts retry it without end, unless the installer was extracted from the mirror",
			"add a mirror for that source").unsure()
	case components == nil && release != nil && release.Source.Text() == releaseRepository:
		k.fail(MirrorSource, release.Source.At(), "the release image is mirrored, but not its components in "+componentsRepository,
			"with no way to quay.io the hosts retry them without end", "add a mirror for that source").unsure()
	}
}
