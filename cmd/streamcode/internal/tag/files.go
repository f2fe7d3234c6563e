package tag

import (
	"bufio"
	"bytes"
	"io"
	"path/filepath"

	"streamcode/internal/output"
)

// maxLine is far above any line that tag writes.
const maxLine = 64 << 20

// eachLine visits the whole lines of r, newlines included. It returns their
// length in all, and what follows them.
func eachLine(r io.Reader, visit func(line []byte, at span) error) (whole int64, tail []byte, err error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, '\n') + 1; end > 0 {
			return end, data[:end], nil
		}
		if atEOF {
			tail = data
		}
		return 0, nil, nil
	})
	for lines.Scan() {
		at := span{whole, int64(len(lines.Bytes()))}
		if err := visit(lines.Bytes(), at); err != nil {
			return 0, nil, err
		}
		whole += at.length
	}
	return whole, tail, lines.Err()
}

// beginsLike reports whether text, which may be cut short, begins with start.
func beginsLike(text []byte, start string) bool {
	n := min(len(text), len(start))
	return string(text[:n]) == start[:n]
}

// replace writes a file atomically.
func replace(g *output.Guard, kind *output.Kind, path string, write func(io.Writer) error) error {
	file, err := g.Create(kind, path)
	if err != nil {
		return err
	}
	defer file.Discard()
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return file.Commit()
}

// resolve follows links, so that replacing a file does not replace a link to it.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
