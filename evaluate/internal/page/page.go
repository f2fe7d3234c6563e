// Package page writes reports as HTML pages that need no other file.
package page

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/jpeg"
	"image/png"

	"streamcode/internal/palette"
	"streamcode/internal/quote"
	"streamcode/pipeline"
	"streamcode/plugins"
)

//go:embed frame.html
var frame string

// Parse returns a page from a template that defines "title" and "body". It may
// call percent on a fraction, printable on a name, and hex on a colour.
func Parse(content string) *template.Template {
	functions := template.FuncMap{
		"percent":   func(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) },
		"printable": quote.Printable,
		"hex":       palette.Hex,
	}
	return template.Must(template.Must(template.New("page").Funcs(functions).Parse(frame)).Parse(content))
}

// Fit returns the size at which a picture is shown.
func Fit(img *plugins.Image) image.Point {
	const maxSide = 640
	longer := max(img.Width, img.Height, maxSide)
	return image.Pt(max(img.Width*maxSide/longer, 1), max(img.Height*maxSide/longer, 1))
}

// Photo returns the address that holds a picture, at the size that Fit gives.
func Photo(img *plugins.Image) template.URL {
	var small plugins.Image
	size := Fit(img)
	pipeline.Resize(&small, img, image.Rect(0, 0, img.Width, img.Height), size)
	bgr, rgba := small.In(plugins.BGR, new(plugins.Image)), image.NewRGBA(image.Rectangle{Max: size})
	for i := range size.X * size.Y {
		copy(rgba.Pix[4*i:], []uint8{bgr.Pix[3*i+2], bgr.Pix[3*i+1], bgr.Pix[3*i], 255})
	}
	var file bytes.Buffer
	_ = jpeg.Encode(&file, rgba, &jpeg.Options{Quality: 80}) // into memory
	return address("image/jpeg", file.Bytes())
}

// Layer returns the address that holds an image without loss, such as a map to lay over a Photo.
func Layer(img image.Image) template.URL {
	var file bytes.Buffer
	_ = png.Encode(&file, img) // into memory
	return address("image/png", file.Bytes())
}

func address(mediaType string, data []byte) template.URL {
	return template.URL("data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data))
}
