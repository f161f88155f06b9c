package source

// Parts returns all of each text that was joined into this one, or else all of itself.
func (t *Text) Parts() []Span {
	if t.parts == nil {
		return []Span{t.All()}
	}
	var spans []Span
	for _, part := range t.parts {
		spans = append(spans, part.Parts()...)
	}
	return spans
}
