package source

import (
	"reflect"
	"testing"
)

func TestAMemoGivesWhatParsingDoes(t *testing.T) {
	var memo Memo
	for _, data := range []string{"a: [1, 'b']\na: {c: |\n}", "a: [1, 'b']\na: 2\n---\n", `{"a": "\u00e9"}`, "a: &x [1]\nb: *x\n", ""} {
		for range 3 {
			text := NewFile("a.yaml", data)
			got, gotErr := memo.Parse(text)
			want, wantErr := Parse(text)
			if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(gotErr, wantErr) || sharesValues(got) != sharesValues(want) {
				t.Fatalf("%q: got %v, %v", data, got, gotErr)
			}
			// What one reader does to its tree must not reach the next.
			for n := range (&Node{Items: got}).Walk() {
				if n.in != nil && n.in != text {
					t.Fatalf("%q: a value lies in another text", data)
				}
				n.Value = "changed"
			}
		}
	}
}
