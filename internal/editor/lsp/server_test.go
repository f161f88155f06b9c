package lsp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/bootvet/bootvet/internal/editor/workspace"
	"github.com/bootvet/bootvet/internal/testkit/lsptest"
)

func (s *session) wantError(method string, params object, code int) {
	s.t.Helper()
	if m := s.Answer(s.Ask(method, params)); m.Error == nil || m.Error.Code != code {
		s.t.Fatalf("%s: got %+v, want error %d", method, m, code)
	}
}

func TestLifecycle(t *testing.T) {
	s := prepare(t, "")
	s.wantError("textDocument/hover", nil, -32002)
	s.Notify("textDocument/didOpen", object{"textDocument": object{"uri": "untitled:early", "text": motd("644")}})
	s.Initialize(object{"workspace": object{"didChangeWatchedFiles": object{"dynamicRegistration": true}}})
	s.wantError("initialize", nil, -32600)
	s.wantError("textDocument/rename", nil, -32601)
	s.wantError("textDocument/didOpen", nil, -32601)
	s.wantError("textDocument/hover", object{"position": "here"}, -32602)
	if m := s.Answer(s.Ask("shutdown", nil)); string(m.Result) != "null" {
		t.Errorf("%+v", m)
	}
	s.wantError("textDocument/hover", nil, -32600)
	s.Notify("exit", nil)
	if err := <-s.ended; err != nil || len(s.Heard) != 1 || s.Heard[0].Method != "client/registerCapability" {
		t.Errorf("%v, %+v", err, s.Heard)
	}
	s.ended <- nil
}

func TestLeavingWithoutAShutdown(t *testing.T) {
	for _, input := range []string{"", lsptest.Frame(`{"jsonrpc":"2.0","method":"exit"}`), "Content-Length: 100\r\n\r\n{"} {
		if err := Serve(t.Context(), strings.NewReader(input), io.Discard, "", workspace.Options{}); !errors.Is(err, ErrNoShutdown) {
			t.Errorf("%q: %v", input, err)
		}
	}
}

func TestAScriptThatWaitsForNothingGetsItsFindings(t *testing.T) {
	var out bytes.Buffer
	input := lsptest.Frame(`{"id":1,"method":"initialize"}`) +
		lsptest.Frame(fmt.Sprintf(`{"method":"textDocument/didOpen","params":{"textDocument":{"uri":"untitled:1","text":%q}}}`, motd("644"))) +
		lsptest.Frame(`{"id":2,"method":"shutdown"}`)
	if err := Serve(t.Context(), strings.NewReader(input), &out, "", workspace.Options{}); err != nil || !strings.Contains(out.String(), decimalMode) {
		t.Error(err, &out)
	}
}

func TestMalformedMessagesAreSurvived(t *testing.T) {
	s := start(t, "")
	for raw, code := range map[string]int{
		lsptest.Frame(`{"id":1,`): -32700, lsptest.Frame(""): -32700, lsptest.Frame("\xff\x00"): -32700, lsptest.Frame(strings.Repeat("[", 1<<20)): -32700,
		lsptest.Frame("null"): -32600, lsptest.Frame("[]"): -32600, lsptest.Frame(`[{"id":1,"method":"shutdown"}]`): -32600,
		lsptest.Frame(`{"id":1}`): -32600, lsptest.Frame(`{"id":{},"method":"a"}`): -32600, lsptest.Frame(`{"id":1.5,"method":"a"}`): -32600,
		"Content-Length: 99999999999\r\n\r\n": -32700, "Content-Length: 3\r\n\r\n" + `{"id":1,"method":"shutdown"}`: -32700,
		"content-length:21\nContent-Type: text/plain\n\n" + `{"id":1,"method":"a"}`: -32601,
		"Content-Length: -1\r\n\r\n": 0, "Content-Length: many\r\n\r\n{}": 0, "\r\n\r\nGET / HTTP/1.1\r\n\r\n": 0, strings.Repeat("é", 1<<16): 0,
		lsptest.Frame(`{"id":99,"result":null}`): 0, lsptest.Frame(`{"method":"textDocument/didChange","params":[1]}`): 0,
		lsptest.Frame(`{"method":"$/cancelRequest","params":{"id":[]}}`): 0, lsptest.Frame(`{"method":"$/cancelRequest"}`): 0,
		lsptest.Frame(`{"method":"textDocument/didChange","params":{"textDocument":{"uri":"a"},"contentChanges":[{}]}}`): 0,
	} {
		s.Write(raw)
		if code != 0 {
			if m := s.Await(func(m lsptest.Message) bool { return m.Method == "" }); m.Error == nil || m.Error.Code != code {
				t.Errorf("%.60q: got %+v, want error %d", raw, m.Error, code)
			}
		}
		s.want(s.Open("untitled:1", motd("644")), decimalMode)
	}
	for _, id := range []string{`-7`, `"seven"`, `0`} {
		s.Write(lsptest.Frame(`{"id":` + id + `,"method":"textDocument/hover"}`))
		if m := s.Await(func(m lsptest.Message) bool { return m.Method == "" }); string(m.ID) != id || string(m.Result) != "null" {
			t.Errorf("got %s for %s", m.ID, id)
		}
	}
}

