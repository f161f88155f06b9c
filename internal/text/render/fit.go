package render

import "github.com/bootvet/bootvet/internal/text/source"

// Fit returns the output as a text.
func Fit(o Output, template source.Span) *source.Text { return o.Text(template) }
