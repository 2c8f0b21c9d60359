package sqlio

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Lexis is a database's rules for quotes, comments and placeholders.
type Lexis struct {
	// DollarQuotes stands for PostgreSQL's rules: $tag$ and E'' strings, nested
	// comments, and ? as an operator.
	DollarQuotes bool
	// Backslashes stands for MySQL's: they escape in every string, # starts a
	// comment, and -- does only before a space.
	Backslashes bool
	// Brackets quote a name.
	Brackets bool
}

type tokenKind int

const (
	blank tokenKind = iota // or a comment
	word
	quotedName
	placeholder
	symbol // or a string or number
)

type token struct {
	kind tokenKind
	text string
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

func (l Lexis) tokens(text string) []token {
	var tokens []token
	for text != "" {
		kind, size := l.next(text)
		size = min(size, len(text))
		tokens, text = append(tokens, token{kind, text[:size]}), text[size:]
	}
	return tokens
}

// through is the length of text up to and including the first end after start.
func through(text string, start int, end string) int {
	if at := strings.Index(text[start:], end); at >= 0 {
		return start + at + len(end)
	}
	return len(text)
}

func (l Lexis) next(text string) (tokenKind, int) {
	switch c := text[0]; {
	case c <= ' ':
		return blank, 1
	case strings.HasPrefix(text, "--") && (!l.Backslashes || len(text) == 2 || text[2] <= ' '), c == '#' && l.Backslashes:
		return blank, through(text, 1, "\n")
	case l.Backslashes && (strings.HasPrefix(text, "/*!") || strings.HasPrefix(text, "/*M!")):
		return symbol, 2 // MySQL runs what such a comment holds
	case strings.HasPrefix(text, "/*"):
		return blank, l.comment(text)
	case c == '\'':
		return symbol, quoted(text, l.Backslashes)
	case c == '"' || c == '`' && !l.DollarQuotes:
		return quotedName, quoted(text, l.Backslashes && c == '"')
	case c == '[' && l.Brackets:
		return quotedName, through(text, 1, "]")
	case c|0x20 == 'e' && l.DollarQuotes && strings.HasPrefix(text[1:], "'"):
		return symbol, 1 + quoted(text[1:], true)
	case c == '?' && !l.DollarQuotes, c == '$' && len(text) > 1 && text[1] >= '0' && text[1] <= '9':
		return placeholder, len(text) - len(strings.TrimLeft(text[1:], "0123456789"))
	case !isWordByte(c):
		return symbol, 1
	}
	size := 1
	for size < len(text) && isWordByte(text[size]) {
		if size++; text[0] == '$' && text[size-1] == '$' && l.DollarQuotes {
			return symbol, through(text, size, text[:size])
		}
	}
	return word, size
}

func (l Lexis) comment(text string) int {
	depth, at := 1, 2
	for ; depth > 0 && at < len(text); at++ {
		if strings.HasPrefix(text[at:], "*/") {
			depth, at = depth-1, at+1
		} else if l.DollarQuotes && strings.HasPrefix(text[at:], "/*") {
			depth, at = depth+1, at+1
		}
	}
	return at
}

// quoted is the length of the quoted text that text starts with.
func quoted(text string, backslashes bool) int {
	for at := 1; at < len(text); at++ {
		switch closing := text[at] == text[0]; {
		case text[at] == '\\' && backslashes, closing && at+1 < len(text) && text[at+1] == text[0]:
			at++
		case closing:
			return at + 1
		}
	}
	return len(text)
}

// parseQuery binds args to a query's placeholders, and drops its last semicolon.
func (l Lexis) parseQuery(query string, args []Value) (Statement, error) {
	tokens := l.tokens(query)
	for len(tokens) > 0 && (tokens[len(tokens)-1].kind == blank || tokens[len(tokens)-1].text == ";") {
		tokens = tokens[:len(tokens)-1]
	}
	var s Statement
	used, last := make([]bool, len(args)), 0
	for _, t := range tokens {
		if t.text == ";" {
			return nil, errors.New("a query is one statement, and this has more")
		}
		if t.kind != placeholder {
			s = append(s, fragment{text: t.text})
			continue
		}
		if last++; t.text != "?" {
			last, _ = strconv.Atoi(t.text[1:])
		}
		if last < 1 || last > len(args) {
			return nil, fmt.Errorf("the query asks for value %d, but args has %d", last, len(args))
		}
		s, used[last-1] = append(s, Bind(args[last-1])...), true
	}
	if unused := slices.Index(used, false); unused >= 0 {
		return nil, fmt.Errorf("the query does not use value %d of args; write $%[1]d where it goes", unused+1)
	}
	return s, nil
}

const (
	// unsteadyWords give rows that depend on the order of reading, the clock or chance.
	unsteadyWords = " limit offset fetch rownum over tablesample current_date current_time current_timestamp " +
		"localtime localtimestamp utc_date utc_time utc_timestamp nextval next_value sysdate "
	// steadyCalls may stand before a parenthesis: keywords, types, and functions
	// that give the same value at each call.
	steadyCalls = " select from join on where and or not in exists any all some as using when then else case between " +
		"like is by having union except intersect values row array with materialized lateral filter " +
		"char varchar varying character decimal numeric binary datetime timestamp " +
		"cast convert coalesce nullif ifnull if iif greatest least lower upper trim ltrim rtrim btrim length char_length " +
		"substr substring replace concat concat_ws left right lpad rpad position instr strpos split_part md5 hex " +
		"abs round floor ceil ceiling trunc mod sign power sqrt extract date_trunc date_part year month day date to_char count "
)

var clockLiteral = regexp.MustCompile(`(?i)^'\s*(now|today|tomorrow|yesterday)\s*'$`)

// unsteady returns something in a query that may give other rows each time that
// it runs, if there is any, and the names in it.
func (l Lexis) unsteady(query string) (cause string, names []string) {
	tokens := slices.DeleteFunc(l.tokens(query), func(t token) bool { return t.kind == blank })
	for i, t := range tokens {
		text, next := strings.ToLower(t.text), ""
		if i+1 < len(tokens) {
			next = strings.ToLower(tokens[i+1].text)
		}
		isName := t.kind == word || t.kind == quotedName
		switch {
		case t.kind == word && strings.Contains(unsteadyWords, " "+text+" "), clockLiteral.MatchString(text):
			return strings.ToUpper(text), nil
		case text == "distinct" && (next == "on" || !l.DollarQuotes), text == "group" && next == "by":
			// Which of several equal values stands for them all is the database's choice.
			return strings.ToUpper(text), nil
		case text == "@" && l.Backslashes:
			return "a variable", nil
		case isName && next == "(" && text != "distinct" && !strings.Contains(steadyCalls, " "+text+" "):
			return text + "()", nil
		case t.kind == quotedName && len(text) > 2:
			names = append(names, strings.ReplaceAll(text[1:len(text)-1], text[:1]+text[:1], text[:1]))
		case isName:
			names = append(names, text)
		}
	}
	return "", names
}

// unsteadyThroughViews is unsteady for a query and every view that it may name.
func (l Lexis) unsteadyThroughViews(ctx context.Context, db Snapshot, query string) (string, error) {
	seen := map[string]bool{}
	for texts := []string{query}; len(texts) > 0; texts = texts[1:] {
		if texts[0] == "" || texts[0] == NullText {
			return "a view whose text is hidden", nil
		}
		cause, names := l.unsteady(texts[0])
		if cause != "" {
			return cause, nil
		}
		names = slices.DeleteFunc(names, func(name string) bool {
			known := seen[name]
			seen[name] = true
			return known
		})
		if len(names) == 0 {
			continue
		}
		views, err := db.Query(ctx, db.Views(Each(names, ", ", BindText)))
		if err != nil {
			return "", err
		}
		for _, view := range views {
			texts = append(texts, view[0])
		}
	}
	return "", nil
}
