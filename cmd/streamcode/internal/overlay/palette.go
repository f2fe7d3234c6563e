package overlay

import "image/color"

var (
	dark   = color.RGBA{16, 18, 24, 255}
	light  = color.RGBA{245, 246, 248, 255}
	muted  = color.RGBA{170, 177, 189, 255}
	passed = color.RGBA{40, 200, 100, 255}
	alarm  = color.RGBA{255, 48, 48, 255}
)
