package keep

import (
	"errors"
	"os"
	"syscall"

	"streamcode/internal/output"
)

// hiddenPrefix starts the name of a defect's folder while it is written or deleted.
const hiddenPrefix = ".streamcode-"

var errTooLarge = errors.New("one defect is larger than --keep-limit")

// save puts a defect in the folder, and notes how that went.
func (s *Store) save(shot *snapshot) {
	files, err := shot.files(&s.painter, s.options.Encode)
	if err == nil {
		err = s.write(&shot.record, files)
	}
	if cause, ok := errors.AsType[syscall.Errno](err); ok {
		err = cause // without a hidden path, which means nothing to the user
	}
	s.note(err)
}

func (s *Store) write(d *Defect, files map[string][]byte) error {
	size := d.bytes()
	if size > s.options.Limit {
		return errTooLarge
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := s.shrink(s.options.Limit - size); err != nil {
		return err
	}
	hidden := hiddenPrefix + d.ID
	if err := os.MkdirAll(s.folder(hidden), 0o777); err != nil {
		return err
	}
	defer os.RemoveAll(s.folder(hidden))
	for name, data := range files {
		if err := s.guard.WriteFile(output.Kept, s.Path(hidden, name), data); err != nil {
			return err
		}
	}
	syncFolder(s.folder(hidden))
	if err := os.Rename(s.folder(hidden), s.folder(d.ID)); err != nil {
		return err
	}
	syncFolder(s.options.Folder)
	s.insert(entry{id: d.ID, bytes: size})
	return nil
}

// syncFolder makes a folder's names outlast a power cut, where the file system can.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
}

// shrink removes the oldest defects until the rest take no more than a size.
func (s *Store) shrink(size int64) error {
	for {
		s.mu.Lock()
		if s.bytes <= size {
			s.mu.Unlock()
			return nil
		}
		oldest := s.entries[0]
		s.mu.Unlock()

		if err := s.remove(oldest.id); err != nil {
			return err
		}
		s.forget(oldest.id)
	}
}

// remove deletes a defect, unless someone has made its folder their own.
func (s *Store) remove(id string) error {
	if !s.untouched(id) {
		return nil
	}
	hidden := s.folder(hiddenPrefix + id)
	if err := os.Rename(s.folder(id), hidden); err != nil {
		return err
	}
	return os.RemoveAll(hidden)
}

// untouched reports whether a defect's folder holds only what its record lists, at those sizes.
func (s *Store) untouched(id string) bool {
	d, errRecord := s.read(id)
	files, errFolder := os.ReadDir(s.folder(id))
	if errRecord != nil || errFolder != nil {
		return false
	}
	for _, file := range files {
		info, err := file.Info()
		if err != nil || !info.Mode().IsRegular() {
			return false
		}
		size, listed := d.Sizes[file.Name()]
		switch {
		case file.Name() == recordName:
		case file.Name() == Later && !listed: // a kill came before the record was rewritten
		case !listed || info.Size() != size:
			return false
		}
	}
	return true
}
