package json

import (
	"fmt"
	"regexp"
	"strings"
)

// An opening is a brace or a square bracket that is not closed yet.
type opening struct {
	mark byte
	line int
}

// context is what precedes a syntax error.
type context struct {
	open []opening
	// inText is set within quotes.
	inText bool
}

func contextOf(before string) (c context) {
	line := 1
	for i := 0; i < len(before); i++ {
		switch b := before[i]; {
		case b == '\n':
			line++
		case b == '"':
			c.inText = !c.inText
		case c.inText && b == '\\':
			i++
		case c.inText:
		case b == '{' || b == '[':
			c.open = append(c.open, opening{b, line})
		case (b == '}' || b == ']') && len(c.open) > 0:
			c.open = c.open[:len(c.open)-1]
		}
	}
	return c
}

func (c context) isIn(mark byte) bool { return len(c.open) > 0 && c.open[len(c.open)-1].mark == mark }

// unclosed names the innermost opening.
func (c context) unclosed() string {
	if len(c.open) == 0 {
		return "Is a bracket missing?"
	}
	last := c.open[len(c.open)-1]
	if last.mark == '{' {
		return fmt.Sprintf("Is a closing brace } missing? The { on line %d is still open.", last.line)
	}
	return fmt.Sprintf("Is a closing bracket ] missing? The [ on line %d is still open.", last.line)
}

const (
	decimalCommaAdvice = "Is that a decimal comma? Write 0.5, not 0,5."
	space              = " \t\r\n"
)

var (
	// A decimal comma that leads to a number with a zero first, as in 0,05, is a syntax error even in a list.
	zeroAfterComma = regexp.MustCompile(`\d,0$`)
	// tightComma joins two whole numbers. Beside a comma with a space it is likely to be a decimal one.
	tightComma = regexp.MustCompile(`[^\d.]\d+,\d+([^\d.]|$)`)
)

// slip names the likely cause of the syntax error between two parts of a text.
func slip(before, rest string, err error) string {
	c, fault := contextOf(before), err.Error()
	trimmed := strings.TrimRight(before, space)
	starts := func(text, marks string) bool { return text != "" && strings.IndexByte(marks, text[0]) >= 0 }
	ends := func(text, marks string) bool { return starts(text[max(len(text)-1, 0):], marks) }
	const digits = "0123456789"
	switch {
	case strings.Contains(fault, "UTF-8"):
		return "Save the file as UTF-8."
	case strings.Contains(fault, "surrogate"):
		return "This is a lone surrogate, which is half of a character. Remove it."
	case strings.Contains(fault, "duplicate"):
		return "This name is a duplicate within its braces. Remove one, or is a }, { missing between two nodes?"
	case c.inText && starts(rest, `\`):
		return `Within quotes, write a backslash as \\.`
	case c.inText:
		return `Is a closing quote " missing? Text in quotes must stay on one line.`
	case starts(rest, "/#"):
		return `JSON has no comments: use "description".`
	case starts(rest, digits) && (zeroAfterComma.MatchString(before[max(len(before)-3, 0):]) ||
		c.isIn('{') && ends(before, ",") && ends(before[:len(before)-1], digits)):
		return decimalCommaAdvice
	case strings.Contains(fault, "in number") || starts(rest, ".+%") || starts(rest, digits) && ends(before, digits):
		return "Write numbers like 1.0, 0.5 or 1e-3."
	case starts(rest, ",") && ends(trimmed, ":"), starts(rest, "}]") && ends(trimmed, ":"):
		return "A value is missing after the colon."
	case starts(rest, ",") && starts(strings.TrimLeft(rest[1:], space), "}]"), starts(rest, "}]") && ends(trimmed, ","):
		return "Remove the trailing comma: none may follow the last item."
	case starts(rest, ","):
		return "Remove the comma."
	case starts(rest, ":") && c.isIn('['):
		return fmt.Sprintf("Is an opening brace { missing, or a closing bracket ]? The [ on line %d is still open.", c.open[len(c.open)-1].line)
	case starts(rest, "}]"), starts(rest, "{[") && c.isIn('{') && ends(trimmed, ","):
		return c.unclosed()
	case starts(rest, `"{[-`+digits) && strings.Contains(fault, "after object name"):
		return "Is a colon missing after the name?"
	case starts(rest, `"{[-;`+digits) && ends(trimmed, `"}]el`+digits):
		return "Is a comma missing before this?"
	}
	return `Put names and text in straight double quotes, as in "name".`
}

// hasDecimalComma reports whether a line seems to have one in a list, where it is valid JSON and makes two numbers of one.
func hasDecimalComma(text string, line int) bool {
	for own := range strings.Lines(text) {
		if line--; line == 0 {
			return tightComma.MatchString(own) && strings.Contains(own, ", ")
		}
	}
	return false
}
