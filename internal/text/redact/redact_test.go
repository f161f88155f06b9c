package redact

import (
	"strings"
	"testing"
)

func TestLineHidesSecretsAndKeepsColumns(t *testing.T) {
	for _, line := range []string{
		`Environment=DB_PASSWORD=s3cret OTHER=1`,
		`Environment="API_TOKEN=s3cret"`,
		`Environment=HTTPS_PROXY=http://me:s3cret@proxy:3128`,
		`ExecStart=/usr/bin/k3s agent --token s3cret`,
		`ExecStart=/usr/bin/podman login -u me -p s3cret quay.io`,
		`curl -H "Authorization: Bearer s3cret0000"`,
		`curl -u me:s3cret https://example.com`,
		`  password: s3cret`,
		`psk=s3cret`,
		`kubeadm join abcdef.0123456789s3cret`,
		`{\"auths\":{\"quay.io\":{\"auth\":\"s3cret\"}}}`,
		`usermod -p '$6$salt$s3cret0000' core`,
		`"-----BEGIN PRIVATE KEY-----\ns3cret\n-----END`,
	} {
		if got := Line(line); strings.Contains(got, "s3cret") || len(got) != len(line) {
			t.Errorf("%s became %s", line, got)
		}
	}
}

func TestLineLeavesWhatIsNoSecret(t *testing.T) {
	for _, line := range []string{
		`--authentication-token-webhook=true --authorization-mode=Webhook`,
		`ExecStart=/usr/lib/systemd/systemd-networkd-wait-online --token=${TOKEN}`,
		`quay.io/app@sha256:ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb`,
		`podman run --user 1000:1000 -p 80:80 app`,
	} {
		if got := Line(line); got != line {
			t.Errorf("%s became %s", line, got)
		}
	}
}
