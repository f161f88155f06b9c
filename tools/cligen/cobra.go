package main

import (
	"go/ast"
	"slices"
	"strings"
)

// object is a struct. One that has flags is a cobra.Command.
type object struct {
	fields           map[string]value
	flags, inherited *flagSet
	children         []*object
}

func (o *object) name() string {
	use, _ := o.fields["Use"].(string)
	name, _, _ := strings.Cut(use, " ")
	return name
}

func (o *object) addCommand(child value) {
	if child, isObject := child.(*object); isObject && !slices.Contains(o.children, child) {
		o.children = append(o.children, child)
	}
}

func (o *object) onCommand(method string, args []value) value {
	switch method {
	case "Flags", "LocalFlags":
		return o.flags
	case "PersistentFlags":
		return o.inherited
	case "Flag":
		return o.flags.lookUp(args[0])
	case "Name":
		return o.name()
	case "AddCommand":
		for _, child := range args {
			o.addCommand(child)
		}
	}
	return nil
}

// operands is how many arguments a command takes beside its options.
type operands struct{ least, most int }

const unlimited = 1 << 20

// operandsOf reads a call of one of cobra's or docker's checks of that number.
func operandsOf(check string, args []value) (result value, found bool) {
	var numbers []int
	for _, arg := range args {
		if number, isNumber := arg.(int); isNumber {
			numbers = append(numbers, number)
		}
	}
	if len(numbers) == 0 || len(numbers) < len(args) {
		return nil, false
	}
	switch check {
	case "ExactArgs", "RangeArgs", "RequiresRangeArgs":
		return operands{numbers[0], numbers[len(numbers)-1]}, true
	case "MinimumNArgs", "RequiresMinArgs":
		return operands{numbers[0], unlimited}, true
	case "MaximumNArgs", "RequiresMaxArgs":
		return operands{0, numbers[0]}, true
	}
	return nil, false
}

// flagSet is a pflag.FlagSet.
type flagSet struct {
	options []*option
	// aliases has the name that each other name stands for.
	aliases map[string]string
	// ordered is set if options end at the first operand.
	ordered bool
	// open is set if it has options that could not be followed.
	open bool
}

type option struct {
	name, short, kind string
	// custom is set for a type of the program's own.
	custom bool
}

// standsAlone is for an option that is given a value to have when it is written without one.
func (o *option) standsAlone(v value) {
	if o.kind == "bool" || o.custom && v == "true" {
		o.kind = "bool"
	} else {
		o.kind = "optional"
	}
}

func (s *flagSet) lookUp(name value) value {
	for _, o := range s.options {
		if value(o.name) == name {
			return o
		}
	}
	return nil
}

func (m *machine) onFlagSet(s *flagSet, method string, args []value) value {
	switch method {
	case "Lookup":
		return s.lookUp(args[0])
	case "SetInterspersed":
		s.ordered = args[0] == false
	case "SetNormalizeFunc":
		m.normalise(s, args[0])
	case "AddFlagSet":
		other, known := args[0].(*flagSet)
		if !known {
			other = &flagSet{open: true}
		}
		s.open = s.open || other.open
		for _, o := range other.options {
			s.add(o)
		}
	case "AddFlag":
		o, known := args[0].(*option)
		s.open = s.open || !known
		if known {
			s.add(o)
		}
	default:
		return s.define(method, args)
	}
	return nil
}

func (s *flagSet) add(o *option) {
	if name := s.aliases[o.name]; name != "" {
		o.name = name
	}
	if s.lookUp(o.name) == nil {
		s.options = append(s.options, o)
	}
}

// kinds has the table's word for each of pflag's types. The empty one is a type of the program's own.
var kinds = map[string]string{
	"": "text", "String": "text", "StringArray": "text", "StringSlice": "list", "StringToString": "pairs",
	"Bool": "bool", "Count": "optional", "Duration": "duration", "Float32": "float", "Float64": "float",
	"Int": "int64", "Int16": "int16", "Int32": "int32", "Int64": "int64", "IntSlice": "list",
	"Uint": "uint64", "Uint16": "uint16", "Uint32": "uint32", "Uint64": "uint64", "UintSlice": "list",
	"IP": "ip", "IPSlice": "ips", "IPNet": "cidr", "Func": "text", "BoolFunc": "optional",
}

// define reads a call such as BoolVarP, whose name says which arguments it has.
func (s *flagSet) define(method string, args []value) value {
	typeName, hasShort := strings.TrimSuffix(method, "F"), false
	if _, isType := kinds[typeName]; !isType {
		typeName, hasShort = strings.CutSuffix(typeName, "P")
	}
	typeName, hasVariable := strings.CutSuffix(typeName, "Var")
	kind := kinds[typeName]
	if kind == "" {
		return nil
	}
	if hasVariable {
		args = args[1:]
	}
	name, known := args[0].(string)
	o := &option{name: name, kind: kind, custom: typeName == ""}
	if known && hasShort {
		o.short, known = args[1].(string)
	}
	if !known {
		s.open = true
		return nil
	}
	s.add(o)
	return o
}

// normalise finds the aliases by giving the function each string that is written in it.
func (m *machine) normalise(s *flagSet, normaliser value) {
	fn, known := normaliser.(*function)
	if !known {
		s.open = true
		return
	}
	s.aliases = map[string]string{}
	ast.Inspect(fn.body, func(node ast.Node) bool {
		if written, isLiteral := node.(*ast.BasicLit); isLiteral {
			alias, _ := literal(written).(string)
			name, _ := m.call(fn, []value{s, alias}).(string)
			if name != "" && name != alias {
				s.aliases[alias] = name
			}
		}
		return true
	})
	defined := s.options
	s.options = nil
	for _, o := range defined {
		s.add(o)
	}
}
