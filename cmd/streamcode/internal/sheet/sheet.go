// Package sheet holds what the contact sheets of tag and similar share. A sheet
// is an HTML page that holds its thumbnails, and links each to its picture.
package sheet

import (
	"context"
	_ "embed" // for the frame
	"encoding/base64"
	"html/template"
	"net/url"
	"path/filepath"

	"streamcode/internal/output"
	"streamcode/internal/parallel"
	"streamcode/internal/quote"
)

// ThumbnailSide is the longer side of a sheet's pictures, in pixels.
const ThumbnailSide = 192

//go:embed frame.html
var frame string

// Parse returns a command's page from a template that defines "title" and "body".
// It may use the template "card" on a Card.
func Parse(command, content string) *template.Template {
	// This is how package output tells a sheet from someone else's file.
	start := "<!doctype html>\n<meta name=\"generator\" content=\"streamcode " + command + "\">\n"
	return template.Must(template.Must(template.New("sheet").Parse(start + frame)).Parse(content))
}

// A Card shows one picture.
type Card struct {
	Name, Figure string // the caption
	Link         string
	Thumbnail    template.URL

	path string
}

// SetThumbnail gives c a JPEG file to show.
func (c *Card) SetThumbnail(jpeg []byte) {
	c.Thumbnail = template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(jpeg))
}

// Illustrate gives each card its thumbnail, on all cores. Thumbnail makes a JPEG of
// a picture file. Step counts each card, and fail hears of those that got none.
func Illustrate(ctx context.Context, cards []*Card, thumbnail func(path string) ([]byte, error), step func(), fail func(path string, err error)) error {
	return parallel.For(ctx, len(cards), func(i int) error {
		defer step()
		if jpeg, err := thumbnail(cards[i].path); err != nil {
			fail(cards[i].path, err)
		} else {
			cards[i].SetThumbnail(jpeg)
		}
		return nil
	})
}

// A Folder makes the cards of the pictures under a folder.
type Folder struct {
	prefix string // of the pictures' paths
	link   string // from the sheet to the folder
}

// NewFolder prepares to link from the sheet at a path to the pictures whose paths begin with prefix.
//
// A browser resolves ".." in the path that it was given, so a relative link must hold for
// the sheet's path both with and without its links followed. Otherwise the link is absolute.
func NewFolder(prefix, sheet string) (Folder, error) {
	folder := output.Resolve(prefix)
	given, err := filepath.Abs(sheet)
	if err != nil {
		return Folder{}, err
	}
	relative, err := filepath.Rel(filepath.Dir(output.Resolve(sheet)), folder)
	if err == nil && output.Resolve(filepath.Join(filepath.Dir(given), relative)) == folder {
		return Folder{prefix, relative}, nil
	}
	return Folder{prefix, folder}, nil
}

// Card returns the card of a picture within the folder, as yet without a thumbnail.
func (f Folder) Card(name, figure string) *Card {
	link := url.URL{Path: filepath.Join(f.link, name)}
	return &Card{Name: quote.Printable(name), Figure: figure, Link: link.String(), path: f.prefix + name}
}
