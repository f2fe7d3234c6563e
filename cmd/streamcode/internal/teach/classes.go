package teach

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// A textStyle is the way in which an editor saved classes.txt, and in which it is saved again.
type textStyle struct {
	encoding encoding.Encoding
	newline  string
}

// parseNames returns the lines of classes.txt.
func parseNames(file []byte) (names []string, style textStyle, err error) {
	style = textStyle{encoding: unicode.UTF8, newline: "\n"}
	switch {
	case bytes.HasPrefix(file, []byte("\xff\xfe")):
		style.encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(file, []byte("\xfe\xff")):
		style.encoding = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case bytes.HasPrefix(file, []byte("\ufeff")):
		style.encoding = unicode.UTF8BOM
	case bytes.IndexByte(file, 0) >= 0:
		return nil, style, refuse("classes.txt is in an encoding that it does not declare: save it as UTF-8")
	case !utf8.Valid(file):
		style.encoding = charmap.Windows1252
	}
	text, err := style.encoding.NewDecoder().String(string(file))
	if strings.Contains(text, "\r\n") {
		style.newline = "\r\n"
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	for line := range strings.Lines(strings.TrimRight(text, " \t\n")) {
		names = append(names, strings.TrimSpace(line))
	}
	return names, style, err
}

// format returns classes.txt with these names.
func (s textStyle) format(names []string) ([]byte, error) {
	file, err := s.encoding.NewEncoder().Bytes([]byte(strings.Join(names, s.newline) + s.newline))
	if err != nil {
		return nil, refuse("the encoding of classes.txt lacks a letter of this name: save the file as UTF-8, and start again")
	}
	return file, nil
}
