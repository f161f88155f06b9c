package label

import "strings"

// apimachinery has these checks as regular expressions, which every run would compile at
// start-up, and which cost more than the rest of a small manifest's checks. A test holds them against those.

// The most characters that each form may have.
const (
	LongestDNSLabel     = 63
	LongestDNSSubdomain = 253
	LongestValue        = 63
)

// IsDNSLabel reports whether a name is a lowercase RFC 1123 label, as a namespace's must be.
func IsDNSLabel(name string) bool { return len(name) <= LongestDNSLabel && isDNSPart(name) }

// IsDNSSubdomain reports whether a name is a lowercase RFC 1123 subdomain, as those of most objects must be.
// Kubernetes limits the length of the whole, and not of each part.
func IsDNSSubdomain(name string) bool {
	for part := range strings.SplitSeq(name, ".") {
		if !isDNSPart(part) {
			return false
		}
	}
	return len(name) <= LongestDNSSubdomain
}

func isDNSPart(part string) bool {
	return part != "" && part[0] != '-' && part[len(part)-1] != '-' && all(part, IsDNSCharacter)
}

// IsDNSCharacter reports whether a DNS label may have the character.
func IsDNSCharacter(r rune) bool { return r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '-' }

// IsPortName reports whether a text is an IANA service name, as the name of a container's port must be.
func IsPortName(name string) bool {
	const longest = 15
	return len(name) <= longest && isDNSPart(name) && !strings.Contains(name, "--") && strings.Trim(name, "-0123456789") != ""
}

// IsKey reports whether a text may be the key of a label or a taint.
func IsKey(key string) bool {
	prefix, name, prefixed := strings.Cut(key, "/")
	if !prefixed {
		return key != "" && IsValue(key)
	}
	return IsDNSSubdomain(prefix) && name != "" && IsValue(name)
}

// IsValue reports whether a text may be the value of a label or a taint. It may be empty.
func IsValue(value string) bool {
	return len(value) <= LongestValue && strings.Trim(value, "-_.") == value && all(value, isKeyCharacter)
}

// IsDataKey reports whether a text may be a key in a ConfigMap or a Secret.
func IsDataKey(key string) bool {
	if key == "" || key == "." || strings.HasPrefix(key, "..") {
		return false
	}
	return len(key) <= LongestDNSSubdomain && all(key, isKeyCharacter)
}

func isKeyCharacter(r rune) bool {
	return IsDNSCharacter(r) || r >= 'A' && r <= 'Z' || r == '_' || r == '.'
}

func all(text string, allowed func(rune) bool) bool {
	for _, r := range text {
		if !allowed(r) {
			return false
		}
	}
	return true
}
