// Package xmp adds keywords to XMP sidecars, and keeps all else that they hold.
//
// A sidecar lists the keywords that came from this package in a property of its
// own, so that an update can replace those and none of the user's.
package xmp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/beevik/etree"
	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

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

var (
	subject = property{"dc", "http://purl.org/dc/elements/1.1/", "subject"}
	added   = property{"streamcode", "urn:streamcode:xmp:1/", "Added"}

	// Where one of these exists, darktable or digiKam reads it in place of subject.
	hierarchies = []property{
		{"lr", "http://ns.adobe.com/lightroom/1.0/", "hierarchicalSubject"},
		{"digiKam", "http://www.digikam.org/ns/1.0/", "TagsList"},
	}
)

// Suffix follows a picture's whole name in that of its sidecar, as digiKam and darktable expect.
const Suffix = ".xmp"

// An Updater updates sidecar files. The zero value is ready, and safe for concurrent use.
type Updater struct {
	plain sync.Map // by keywords: the sidecar that holds nothing else, as most do
}

// Update applies [Merge] to a file, atomically, and reports whether it changed.
func (u *Updater) Update(path string, keywords []string) (changed bool, err error) {
	old, err := read(path)
	exists := err == nil
	if !exists && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	merged, err := u.merge(old, keywords)
	if err != nil || bytes.Equal(merged, old) {
		return false, err
	}
	if exists { // renaming would replace a link, and ignore write protection
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return false, err
		}
		if err := unix.Access(path, unix.W_OK); err != nil {
			return false, err
		}
	}
	err = renameio.WriteFile(path, merged, 0o666, renameio.WithTempDir(filepath.Dir(path)))
	return err == nil, err
}

// merge is Merge without the parsing, where a sidecar is absent or plain.
func (u *Updater) merge(sidecar []byte, keywords []string) ([]byte, error) {
	key := strings.Join(keywords, "\x00")
	plain, known := u.plain.Load(key)
	if !known {
		made, err := Merge(nil, keywords)
		if err != nil {
			return nil, err
		}
		plain, _ = u.plain.LoadOrStore(key, made)
	}
	if plain := plain.([]byte); len(sidecar) == 0 || bytes.Equal(sidecar, plain) {
		return plain, nil
	}
	return Merge(sidecar, keywords)
}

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

// Merge returns a sidecar, which may be empty, with keywords in place of those
// that it added before. If there is nothing to do, it returns sidecar itself.
func Merge(sidecar []byte, keywords []string) ([]byte, error) {
	text := sidecar
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte(blank)
	}
	doc := etree.NewDocument()
	doc.ReadSettings.PreserveCData = true
	doc.WriteSettings = etree.WriteSettings{CanonicalText: true, CanonicalAttrVal: true}
	if err := doc.ReadFromBytes(text); err != nil {
		return nil, fmt.Errorf("the sidecar is not well-formed XML in UTF-8, and was left as it is: %w", err)
	}
	root := findRDF(&doc.Element)
	if root.Element == nil {
		return nil, errors.New("the sidecar holds no XMP, and was left as it is")
	}

	// A keyword that was there first stays the user's. One that the user has
	// deleted is still listed as added, and so does not come back.
	before, present := root.find(added).values(), root.find(subject).values()
	stale, fresh := without(before, keywords), without(without(keywords, before), present)
	if len(stale)+len(fresh) == 0 {
		return sidecar, nil
	}
	root.findOrCreate(subject).edit(stale, fresh)
	root.findOrCreate(added).edit(stale, fresh)
	for _, p := range hierarchies {
		if l := root.find(p); l.Element != nil {
			l.edit(stale, fresh)
		}
	}
	return doc.WriteToBytes()
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}
