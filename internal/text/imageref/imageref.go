// Package imageref has the grammar of the names of container images, repositories and registries.
//
// github.com/distribution/reference compiles its regular expressions when a program starts, which takes
// milliseconds, and gives no parts of a name that it refuses. A test holds this package against it.
package imageref

import "strings"

// Reference is [HOST/]PATH[:TAG][@DIGEST] in its parts, which may be malformed.
type Reference struct {
	// Host may have a port. It is empty in a short name.
	Host string
	Path string
	// Version is the tag, the digest or both, with the : or @ before each.
	Version string
}

// Parse splits the name of an image. Its first part is a host only if it cannot be a part of a path.
func Parse(text string) Reference {
	first, _, hasSlash := strings.Cut(text, "/")
	if hasSlash && (first == "localhost" || strings.ContainsAny(first, ".:")) {
		return ParseScope(text)
	}
	path, version := cutVersion(text)
	return Reference{Path: path, Version: version}
}

// ParseScope splits the name of a registry, or of something in one. Its first part is always the host.
func ParseScope(text string) Reference {
	end := strings.IndexAny(text, "/@")
	if end < 0 {
		return Reference{Host: text}
	}
	path, version := cutVersion(strings.TrimPrefix(text[end:], "/"))
	return Reference{Host: text[:end], Path: path, Version: version}
}

func cutVersion(text string) (path, version string) {
	name, _, _ := strings.Cut(text, "@")
	end := len(name)
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		end = colon
	}
	return text[:end], text[end:]
}

// IsRepository reports whether a text is HOST[:PORT][/PATH].
func IsRepository(text string) bool {
	host, path, hasPath := strings.Cut(text, "/")
	return isHost(host) && (!hasPath || areNames(path, "/", "._-"))
}

// IsWildcard reports whether a text is *.DOMAIN, with no port or path.
func IsWildcard(text string) bool {
	domain, found := strings.CutPrefix(text, "*.")
	return found && !strings.Contains(domain, ":") && isHost(domain)
}

const (
	digits       = "0123456789"
	hexDigits    = digits + "abcdef"
	alphanumeric = digits + "abcdefghijklmnopqrstuvwxyz"
	capitals     = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// isMadeOf reports whether a text has some of the characters, and no other.
func isMadeOf(text, characters string) bool {
	return text != "" && strings.Trim(text, characters) == ""
}

// isHost reports whether a text is a name or an IPv4 address, with or without a port.
func isHost(host string) bool {
	name, port, hasPort := strings.Cut(host, ":")
	return isMadeOf(name, alphanumeric+capitals+".-") && areNames(strings.ToLower(name), ".", "-") && (!hasPort || isMadeOf(port, digits))
}

// isIPv6Host is isHost for an address in brackets.
func isIPv6Host(host string) bool {
	inside, opens := strings.CutPrefix(host, "[")
	address, rest, closes := strings.Cut(inside, "]")
	port, hasPort := strings.CutPrefix(rest, ":")
	return opens && closes && isMadeOf(address, hexDigits+"ABCDEF:") && (rest == "" || hasPort && isMadeOf(port, digits))
}

// areNames reports whether each part of a text is small letters and digits, with only the joiners between them.
func areNames(text, separator, joiners string) bool {
	for name := range strings.SplitSeq(text, separator) {
		if !isMadeOf(name, alphanumeric+joiners) || strings.Trim(name, joiners) != name {
			return false
		}
	}
	return true
}

// IsValid reports whether the runtimes take the parts as the name of an image.
func (r Reference) IsValid() bool {
	tag, digest, hasDigest := strings.Cut(r.Version, "@")
	return (r.Host == "" || isHost(r.Host) || isIPv6Host(r.Host)) && isPath(r.Path) &&
		(tag == "" || isTag(tag[1:])) && (!hasDigest || isDigest(digest))
}

// isPath is stricter than areNames: between two runs of letters and digits stands one ".", one or two "_", or any "-".
func isPath(path string) bool {
	isAlphanumeric := func(r rune) bool { return r == '/' || r >= 'a' && r <= 'z' || r >= '0' && r <= '9' }
	for joiner := range strings.FieldsFuncSeq(path, isAlphanumeric) {
		if joiner != "." && joiner != "_" && joiner != "__" && strings.Trim(joiner, "-") != "" {
			return false
		}
	}
	const longest = 255
	return len(path) <= longest && areNames(path, "/", "._-")
}

func isTag(tag string) bool {
	const longest = 128
	return isMadeOf(tag, alphanumeric+capitals+"_.-") && tag[0] != '.' && tag[0] != '-' && len(tag) <= longest
}

func isDigest(digest string) bool {
	algorithm, hash, _ := strings.Cut(digest, ":")
	length := map[string]int{"sha256": 64, "sha384": 96, "sha512": 128}[algorithm]
	return len(hash) == length && isMadeOf(hash, hexDigits)
}
