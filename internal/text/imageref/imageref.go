// Package imageref has the grammar of the names of container images, repositories and registries.
//
// github.com/distribution/reference compiles its regular expressions when a program starts, which takes
// milliseconds, and gives no parts of a name that it refuses. A test holds this package against it.
package imageref

import (
	"net/url"
	"strings"
)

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

func isHost(host string) bool {
	host = strings.ToLower(host)
	parsed, err := url.Parse("//" + host)
	return err == nil && parsed.Host == host && !strings.HasSuffix(host, ":") && areNames(parsed.Hostname(), ".", "-")
}

// areNames reports whether each part of a text is small letters and digits, with only the joiners between them.
func areNames(text, separator, joiners string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyz0123456789"
	for name := range strings.SplitSeq(text, separator) {
		if name == "" || strings.Trim(name, joiners) != name || strings.Trim(name, alphanumeric+joiners) != "" {
			return false
		}
	}
	return true
}

// IsValid reports whether the runtimes take the parts as the name of an image.
func (r Reference) IsValid() bool {
	tag, digest, hasDigest := strings.Cut(r.Version, "@")
	return (r.Host == "" || isHost(r.Host) || strings.HasPrefix(r.Host, "[")) && isPath(r.Path) &&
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
	return areNames(path, "/", "._-")
}

func isTag(tag string) bool {
	const longest, word = 128, "abcdefghijklmnopqrstuvwxyz0123456789_"
	tag = strings.ToLower(tag)
	return strings.IndexAny(tag, word) == 0 && len(tag) <= longest && strings.Trim(tag, word+".-") == ""
}

func isDigest(digest string) bool {
	algorithm, hash, _ := strings.Cut(digest, ":")
	length := map[string]int{"sha256": 64, "sha384": 96, "sha512": 128}[algorithm]
	return length > 0 && len(hash) == length && strings.Trim(hash, "0123456789abcdef") == ""
}
