package lsp

// This file has the part of the protocol's version 3.17 that the server uses.

// The error codes that the protocol adds to those of JSON-RPC.
const (
	codeNotInitialized = -32002
	codeCancelled      = -32800
)

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type textRange struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type location struct {
	URI   string    `json:"uri"`
	Range textRange `json:"range"`
}

// identifier names a document or a folder.
type identifier struct {
	URI string `json:"uri"`
}

type initializeParams struct {
	RootPath         string
	RootURI          string
	WorkspaceFolders []identifier
	Capabilities     clientCapabilities
}

type clientCapabilities struct {
	General   struct{ PositionEncodings []encoding }
	Workspace struct {
		DidChangeWatchedFiles struct{ DynamicRegistration bool }
		WorkspaceEdit         struct{ DocumentChanges bool }
	}
	TextDocument struct {
		Hover struct{ ContentFormat []string }
	}
}

type initializeResult struct {
	Capabilities serverCapabilities `json:"capabilities"`
	ServerInfo   struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"serverInfo"`
}

type serverCapabilities struct {
	PositionEncoding encoding `json:"positionEncoding"`
	TextDocumentSync struct {
		OpenClose bool `json:"openClose"`
		Change    int  `json:"change"`
		Save      bool `json:"save"`
	} `json:"textDocumentSync"`
	HoverProvider      bool `json:"hoverProvider"`
	DefinitionProvider bool `json:"definitionProvider"`
	CompletionProvider struct {
		TriggerCharacters []string `json:"triggerCharacters"`
	} `json:"completionProvider"`
	CodeActionProvider struct {
		CodeActionKinds []string `json:"codeActionKinds"`
	} `json:"codeActionProvider"`
	Workspace struct {
		WorkspaceFolders struct {
			Supported           bool `json:"supported"`
			ChangeNotifications bool `json:"changeNotifications"`
		} `json:"workspaceFolders"`
	} `json:"workspace"`
}

// syncIncremental asks for each change as a range. A whole text is taken too.
const syncIncremental = 2

type didOpenParams struct {
	TextDocument struct {
		URI, Text string
		Version   int
	}
}

type didChangeParams struct {
	TextDocument struct {
		URI     string
		Version int
	}
	ContentChanges []struct {
		Range *textRange
		Text  string
	}
}

type documentParams struct{ TextDocument identifier }

type positionParams struct {
	TextDocument identifier
	Position     position
}

type watchedFilesParams struct{ Changes []identifier }

type foldersParams struct {
	Event struct{ Added, Removed []identifier }
}

type publishParams struct {
	URI         string       `json:"uri"`
	Version     *int         `json:"version,omitempty"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

type diagnostic struct {
	Range    textRange `json:"range"`
	Severity int       `json:"severity"`
	Code     string    `json:"code,omitempty"`
	Source   string    `json:"source"`
	Message  string    `json:"message"`
}

// The levels of a diagnostic, and of a message.
const (
	levelError = iota + 1
	levelWarning
	levelInfo
)

type messageParams struct {
	Type    int    `json:"type"`
	Message string `json:"message"`
}

type hover struct {
	Contents markup `json:"contents"`
}

type markup struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

type completionList struct {
	IsIncomplete bool             `json:"isIncomplete"`
	Items        []completionItem `json:"items"`
}

type completionItem struct {
	Label    string   `json:"label"`
	Kind     int      `json:"kind"`
	Detail   string   `json:"detail,omitempty"`
	TextEdit textEdit `json:"textEdit"`
}

// The kinds of completion item.
const (
	itemModule     = 9
	itemProperty   = 10
	itemEnumMember = 20
)

type textEdit struct {
	Range   textRange `json:"range"`
	NewText string    `json:"newText"`
}

type codeActionParams struct {
	TextDocument identifier
	Range        textRange
	Context      struct{ Only []string }
}

// The kinds of code action.
const (
	kindQuickFix = "quickfix"
	kindFixAll   = "source.fixAll.bootvet"
)

type codeAction struct {
	Title       string        `json:"title"`
	Kind        string        `json:"kind"`
	Diagnostics []diagnostic  `json:"diagnostics,omitempty"`
	IsPreferred bool          `json:"isPreferred,omitempty"`
	Edit        workspaceEdit `json:"edit"`
}

type workspaceEdit struct {
	Changes         map[string][]textEdit `json:"changes,omitempty"`
	DocumentChanges []documentEdit        `json:"documentChanges,omitempty"`
}

type documentEdit struct {
	TextDocument struct {
		URI     string `json:"uri"`
		Version *int   `json:"version"`
	} `json:"textDocument"`
	Edits []textEdit `json:"edits"`
}
