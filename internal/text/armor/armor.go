// Package armor reads PEM and PGP blocks, and says what is wrong with one that is damaged,
// where encoding/pem passes over it.
package armor

import (
	"crypto"
	"crypto/x509"
	"encoding/base64"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Block is a PEM or PGP block.
type Block struct {
	// Label is what follows BEGIN, as "CERTIFICATE" does.
	Label string
	// Begin is the line that opens it.
	Begin source.Span
	// Damage says why it cannot be read, and is empty for a sound block.
	Damage string
	// Filler is set for a damaged block that looks like a stand-in, and never was a real one.
	Filler bool
	// Scrubbed is set for a private key whose body was replaced with other base64.
	Scrubbed bool
	// Certificate is set for a certificate, and Public for a private key, if Go can read it.
	Certificate *x509.Certificate
	Public      crypto.PublicKey
}

// IsPGP reports whether the block is in OpenPGP's armor.
func (b Block) IsPGP() bool { return strings.HasPrefix(b.Label, "PGP ") }

const (
	beginMarker = "-----BEGIN "
	endMarker   = "-----END "
	dashes      = "-----"
)

// Blocks returns the blocks of a text.
func Blocks(text *source.Text) []Block {
	// A marker that has lost a dash is found too.
	marker := beginMarker[1:]
	data := text.Data
	var blocks []Block
	for at := 0; ; {
		i := strings.Index(data[at:], marker)
		if i < 0 {
			return blocks
		}
		start := at + len(strings.TrimRight(data[at:at+i], "-"))
		at += i + len(marker)
		end := len(data)
		if next := strings.Index(data[at:], marker); next >= 0 {
			end = at + max(next-1, 0)
		}
		blocks = append(blocks, readBlock(text.Span(start, end)))
	}
}

// readBlock reads a span that runs from one BEGIN to the next.
func readBlock(whole source.Span) Block {
	first, rest, _ := strings.Cut(whole.String(), "\n")
	label := labelOf(first)
	b := Block{Label: label, Begin: whole.Slice(0, len(beginMarker+label+dashes))}
	body, after, closed := strings.Cut(rest, endMarker+label+dashes)
	before := strings.TrimPrefix(whole.Text.Data[:whole.Start], "\uFEFF")
	isPGP := b.IsPGP()
	switch {
	case isPGP && strings.Contains(label, "SIGNED MESSAGE"):
		// It is plain text, and has no END line.
	case strings.Contains(first, endMarker):
		b.Damage = `its line breaks are lost, or written as spaces or \n`
	case strings.TrimRight(first, " \t\r") != beginMarker+label+dashes:
		b.Damage = "its BEGIN line does not have exactly five dashes at each end, alone on the line"
	case before != "" && !strings.HasSuffix(before, "\n") && !strings.HasSuffix(before, dashes):
		b.Damage = "its BEGIN line is indented, or follows other text"
	case !closed:
		b.Damage = "it is truncated: no " + endMarker + label + dashes + " line ends it"
	case after == "" && whole.End < len(whole.Text.Data):
		b.Damage = "no newline parts its END line from the next BEGIN"
	case isPGP:
		b.Damage = pgpDamage(body)
	case !strings.Contains(body, "Proc-Type:"):
		// Only an encrypted body has that header.
		b.decode(body)
	}
	if b.Damage != "" && !b.Filler {
		const shortestBody = 100
		isShort := len(whole.String()) < shortestBody+2*len(b.Begin.String())
		b.Filler = isShort || len(template.Scan(body)) > 0
	}
	return b
}

// labelOf returns the capitals, digits and spaces that follow BEGIN. Any more might be a part of a key.
func labelOf(line string) string {
	label := strings.TrimPrefix(strings.TrimLeft(line, "-"), "BEGIN ")
	firstWord, _, _ := strings.Cut(label, " ")
	if whole, _, closed := strings.Cut(label, dashes); closed && lists.Get("mixed-case").Has(firstWord) {
		return whole
	}
	return strings.TrimSuffix(label, strings.TrimLeft(label, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 "))
}

func decodeBody(body string) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(body)
	if err != nil {
		return base64.StdEncoding.DecodeString(strings.Join(strings.Fields(body), ""))
	}
	return data, nil
}

const badBase64 = "its body is not valid base64, so characters were lost or added"
