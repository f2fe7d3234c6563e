package plot

import (
	"bytes"
	"image"
	"image/png"

	"github.com/google/renameio/v2"
)

// Save writes img to a PNG file, atomically.
func Save(path string, img image.Image) error {
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, img); err != nil {
		return err
	}
	return renameio.WriteFile(path, file.Bytes(), 0o666)
}
