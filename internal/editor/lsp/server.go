// Package lsp speaks the Language Server Protocol.
//
// One goroutine reads messages into a queue. Another takes them in order, and checks only while the queue is empty,
// so it has all the state to itself. A message that may make the running check stale cancels it.
package lsp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"strconv"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/bootvet/bootvet/internal/editor/workspace"
	"github.com/bootvet/bootvet/internal/text/secret"
)

// ErrNoShutdown is for an editor that left without asking the server to shut down.
var ErrNoShutdown = errors.New("the editor did not ask for a shutdown")

// longestQueue is how many messages may wait before the editor has to.
const longestQueue = 4096

type phase uint8

const (
	starting phase = iota
	running
	shutDown
	exited
)

type server struct {
	version string
	methods map[string]method
	stream  *frames
	conn    *jsonrpc2.Conn
	queue   chan message
	// stopped is closed when no more is taken from the queue.
	stopped chan struct{}

	// mutex guards what the reader may cancel: the running check, and the requests that have no answer yet.
	mutex     sync.Mutex
	interrupt context.CancelFunc
	pending   map[jsonrpc2.ID]context.CancelFunc

	phase     phase
	wasAsked  bool
	client    clientCapabilities
	encoding  encoding
	folders   []string
	workspace *workspace.Workspace
	// documents are the open ones, by the workspace's name.
	documents map[string]*document
	published
}

// message is one of the editor's. Its request is nil at the end of the input.
type message struct {
	*jsonrpc2.Request
	ctx context.Context
}

// Serve answers an editor until it says exit, its input ends, or ctx does.
func Serve(ctx context.Context, in io.Reader, out io.Writer, version string, options workspace.Options) error {
	s := &server{
		version:   version,
		methods:   newMethods(),
		queue:     make(chan message, longestQueue),
		stopped:   make(chan struct{}),
		interrupt: func() {},
		pending:   map[jsonrpc2.ID]context.CancelFunc{},
		workspace: workspace.New(options),
		documents: map[string]*document{},
		published: published{files: map[string]publication{}},
	}
	s.stream = &frames{in: bufio.NewReader(in), out: out, atEnd: func() {
		s.enqueue(message{ctx: ctx})
		<-s.stopped
	}}
	s.conn = jsonrpc2.NewConn(ctx, s.stream, s, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	defer func() {
		close(s.stopped)
		_ = s.conn.Close()
	}()
	for s.phase != exited {
		s.checkWhileIdle(ctx)
		select {
		case m := <-s.queue:
			s.dispatch(m)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if !s.wasAsked {
		return ErrNoShutdown
	}
	return nil
}

// Handle implements jsonrpc2.Handler. It runs on the reader's goroutine.
func (s *server) Handle(ctx context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	if request.Method == "$/cancelRequest" && request.Notif {
		s.cancel(request)
		return
	}
	if !request.Notif {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		s.mutex.Lock()
		s.pending[request.ID] = cancel
		s.mutex.Unlock()
	}
	s.enqueue(message{request, ctx})
	if s.methods[request.Method].interrupts {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.interrupt()
	}
}

func (s *server) enqueue(m message) {
	select {
	case s.queue <- m:
	case <-s.stopped:
	}
}

func (s *server) cancel(request *jsonrpc2.Request) {
	var params struct{ ID jsonrpc2.ID }
	if request.Params != nil && json.Unmarshal(*request.Params, &params) == nil {
		s.forget(params.ID)
	}
}

// forget ends the context of a request.
func (s *server) forget(id jsonrpc2.ID) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if cancel := s.pending[id]; cancel != nil {
		cancel()
		delete(s.pending, id)
	}
}

// checkWhileIdle checks what is stale, and publishes the result, unless a message comes first.
func (s *server) checkWhileIdle(ctx context.Context) {
	for isDone := s.phase != running; !isDone && len(s.queue) == 0 && ctx.Err() == nil; {
		checking, cancel := context.WithCancel(ctx)
		s.mutex.Lock()
		s.interrupt = cancel
		s.mutex.Unlock()
		// One that came just now has cancelled the check before this one.
		if len(s.queue) == 0 {
			isDone = s.checkNext(checking)
		}
		cancel()
	}
}

// checkNext checks one stale file. With none left it publishes, and reports true.
func (s *server) checkNext(ctx context.Context) (isDone bool) {
	if name, isStale := s.workspace.Stale(); isStale {
		// One that is cancelled stays stale.
		_ = s.workspace.Check(ctx, name)
	}
	return s.publish()
}

func (s *server) dispatch(m message) {
	if m.Request == nil {
		s.finishChecks(m.ctx)
		s.phase = exited
		return
	}
	result, err := s.answer(m)
	if m.Notif {
		if failure, isKnown := errors.AsType[*jsonrpc2.Error](err); isKnown && failure.Code == jsonrpc2.CodeInternalError {
			s.say(workspace.Note{Text: failure.Message, IsProblem: true})
		}
		return
	}
	defer s.forget(m.ID)
	failure, isKnown := errors.AsType[*jsonrpc2.Error](err)
	switch {
	case err == nil || isKnown:
	case m.ctx.Err() != nil:
		failure = &jsonrpc2.Error{Code: codeCancelled, Message: "the request was cancelled"}
	default:
		// The check of the file fails in the same way and says so, once and not with every move of the cursor.
		result = json.RawMessage("null")
	}
	s.reply(m.ID, result, failure)
}

// reply has nobody to tell of a failure to write. If the editor is gone, the input ends too.
func (s *server) reply(id jsonrpc2.ID, result json.RawMessage, failure *jsonrpc2.Error) {
	switch number := int64(id.Num); {
	case number < 0:
		_ = s.stream.WriteObject(response{"2.0", strconv.AppendInt(nil, number, 10), result, failure})
	case failure != nil:
		_ = s.conn.ReplyWithError(context.Background(), id, failure)
	default:
		_ = s.conn.Reply(context.Background(), id, result)
	}
}

func (s *server) answer(m message) (result json.RawMessage, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			text := secret.Prose(fmt.Sprintf("a fault in bootvet itself, not in your files, in %s: %v", m.Method, cause))
			result, err = nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInternalError, Message: text}
		}
	}()
	handler, isKnown := s.methods[m.Method]
	switch {
	case m.Method == "exit":
	case s.phase == starting && m.Method != "initialize":
		return nil, &jsonrpc2.Error{Code: codeNotInitialized, Message: "initialize must come first"}
	case s.phase == shutDown:
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the server has shut down"}
	case !isKnown || handler.isRequest == m.Notif:
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "bootvet has no such method"}
	case handler.isRequest && m.ctx.Err() != nil:
		return nil, m.ctx.Err()
	}
	return handler.run(s, m)
}
