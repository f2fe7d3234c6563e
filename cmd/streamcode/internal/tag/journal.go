package tag

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"streamcode/internal/output"
)

const (
	journalSuffix = ".state"
	journalMagic  = "streamcode tag state 1 "
)

var errBusy = errors.New("another run is writing it")

// A journal is a file of a line with the job's identity, and then a line an
// entry. Whoever has it open holds the lock on the output.
type journal struct {
	*os.File
	lines int // after the first
}

// openJournal creates the file if need be, and locks it.
func openJournal(path string) (*journal, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	if err := lock(file); err != nil {
		file.Close()
		return nil, err
	}
	return &journal{File: file}, nil
}

func lock(file *os.File) error {
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return errBusy
	} else if err != nil {
		return fmt.Errorf("its file system cannot lock it: %w", err)
	}
	locked, errLocked := file.Stat()
	current, errCurrent := os.Stat(file.Name())
	if err := errors.Join(errLocked, errCurrent); err != nil || os.SameFile(locked, current) {
		return err
	}
	return errBusy // the other run compacted the journal as it ended
}

// read returns the identity, which is nil if no run got as far as writing it,
// and the entries, oldest first. It drops a last line that is cut short.
func (j *journal) read() (id *identity, entries []*entry, err error) {
	foreign := fmt.Errorf("%s was not written by this version of tag: %w", j.Name(), errInTheWay)
	whole, tail, err := eachLine(j, func(line []byte, at span) error {
		if at.offset == 0 {
			if text, ok := bytes.CutPrefix(line, []byte(journalMagic)); !ok || json.Unmarshal(text, &id) != nil {
				return foreign
			}
			return nil
		}
		j.lines++
		if e := parseEntry(line); e != nil {
			entries = append(entries, e)
		}
		return nil
	})
	switch {
	case err != nil || len(tail) == 0:
	case whole == 0 && !beginsLike(tail, journalMagic):
		err = foreign
	default:
		err = j.Truncate(whole)
	}
	return id, entries, err
}

// restart empties the journal for a new job.
func (j *journal) restart(id identity) error {
	j.lines = 0
	if err := j.Truncate(0); err != nil {
		return err
	}
	return errors.Join(writeJournal(j, id, nil), j.Sync())
}

// compact drops all but the given entries. It gives up the lock.
func (j *journal) compact(id identity, entries []*entry) error {
	return replace(new(output.Guard), output.TagState, j.Name(), func(w io.Writer) error { return writeJournal(w, id, entries) })
}

func writeJournal(w io.Writer, id identity, entries []*entry) error {
	line, err := json.Marshal(id)
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", journalMagic, line)
	}
	for i := 0; err == nil && i < len(entries); i++ {
		line = entries[i].appendLine(line[:0])
		_, err = w.Write(line)
	}
	return err
}
