// Package xmp adds keywords to XMP sidecars, and keeps all else that they hold.
//
// A sidecar lists the keywords that came from this package in a property of its
// own, so that an update can replace those and none of the user's. A new
// sidecar starts with the metadata that it would otherwise hide.
package xmp

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/beevik/etree"

	"streamcode/internal/metadata"
	"streamcode/internal/output"
	"streamcode/internal/scan"
)

// MaxBytes is the limit on a sidecar's size.
const MaxBytes = 64 << 20

const blank = `<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="` + rdfURI + `">
 </rdf:RDF>
</x:xmpmeta>
`

// Suffix follows a picture's whole name in that of its sidecar, as digiKam and darktable expect.
const Suffix = ".xmp"

const attempts = 3 // at a sidecar that another program is saving

var errBusy = errors.New("another program keeps changing the sidecar, so it was left as it is")

// An Updater updates sidecar files. It is safe for concurrent use.
type Updater struct {
	// ReadMetadata reads what a picture's own file holds.
	ReadMetadata func(picture string) (metadata.Picture, error)

	files output.Guard
	plain sync.Map // by keywords: the sidecar that holds nothing else, as many do
}

// Update puts keywords into a picture's sidecar, in place of those that it added
// before, and reports whether the file changed.
func (u *Updater) Update(picture string, keywords []string) (changed bool, err error) {
	inherited := sync.OnceValues(func() (heritage, error) { return u.heritageOf(picture) })
	for range attempts {
		old, err := read(picture + Suffix)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
		updated, err := u.update(old, keywords, inherited)
		if err != nil || bytes.Equal(updated, old) {
			return false, err
		}
		if err := u.swap(picture+Suffix, old, updated); !errors.Is(err, errBusy) {
			return err == nil, cmp.Or(errors.Unwrap(err), err) // the caller names the file
		}
	}
	return false, errBusy
}

// swap writes a sidecar, unless a photo manager has saved it since it held old.
func (u *Updater) swap(path string, old, updated []byte) error {
	file, err := u.files.Create(output.Edited, path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := file.Write(updated); err != nil {
		return err
	}
	if err := file.Sync(); err != nil { // the slow step, so that little time is left after the check
		return err
	}
	if now, _ := read(path); !bytes.Equal(now, old) {
		return errBusy
	}
	return file.Commit()
}

// update is merge without the parsing, where a sidecar is plain or will be.
func (u *Updater) update(sidecar []byte, keywords []string, inherited func() (heritage, error)) ([]byte, error) {
	key := strings.Join(keywords, "\x00")
	plain, known := u.plain.Load(key)
	if !known {
		made, err := merge(nil, keywords, noHeritage)
		if err != nil {
			return nil, err
		}
		plain, _ = u.plain.LoadOrStore(key, made)
	}
	if bytes.Equal(sidecar, plain.([]byte)) {
		return sidecar, nil
	}
	if len(sidecar) == 0 {
		if h, err := inherited(); err == nil && h.empty() {
			return plain.([]byte), nil
		}
	}
	return merge(sidecar, keywords, inherited)
}

func noHeritage() (heritage, error) { return heritage{}, nil }

func read(path string) ([]byte, error) {
	file, err := scan.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the file is over the limit of %d MiB for a sidecar", MaxBytes>>20)
	}
	return data, err
}

// parse reads a sidecar or a packet, which may be empty.
func parse(text []byte) (*etree.Document, rdf, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte(blank)
	}
	doc := etree.NewDocument()
	doc.ReadSettings.PreserveCData = true
	doc.WriteSettings = etree.WriteSettings{CanonicalText: true, CanonicalAttrVal: true}
	if err := doc.ReadFromBytes(text); err != nil {
		return nil, rdf{}, fmt.Errorf("the sidecar is not well-formed XML in UTF-8, and was left as it is: %w", err)
	}
	root := findRDF(&doc.Element)
	if root.Element == nil {
		return nil, rdf{}, errors.New("the sidecar holds no XMP, and was left as it is")
	}
	return doc, root, nil
}

// merge returns a sidecar, which may be empty, with keywords in place of those
// that it added before. If there is nothing to do, it returns sidecar itself.
func merge(sidecar []byte, keywords []string, inherited func() (heritage, error)) ([]byte, error) {
	doc, root, err := parse(sidecar)
	if err != nil {
		return nil, err
	}
	if stale, fresh := root.changes(keywords); len(stale)+len(fresh) == 0 && !root.lacksHierarchies(keywords) {
		return sidecar, nil
	}
	if err := root.complete(inherited); err != nil {
		return nil, err
	}
	root.setKeywords(keywords)
	return doc.WriteToBytes()
}
