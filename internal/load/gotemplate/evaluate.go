package gotemplate

import (
	"fmt"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// MaxNesting bounds the blocks, parentheses and levels of a value that are open at once.
const MaxNesting = 1000

// evaluator is one run of a template.
type evaluator struct {
	run *render.Run
	// chart is nil for a template that is in none.
	chart   *Chart
	defines map[string]definition
	frame
	// at is the action that is being evaluated, and site the command in it.
	at, site source.Span
	nesting  int
	conditions
}

// frame is the state of the file or define that is being executed.
type frame struct {
	file      *source.Text
	variables []variable
	output    render.Output
}

type variable struct {
	name  string
	value *value
}

func newEvaluator(run *render.Run, chart *Chart, defines map[string]definition) *evaluator {
	return &evaluator{run: run, chart: chart, defines: defines, conditions: newConditions()}
}

func (e *evaluator) execute(d definition, data func(*evaluator) *value) (output render.Output, err *render.Error) {
	defer render.Catch(&err)
	return e.invoke(d, data(e)), nil
}

func (e *evaluator) spend(size int) { render.Must(e.run.Spend(e.at, size)) }

func (e *evaluator) descend() (ascend func()) {
	e.nesting++
	if e.nesting > MaxNesting {
		render.Stop(render.PastLimit.At(e.at, "blocks or values are nested deeper than the limit of %d", MaxNesting))
	}
	e.spend(0)
	return func() { e.nesting-- }
}

func (e *evaluator) invoke(d definition, dot *value) render.Output {
	render.Must(e.run.Enter(e.at))
	defer e.run.Leave()
	caller, at, site := e.frame, e.at, e.site
	e.frame = frame{file: d.text, variables: []variable{{"$", dot}}}
	e.revisit(true)
	e.block(d.root, dot)
	output := e.output
	e.frame, e.at, e.site = caller, at, site
	return output
}

// flow is how a block ended.
type flow uint8

const (
	onward flow = iota
	broken
	continued
)

// scope returns a function that forgets the variables and the choices that come after this call.
func (e *evaluator) scope() (end func()) {
	variables, choices := len(e.variables), len(e.leaves)
	return func() {
		e.variables = e.variables[:variables]
		e.leaveTo(choices)
	}
}

func (e *evaluator) block(nodes *parse.ListNode, dot *value) flow {
	if nodes == nil {
		return onward
	}
	defer e.descend()()
	defer e.scope()()
	for _, node := range nodes.Nodes {
		if ended := e.node(node, dot); ended != onward {
			return ended
		}
	}
	return onward
}

func (e *evaluator) node(node parse.Node, dot *value) flow {
	if n, isText := node.(*parse.TextNode); isText {
		e.output = e.add(e.output, render.Copy(e.file.Span(int(n.Pos), int(n.Pos)+len(n.Text))))
		return onward
	}
	e.at = actionAt(e.file, node.Position())
	switch n := node.(type) {
	case *parse.ActionNode:
		e.action(n.Pipe, dot)
	case *parse.IfNode:
		return e.branch(&n.BranchNode, dot)
	case *parse.WithNode:
		return e.branch(&n.BranchNode, dot)
	case *parse.RangeNode:
		return e.loop(n, dot)
	case *parse.TemplateNode:
		defer e.leaveTo(len(e.leaves))
		e.write(e.include(n.Name, e.pipeline(n.Pipe, dot)), true)
	case *parse.BreakNode:
		return broken
	case *parse.ContinueNode:
		return continued
	}
	return onward
}

func (e *evaluator) action(pipe *parse.PipeNode, dot *value) {
	choices := len(e.leaves)
	v := e.pipeline(pipe, dot)
	e.revisit(len(pipe.Decl) > 0)
	// What was chosen for a variable holds for as long as the variable does.
	if len(pipe.Decl) == 0 {
		_, isCall := pipe.Cmds[len(pipe.Cmds)-1].Args[0].(*parse.IdentifierNode)
		e.write(v, isCall)
		e.leaveTo(choices)
	}
}

// write adds a value to the output. isCall is set for what a function or a named template gave.
func (e *evaluator) write(v *value, isCall bool) {
	switch {
	case v.isBlank() && e.lacks && len(e.output) > 0 && strings.HasSuffix(e.output[len(e.output)-1].Text, ": "):
		// A branch that was passed over may be what gives the key its value.
		v = e.unknown(callName("value", []*value{v}))
	case v.isBlank():
		// Helm takes out the "<no value>" that text/template writes.
		return
	case v.kind == unknown && isCall && strings.HasPrefix(e.at.String(), "{{-"):
		// What is called from a line of its own brings back the line end that the dash took.
		line := e.file.LineAt(e.at.Start)
		if margin := e.file.Span(line.Start, e.at.Start); line.Start > 0 && strings.TrimLeft(margin.String(), " ") == "" {
			e.output = e.add(e.output, sign("\n"+margin.String(), e.at))
		}
	}
	e.output = e.add(e.output, e.print(v))
}

func (e *evaluator) branch(n *parse.BranchNode, dot *value) flow {
	defer e.scope()()
	v := e.pipeline(n.Pipe, dot)
	truth := e.truth(v)
	// Whoever uses the chart gives values that pass its checks.
	mustPass, mustFail := fails(n.ElseList), fails(n.List)
	if mustPass != mustFail {
		truth = mustPass
	}
	// To leave out a block that has no else would show nothing new.
	e.revisit(!mustPass && !mustFail && (!truth || n.ElseList != nil))
	switch {
	case !truth:
		return e.block(n.ElseList, dot)
	case n.NodeType == parse.NodeWith:
		return e.block(n.List, e.current(v))
	}
	return e.block(n.List, dot)
}

// fails reports whether a block calls fail, whatever else it does.
func fails(block *parse.ListNode) bool {
	return block != nil && slices.ContainsFunc(block.Nodes, func(node parse.Node) bool {
		action, isAction := node.(*parse.ActionNode)
		return isAction && slices.ContainsFunc(action.Pipe.Cmds, func(command *parse.CommandNode) bool {
			function, isCall := command.Args[0].(*parse.IdentifierNode)
			return isCall && function.Ident == "fail"
		})
	})
}

func (e *evaluator) loop(n *parse.RangeNode, dot *value) flow {
	defer e.scope()()
	over := e.commands(n.Pipe, dot)
	turns := e.turns(over)
	isEmpty := len(turns) == 0 || n.ElseList != nil && !e.truth(over)
	e.revisit(n.ElseList != nil)
	if isEmpty {
		e.declare(n.Pipe, over, over)
		return e.block(n.ElseList, dot)
	}
	for _, turn := range turns {
		end := e.scope()
		e.declare(n.Pipe, turn.key, turn.value)
		ended := e.block(n.List, turn.value)
		end()
		if ended == broken {
			break
		}
	}
	return onward
}

// turns returns the key and the element of each turn of a loop. What is not known has one.
func (e *evaluator) turns(over *value) []field {
	var turns []field
	switch over.kind {
	case unknown:
		key := e.unknown(render.Shorten(over.name + ".key"))
		key.isKey = true
		return []field{{key, e.unknown(render.Shorten(over.name + ".item"))}}
	case integer:
		over = e.count(0, over.whole, 1)
	}
	for i, item := range e.read(over).items {
		turns = append(turns, field{e.integer(int64(i)), item})
	}
	e.spend(len(turns))
	return append(turns, e.entries(over)...)
}

// declare gives the last of a pipeline's variables the value, and one before it the key.
func (e *evaluator) declare(pipe *parse.PipeNode, key, v *value) {
	for i, declared := range pipe.Decl {
		given := variable{declared.Ident[0], v}
		if i < len(pipe.Decl)-1 {
			given.value = key
		}
		if old := e.variable(given.name); pipe.IsAssign && old != nil {
			*old = given
		} else {
			e.variables = append(e.variables, given)
		}
	}
}

func (e *evaluator) variable(name string) *variable {
	e.spend(len(e.variables))
	for i := len(e.variables) - 1; i >= 0; i-- {
		if e.variables[i].name == name {
			return &e.variables[i]
		}
	}
	return nil
}

func (e *evaluator) pipeline(pipe *parse.PipeNode, dot *value) *value {
	if pipe == nil {
		return e.null()
	}
	v := e.commands(pipe, dot)
	e.declare(pipe, v, v)
	return v
}

func (e *evaluator) commands(pipe *parse.PipeNode, dot *value) (piped *value) {
	defer e.descend()()
	for _, command := range pipe.Cmds {
		piped = e.command(command.Args[0], command.Args[1:], dot, piped)
	}
	return piped
}

// command evaluates a function, a method or an operand. piped is nil for the first of a pipeline.
func (e *evaluator) command(head parse.Node, rest []parse.Node, dot, piped *value) *value {
	e.spend(0)
	e.site = e.file.Span(int(head.Position()), int(head.Position()))
	arguments := func() []*value {
		site := e.site
		var all []*value
		for _, node := range rest {
			all = append(all, e.command(node, nil, dot, nil))
		}
		if piped != nil {
			all = append(all, piped)
		}
		e.site = site
		return all
	}
	switch n := head.(type) {
	case *parse.IdentifierNode:
		if n.Ident == "and" || n.Ident == "or" {
			return e.firstThatIs(n.Ident == "or", rest, dot, piped)
		}
		return e.call(n.Ident, arguments())
	case *parse.FieldNode:
		return e.follow(dot, n.Ident, arguments())
	case *parse.ChainNode:
		return e.follow(e.command(n.Node, nil, dot, nil), n.Field, arguments())
	case *parse.VariableNode:
		if found := e.variable(n.Ident[0]); found != nil {
			return e.follow(e.current(found.value), n.Ident[1:], arguments())
		}
	case *parse.PipeNode:
		return e.pipeline(n, dot)
	case *parse.DotNode:
		return dot
	}
	return e.literal(head)
}

func (e *evaluator) literal(node parse.Node) *value {
	written := func(as string) source.Span { return e.site.Text.Span(e.site.Start, e.site.Start+len(as)) }
	switch n := node.(type) {
	case *parse.BoolNode:
		return e.boolean(n.True)
	case *parse.StringNode:
		return e.textAt(n.Text, written(n.Quoted).Slice(1, len(n.Quoted)-1))
	case *parse.NumberNode:
		v := e.integer(n.Int64)
		if !n.IsInt || strings.ContainsAny(n.Text, ".eE") && !strings.ContainsAny(n.Text, "xX'") {
			v.kind, v.number = float, n.Float64
		}
		v.at = written(n.Text)
		return v
	}
	return e.null()
}

// firstThatIs is or for true, and and for false.
func (e *evaluator) firstThatIs(truth bool, operands []parse.Node, dot, piped *value) *value {
	v := e.null()
	for i, node := range operands {
		v = e.command(node, nil, dot, nil)
		if (piped != nil || i < len(operands)-1) && e.truth(v) == truth {
			return e.current(v)
		}
	}
	if piped != nil {
		return piped
	}
	return v
}

// follow returns the value at a path of fields, the last of which may be a method.
func (e *evaluator) follow(v *value, path []string, arguments []*value) *value {
	for i, name := range path {
		var passed []*value
		if i == len(path)-1 {
			passed = arguments
		}
		switch {
		case v.kind == files:
			v = e.callFiles(v, name, passed)
		case len(passed) > 0:
			v = e.unknown(callName(v.name+"."+name, passed))
		default:
			v = e.get(v, name)
		}
	}
	return v
}

// include renders a named template.
func (e *evaluator) include(name string, dot *value) *value {
	d, defined := e.defines[name]
	if !defined {
		if e.chart != nil && e.chart.isWhole && len(e.leaves) == 0 {
			reason := fmt.Sprintf("the chart has no template named %q", name)
			render.Stop(&render.Error{At: e.at, Reason: reason, Hint: "use the name that its define gives"})
		}
		return e.unknown(name)
	}
	if e.guessed && e.open[name] > 1 {
		// It calls itself for as long as a condition holds that is not known.
		return e.unknown(name)
	}
	e.open[name]++
	defer func() { e.open[name]-- }()
	return e.rendered(name, e.invoke(d, dot))
}

// rendered returns the output of a template, which other values may change.
func (e *evaluator) rendered(name string, output render.Output) *value {
	v := e.text(output)
	v.name = callName(name, []*value{v})
	return v
}

// tpl renders a string as a template.
func (e *evaluator) tpl(template, dot *value) *value {
	if !strings.Contains(template.String(), "{{") {
		return template
	}
	f, err := parseFile(template.output.Text(e.at))
	if err != nil && (len(e.leaves) > 0 || !template.isKnown()) {
		return e.unknown(template.name)
	}
	render.Must(err)
	if len(f.defines) > 0 {
		defer func(outer map[string]definition) { e.defines = outer }(e.defines)
		e.spend(render.PieceSize * len(e.defines))
		e.defines = overlaid(e.defines, f.defines)
	}
	return e.rendered("tpl", e.invoke(f.definition, dot))
}
