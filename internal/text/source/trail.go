package source

import (
	"slices"
	"strconv"
)

// Step is one thing that a place lies in: an object, or a line of a text.
type Step struct {
	Name string
	// Line is zero for an object.
	Line int
}

func (s Step) String() string {
	if s.Line == 0 {
		return s.Name
	}
	return s.Name + ":" + strconv.Itoa(s.Line)
}

// Name says what the span holds, such as "MachineConfig 99-worker", for the
// trail of findings inside it.
func (s Span) Name(label string) { s.Text.objects.add(s, label) }

// Trail returns what the span lies in, outermost first, such as a MachineConfig and then line 14 of kubelet.service.
func (s Span) Trail() []Step {
	var trail []Step
	for ; !s.IsZero(); s, _ = s.Up() {
		s = s.InPart()
		for _, r := range slices.Backward(s.Text.objects.touching(s.Slice(0, 0))) {
			trail = append(trail, Step{Name: r.label})
		}
		if s.Text.generatedIn != "" {
			trail = append(trail, Step{Name: s.Text.generatedIn})
		}
		if s.Text.Label != "" {
			trail = append(trail, Step{s.Text.Label, s.Text.LineOf(s.Start)})
		}
	}
	slices.Reverse(trail)
	return trail
}
