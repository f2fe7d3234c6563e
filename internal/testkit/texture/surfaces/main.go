// Command surfaces draws a training folder for scripts/bench.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/png"
	"log"
	"os"
	"path/filepath"

	"streamcode/internal/testkit/texture"
)

func main() {
	out := flag.String("out", "surfaces", "the folder to fill")
	classes := flag.Int("classes", 32, "the number of classes")
	pictures := flag.Int("pictures", 1, "the number of pictures a class")
	side := flag.Int("side", 256, "the side of a picture, in pixels")
	flag.Parse()
	for kind := range *classes {
		for specimen := range *pictures {
			img := texture.Draw(kind, *side, *side, uint64(specimen))
			grey := &image.Gray{Pix: img.Pix, Stride: img.Stride(), Rect: image.Rect(0, 0, *side, *side)}
			if err := save(filepath.Join(*out, fmt.Sprintf("kind-%03d/%03d.png", kind, specimen)), grey); err != nil {
				log.Fatal(err)
			}
		}
	}
}

func save(path string, img image.Image) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, img); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}
