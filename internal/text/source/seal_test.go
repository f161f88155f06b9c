package source

import "testing"

func TestASealedTextTakesNoMarks(t *testing.T) {
	for name, mark := range map[string]func(Span){
		"Conceal":     Span.Conceal,
		"MarkUnknown": Span.MarkUnknown,
		"Name":        func(s Span) { s.Name("a") },
		"MarkHoles":   func(s Span) { s.Text.MarkHoles(nil) },
	} {
		t.Run(name, func(t *testing.T) {
			file := NewFile("a.yaml", "key: value")
			mark(file.All())
			file.Seal()
			defer func() {
				if recover() == nil {
					t.Error("a text that was decoded from a sealed one took the mark")
				}
			}()
			mark(file.All().Decoded(Base64, "payload").All())
		})
	}
}
