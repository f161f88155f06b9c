package kubelet

import (
	"crypto/tls"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/spelling"
)

type cipherFacts struct {
	versions versions
	weak     bool
}

// cipherTable holds Go's names for its cipher suites, which are the ones the kubelet takes.
var cipherTable = sync.OnceValue(func() map[string]cipherFacts {
	ciphers := map[string]cipherFacts{}
	for _, suite := range slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites()) {
		facts := cipherFacts{versions: everyVersion, weak: suite.Insecure}
		if strings.Contains(suite.Name, "_WITH_CHACHA20") {
			// Go first named these without their hash.
			ciphers[strings.TrimSuffix(suite.Name, "_SHA256")] = facts
		}
		if strings.Contains(suite.Name, "CHACHA20") || isTLS13Suite(suite.Name) {
			facts.versions = versionsWith("tls13-cipher-names")
		}
		ciphers[suite.Name] = facts
	}
	return ciphers
})

// isTLS13Suite goes by the form of IANA's names, which for TLS 1.3 have no key exchange.
func isTLS13Suite(name string) bool { return !strings.Contains(name, "_WITH_") }

func (s *settings) checkTLS() {
	for list := range s.written("tlsCipherSuites") {
		s.checkCiphers(list)
	}
	for certificate, key := range s.pairs("tlsCertFile", "tlsPrivateKeyFile") {
		given, other := certificate, key
		if given.isEmpty() {
			given, other = key, certificate
		}
		if !given.isEmpty() && other.isEmpty() {
			s.stop(BadTLS, given.named(), "is set without "+other.name, "set both, or neither").unsureIf(true)
		}
	}
}

func (s *settings) checkCiphers(list value) {
	suites, sound := s.items(list)
	for _, suite := range suites {
		facts, known := cipherTable()[suite.Value]
		if !known {
			s.stop(BadTLS, suite, "is not a cipher suite that the kubelet supports", cipherHint(suite.Value))
			sound = false
			continue
		}
		s.checkNotTooNew(BadTLS, suite, facts.versions)
		list.on &= s.running(facts.versions)
		if facts.weak {
			s.note(Deprecated, suite, "is an insecure cipher suite", "remove it, unless an old client needs it")
		}
	}
	if len(suites) == 0 || !sound {
		return
	}
	for least := range s.each("tlsMinVersion") {
		if least.text() == "VersionTLS13" {
			s.note(IgnoredValue, list.only(least.on), "has no effect under TLS 1.3, whose cipher suites are fixed",
				"remove the list")
		} else {
			s.checkHTTP2(list.only(least.on&^s.where("enableServer", "false")), suites)
		}
	}
}

// checkHTTP2 holds a list against what Go's HTTP/2 server asks of it.
func (s *settings) checkHTTP2(list value, suites []value) {
	hasRequired, afterUnapproved := false, false
	for _, suite := range suites {
		name := suite.Value
		ephemeral := strings.HasPrefix(name, "TLS_ECDHE_")
		if ephemeral && strings.HasSuffix(name, "_WITH_AES_128_GCM_SHA256") {
			hasRequired = true
		}
		authenticated := strings.Contains(name, "GCM") || strings.Contains(name, "CHACHA20")
		approved := isTLS13Suite(name) || ephemeral && authenticated
		if approved && afterUnapproved {
			s.stop(BadTLS, suite.only(list.on&s.when("cipher-order-checked")),
				"comes after a cipher suite that HTTP/2 does not approve",
				"put the ECDHE suites with GCM or CHACHA20 first").tooNew()
		}
		afterUnapproved = !approved
	}
	if !hasRequired {
		s.stop(BadTLS, list, "lacks the AES_128_GCM_SHA256 cipher suite that HTTP/2 requires",
			"add TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 and TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256")
	}
}

// checkCustomProfile is checkHTTP2 for an OpenShift TLS profile, which has OpenSSL's names.
func (s *settings) checkCustomProfile(profile value) {
	list, least := s.member(profile, "ciphers"), s.member(profile, "minTLSVersion")
	suites, all := s.items(list)
	hasEphemeral, hasRequired := false, false
	for _, suite := range suites {
		if strings.HasPrefix(suite.Value, "ECDHE-") {
			hasEphemeral = true
			hasRequired = hasRequired || strings.Contains(suite.Value, "-AES128-GCM-SHA256")
		}
	}
	if all && !least.unknown && least.text() != "VersionTLS13" && hasEphemeral && !hasRequired {
		s.stop(BadTLS, list.only(s.whenOperator("tls-profile")),
			"lacks the AES128-GCM-SHA256 cipher suite that HTTP/2 requires",
			"add ECDHE-RSA-AES128-GCM-SHA256 and ECDHE-ECDSA-AES128-GCM-SHA256")
	}
}

func cipherHint(name string) string {
	fromOpenSSL := strings.NewReplacer("-AES", "_WITH_AES_", "-CHACHA", "_WITH_CHACHA", "-", "_")
	for _, guess := range [...]string{strings.ToUpper(strings.TrimSpace(name)), "TLS_" + fromOpenSSL.Replace(name)} {
		if _, found := cipherTable()[guess]; found {
			return "write " + guess
		}
	}
	if strings.Contains(name, ",") {
		return "give each suite as an item of its own"
	}
	if meant, found := spelling.Nearest(name, maps.Keys(cipherTable())); found && !strings.Contains(name, "_DHE_") {
		return "remove it, or write " + meant
	}
	return "remove it; the kubelet takes only the IANA names of the suites that Go implements"
}
