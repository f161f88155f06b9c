package lsp

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/sourcegraph/jsonrpc2"
)

// method is how one kind of message is taken.
type method struct {
	isRequest bool
	// interrupts is set if the running check is to give way: the message may make it stale, or must not wait for it.
	interrupts bool
	run        func(*server, message) (json.RawMessage, error)
}

// newMethods returns the methods that the server has. No other command pays for the table.
func newMethods() map[string]method {
	return map[string]method{
		"initialize":                          request((*server).initialize),
		"initialized":                         notification((*server).initialized),
		"shutdown":                            request((*server).shutdown).interrupting(),
		"exit":                                notification((*server).exit),
		"workspace/didChangeWorkspaceFolders": notification((*server).changeFolders),
		"workspace/didChangeWatchedFiles":     notification((*server).changeOnDisk),
		"textDocument/didOpen":                notification((*server).open),
		"textDocument/didChange":              notification((*server).change),
		"textDocument/didSave":                notification((*server).save),
		"textDocument/didClose":               notification((*server).close),
		"textDocument/hover":                  request((*server).hover),
		"textDocument/codeAction":             request((*server).codeActions),
		"textDocument/completion":             request((*server).complete).interrupting(),
		"textDocument/definition":             request((*server).define).interrupting(),
	}
}

func (m method) interrupting() method {
	m.interrupts = true
	return m
}

func request[P, R any](answer func(*server, context.Context, P) (R, error)) method {
	return method{isRequest: true, run: func(s *server, m message) (json.RawMessage, error) {
		params, err := decode[P](m)
		if err != nil {
			return nil, err
		}
		result, err := answer(s, m.ctx, params)
		if err != nil {
			return nil, err
		}
		return json.Marshal(result)
	}}
}

func notification[P any](take func(*server, P)) method {
	return method{interrupts: true, run: func(s *server, m message) (json.RawMessage, error) {
		params, err := decode[P](m)
		if err == nil {
			take(s, params)
		}
		return json.RawMessage("null"), err
	}}
}

func decode[P any](m message) (params P, err error) {
	if m.Params != nil && json.Unmarshal(*m.Params, &params) != nil {
		// The decoder's own words may quote a text.
		return params, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: "these are not the parameters of " + m.Method}
	}
	return params, nil
}

// unused stands for the parameters of a method that needs none, whatever they are.
type unused = json.RawMessage

func (s *server) initialize(_ context.Context, params initializeParams) (result initializeResult, err error) {
	if s.phase != starting {
		return result, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the server is initialized already"}
	}
	s.phase, s.client = running, params.Capabilities
	s.encoding = chooseEncoding(s.client.General.PositionEncodings)
	var first foldersParams
	switch {
	case len(params.WorkspaceFolders) > 0:
		first.Event.Added = params.WorkspaceFolders
	case params.RootURI != "":
		first.Event.Added = []identifier{{params.RootURI}}
	case params.RootPath != "":
		first.Event.Added = []identifier{{uriOf(params.RootPath)}}
	}
	s.changeFolders(first)

	result.ServerInfo.Name, result.ServerInfo.Version = "bootvet", s.version
	c := &result.Capabilities
	c.PositionEncoding = s.encoding
	c.TextDocumentSync.OpenClose, c.TextDocumentSync.Change, c.TextDocumentSync.Save = true, syncIncremental, true
	c.HoverProvider, c.DefinitionProvider = true, true
	c.CompletionProvider.TriggerCharacters = []string{"=", "["}
	c.CodeActionProvider.CodeActionKinds = []string{kindQuickFix, kindFixAll}
	c.Workspace.WorkspaceFolders.Supported, c.Workspace.WorkspaceFolders.ChangeNotifications = true, true
	return result, nil
}

// watchAll asks to hear of every file, since a config may deliver any.
const watchAll = `{"registrations": [{"id": "files", "method": "workspace/didChangeWatchedFiles",
	"registerOptions": {"watchers": [{"globPattern": "**/*"}, {"globPattern": "**/.*"}]}}]}`

func (s *server) initialized(unused) {
	if watching := &s.client.Workspace.DidChangeWatchedFiles.DynamicRegistration; *watching {
		*watching = false
		// Without it, a change on disk shows with the next edit.
		_, _ = s.conn.DispatchCall(context.Background(), "client/registerCapability", json.RawMessage(watchAll))
	}
}

func (s *server) changeFolders(params foldersParams) {
	for _, folder := range slices.Concat(params.Event.Removed, params.Event.Added) {
		s.folders = slices.DeleteFunc(s.folders, func(name string) bool { return name == nameOf(folder.URI) })
	}
	for _, folder := range params.Event.Added {
		s.folders = append(s.folders, nameOf(folder.URI))
	}
	s.workspace.SetFolders(s.folders)
}

func (s *server) shutdown(ctx context.Context, _ unused) (*struct{}, error) {
	s.finishChecks(ctx)
	s.phase, s.wasAsked = shutDown, true
	return nil, nil
}

// lastChecks is how long a shutdown waits for them.
const lastChecks = time.Second

// finishChecks is for a script that sends all its messages at once, and would otherwise get no finding.
func (s *server) finishChecks(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, lastChecks)
	defer cancel()
	for isDone := s.phase != running; !isDone && ctx.Err() == nil; {
		isDone = s.checkNext(ctx)
	}
}

func (s *server) exit(unused) { s.phase = exited }
