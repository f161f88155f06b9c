package config

import (
	"cmp"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Payload is what a resource (a source with its compression and hash) holds.
type Payload struct {
	// Text is nil if it cannot be known: the source is remote, broken or a placeholder.
	Text *source.Text
	// Remote is set for a source that must be fetched, even if a local file stands in for it.
	Remote bool
	// Gzipped is set when the config that gave the source also said to decompress it.
	Gzipped bool
}

// Payload returns the content of a resource of any config that l has read, or of their merge.
func (l *Loader) Payload(resource *source.Node) Payload {
	l.Finish()
	if payload := l.payloads[resource.Get("source")]; payload != nil {
		return *payload
	}
	return Payload{}
}

// provide gives a source its content, for one that is no URL.
func (l *Loader) provide(url *source.Node, payload Payload) {
	if l.payloads == nil {
		l.payloads = map[*source.Node]*Payload{}
	}
	l.payloads[url] = &payload
}

// Seal seals the payloads. A local file, or one that stands in for a URL, lies in no text that is sealed otherwise.
func (l *Loader) Seal() {
	for _, payload := range l.payloads {
		if payload.Text != nil {
			payload.Text.Seal()
		}
	}
}

func (l *Loader) decodePayloads(c *Config) {
	ignition, storage := c.Tree.Get("ignition"), c.Tree.Get("storage")
	for _, file := range storage.Get("files").List() {
		name := file.Get("path").Str()
		l.decode(c, file.Get("contents"), name)
		for _, appended := range file.Get("append").List() {
			l.decode(c, appended, name)
		}
	}
	for _, volume := range storage.Get("luks").List() {
		l.decode(c, volume.Get("keyFile"), "LUKS key file")
	}
	for _, authority := range ignition.Get("security", "tls", "certificateAuthorities").List() {
		l.decode(c, authority, "certificate authority")
	}
	for _, merge := range ignition.Get("config", "merge").List() {
		l.decode(c, merge, "merged config")
	}
	l.decode(c, ignition.Get("config", "replace"), "merged config")
	for _, unit := range c.Tree.Get("systemd", "units").List() {
		name := unit.Get("name").Str()
		if contents := unit.Get("contents"); contents != nil {
			contents.Text().Label = name
		}
		for _, dropin := range unit.Get("dropins").List() {
			if contents := dropin.Get("contents"); contents != nil {
				contents.Text().Label = name + ".d/" + dropin.Get("name").Str()
			}
		}
	}
}

func (l *Loader) decode(c *Config, resource *source.Node, name string) {
	url := resource.Get("source")
	if url == nil || url.Unknown || l.payloads[url] != nil {
		return
	}
	payload := Payload{Gzipped: resource.Get("compression").Str() == "gzip"}
	switch {
	case l.supplied[url] != nil:
		payload.Text = l.supplied[url]
	case url.Value == "":
		payload.Text = url.Text()
	case isDataURL(url.Value):
		payload.Text = inline(c, url, name)
	default:
		payload.Remote = true
		if l.Remote != nil {
			payload.Text = l.Remote(url.Value)
		}
	}
	l.provide(url, payload)
	job := pending{config: c, resource: resource, name: name, packed: payload.Text}
	switch {
	case payload.Text == nil:
	case payload.Gzipped && url.Value != "":
		l.gunzip(job)
	default:
		l.decoded += len(payload.Text.Data)
		l.finish(job, payload.Text)
	}
}

// finish gives a payload its final text, or none if it could not be decompressed.
func (l *Loader) finish(job pending, text *source.Text) {
	url := job.resource.Get("source")
	l.payloads[url].Text = text
	if text == nil {
		return
	}
	if text.File == "" || !l.payloads[url].Remote {
		text.Label = job.name
	}
	template.Mark(text, contextOf(job.name, text.Data))
	checkHash(job.config, job.resource.Get("verification", "hash"), text, job.name)
	secret.MarkFile(job.name, text, url.Span())
}

func inline(c *Config, url *source.Node, name string) *source.Text {
	text, refusal := decodeDataURL(url.Text())
	if refusal == nil {
		return text
	}
	if markUnrenderedURL(url) {
		return nil
	}
	doubt := fault.Sure
	// Whatever fills in the holes has to encode their values, and may well encode the rest with them.
	if url.Span().IsRendered() && template.Holds(url.Value) {
		doubt = fault.Unsure
	}
	c.refuse(fault.Fault{
		Code:    BadDataURL,
		Doubt:   doubt,
		At:      url.Text().Span(refusal.offset, refusal.offset+1),
		Field:   source.Field{Value: url},
		Subject: name,
		Message: fmt.Sprintf("the data URL in the source of %s is invalid: %s", cmp.Or(name, "a file"), refusal.reason),
		Hint:    refusal.hint,
	})
	return text
}

// Digest hashes data with the function that a verification.hash value names,
// and returns it in the same form. It is empty for a function that Ignition lacks.
func Digest(like, data string) string {
	function, _, _ := strings.Cut(like, "-")
	var h hash.Hash
	switch function {
	case "sha256":
		h = sha256.New()
	case "sha512":
		h = sha512.New()
	default:
		return ""
	}
	h.Write([]byte(data))
	return function + "-" + hex.EncodeToString(h.Sum(nil))
}

func checkHash(c *Config, written *source.Node, text *source.Text, name string) {
	if written == nil {
		return
	}
	// A hash of another length is malformed, which validation reports.
	actual := Digest(written.Value, text.Data)
	if strings.EqualFold(actual, written.Value) {
		text.Digest = written
	} else if len(actual) == len(written.Value) {
		c.add(fault.Fault{
			Code:    BadHash,
			At:      written.Span(),
			Field:   source.Field{Value: written},
			Subject: name,
			Outcome: fault.Fails,
			Message: "verification.hash does not match the contents of " + name,
			Effect:  FailsToWrite,
			Hint:    "if the contents are right, their hash after decompression is " + actual,
		})
	}
}
