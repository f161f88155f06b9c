package tlsrule

// The blocks in the rules' examples. The certificate is valid from 2025 to 2035. The key is all zeros, and is not its key.
const (
	certificateBody = `MIIBADCBs6ADAgECAgEBMAUGAytlcDAaMRgwFgYDVQQDEw9hcHAuZXhhbXBsZS5j
b20wHhcNMjUwMTAxMDAwMDAwWhcNMzUwMTAxMDAwMDAwWjAaMRgwFgYDVQQDEw9h
cHAuZXhhbXBsZS5jb20wKjAFBgMrZXADIQAaUyftK33mZSbUwDY+Xt1UQBrDfPdC
iUR3tjWHj9BJHaMeMBwwGgYDVR0RBBMwEYIPYXBwLmV4YW1wbGUuY29tMAUGAytl
cANBAGk2QsB/cdsg0ZDFcSaWFyXc38XSxhOWZG5hr/kAQBc1vjQZqBpoDuzuLsTS
jscrNnOvEmsTSWdUexaVHhReLgQ=
`
	certificateStart = "-----BEGIN CERTIFICATE-----\n" + certificateBody
	certificate      = certificateStart + "-----END CERTIFICATE-----\n"
	otherKey         = `-----BEGIN PRIVATE KEY-----
MC4CAQAwBQYDK2VwBCIEIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
-----END PRIVATE KEY-----
`
)
