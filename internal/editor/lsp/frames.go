package lsp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/bootvet/bootvet/internal/text/source"
)

// longestMessage has room for the largest file that is read, with its escapes.
const longestMessage = 2 * source.MaxSize

// frames is the stream of messages. The library's own ends the connection at the first that is malformed.
// This one answers it with an error, and looks for the next header.
type frames struct {
	in *bufio.Reader
	// atEnd is called before the end of the input is reported, after which the library sends nothing more.
	atEnd func()

	writing sync.Mutex
	out     io.Writer
}

// ReadObject implements jsonrpc2.ObjectStream.
func (f *frames) ReadObject(message any) error {
	for {
		body, err := f.next()
		if err != nil {
			f.atEnd()
			return io.EOF
		}
		if json.Unmarshal(body, message) == nil {
			return nil
		}
		f.refuse(body)
	}
}

// next returns the body of a message. It is empty for one that is too long, of which it reads nothing.
func (f *frames) next() ([]byte, error) {
	length := -1
	for {
		line, err := f.headerLine()
		if err != nil {
			return nil, err
		}
		// What is left of a message with a wrong length comes before the next one's header.
		const name = "content-length:"
		lower := bytes.ToLower(line)
		if at := bytes.LastIndex(lower, []byte(name)); at >= 0 {
			if length, err = strconv.Atoi(string(bytes.TrimSpace(lower[at+len(name):]))); err != nil {
				length = -1
			}
		}
		switch {
		case len(line) > 0 || length < 0:
		case length > longestMessage:
			return nil, nil
		default:
			var body bytes.Buffer
			_, err := io.CopyN(&body, f.in, int64(length))
			return body.Bytes(), err
		}
	}
}

// headerLine returns a line without the blanks around it. Of a long one, which is no header, it keeps the end.
func (f *frames) headerLine() ([]byte, error) {
	const kept = 64
	var line []byte
	for {
		part, err := f.in.ReadSlice('\n')
		line = append(line[max(len(line)-kept, 0):], part...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimSpace(line), err
		}
	}
}

// response is for an id that the library cannot hold: null, or a negative number.
type response struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *jsonrpc2.Error `json:"error,omitempty"`
}

func (f *frames) refuse(body []byte) {
	answer := response{JSONRPC: "2.0", Error: &jsonrpc2.Error{Code: jsonrpc2.CodeParseError, Message: "the message is not JSON"}}
	if json.Valid(body) {
		answer.Error = &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the message is not one request or notification"}
		var request struct{ ID *jsonrpc2.ID }
		if json.Unmarshal(body, &request) == nil {
			answer.ID, _ = json.Marshal(request.ID)
		}
	}
	// If the editor is gone, the input ends too.
	_ = f.WriteObject(answer)
}

// WriteObject implements jsonrpc2.ObjectStream.
func (f *frames) WriteObject(message any) error {
	var frame bytes.Buffer
	if err := (jsonrpc2.VSCodeObjectCodec{}).WriteObject(&frame, message); err != nil {
		return err
	}
	f.writing.Lock()
	defer f.writing.Unlock()
	_, err := f.out.Write(frame.Bytes())
	return err
}

// Close implements jsonrpc2.ObjectStream. The streams are the caller's.
func (f *frames) Close() error { return nil }
