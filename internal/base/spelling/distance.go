package spelling

// longest is the length past which a string is no name, and not worth comparing.
const longest = 256

// editTable counts the insertions, deletions, changes and swaps of neighbours
// between one name and each prefix of another. It keeps the rows that the next name shares.
type editTable struct {
	name  string
	limit int
	cells []int
	// prefix is the text that the rows were filled for.
	prefix string
}

func newEditTable(name string, limit int) *editTable {
	// A prefix that is longer than the name by more than the limit is out of reach, and ends the table.
	t := &editTable{name: name, limit: limit, cells: make([]int, (len(name)+1)*(len(name)+limit+2))}
	for j := range t.row(0) {
		t.cells[j] = j
	}
	return t
}

// row holds the distances from a prefix of length i to each prefix of the name.
func (t *editTable) row(i int) []int {
	width := len(t.name) + 1
	return t.cells[i*width : (i+1)*width]
}

// extend fills the rows for other, and returns how far it came. It stops at a
// prefix from which no text is within the limit.
func (t *editTable) extend(other string) (reached int, alive bool) {
	for reached < min(len(t.prefix), len(other)) && t.prefix[reached] == other[reached] {
		reached++
	}
	for reached < len(other) {
		reached++
		if t.fill(other[:reached]) > t.limit {
			t.prefix = other[:reached-1]
			return reached, false
		}
	}
	t.prefix = other
	return reached, true
}

// fill works out the row of a prefix from the two before it, and returns its least distance.
func (t *editTable) fill(prefix string) (least int) {
	i := len(prefix)
	row, above := t.row(i), t.row(i-1)
	row[0], least = i, i
	for j := 1; j <= len(t.name); j++ {
		change := above[j-1]
		if prefix[i-1] != t.name[j-1] {
			change++
		}
		row[j] = min(change, above[j]+1, row[j-1]+1)
		if i > 1 && j > 1 && prefix[i-1] == t.name[j-2] && prefix[i-2] == t.name[j-1] {
			row[j] = min(row[j], t.row(i - 2)[j-2]+1)
		}
		least = min(least, row[j])
	}
	return least
}

// distance returns the number of edits to another name. Past the limit it returns some greater number.
func (t *editTable) distance(other string) int {
	if reached, alive := t.extend(other); alive {
		return t.row(reached)[len(t.name)]
	}
	return t.limit + 1
}
