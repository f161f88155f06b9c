package tool

import (
	"fmt"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

func (c *Command) checkSed(streams Streams) *fault.Fault {
	pieces, files := c.Values("--expression"), c.Operands
	if c.Has("--file") {
		return nil
	}
	if len(pieces) == 0 {
		if c.placed == 0 {
			return nil
		}
		pieces, files = files[:1], files[1:]
	}
	var text strings.Builder
	for _, piece := range pieces {
		if piece.Unknown || isTemplate(piece) {
			return nil
		}
		text.WriteString(piece.Value + "\n")
	}
	script := sedScript{rest: text.String()}
	if problem := script.parse(); problem != "" {
		at := pieceAt(pieces, text.Len()-len(script.rest))
		hint := "correct the expression, and give it as one word before the files"
		switch {
		case strings.Contains(at.Value, "\n"):
			hint = `a line break ends a command of sed, and systemd makes one of \n: in a unit, write \\n`
		case strings.HasPrefix(at.Value, "s/") && strings.Count(at.Value, "/") > len("///"):
			hint = "where the text has a slash, write s|OLD|NEW|"
		}
		return c.refuses(BadValue, at, "sed cannot read its expression: "+problem, hint)
	}
	switch inPlace := c.Option("--in-place"); {
	case !c.Whole:
	case inPlace != nil && len(files) == 0:
		return c.refuses(Misread, inPlace.Word, "sed "+inPlace.Written+" has no file to edit", "add the file after the expression")
	case inPlace == nil && len(files) > 0 && streams.Unread && script.substitutes && !script.hasEffects && !c.Has("--quiet"):
		return misreads(c.Last, "without -i, sed only prints the changed text", say.Quote(files[0].Value)+" stays as it is", "write sed -i")
	}
	return nil
}

// pieceAt returns the expression that holds an offset into all of them, a line each.
func pieceAt(pieces []source.Word, offset int) source.Word {
	for len(pieces) > 1 && offset > len(pieces[0].Value)+1 {
		offset, pieces = offset-len(pieces[0].Value)-1, pieces[1:]
	}
	return pieces[0]
}

// sedScript reads the commands of GNU sed. It does not judge the regular expressions in them.
type sedScript struct {
	// rest is what is yet to be read. It ends with a line break.
	rest string
	// hasEffects is set by a command that writes a file or runs a program.
	substitutes, hasEffects bool
}

const (
	blanks = " \t\r"
	digits = "0123456789"
)

func (s *sedScript) skip(set string) { s.rest = strings.TrimLeft(s.rest, set) }

func (s *sedScript) skipUntil(set string) { s.rest = s.rest[strings.IndexAny(s.rest, set):] }

// next takes a byte, but never the last.
func (s *sedScript) next() byte {
	b := s.rest[0]
	if len(s.rest) > 1 {
		s.rest = s.rest[1:]
	}
	return b
}

// parse returns the first problem, or "".
func (s *sedScript) parse() (problem string) {
	depth := 0
	for s.skip(blanks + ";\n"); s.rest != ""; s.skip(blanks + ";\n") {
		if !s.address() || s.rest[0] == ',' && s.next() == ',' && !s.address() {
			return "an address is not closed"
		}
		s.skip(blanks + "!")
		switch command := s.next(); command {
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return `a "}" has no "{"`
			}
		default:
			if problem := s.command(command); problem != "" {
				return problem
			}
		}
	}
	if depth > 0 {
		return `a "{" is not closed`
	}
	return ""
}

func (s *sedScript) address() (closed bool) {
	s.skip(blanks)
	if s.rest[0] != '/' && s.rest[0] != '\\' {
		s.skip(blanks + digits + "$+~")
		return true
	}
	delimiter := s.next()
	if delimiter == '\\' {
		delimiter = s.next()
	}
	if !s.field(delimiter, true) {
		return false
	}
	s.skip(blanks + "IM")
	return true
}

// field reads up to a delimiter, and reports whether there is one. In a pattern, brackets hide it.
func (s *sedScript) field(delimiter byte, isPattern bool) bool {
	for len(s.rest) > 1 {
		switch b := s.next(); {
		case b == delimiter:
			return true
		case b == '\n':
			return false
		case b == '\\':
			s.next()
		case b == '[' && isPattern:
			s.bracket()
		}
	}
	return false
}

// bracket reads the rest of one, or else of the line.
func (s *sedScript) bracket() {
	s.rest = strings.TrimPrefix(strings.TrimPrefix(s.rest, "^"), "]")
	for s.rest[0] != '\n' {
		b := s.next()
		if b == ']' {
			return
		}
		if kind := s.rest[:1]; b == '[' && strings.Contains(":.=", kind) {
			if _, after, closed := strings.Cut(s.rest[1:], kind+"]"); closed {
				s.rest = after
			}
		}
	}
}

func (s *sedScript) command(command byte) (problem string) {
	switch command {
	case 's', 'y':
		return s.substitution(command)
	case 'a', 'i', 'c':
		for len(s.rest) > 1 && s.rest[0] != '\n' {
			if s.next() == '\\' {
				s.next()
			}
		}
	case '#', 'r', 'R', 'w', 'W', 'e':
		s.hasEffects = true
		s.skipUntil("\n")
	case ':', 'b', 't', 'T', 'v':
		s.skip(blanks)
		s.skipUntil(blanks + ";}\n")
	case 'q', 'Q', 'l', 'L':
		s.skip(blanks + digits)
		return s.end()
	case '=', 'd', 'D', 'F', 'g', 'G', 'h', 'H', 'n', 'N', 'p', 'P', 'x', 'z':
		return s.end()
	case '\n':
		return "an address has no command"
	default:
		return "it has no command " + say.Quote(string(rune(command)))
	}
	return ""
}

func (s *sedScript) substitution(command byte) (problem string) {
	delimiter := s.next()
	if !s.field(delimiter, command == 's') || !s.field(delimiter, false) {
		return fmt.Sprintf("the %c command is not closed", command)
	}
	s.substitutes = true
	if command == 'y' {
		return s.end()
	}
	flags := s.rest
	s.skip(blanks + digits + "gpiImMe")
	s.hasEffects = s.hasEffects || strings.Contains(flags[:len(flags)-len(s.rest)], "e")
	if s.rest[0] == 'w' {
		return s.command('w')
	}
	if s.end() != "" {
		return fmt.Sprintf("the s command ends at its third %s, and what follows is no flag", say.Quote(string(rune(delimiter))))
	}
	return ""
}

func (s *sedScript) end() (problem string) {
	s.skip(blanks)
	if !strings.Contains(";}#\n", s.rest[:1]) {
		return "there are extra characters after a command"
	}
	return ""
}
