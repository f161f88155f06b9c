package lsp

import (
	"net/url"
	"path"
	"path/filepath"
	"strings"
)

// nameOf returns the workspace's name for a document: the path of a local file, and for any other a name that is no path.
func nameOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" || !path.IsAbs(parsed.Path) {
		return "uri:" + uri
	}
	name := path.Clean(parsed.Path)
	if parsed.Host != "" && parsed.Host != "localhost" {
		name = "//" + parsed.Host + name
	} else if filepath.VolumeName(name[1:]) != "" {
		// Editors differ in the case of a drive's letter.
		name = strings.ToUpper(name[1:2]) + name[2:]
	}
	// Only Windows has paths that start with a host.
	if !filepath.IsAbs(name) || strings.HasPrefix(name, "//") && filepath.VolumeName(name) == "" {
		return "uri:" + uri
	}
	return name
}

// uriOf returns the URI of a file.
func uriOf(name string) string {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(name, "/")}
	if share, isShared := strings.CutPrefix(name, "//"); isShared {
		uri.Host, uri.Path, _ = strings.Cut(share, "/")
		uri.Path = "/" + uri.Path
	}
	return uri.String()
}
