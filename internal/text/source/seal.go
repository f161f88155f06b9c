package source

// Seal ends the loading of a text. To mark it afterwards, or a text that is decoded from it, is a bug, and panics.
// So what a rule or a command sees cannot depend on what ran before it.
func (t *Text) Seal() { t.sealed = true }

func (t *Text) mustBeOpen() {
	for outer := t; outer != nil; outer = outer.Parent.InPart().Text {
		if outer.sealed {
			panic("a text was marked after it was loaded")
		}
	}
}
