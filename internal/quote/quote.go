// Package quote keeps users' names harmless in terminals and spreadsheets.
package quote

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable returns a name as every format shows it. A name that is not UTF-8,
// holds control characters or begins with a double quote becomes a Go string
// literal, which strconv.Unquote reverses. Any other is unchanged.
func Printable(name string) string {
	if !utf8.ValidString(name) || strings.HasPrefix(name, `"`) || strings.ContainsFunc(name, isControl) {
		return strconv.Quote(name)
	}
	return name
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Cell returns a name as CSV shows it: Printable, and behind an apostrophe if
// it begins with one or a spreadsheet could take it for a formula.
func Cell(name string) string {
	name = Printable(name)
	if strings.IndexAny(strings.TrimSpace(name), "=+-@'") == 0 {
		return "'" + name
	}
	return name
}
