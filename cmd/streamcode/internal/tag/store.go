package tag

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"streamcode/internal/output"
)

// flushInterval is about how much work a kill can lose.
const flushInterval = 250 * time.Millisecond

// errInTheWay ends each refusal to go on with what the output holds.
var errInTheWay = errors.New("choose another --out, or pass --force to start again")

var errForeign = fmt.Errorf("tag did not write it, or its %s file is gone: %w", journalSuffix, errInTheWay)

// A store is an output with its journal.
type store struct {
	path    string
	header  []byte
	id      identity
	journal *journal
	out     *os.File
	size    int64 // of the output, with the rows that wait

	outdated bool // the rows are those of an earlier release, and are yet to be dropped

	found map[string]*entry // by name: those with a row when the store was opened
	kept  []*entry          // those with a row, if none has been added since keepOnly

	lines, rows []byte // waiting for the journal and the output
	flushed     time.Time
}

// claimStore opens a store as far as g allows. With g.Force, it empties one that cannot be resumed.
func claimStore(g *output.Guard, path string, id identity, header []byte) (*store, error) {
	for _, err := range []error{g.Check(output.Tags, path), g.Check(output.TagState, path+journalSuffix)} {
		if err != nil && !errors.Is(err, output.ErrForeign) { // the store looks closer, and can say what is wrong
			return nil, err
		}
	}
	s, err := openStore(path, id, header)
	if !g.Force || !errors.Is(err, errInTheWay) {
		return s, err
	}
	if err := errors.Join(g.WriteFile(output.Tags, path, nil), g.WriteFile(output.TagState, path+journalSuffix, nil)); err != nil {
		return nil, err
	}
	return openStore(path, id, header)
}

func openStore(path string, id identity, header []byte) (*store, error) {
	s := &store{path: path, header: header, id: id, found: map[string]*entry{}}
	if err := s.open(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), s.close())
	}
	return s, nil
}

func (s *store) open() (err error) {
	// An output is made after its journal, so this order of looking is safe
	// without the lock, and leaves no journal beside someone else's file.
	if info, err := os.Stat(s.path); err == nil && info.Size() > 0 {
		if _, err := os.Stat(s.path + journalSuffix); errors.Is(err, fs.ErrNotExist) {
			return errForeign
		}
	}
	if s.journal, err = openJournal(s.path + journalSuffix); err != nil {
		return err
	}
	id, entries, err := s.journal.read()
	if err != nil {
		return err
	}
	if err := s.openOutput(); err != nil {
		return err
	}
	switch {
	case s.size == 0:
		return s.journal.restart(s.id)
	case id == nil:
		return errForeign
	case id.outdatedBy(s.id):
		s.outdated, s.id.Prefix = true, id.Prefix
		err := s.match(entries) // which still refuses lines that tag did not write
		clear(s.found)
		return err
	case id.conflict(s.id) != "":
		return fmt.Errorf("it holds %s: %w", id.conflict(s.id), errInTheWay)
	}
	s.id = *id
	return s.match(entries)
}

func (s *store) openOutput() (err error) {
	if s.out, err = os.OpenFile(s.path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
		return err
	}
	s.size, err = s.out.Seek(0, io.SeekEnd)
	return err
}

// match finds the entries' rows, and drops a last row that is cut short.
func (s *store) match(entries []*entry) error {
	spans := make(map[uint64]span, len(entries))
	for _, e := range entries {
		spans[e.sum] = span{}
	}
	number := 0
	whole, tail, err := eachLine(io.NewSectionReader(s.out, 0, s.size), func(row []byte, at span) error {
		sum := checksum(row)
		_, known := spans[sum]
		number++
		if number == 1 && s.header != nil {
			known = string(row) == string(s.header) || s.outdated && bytes.HasPrefix(row, []byte("source,"))
		}
		if !known {
			return fmt.Errorf("line %d is not as tag wrote it: %w", number, errInTheWay)
		}
		spans[sum] = at
		return nil
	})
	if err != nil {
		return err
	}
	if whole == 0 && !beginsLike(tail, cmp.Or(string(s.header), `{"source":"`)) {
		return errForeign
	}
	for _, e := range entries {
		e.span = spans[e.sum]
		if e.length > 0 {
			s.found[e.name] = e
		}
	}
	s.size = whole
	if len(tail) > 0 {
		return s.out.Truncate(whole)
	}
	return nil
}

// dropOutdated empties an outdated store. The output goes first, as a run that finds it empty starts again.
func (s *store) dropOutdated() error {
	if !s.outdated {
		return nil
	}
	if err := errors.Join(s.out.Truncate(0), s.out.Sync()); err != nil {
		return err
	}
	s.outdated, s.size = false, 0
	return s.journal.restart(s.id)
}

// add appends a row. The first call comes after one of keepOnly.
func (s *store) add(e *entry, row []byte) error {
	e.span = span{s.size, int64(len(row))}
	s.size += e.length
	s.lines = e.appendLine(s.lines)
	s.rows = append(s.rows, row...)
	s.kept = nil
	s.journal.lines++
	if time.Since(s.flushed) < flushInterval {
		return nil
	}
	return s.flush()
}

// flush writes the rows once their entries would survive a power cut.
func (s *store) flush() error {
	if len(s.rows) == 0 {
		return nil
	}
	_, err := s.journal.Write(s.lines)
	if err == nil {
		err = s.journal.Sync()
	}
	if err == nil {
		if _, err = s.out.Write(s.rows); err != nil {
			_ = s.out.Truncate(s.size - int64(len(s.rows))) // or else the next run drops the half row
		}
	}
	s.lines, s.rows, s.flushed = s.lines[:0], s.rows[:0], time.Now()
	return err
}

// keepOnly makes the output the header and these entries' rows, in this order.
// It leaves alone an output that is so already.
func (s *store) keepOnly(entries []*entry) error {
	if s.size == 0 {
		s.rows = append(s.rows, s.header...)
		s.size = int64(len(s.header))
	}
	if err := s.flush(); err != nil {
		return err
	}
	runs := []span{{0, int64(len(s.header))}}
	for _, e := range entries {
		if last := &runs[len(runs)-1]; last.offset+last.length == e.offset {
			last.length += e.length
		} else {
			runs = append(runs, e.span)
		}
	}
	if len(runs) > 1 || runs[0].length != s.size {
		if err := s.rewrite(runs); err != nil {
			return err
		}
		offset := int64(len(s.header))
		for _, e := range entries {
			e.offset, offset = offset, offset+e.length
		}
	}
	if err := s.out.Sync(); err != nil { // a network drive may only now say that it is full
		return err
	}
	s.kept = entries
	return nil
}

// rewrite replaces the output with parts of itself.
func (s *store) rewrite(parts []span) error {
	err := replace(new(output.Guard), output.Edited, s.path, func(w io.Writer) error {
		for _, p := range parts {
			if _, err := io.CopyN(w, io.NewSectionReader(s.out, p.offset, p.length), p.length); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.out.Close()
	return s.openOutput()
}

func (s *store) close() (err error) {
	if s.out != nil {
		err = s.out.Close()
	}
	if s.journal == nil {
		return err
	}
	if s.kept != nil && s.journal.lines > 2*len(s.kept) {
		err = errors.Join(err, s.journal.compact(s.id, s.kept))
	}
	return errors.Join(err, s.journal.Close())
}
