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
	versions Versions
	weak     bool
}

// cipherTable holds Go's names for its cipher suites, which are the ones the kubelet takes.
var cipherTable = sync.OnceValue(func() map[string]cipherFacts {
	ciphers := map[string]cipherFacts{}
	for _, suite := range slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites()) {
		facts := cipherFacts{everyVersion, suite.Insecure}
		if strings.Contains(suite.Name, "_WITH_CHACHA20") {
			ciphers[strings.TrimSuffix(suite.Name, "_SHA256")] = facts
		}
		if strings.Contains(suite.Name, "CHACHA20") || !strings.Contains(suite.Name, "_WITH_") {
			facts.versions = when("tls13-cipher-names")
		}
		ciphers[suite.Name] = facts
	}
	return ciphers
})

func (s *settings) checkTLS() {
	for list := range s.written("tlsCipherSuites") {
		s.checkCiphers(list)
	}
	for certificate, key := range s.pairs("tlsCertFile", "tlsPrivateKeyFile") {
		if !key.isEmpty() {
			certificate, key = key, certificate
		}
		if key.isEmpty() && !certificate.isEmpty() {
			s.stop(BadTLS, certificate.named(), "is set without "+key.name, "set both, or neither").unsureIf(true)
		}
	}
}

func (s *settings) checkCiphers(list value) {
	suites, sound := s.items(list)
	for _, suite := range suites {
		facts, known := cipherTable()[suite.Value]
		if !known {
			s.stop(BadTLS, suite, "is not a cipher suite that the kubelet supports", cipherRemedy(suite.Value))
			sound = false
			continue
		}
		s.lacks(BadTLS, suite, facts.versions)
		list.on &= facts.versions
		if facts.weak {
			s.fault(Deprecated, Noted, suite, "is an insecure cipher suite", "remove it, unless an old client needs it")
		}
	}
	if len(suites) == 0 || !sound {
		return
	}
	for least := range s.each("tlsMinVersion") {
		if least.text() == "VersionTLS13" {
			s.fault(IgnoredValue, Noted, list.only(least.on), "has no effect under TLS 1.3, whose cipher suites are fixed", "remove the list")
		} else {
			s.checkHTTP2(list.only(least.on&^s.where("enableServer", "false")), suites)
		}
	}
}

// checkHTTP2 holds a list against what Go's HTTP/2 server asks of it.
func (s *settings) checkHTTP2(list value, suites []value) {
	required, unapproved := false, false
	for _, suite := range suites {
		ephemeral := strings.HasPrefix(suite.Value, "TLS_ECDHE_")
		required = required || ephemeral && strings.HasSuffix(suite.Value, "_WITH_AES_128_GCM_SHA256")
		approved := !strings.Contains(suite.Value, "_WITH_") || ephemeral && (strings.Contains(suite.Value, "GCM") || strings.Contains(suite.Value, "CHACHA20"))
		if approved && unapproved {
			s.stop(BadTLS, suite.only(list.on&when("cipher-order-checked")), "comes after a cipher suite that HTTP/2 does not approve",
				"put the ECDHE suites with GCM or CHACHA20 first").tooNew()
			unapproved = false
		}
		unapproved = unapproved || !approved
	}
	if !required {
		s.stop(BadTLS, list, "lacks the AES_128_GCM_SHA256 cipher suite that HTTP/2 requires",
			"add TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 and TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256")
	}
}

// checkCustomProfile is checkHTTP2 for an OpenShift TLS profile, which has OpenSSL's names.
func (s *settings) checkCustomProfile(profile value) {
	list, least := s.member(profile, "ciphers"), s.member(profile, "minTLSVersion")
	suites, all := s.items(list)
	has := func(part string) bool {
		return slices.ContainsFunc(suites, func(v value) bool { return strings.HasPrefix(v.Value, "ECDHE-") && strings.Contains(v.Value, part) })
	}
	if all && !least.unknown && least.text() != "VersionTLS13" && has("-") && !has("-AES128-GCM-SHA256") {
		s.stop(BadTLS, list.only(when("tls-profile")), "lacks the AES128-GCM-SHA256 cipher suite that HTTP/2 requires",
			"add ECDHE-RSA-AES128-GCM-SHA256 and ECDHE-ECDSA-AES128-GCM-SHA256")
	}
}

func cipherRemedy(name string) string {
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
