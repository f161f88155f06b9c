package armor

import (
	"encoding/base64"
	"strings"
)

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
