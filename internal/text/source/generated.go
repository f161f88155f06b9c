package source

// Generate returns a text that an operator writes into an object because of what the span says.
// It leads back there, but is nothing that the user wrote.
func (s Span) Generate(object, data string) *Text {
	text := s.Decoded(Computed, data)
	text.generatedIn = object
	return text
}

// IsGenerated reports whether the span lies in a text that Generate returned.
func (s Span) IsGenerated() bool {
	for ; !s.IsZero(); s, _ = s.Up() {
		if s = s.InPart(); s.Text.generatedIn != "" {
			return true
		}
	}
	return false
}
