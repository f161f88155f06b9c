package kubelet

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// mayHoldConfiguration is a quick test for a text that is worth parsing as a KubeletConfiguration.
func mayHoldConfiguration(text *source.Text) bool {
	return text != nil && strings.Contains(text.Data, ConfigurationKind) && !strings.HasPrefix(text.Data, "#!")
}

// HoldsConfiguration reports whether a document of a file says that it is a KubeletConfiguration.
func HoldsConfiguration(text *source.Text) bool {
	return mayHoldConfiguration(text) && slices.Contains(headerValues(text, "kind"), ConfigurationKind)
}

// isForKubeadm reports whether a file has one of kubeadm's own documents.
func isForKubeadm(text *source.Text) bool {
	return slices.ContainsFunc(headerValues(text, "apiVersion"), func(version string) bool {
		return strings.HasPrefix(version, "kubeadm.k8s.io/")
	})
}

// headerValues returns what each document of a file gives a key at its top.
func headerValues(text *source.Text, key string) (values []string) {
	documents, err := template.Parse(text)
	if err != nil {
		return valuesByLine(text, key)
	}
	for _, document := range documents {
		values = append(values, document.Get(key).Str())
	}
	return values
}

// valuesByLine returns the word after each mention of a key outside comments, in YAML or JSON that does not parse.
func valuesByLine(text *source.Text, key string) (values []string) {
	isSeparator := func(c rune) bool { return strings.ContainsRune(" \t\r\n\uFEFF{},:\"'", c) }
	for line := range strings.Lines(text.Data) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.FieldsFunc(line, isSeparator)
		if i := slices.Index(words, key); i >= 0 && i+1 < len(words) {
			values = append(values, words[i+1])
		}
	}
	return values
}
