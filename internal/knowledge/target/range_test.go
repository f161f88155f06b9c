package target

import (
	"slices"
	"testing"
)

func TestParseRanges(t *testing.T) {
	asked := []Release{401, 409, 410, 416, 500}
	for text, want := range map[string][]Release{
		"":               nil,
		"..":             asked,
		"4.10":           {410},
		"4.9..4.10":      {409, 410},
		"..4.9,4.16..":   {401, 409, 416, 500},
		"4.1,4.10..4.16": {401, 410, 416},
	} {
		ranges, err := ParseRanges(text, ParseRelease)
		got := slices.DeleteFunc(slices.Clone(asked), func(r Release) bool { return !ranges.Has(r) })
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q has %v (%v), want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"4.16..4.9", "4.9-4.16", "4.9,", "four..", "..4"} {
		if _, err := ParseRanges(text, ParseRelease); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}
