package validate_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
)

// contentFindings returns the severity and rule of each file/ and tls/ finding of an example.
func contentFindings(t *testing.T, example string) string {
	t.Helper()
	var found []string
	for _, f := range ruletest.Check(t, example) {
		if strings.HasPrefix(f.Rule, "file/") || strings.HasPrefix(f.Rule, "tls/") {
			found = append(found, fmt.Sprint(f.Severity, " ", f.Rule))
		}
	}
	return strings.Join(found, ", ")
}

func TestWhatTheRestOfTheNodeExcuses(t *testing.T) {
	const script = "-- /usr/local/bin/a.sh 0755 --\n#!/bin/bash\nNODE_NAME=a\necho \"$NODENAME\"\n"
	for name, c := range map[string]struct{ alone, excuse string }{
		"a unit names the file":     {"-- /etc/sysctl.d/extra --\nvm.swappiness=1\n", "-- a.service --\n[Service]\nExecStart=/usr/sbin/sysctl -p /etc/sysctl.d/extra\n"},
		"a unit names the folder":   {"-- /etc/kubernetes/manifest/a.yaml --\nkind: Pod\n", "-- a.service --\n[Service]\nExecStart=/usr/bin/a --path=/etc/kubernetes/manifest\n"},
		"a script takes the suffix": {"-- /etc/nmstate/a.yaml --\ninterfaces: []\n", "-- /usr/local/bin/b.sh 0755 --\n#!/bin/sh\nnmstatectl apply /etc/nmstate/*.yaml\n"},
		"a unit sets the variable":  {script, "-- a.service --\n[Service]\nEnvironment=NODENAME=b\nExecStart=/usr/local/bin/a.sh\n"},
		"a script fills it in":      {"-- /etc/hosts --\nNODE_IP node\n", "-- /usr/local/bin/b.sh 0755 --\n#!/bin/sh\nsed -i \"s/NODE_IP/$1/\" /etc/hosts\n"},
		"a unit brings cron":        {"-- /etc/cron.d/job --\n* * * * * root true\n", "-- crond.service --\n[Service]\nExecStart=/usr/bin/podman run cron\n"},
	} {
		if alone, excused := contentFindings(t, c.alone), contentFindings(t, c.alone+c.excuse); alone == "" || excused != "" {
			t.Errorf("%s: alone it gives %q, and with the rest %q", name, alone, excused)
		}
	}
}

func issueCertificate(t *testing.T, key crypto.Signer, isCA bool, end string) string {
	t.Helper()
	notAfter, err := time.Parse(time.DateTime, end)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "test"},
		NotBefore: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), NotAfter: notAfter, IsCA: isCA, BasicConstraintsValid: true}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

