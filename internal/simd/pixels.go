package simd

// These kernels take whole vectors of 32 pixels; the twins finish the rest.
var (
	expandLuma  = expandLumaGo
	greyFromBGR = greyFromBGRGo
	bgrFromGrey = bgrFromGreyGo
)

// ExpandLuma stretches video luma, 16 to 235, over 0 to 255. dst may be src.
func ExpandLuma(dst, src []uint8) {
	whole := len(dst) &^ 31
	expandLuma(dst[:whole], src[:whole])
	expandLumaGo(dst[whole:], src[whole:])
}

func expandLumaGo(dst, src []uint8) {
	for i, luma := range src[:len(dst)] {
		y := max(int(luma)-16, 0)
		dst[i] = uint8(min(y+(y*5387+1<<14)>>15, 255))
	}
}

// GreyFromBGR converts pixels with the weights of BT.601, as OpenCV does.
func GreyFromBGR(dst, src []uint8) {
	src = src[:3*len(dst)]
	whole := max(len(dst)-2, 0) &^ 31 // the kernel reads a little ahead
	greyFromBGR(dst[:whole], src)
	greyFromBGRGo(dst[whole:], src[3*whole:])
}

func greyFromBGRGo(dst, src []uint8) {
	for i := range dst {
		p := src[3*i:][:3]
		dst[i] = uint8((3735*int(p[0]) + 19235*int(p[1]) + 9798*int(p[2]) + 1<<14) >> 15)
	}
}

// BGRFromGrey repeats each level of src three times.
func BGRFromGrey(dst, src []uint8) {
	whole := len(src) &^ 31
	bgrFromGrey(dst[:3*whole], src[:whole])
	bgrFromGreyGo(dst[3*whole:], src[whole:])
}

func bgrFromGreyGo(dst, src []uint8) {
	for i, level := range src {
		pixel := dst[3*i:][:3]
		pixel[0], pixel[1], pixel[2] = level, level, level
	}
}
