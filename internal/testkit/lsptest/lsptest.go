// Package lsptest is an editor for tests. It shares no code with the server, so the two cannot agree on a mistake.
package lsptest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

// patience only keeps a server that hangs from hanging the test.
const patience = 2 * time.Minute

// T is what the editor needs of a test, a benchmark or a property.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Object is a JSON object.
type Object = map[string]any

// Position counts UTF-16 units.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// Range is the protocol's.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Diagnostic is the protocol's.
type Diagnostic struct {
	Range         Range
	Severity      int
	Code, Message string
}

// TextEdit is the protocol's.
type TextEdit struct {
	Range   Range
	NewText string
}

// Message is one of the server's.
type Message struct {
	ID, Result json.RawMessage
	Method     string
	Error      *struct{ Code int }
	Params     struct {
		URI, Message string
		Version      int
		Diagnostics  []Diagnostic
	}
}

// Editor talks to one server.
type Editor struct {
	// Diagnostics are those that it shows, by URI. A file with none is absent.
	Diagnostics map[string][]Diagnostic
	// Heard has the server's notifications and requests.
	Heard []Message

	t        T
	out      io.Writer
	messages chan Message
	serial   int
}

// New returns an editor that reads the server's output until that ends.
func New(t T, in io.Reader, out io.Writer) *Editor {
	e := &Editor{Diagnostics: map[string][]Diagnostic{}, t: t, out: out, messages: make(chan Message, 1<<12)}
	go func() {
		defer close(e.messages)
		for frames := bufio.NewReader(in); ; {
			header, err := textproto.NewReader(frames).ReadMIMEHeader()
			length, _ := strconv.Atoi(header.Get("Content-Length"))
			body := make([]byte, length)
			var m Message
			if _, failure := io.ReadFull(frames, body); err != nil || failure != nil || json.Unmarshal(body, &m) != nil {
				return
			}
			e.messages <- m
		}
	}()
	return e
}

// Frame returns a body with its header.
func Frame(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

// Write sends bytes as they are.
func (e *Editor) Write(raw string) {
	e.t.Helper()
	if _, err := io.WriteString(e.out, raw); err != nil {
		e.t.Fatalf("the server takes no more input: %v", err)
	}
}

func (e *Editor) send(message Object) {
	message["jsonrpc"] = "2.0"
	body, err := json.Marshal(message)
	if err != nil {
		e.t.Fatalf("%v", err)
	}
	e.Write(Frame(string(body)))
}

// Notify sends a notification.
func (e *Editor) Notify(method string, params Object) {
	e.send(Object{"method": method, "params": params})
}

// Await takes messages until one is wanted.
func (e *Editor) Await(isWanted func(Message) bool) Message {
	e.t.Helper()
	for timeout := time.After(patience); ; {
		select {
		case <-timeout:
			e.t.Fatalf("the server does not answer")
		case m, isOpen := <-e.messages:
			if !isOpen {
				e.t.Fatalf("the server's output ended, or is malformed")
			}
			if m.Method != "" {
				e.Heard = append(e.Heard, m)
			}
			if m.Method == "textDocument/publishDiagnostics" {
				e.Diagnostics[m.Params.URI] = m.Params.Diagnostics
				if len(m.Params.Diagnostics) == 0 {
					delete(e.Diagnostics, m.Params.URI)
				}
			}
			if isWanted(m) {
				return m
			}
		}
	}
}

// Ask sends a request, and returns its id.
func (e *Editor) Ask(method string, params Object) int {
	e.serial++
	e.send(Object{"id": e.serial, "method": method, "params": params})
	return e.serial
}

// Answer waits for the response to a request.
func (e *Editor) Answer(id int) Message {
	e.t.Helper()
	return e.Await(func(m Message) bool { return m.Method == "" && string(m.ID) == strconv.Itoa(id) })
}

// Call sends a request, and decodes its result.
func (e *Editor) Call(method string, params Object, result any) {
	e.t.Helper()
	m := e.Answer(e.Ask(method, params))
	if err := json.Unmarshal(m.Result, result); err != nil || m.Error != nil {
		e.t.Fatalf("%s: %v, %+v", method, err, m.Error)
	}
}

// Initialize starts a session with the folders open.
func (e *Editor) Initialize(capabilities Object, folders ...string) (result Object) {
	var open []Object
	for _, folder := range folders {
		open = append(open, Object{"uri": URI(folder), "name": "folder"})
	}
	e.Call("initialize", Object{"capabilities": capabilities, "workspaceFolders": open}, &result)
	e.Notify("initialized", Object{})
	return result
}

// Open opens a document, and returns its diagnostics.
func (e *Editor) Open(uri, text string) []Diagnostic {
	e.t.Helper()
	e.serial++
	e.Notify("textDocument/didOpen", Object{"textDocument": Object{"uri": uri, "version": e.serial, "text": text}})
	return e.Checked(uri, e.serial)
}

// Type sends changes, and returns the document's new version.
func (e *Editor) Type(uri string, changes ...Object) int {
	e.serial++
	e.Notify("textDocument/didChange", Object{"textDocument": Object{"uri": uri, "version": e.serial}, "contentChanges": changes})
	return e.serial
}

// Change gives a document a new text, and returns its diagnostics.
func (e *Editor) Change(uri, text string) []Diagnostic {
	e.t.Helper()
	return e.Checked(uri, e.Type(uri, Object{"text": text}))
}

// Checked waits for the diagnostics of one version of a document.
func (e *Editor) Checked(uri string, version int) []Diagnostic {
	e.t.Helper()
	return e.Await(func(m Message) bool { return m.Params.URI == uri && m.Params.Version == version }).Params.Diagnostics
}

// Published waits for the next diagnostics of a file.
func (e *Editor) Published(uri string) []Diagnostic {
	e.t.Helper()
	return e.Await(func(m Message) bool { return m.Params.URI == uri }).Params.Diagnostics
}

// URI returns that of a file.
func URI(name string) string { return (&url.URL{Scheme: "file", Path: name}).String() }

// In returns the parameters that name a document.
func In(uri string) Object { return Object{"textDocument": Object{"uri": uri}} }

// At returns the parameters that name a position.
func At(uri string, p Position) Object {
	return Object{"textDocument": Object{"uri": uri}, "position": p}
}

// PositionOf returns the position of a byte offset.
func PositionOf(text string, offset int) Position {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text[:offset]), "\n")
	return Position{len(lines) - 1, len(utf16.Encode([]rune(lines[len(lines)-1])))}
}

// OffsetOf returns the byte offset of a position, or -1 if the text has no such position.
func OffsetOf(text string, p Position) int {
	var here Position
	for offset, r := range text + "\x00" {
		if here == p {
			return offset
		}
		switch {
		case r == '\r' && strings.HasPrefix(text[offset+1:], "\n"):
			// Nothing lies between the two.
			here.Character = -1
		case r == '\r' || r == '\n':
			here = Position{Line: here.Line + 1}
		default:
			here.Character += utf16.RuneLen(r)
		}
	}
	return -1
}

// Apply makes edits that are in order. It panics if they overlap, or lie outside the text.
func Apply(text string, edits []TextEdit) string {
	result, limit := "", len(text)
	for _, edit := range slices.Backward(edits) {
		result = edit.NewText + text[OffsetOf(text, edit.Range.End):limit] + result
		limit = OffsetOf(text, edit.Range.Start)
	}
	return text[:limit] + result
}
