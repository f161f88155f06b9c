package armor

import (
	"crypto"
	"crypto/rsa"
	"crypto/x509"
	_ "embed"
	"encoding/asn1"
	"math/big"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
)

//go:embed lists.tsv
var listsTable string

var lists = table.Lists{Table: listsTable}

// holdsDER goes by the first and the last word of a label.
func holdsDER(label string) bool {
	first, _, _ := strings.Cut(label, " ")
	last := label[strings.LastIndexByte(label, ' ')+1:]
	return lists.Get("der").Has(last) && !lists.Get("unchecked").Has(first)
}

// decode reads the body of a PEM block.
func (b *Block) decode(body string) {
	der, err := decodeBody(body)
	if err != nil {
		b.Damage = badBase64
		return
	}
	if !holdsDER(b.Label) {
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