func TestCertificatesAndKeys(t *testing.T) {
	ecKey, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	rsaKey, _ := rsa.GenerateKey(rand.Reader, 1024)
	armor := func(label string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}))
	}
	sec1, _ := x509.MarshalECPrivateKey(ecKey)
	pkcs8, _ := x509.MarshalPKCS8PrivateKey(rsaKey)
	keys := []string{armor("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(rsaKey)), armor("PRIVATE KEY", pkcs8), armor("EC PRIVATE KEY", sec1)}
	// The examples are judged at the start of 2026.
	const past, future = "2025-06-01 00:00:00", "2030-01-01 00:00:00"
	leaf, root, oldRoot := issueCertificate(t, rsaKey, false, future), issueCertificate(t, ecKey, true, future), issueCertificate(t, ecKey, true, past)
	const crt, key, anchor = "-- /etc/app/tls.crt --\n", "-- /etc/app/tls.key --\n", "-- /etc/pki/ca-trust/source/anchors/site.crt --\n"
	bootstrap := func(end string) string {
		return "-- /opt/openshift/tls/a.crt --\n" + issueCertificate(t, ecKey, true, end) + "-- /opt/openshift/tls/b.crt --\n" + issueCertificate(t, ecKey, false, end)
	}
	// The object's name says nothing of what one of its keys holds.
	const configMap = "-- a.yaml --\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: config-bundle}\ndata: {ssl.cert: %q}\n"
	const pgp = "-- /etc/pki/rpm-gpg/KEY --\n-----BEGIN PGP PUBLIC KEY BLOCK-----\n%s\n-----END PGP PUBLIC KEY BLOCK-----\n"
	for name, c := range map[string]struct{ files, want string }{
		"PKCS #1":         {crt + leaf + key + keys[0], ""},
		"PKCS #8":         {crt + leaf + root + key + keys[1], ""},
		"SEC 1":           {crt + root + key + keys[2], ""},
		"wrong PKCS #1":   {crt + root + key + keys[0], "error tls/key-mismatch"},
		"wrong PKCS #8":   {crt + root + key + keys[1], "error tls/key-mismatch"},
		"wrong SEC 1":     {"-- /etc/app/a.pem --\n" + leaf + "-- /etc/app/a-key.pem --\n" + keys[2], "error tls/key-mismatch"},
		"key for cert":    {crt + keys[0], "warning tls/no-certificate"},
		"CRLF":            {crt + strings.ReplaceAll(leaf, "\n", "\r\n"), ""},
		"line lost":       {crt + strings.Join(slices.Delete(strings.Split(leaf, "\n"), 3, 4), "\n"), "error tls/damaged-block"},
		"folded":          {crt + strings.ReplaceAll(leaf, "\n", " ") + "\n", "error tls/damaged-block"},
		"indented":        {crt + "  " + leaf, "error tls/damaged-block"},
		"joined":          {anchor + strings.TrimSpace(root) + root, "error tls/damaged-block"},
		"stand-in":        {crt + "-----BEGIN CERTIFICATE-----\n...\n-----END CERTIFICATE-----\n", "warning tls/damaged-block"},
		"expired leaf":    {crt + issueCertificate(t, rsaKey, false, past) + root, "error tls/expired"},
		"named a CA":      {"-- /etc/app/root-ca.crt --\n" + issueCertificate(t, rsaKey, false, past), "warning tls/expired"},
		"ends as one":     {"-- /etc/app/replica.crt --\n" + issueCertificate(t, rsaKey, false, past), "error tls/expired"},
		"in a ConfigMap":  {fmt.Sprintf(configMap, issueCertificate(t, rsaKey, false, past)+root), "error tls/expired"},
		"leaf near end":   {crt + issueCertificate(t, rsaKey, false, "2026-01-10 00:00:00"), "info tls/expired"},
		"expired root":    {anchor + oldRoot, "warning tls/expired"},
		"one of a bundle": {anchor + oldRoot + root, "info tls/expired"},
		"fresh install":   {bootstrap("2026-01-01 23:00:00"), "info tls/bootstrap-expiry"},
		"late install":    {bootstrap("2026-01-01 01:00:00"), "warning tls/bootstrap-expiry"},
		"stale install":   {bootstrap(past), "error tls/bootstrap-expiry"},
		// The armor is from gpg --enarmor.
		"PGP":          {fmt.Sprintf(pgp, "Comment: a\n\nYm9vdHZldA==\n=T0Po"), ""},
		"PGP changed":  {fmt.Sprintf(pgp, "\nAAAAYm9vdHZldA==\n=T0Po"), "warning tls/damaged-block"},
		"PGP no blank": {fmt.Sprintf(pgp, "Ym9vdHZldA==\n=T0Po"), "warning tls/damaged-block"},
	} {
		if got := contentFindings(t, c.files); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestSecretsInFilesAreNotShown(t *testing.T) {
	const secret = "hunter2hunter2"
	for _, example := range []string{
		"-- /etc/NetworkManager/system-connections/a.nmconnection 0600 --\n[wifi-security]\n" + secret + "\n",
		"-- /var/lib/kubelet/config.json --\n{\"auths\": {\"a\": {\"auth\": \"user:" + secret + "\"}}}\n",
		"-- /etc/kubernetes/kubeconfig --\nusers: [{name: a, user: {token: " + secret + ", tokenfile: a}}]\n",
		"-- /etc/app/tls.key --\n-----BEGIN PRIVATE KEY----- " + secret + " -----END PRIVATE KEY-----\n",
	} {
		findings := ruletest.Check(t, example)
		if shown := fmt.Sprintf("%+v", findings); len(findings) == 0 || strings.Contains(shown, secret) {
			t.Errorf("%q gives %s", example, shown)
		}
	}
}
