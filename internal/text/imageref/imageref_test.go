package imageref_test

import (
	"strings"
	"testing"

	"github.com/distribution/reference"
	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/testkit/property"
	"github.com/bootvet/bootvet/internal/text/imageref"
)

func TestAgainstTheLibraryOfTheRuntimes(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	for _, host := range []string{"", "localhost/", "registry:5000/", "Registry.example.com/", "192.0.2.1:5000/"} {
		for _, path := range []string{"app", "a.b", "team/app", "a_b/c-d/e.f", "team/App", "team//app", "team/app-"} {
			for _, version := range []string{"", ":V1.0", digest, ":1" + digest} {
				text := host + path + version
				got := imageref.Parse(text)
				want := imageref.Reference{Host: strings.TrimSuffix(host, "/"), Path: path, Version: version}
				if got != want {
					t.Errorf("%s gives %+v", text, got)
				}
				named, err := reference.ParseNormalizedNamed(text)
				if err == nil && (reference.Domain(named) == "docker.io") != (got.Host == "") {
					t.Errorf("%s is on %s, and not on %q", text, reference.Domain(named), got.Host)
				}
				isRepository := err == nil && reference.IsNameOnly(named)
				if host != "" && imageref.IsRepository(text) != isRepository {
					t.Errorf("%s is a repository: %t", text, isRepository)
				}
			}
		}
	}
}

func TestAScopeStartsWithItsHost(t *testing.T) {
	for text, want := range map[string]imageref.Reference{
		"mirror":             {Host: "mirror"},
		"mirror:5000":        {Host: "mirror:5000"},
		"mirror/app:1":       {Host: "mirror", Path: "app", Version: ":1"},
		"mirror@sha256:0123": {Host: "mirror", Version: "@sha256:0123"},
	} {
		if got := imageref.ParseScope(text); got != want {
			t.Errorf("%s gives %+v", text, got)
		}
	}
}

func TestAWildcardIsADomainAlone(t *testing.T) {
	for text, want := range map[string]bool{
		"*.example.com":      true,
		"*.example.com:5000": false,
		"*.example.com/app":  false,
		"*example.com":       false,
		"*.*.com":            false,
	} {
		if imageref.IsWildcard(text) != want {
			t.Errorf("%s is a wildcard: %t", text, want)
		}
	}
}

func TestValidityAgainstTheLibrary(t *testing.T) {
	name := rapid.StringMatching(`(quay\.io/|localhost:5000/)?[ab1._/-]{1,7}(:[aB1._-]{0,3})?(@sha256:a{63,64})?`)
	property.Check(t, func(t *rapid.T) {
		text := name.Draw(t, "name")
		ref := imageref.Parse(text)
		// The library takes a first part that is no host for a part of the path.
		if ref.Host != "" && ref.Host != "quay.io" && ref.Host != "localhost:5000" {
			t.Skip()
		}
		if _, err := reference.ParseNormalizedNamed(text); ref.IsValid() != (err == nil) {
			t.Fatalf("%s: the library says %v", text, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("app")
	f.Add("localhost/a__b/c--d.e:V1.0")
	f.Add("Registry.example.com:5000/team/app:1@sha256:" + strings.Repeat("a", 64))
	f.Add("[2001:db8::1]:5000/app")
	f.Add("quay.io/" + strings.Repeat("a", 256))
	f.Add("app:\u212a")
	f.Fuzz(func(t *testing.T, text string) {
		ref := imageref.Parse(text)
		joined := ref.Path + ref.Version
		if ref.Host != "" {
			joined = ref.Host + "/" + joined
		}
		if ref.IsValid() && joined != text {
			t.Fatalf("%q gives %+v", text, ref)
		}
		// The library alone takes a host with an underscore for a part of the path, and a first part with a capital for a host.
		first, _, hasSlash := strings.Cut(text, "/")
		if strings.Contains(ref.Host, "_") || hasSlash && ref.Host == "" && first != strings.ToLower(first) {
			t.Skip()
		}
		if _, err := reference.Parse(text); ref.IsValid() != (err == nil) {
			t.Fatalf("%q is valid: %t, and the library says %v", text, ref.IsValid(), err)
		}
	})
}
