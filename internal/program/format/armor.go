package format

import (
	"crypto"
	"crypto/rsa"
	"crypto/x509"
	"encoding/asn1"
	"encoding/base64"
	"math/big"
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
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
	before := strings.TrimPrefix(whole.Text.Data[:whole.Start], check.BOM)
	isPGP := strings.HasPrefix(label, "PGP ")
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

// labelOf returns the capitals, digits and spaces that follow BEGIN.
func labelOf(line string) string {
	label := strings.TrimPrefix(strings.TrimLeft(line, "-"), "BEGIN ")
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

func (b *Block) decode(body string) {
	der, err := decodeBody(body)
	if err != nil {
		b.Damage = badBase64
		return
	}
	if !check.HasAnySuffix(b.Label, lists.Get("pem.der")) || check.HasAnyPrefix(b.Label, lists.Get("pem.unchecked")) {
		return
	}
	rest, err := asn1.Unmarshal(der, new(asn1.RawValue))
	if err != nil || len(rest) > 0 || der[0] != derSequence {
		b.Damage = "its body does not parse, so lines were lost or changed"
		b.Filler = len(der) < 2 || der[0] != derSequence
		b.Scrubbed = b.Filler && strings.Contains(b.Label, "PRIVATE")
		return
	}
	if b.Label == "CERTIFICATE" {
		// Go refuses some old certificates that other programs take, so its error proves nothing.
		b.Certificate, _ = x509.ParseCertificate(der)
	} else {
		b.Public = publicHalf(b.Label, der)
	}
}

const derSequence = 0x30

// publicHalf returns the public key of a private one, or nil. It reads RSA keys
// itself, because crypto/x509 spends a millisecond on validating each.
func publicHalf(label string, der []byte) crypto.PublicKey {
	var wrapped struct {
		Version   int
		Algorithm asn1.RawValue
		Key       []byte
	}
	inner := der
	if _, err := asn1.Unmarshal(der, &wrapped); err == nil && label == "PRIVATE KEY" {
		inner = wrapped.Key
	}
	var pkcs1 struct {
		Version int
		N       *big.Int
		E       int
	}
	if _, err := asn1.Unmarshal(inner, &pkcs1); err == nil && label != "DSA PRIVATE KEY" {
		return &rsa.PublicKey{N: pkcs1.N, E: pkcs1.E}
	}
	if key, err := x509.ParseECPrivateKey(der); err == nil {
		return key.Public()
	}
	key, _ := x509.ParsePKCS8PrivateKey(der)
	if signer, ok := key.(crypto.Signer); ok {
		return signer.Public()
	}
	return nil
}

// pgpDamage checks the armor of RFC 4880: headers, a blank line, base64 and a checksum.
func pgpDamage(body string) string {
	var encoded strings.Builder
	checksum := ""
	inHeaders := true
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		switch {
		case inHeaders && strings.Contains(line, ":"):
		case inHeaders && line != "":
			return "the blank line after its header is missing"
		case len(line) == len("=XXXX") && line[0] == '=':
			checksum = line[1:]
		default:
			inHeaders = false
			encoded.WriteString(line)
		}
	}
	data, err := decodeBody(encoded.String())
	if err != nil || len(data) == 0 {
		return badBase64
	}
	if checksum != "" && checksum != crc24(data) {
		return "its CRC checksum does not match, so lines were lost or changed"
	}
	return ""
}

func crc24(data []byte) string {
	const initial, polynomial, overflow = 0xB704CE, 0x1864CFB, 1 << 24
	crc := uint32(initial)
	for _, b := range data {
		crc ^= uint32(b) << 16
		for range 8 {
			crc <<= 1
			if crc&overflow != 0 {
				crc ^= polynomial
			}
		}
	}
	return base64.StdEncoding.EncodeToString([]byte{byte(crc >> 16), byte(crc >> 8), byte(crc)})
}
