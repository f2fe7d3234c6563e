package main

import (
	"image"
	"slices"

	"github.com/spf13/cobra"

	"streamcode/models"
	"streamcode/pipeline"
)

// framingFlags choose the part of each frame that is used, and its scale.
type framingFlags struct {
	crop  []int
	scale float64
	given func(flag string) bool // nil for a command without these flags
}

func (f *framingFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.given = flags.Changed
	flags.IntSliceVar(&f.crop, "crop", nil, "use only the part `X,Y,WIDTH,HEIGHT` of each frame")
	flags.Float64Var(&f.scale, "scale", 1, "resize each frame by this `FACTOR`, after any crop")
}

// apply returns p with what the flags replace in it.
func (f *framingFlags) apply(p models.Preprocessing) (models.Preprocessing, error) {
	if f.given == nil {
		return p, nil
	}
	if f.given("crop") {
		if len(f.crop) != 4 || slices.Min(f.crop) < 0 || slices.Min(f.crop[2:]) < 1 || slices.Max(f.crop) > pipeline.MaxPixels {
			return p, usagef("--crop is X,Y,WIDTH,HEIGHT in pixels, such as 0,100,640,320")
		}
		p.Crop = image.Rect(0, 0, f.crop[2], f.crop[3]).Add(image.Pt(f.crop[0], f.crop[1]))
	}
	if f.given("scale") {
		if !(f.scale > 0 && f.scale <= models.MaxScale) {
			return p, usagef("--scale is above 0 and at most %d", models.MaxScale)
		}
		p.Scale = f.scale
	}
	return p, nil
}

// sizeLimit returns the preprocessing that reduces pictures, and perhaps video, to maxSide unless that is zero.
func sizeLimit(maxSide int, video bool) models.Preprocessing {
	return models.Preprocessing{MaxSide: maxSide, ReducesVideo: video && maxSide > 0}
}
