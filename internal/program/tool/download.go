package tool

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

func isURL(word source.Word) bool { return strings.Contains(word.Value, "://") }

func (c *Command) checkCurl(streams Streams) *fault.Fault {
	for _, o := range c.Options {
		if o.joined && strings.HasPrefix(o.Written, "--") {
			return c.refuses(Misread, o.Word.Slice(0, len(o.Written)+1),
				fmt.Sprintf(`%s takes no "=" between %s and its value`, c.scope[0].source, o.Written), "write a space in its place")
		}
	}
	urls := append(c.Values("--url"), c.Operands...)
	choosesName := c.Has("-O") && c.Lacks("-o") && slices.ContainsFunc(urls, isURL)
	for _, word := range c.Operands[:c.placed] {
		// A bare name is a host, unless it stands where the name for -O would.
		isFile := path.IsAbs(word.Value) || choosesName && !isURL(word)
		if isFile && c.Whole && IsPlain(word) {
			f := c.refuses(Misread, word, "curl takes "+say.Quote(word.Value)+" as a URL", "write -o before the file to save to")
			if c.Has("-O") {
				f.Message += ", since -O has no value"
				f.Hint = "write -o in place of -O"
			}
			return f
		}
	}
	if c.Has("--config", "--head") {
		return nil
	}
	staysPut := c.Lacks("--location", "--location-trusted", "--write-out", "--include", "--show-headers")
	for _, url := range urls {
		if f := c.checkPage(url, staysPut); f != nil {
			return f
		}
	}
	if o := c.Option("--output"); o != nil && strings.HasSuffix(o.Value.Value, "/") && IsPlain(o.Value) {
		return c.refuses(BadValue, o.Value, "curl "+o.Written+" is given a folder, and needs a file", "add the file's name")
	}
	if streams.Unread && len(urls) == 1 && c.Lacks("-o", "-O", "--remote-name-all", "--upload-file") && isPackage(urls[0].Value) {
		return misreads(urls[0], "curl is not told where to save this file", "it goes to the log", "add -o FILE")
	}
	return c.checkErrorPage()
}

func (c *Command) checkErrorPage() *fault.Fault {
	saves := c.Option("--output", "--remote-name")
	if saves == nil || saves.Value.Value == "/dev/null" || !c.Lacks("--fail", "--fail-with-body", "--write-out") {
		return nil
	}
	f := misreads(c.Last, "without --fail, curl saves an error page as it would the file",
		"it succeeds, and the file is wrong", "add --fail")
	f.Code, f.Doubt = WrongPage, fault.Unlikely
	return f
}

func isPackage(url string) bool { return lists.Get("package-suffixes").Has(path.Ext(url)) }

// checkPage knows the addresses of GitHub, from which nodes get most of their downloads.
func (c *Command) checkPage(url source.Word, staysPut bool) *fault.Fault {
	rest, found := strings.CutPrefix(url.Value, "https://github.com/")
	parts := strings.Split(rest, "/")
	if !found || len(parts) < 4 {
		return nil
	}
	var f *fault.Fault
	switch kind := parts[2]; {
	case kind == "blob" && !strings.Contains(rest, "raw="):
		f = misreads(url, "this address is GitHub's page about the file", c.program+" gets HTML in place of the file",
			"write /raw/ in place of /blob/, and follow the redirect")
	case staysPut && (kind == "raw" || kind == "archive" || kind == "releases" && slices.Contains(parts[3:], "download")):
		f = misreads(url, "GitHub answers this address with a redirect, which curl does not follow without -L",
			"curl succeeds, and what it gets is empty", "add -L")
	default:
		return nil
	}
	f.Code = WrongPage
	return f
}

func (c *Command) checkWget() *fault.Fault {
	for _, url := range c.Operands {
		if f := c.checkPage(url, false); f != nil {
			return f
		}
	}
	log := c.Option("-o")
	if log == nil || !c.Lacks("-O", "-P") || len(c.Operands) != 1 {
		return nil
	}
	saved := path.Base(c.Operands[0].Value)
	folder, name := path.Base(path.Dir(log.Value.Value)), path.Base(log.Value.Value)
	if isPackage(name) || name == saved || folder == "bin" || folder == "sbin" {
		return misreads(log.Word, "wget -o names the file for its log", say.Quote(log.Value.Value)+" holds the log, and not the download",
			"write -O")
	}
	return nil
}
