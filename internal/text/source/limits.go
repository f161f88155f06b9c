package source

// Limits past which input is refused. docs/limits.md states them for users.
const (
	// MaxSize bounds a file and a decoded payload, in bytes.
	MaxSize = 128 << 20
	// MaxClusterSize bounds all that is decoded for one cluster, in bytes.
	MaxClusterSize = 1 << 30
	// MaxDepth bounds the nesting of YAML and JSON.
	MaxDepth = 200
	// MaxValues bounds the keys and values of one YAML or JSON text.
	MaxValues = 3_000_000
	// MaxAliased bounds the values that YAML aliases may add to one text.
	MaxAliased = 200_000
	// LinesPerValue is how many lines of a repeated string count as one of those.
	LinesPerValue = 4
	// MaxConfigDepth bounds how deep one config may sit inside others.
	MaxConfigDepth = 10
)

// Error says why a text cannot be read, and where.
type Error struct {
	At     Span
	Reason string
	// Limit is set when the text may be sound but is past one of the limits.
	Limit bool
}

func (e *Error) Error() string { return e.Reason }
