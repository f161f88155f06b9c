//go:build apiserver

package apiserver

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"io"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/discovery"
)

// TestAgainstAnAPIServer confirms the expectations by dry runs on a throwaway
// kube-apiserver. docs/adding-openshift.md says how to start one.
func TestAgainstAnAPIServer(t *testing.T) {
	server := os.Getenv("BOOTVET_APISERVER")
	if server == "" {
		t.Fatal("BOOTVET_APISERVER is not set")
	}
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	for _, o := range objects(t) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server+collection(o)+"?dryRun=All", bytes.NewReader(o.Root.AppendJSON(nil)))
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Authorization", "Bearer "+os.Getenv("BOOTVET_APISERVER_TOKEN"))
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		answer, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		want := []int{http.StatusBadRequest, http.StatusUnprocessableEntity}
		if o.Root.Get("want").Str() == "" {
			want = []int{http.StatusCreated}
		}
		if !slices.Contains(want, response.StatusCode) {
			t.Errorf("%s\ngot %s: %.300s", o.Root.Span(), response.Status, answer)
		}
	}
}

func collection(o Object) string {
	root, namespace := "/apis", ""
	if o.APIVersion == "v1" {
		root = "/api"
	}
	if discovery.FindKind(o.APIVersion, o.Kind)[0].Namespaced {
		namespace = "namespaces/" + cmp.Or(o.Root.Get("metadata", "namespace").Str(), "default")
	}
	plural := strings.NewReplacer("sss", "sses", "cys", "cies").Replace(strings.ToLower(o.Kind) + "s")
	return path.Join(root, o.APIVersion, namespace, plural)
}
