package render

import (
	"fmt"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Error is why a template cannot be rendered.
type Error struct {
	At     source.Span
	Reason string
	// Hint says what to write, where the language's usual one does not fit.
	Hint  string
	Cause Cause
}

func (e *Error) Error() string { return e.Reason }

// Cause says whose doing an Error is.
type Cause uint8

// The causes.
const (
	// Refused is a template that its own tool refuses too.
	Refused Cause = iota
	// PastLimit is one that takes more than the limits allow.
	PastLimit
	// NotFollowed is one that may be sound, but needs what bootvet does not have or do.
	NotFollowed
)

// At returns an error of this cause.
func (c Cause) At(at source.Span, format string, args ...any) *Error {
	return &Error{At: at, Cause: c, Reason: fmt.Sprintf(format, args...)}
}

// Stop ends a run from any depth, for Catch to take up. With no error, it is the template itself that gives up.
func Stop(err *Error) { panic(err) }

// Must is Stop if there is an error.
func Must(err *Error) {
	if err != nil {
		Stop(err)
	}
}

// Catch, when deferred, takes the error of Stop.
func Catch(err **Error) {
	switch thrown := recover().(type) {
	case nil:
	case *Error:
		*err = thrown
	default:
		panic(thrown)
	}
}
