package xmp

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"streamcode/internal/metadata"
	"streamcode/internal/quote"
)

// A heritage is what is said about a picture outside its sidecar. A sidecar
// would hide it: digiKam reads one in place of the picture's own XMP and most of
// its IPTC, and Immich reads a.jpg.xmp in place of a.xmp.
type heritage struct {
	metadata.Picture
	shortSidecar rdf // a.xmp, if there is one
}

func (h heritage) empty() bool {
	return h.shortSidecar.Element == nil && len(h.XMP)+len(h.EXIF)+len(h.IPTC) == 0
}

func (u *Updater) heritageOf(picture string) (h heritage, err error) {
	if h.Picture, err = u.ReadMetadata(picture); err != nil {
		return h, err
	}
	stem := strings.TrimSuffix(picture, filepath.Ext(picture))
	for _, path := range []string{stem + Suffix, stem + strings.ToUpper(Suffix)} {
		text, err := read(path)
		if errors.Is(err, fs.ErrNotExist) || path == picture+Suffix {
			continue
		}
		if err == nil {
			_, h.shortSidecar, err = parse(text)
		}
		if err != nil {
			return h, fmt.Errorf("it would hide %s, which cannot be carried over: %w", quote.Printable(filepath.Base(path)), err)
		}
		break
	}
	return h, nil
}

// gather returns it all as XMP. Where its parts disagree, the short sidecar
// counts first, and the older formats last.
func (h heritage) gather() rdf {
	_, all, _ := parse(nil)
	if h.shortSidecar.Element != nil {
		all.inherit(h.shortSidecar)
	}
	if _, embedded, err := parse(bytes.TrimRight(h.XMP, "\x00")); err == nil { // no program reads a damaged one
		all.inherit(embedded)
	}
	for _, field := range olderFields {
		texts := h.IPTC[field.iptc]
		if text, ok := h.EXIF[field.exif]; ok && texts == nil {
			texts = []string{text}
		}
		if len(texts) > 0 && (field.property == subject || all.find(field.property).Element == nil) {
			all.findOrCreate(field.property).add(field.form, cleaned(texts))
		}
	}
	return all
}

// complete gives a sidecar both hierarchies, and all that it would then hide.
func (r rdf) complete(inherited func() (heritage, error)) error {
	switch {
	case r.find(lightroomTags).Element != nil && r.find(digiKamTags).Element != nil:
	case r.hasHierarchy():
		r.addPaths(r.paths())
	case r.onlyOurs():
		h, err := inherited()
		if err != nil {
			return err
		}
		hidden := h.gather()
		r.findOrCreate(added).edit(hidden.keywords(), nil) // they were the user's first
		r.inherit(hidden)
		r.addPaths(r.paths())
	default:
		// The user's sidecar hides the rest already. But until it has a
		// hierarchy, Immich takes the keywords from the picture.
		h, _ := inherited()
		r.addPaths(append(r.paths(), heritage{Picture: h.Picture}.gather().paths()...))
	}
	return nil
}

// inherit copies the properties of source that r lacks, and joins their keywords.
func (r rdf) inherit(source rdf) {
	source = rdf{standalone(source.Element)}
	for _, p := range append([]property{subject}, hierarchies...) {
		if l := r.find(p); l.Element != nil {
			l.edit(nil, source.find(p).values())
		}
	}
	for _, p := range r.properties() {
		if l := source.find(p); l.Element != nil {
			l.Parent().RemoveChild(l.Element)
		}
	}
	for _, description := range source.ChildElements() {
		if len(propertiesOf(description)) > 0 {
			r.adopt(standalone(description))
		}
	}
}

const (
	photoshopURI = "http://ns.adobe.com/photoshop/1.0/"
	iptcCoreURI  = "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/"
)

// olderFields are those of IPTC and EXIF that digiKam ignores once there is a
// sidecar, with their places in XMP.
var olderFields = []struct {
	iptc, exif int
	property   property
	form       form
}{
	{5, 0, property{"dc", dcURI, "title"}, alternatives},
	{10, 0, property{"photoshop", photoshopURI, "Urgency"}, plainText},
	{15, 0, property{"photoshop", photoshopURI, "Category"}, plainText},
	{20, 0, property{"photoshop", photoshopURI, "SupplementalCategories"}, bag},
	{25, 0, subject, bag},
	{40, 0, property{"photoshop", photoshopURI, "Instructions"}, plainText},
	{80, metadata.EXIFArtist, property{"dc", dcURI, "creator"}, sequence},
	{85, 0, property{"photoshop", photoshopURI, "AuthorsPosition"}, plainText},
	{90, 0, property{"photoshop", photoshopURI, "City"}, plainText},
	{92, 0, property{"Iptc4xmpCore", iptcCoreURI, "Location"}, plainText},
	{95, 0, property{"photoshop", photoshopURI, "State"}, plainText},
	{100, 0, property{"Iptc4xmpCore", iptcCoreURI, "CountryCode"}, plainText},
	{101, 0, property{"photoshop", photoshopURI, "Country"}, plainText},
	{103, 0, property{"photoshop", photoshopURI, "TransmissionReference"}, plainText},
	{105, 0, property{"photoshop", photoshopURI, "Headline"}, plainText},
	{110, 0, property{"photoshop", photoshopURI, "Credit"}, plainText},
	{115, 0, property{"photoshop", photoshopURI, "Source"}, plainText},
	{116, metadata.EXIFCopyright, property{"dc", dcURI, "rights"}, alternatives},
	{120, metadata.EXIFDescription, property{"dc", dcURI, "description"}, alternatives},
	{122, 0, property{"photoshop", photoshopURI, "CaptionWriter"}, plainText},
}

// cleaned returns texts in UTF-8. One that is not so already comes from an older Windows program.
func cleaned(texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		if !utf8.ValidString(text) {
			texts[i], _ = charmap.Windows1252.NewDecoder().String(text) // which every byte is valid in
		}
	}
	return texts
}
