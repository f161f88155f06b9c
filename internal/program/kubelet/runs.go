package kubelet

import "github.com/bootvet/bootvet/internal/text/source"

// IsRunBy reports whether the command's own words show that it runs a kubelet, whatever a script may do.
func IsRunBy(argv []source.Word) bool {
	return (&finder{read: func(string) *source.Text { return nil }}).find(argv, nil) != nil
}
