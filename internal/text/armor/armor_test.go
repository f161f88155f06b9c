package armor_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/testkit/property"
	"github.com/bootvet/bootvet/internal/text/armor"
	"github.com/bootvet/bootvet/internal/text/source"
)

func TestASoundBlockIsOneThatGoDecodes(t *testing.T) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	whole := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	blocks := armor.Blocks(source.NewFile("a.key", whole))
	if len(blocks) != 1 || blocks[0].Damage != "" || !key.Public().(ed25519.PublicKey).Equal(blocks[0].Public) {
		t.Fatalf("the whole key gives %+v", blocks)
	}
	pieces := []string{"", "\n", " ", "-", "=", "A", "\x00", "-----BEGIN ", "-----BEGIN PGP MESSAGE-----\n"}
	property.Check(t, func(rt *rapid.T) {
		start := rapid.IntRange(0, len(whole)).Draw(rt, "start")
		end := min(start+rapid.SampledFrom([]int{0, 1, 4, 1000}).Draw(rt, "length"), len(whole))
		damaged := whole[:start] + rapid.SampledFrom(pieces).Draw(rt, "piece") + whole[end:]
		for _, b := range armor.Blocks(source.NewFile("a.key", damaged)) {
			if b.Begin.Start > b.Begin.End || b.Begin.End > len(damaged) {
				rt.Fatalf("%q has a block at %d to %d", damaged, b.Begin.Start, b.Begin.End)
			}
			// What follows the dashes of the END line does not count as damage.
			decoded, _ := pem.Decode([]byte(damaged))
			if b.Damage == "" && decoded == nil && start < len(whole)-len("-----\n") {
				rt.Fatalf("%q counts as sound", damaged)
			}
		}
	})
}

func TestAnOpenVPNKeyIsSound(t *testing.T) {
	const label = "OpenVPN Static key V1"
	body := strings.Repeat(strings.Repeat("0", 32)+"\n", 16)
	blocks := armor.Blocks(source.NewFile("ta.key", "-----BEGIN "+label+"-----\n"+body+"-----END "+label+"-----\n"))
	if len(blocks) != 1 || blocks[0].Label != label || blocks[0].Damage != "" {
		t.Errorf("got %+v", blocks)
	}
}

func FuzzBlocks(f *testing.F) {
	der, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	if err != nil {
		f.Fatal(err)
	}
	key := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	f.Add(key)
	f.Add("\uFEFF" + strings.ReplaceAll(key+key, "\n", "\r\n"))
	f.Add(strings.ReplaceAll(key, "PRIVATE KEY", "CERTIFICATE"))
	f.Add("-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\nAAAA\n-----END RSA PRIVATE KEY-----\n")
	f.Add("-----BEGIN PGP PUBLIC KEY BLOCK-----\nVersion: 1\n\nYQ==\n=8lcT\n-----END PGP PUBLIC KEY BLOCK-----\n")
	f.Add("----BEGIN OpenVPN Static key V1-----\n{{ key }}\n-----END ")
	f.Fuzz(func(t *testing.T, data string) {
		text := source.Builtin("a.pem", data)
		previous := 0
		for _, b := range armor.Blocks(text) {
			if b.Begin.Start < previous || b.Begin.Start >= b.Begin.End || b.Begin.End > len(data) {
				t.Fatalf("a block begins at %d to %d, after one at %d", b.Begin.Start, b.Begin.End, previous)
			}
			if b.Damage != "" && (b.Certificate != nil || b.Public != nil) || b.Damage == "" && b.Filler {
				t.Fatalf("%+v is both sound and damaged", b)
			}
			previous = b.Begin.Start
		}
	})
}