// gate holds the server's output back, and with that its work.
type gate struct {
	io.Writer
	open chan struct{}
}

func (g gate) Write(data []byte) (int, error) {
	<-g.open
	return g.Writer.Write(data)
}

func TestWhatIsStaleIsDropped(t *testing.T) {
	fromEditor, toServer := io.Pipe()
	fromServer, toEditor := io.Pipe()
	held, e := gate{toEditor, make(chan struct{})}, lsptest.New(t, fromServer, toServer)
	go func() { _ = Serve(t.Context(), fromEditor, held, "", workspace.Options{}) }()
	defer func() { _ = toServer.Close() }()
	e.Ask("initialize", nil)
	e.Notify("textDocument/didOpen", object{"textDocument": object{"uri": "untitled:1", "text": ""}})
	hover := e.Ask("textDocument/hover", lsptest.At("untitled:1", lsptest.Position{}))
	e.Notify("$/cancelRequest", object{"id": hover})
	var last int
	for range 50 {
		last = e.Type("untitled:1", object{"text": motd("644")})
	}
	// A pipe takes this only once the message before it is in the queue.
	e.Notify("$/cancelRequest", object{"id": 0})
	close(held.open)
	if m := e.Answer(hover); m.Error == nil || m.Error.Code != -32800 {
		t.Errorf("%+v", m)
	}
	if e.Checked("untitled:1", last); len(e.Heard) != 1 {
		t.Errorf("%d texts were checked", len(e.Heard))
	}
}

func TestAnEditCancelsTheRunningCheck(t *testing.T) {
	overlays := int64(4 * runtime.GOMAXPROCS(0))
	var checked atomic.Int64
	var options workspace.Options
	begun, proceed := make(chan struct{}), make(chan struct{})
	options.Progress = func(int, int) {
		if checked.Add(1) == 1 {
			close(begun)
		}
		<-proceed
	}
	s := connectWith(t, t.TempDir(), options)
	defer func() { _ = s.end() }()
	s.write("base/kustomization.yaml", "resources: [script.yaml]\n")
	for i := range overlays {
		s.write(fmt.Sprintf("site%d/kustomization.yaml", i), "resources: [../base]\n")
	}
	s.write("apart/kustomization.yaml", "resources: []\n")
	s.Initialize(nil, s.root)
	s.Notify("textDocument/didOpen", object{"textDocument": object{"uri": s.uri("base/script.yaml"), "text": script("755")}})
	<-begun
	version := s.Type(s.uri("base/script.yaml"), object{"text": script("0755")})
	s.Notify("$/cancelRequest", object{"id": 0})
	close(proceed)
	s.want(s.Checked(s.uri("base/script.yaml"), version))
	// Each core may have finished one cluster of the first check.
	if wasted := checked.Load() - overlays; wasted > overlays/4 || len(s.Heard) != 1 {
		t.Errorf("%d clusters were checked in vain, and %d results published", wasted, len(s.Heard))
	}
}

func TestMemoryDoesNotGrowWithTheEdits(t *testing.T) {
	s := start(t, "-- script.yaml --\n"+script("0644"))
	s.Open(s.uri("run.yaml"), runner)
	live := func(first, last int) int64 {
		for i := first; i < last; i++ {
			// Each text, each name in it and each passing document is new.
			text := strings.NewReplacer("Type=", fmt.Sprintf("Key%d=1\n          Type=", i), "tune.service", fmt.Sprintf("tune%d.service", i)).Replace(runner)
			s.Change(s.uri("run.yaml"), text+"#"+strings.Repeat(" ", 4<<10))
			if i%10 == 0 {
				uri := []string{s.uri(fmt.Sprintf("new%d/a.bu", i)), fmt.Sprint("untitled:", i)}[i/10%2]
				s.Open(uri, motd("644"))
				s.actionsIn(uri, 5)
				s.Notify("textDocument/didClose", lsptest.In(uri))
				s.Published(uri)
			}
		}
		s.Heard = nil
		var stats runtime.MemStats
		// The second collection empties the pools.
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := live(0, 200)
	if growth := live(200, 1200) - before; growth > 100<<10 {
		t.Errorf("1,000 edits kept %d bytes", growth)
	}
}

func isFault(m lsptest.Message) bool { return strings.Contains(m.Params.Message, "a fault in bootvet") }
